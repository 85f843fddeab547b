// The detector's model file: a signature, a format version, the classifiers, and a checksum.
// Numbers are little-endian. A layer's weights are signed bytes, with a scale for each output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "hypersample/io/detail/packed_bytes.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/likelihood/detector_model.hpp"

namespace hypersample::io {

inline constexpr std::uint32_t detector_format_version = 1;

namespace detail {

inline constexpr std::string_view detector_signature = "hypersample detector\n";

struct DetectorWriter : BytePacker {
  using BytePacker::BytePacker;

  void size(const auto& items) { number(static_cast<std::uint32_t>(items.size())); }
  void layer(const Network::Layer& layer) {
    size(layer.biases);
    size(layer.weights.row(0));
    for (Eigen::Index row = 0; row < layer.weights.rows(); ++row) {
      const float scale = layer.weights.row(row).cwiseAbs().maxCoeff() / 127 + 1e-12F;
      number(layer.biases[row]);
      number(scale);
      for (const float weight : layer.weights.row(row))
        number(static_cast<std::int8_t>(std::lround(weight / scale)));
    }
  }
};

struct DetectorReader : ByteUnpacker {
  using ByteUnpacker::ByteUnpacker;

  void size(auto& items) {
    const auto count = next<std::uint32_t>();
    expect(count <= bytes_left() / 4);
    items.resize(count);
  }
  void layer(Network::Layer& layer) {
    size(layer.biases);
    const Eigen::Index inputs = next<std::uint32_t>();
    expect(std::cmp_less_equal(inputs * layer.biases.size(), bytes_left()));
    layer.weights.resize(layer.biases.size(), inputs);
    for (Eigen::Index row = 0; row < layer.weights.rows(); ++row) {
      number(layer.biases[row]);
      const auto scale = next<float>();
      for (float& weight : layer.weights.row(row))
        weight = scale * static_cast<float>(next<std::int8_t>());
    }
  }
};

/// The file's layout, for both directions.
template <class Archive, class Model>
void visit_detector(Archive& archive, Model& model) {
  const auto network = [&](auto& own) {
    archive.size(own.layers);
    for (auto& layer : own.layers) archive.layer(layer);
  };
  for (auto* own : {&model.scanner, &model.locator, &model.poser, &model.published.cell})
    network(*own);
  for (auto& part : model.parts) network(part);
  for (auto& list : model.published.rules) {
    archive.number(list.if_yes);
    archive.number(list.if_no);
    archive.size(list.rules);
    for (auto& rule : list.rules) {
      archive.size(rule);
      for (auto& condition : rule) {
        archive.number(condition.feature);
        archive.number(condition.level);
        archive.number(condition.above);
      }
    }
  }
  archive.size(model.published.skin);
  for (auto& log_odds : model.published.skin) archive.number(log_odds);
}

}  // namespace detail

inline std::string encode_detector_model(const DetectorModel& model) {
  require(!model.validate(), "the model is not a detector's");
  detail::DetectorWriter writer(detail::detector_signature);
  writer.number(detector_format_version);
  detail::visit_detector(writer, model);
  return writer.finish();
}

/// From a file's bytes, which a program may embed. Errors name `path`.
inline DetectorModel decode_detector_model(std::string_view bytes, const Path& path) {
  if (!bytes.starts_with(detail::detector_signature)) {
    throw FileError(path, "is not a detector model; `hypersample train detector` makes one");
  }
  detail::DetectorReader reader(bytes, detail::detector_signature.size(),
                                {path, "the detector model is damaged or cut short"});
  if (const auto version = reader.next<std::uint32_t>(); version != detector_format_version) {
    throw FileError(path, "the detector model has format version " + std::to_string(version) +
                              ", but this hypersample reads version " +
                              std::to_string(detector_format_version));
  }
  DetectorModel model;
  detail::visit_detector(reader, model);
  reader.finish();
  reader.expect(!model.validate());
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
