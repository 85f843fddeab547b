// The detector's model file: a signature, a format version, the classifiers, and a checksum.
// Numbers are little-endian. A layer's weights are signed bytes, with a scale for each output.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "hypersample/io/detail/archive.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/likelihood/detector_model.hpp"

namespace hypersample::io {

inline constexpr std::uint32_t detector_format_version = 1;

namespace detail {

using DetectorArchive = Archive<std::uint32_t>;

inline void archive_layer(DetectorArchive& archive, Network::Layer& layer) {
  archive.shape(layer.weights);
  layer.biases.resize(layer.weights.rows());
  for (Eigen::Index row = 0; row < layer.weights.rows(); ++row) {
    auto weights = layer.weights.row(row);
    float scale = archive.reads() ? 0 : weights.cwiseAbs().maxCoeff() / 127 + 1e-12F;
    archive.field(layer.biases[row]);
    archive.field(scale);
    for (float& weight : weights) {
      auto level = static_cast<std::int8_t>(archive.reads() ? 0 : std::lround(weight / scale));
      archive.field(level);
      weight = scale * static_cast<float>(level);
    }
  }
}

inline std::string archive_detector(DetectorArchive& archive, DetectorModel& model) {
  std::string no_more_title;
  archive.end_title(no_more_title);
  std::uint32_t version = detector_format_version;
  archive.field(version);
  archive.check_version(version, detector_format_version);
  const auto network = [&](Network& own) {
    archive.length(own.layers);
    for (Network::Layer& layer : own.layers) archive_layer(archive, layer);
  };
  for (Network* own : {&model.scanner, &model.locator, &model.poser, &model.published.cell})
    network(*own);
  for (Network& part : model.parts) network(part);
  for (auto& list : model.published.rules) {
    archive.field(list.if_yes);
    archive.field(list.if_no);
    archive.length(list.rules);
    for (auto& rule : list.rules) {
      archive.length(rule);
      for (auto& condition : rule) {
        archive.field(condition.feature);
        archive.field(condition.level);
        archive.field(condition.above);
      }
    }
  }
  archive.field(model.published.skin);
  return archive.finish();
}

}  // namespace detail

inline std::string encode_detector_model(DetectorModel model) {
  require(!model.validate(), "the model is not a detector's");
  detail::DetectorArchive archive("detector");
  return detail::archive_detector(archive, model);
}

/// From a file's bytes, which a program may embed. Errors name `path`.
inline DetectorModel decode_detector_model(std::string_view bytes, const Path& path) {
  detail::DetectorArchive archive("detector", bytes, path);
  DetectorModel model;
  detail::archive_detector(archive, model);
  archive.expect(!model.validate());
  return model;
}

inline void write_detector_model(const Path& path, const DetectorModel& model) {
  write_file(path, encode_detector_model(model));
}

inline DetectorModel read_detector_model(const Path& path) {
  std::string bytes;
  read_file(path, bytes);
  return decode_detector_model(bytes, path);
}

}  // namespace hypersample::io
