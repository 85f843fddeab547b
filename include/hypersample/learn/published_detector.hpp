// Trains the classifiers of the published detector: rule lists, the SVMs, and a table of skin.
#pragma once

#include <functional>

#include "hypersample/learn/detector_examples.hpp"
#include "hypersample/learn/ripper.hpp"
#include "hypersample/learn/svm.hpp"
#include "hypersample/pipeline/detector_published_cell.hpp"

namespace hypersample {

/// Counts colours that are skin and that are not.
class SkinCounts {
 public:
  void add(const std::array<std::uint8_t, 3>& colour, bool skin) {
    ++counts_[PublishedModel::colour_index(colour)][skin ? 1 : 0];
  }
  /// As `PublishedModel::skin` takes them. A colour never seen is unlikely to be skin.
  [[nodiscard]] std::vector<float> log_odds() const {
    std::vector<float> table;
    table.reserve(counts_.size());
    for (const auto& [other, skin] : counts_)
      table.push_back(std::log((skin + 0.2F) / (other + 2)));
    return table;
  }

 private:
  static constexpr std::size_t levels = PublishedModel::colour_levels;
  std::vector<std::array<float, 2>> counts_{levels * levels * levels};
};

namespace detail {

/// About `count` examples, spread evenly. Runs of four stay together, as a hit and its misses.
inline Examples thinned(const Examples& all, int count) {
  Examples few(all.feature_count(), 1);
  std::vector<float> features(all.feature_count());
  for (int id = 0; id < all.size(); ++id) {
    if (id / 4 % std::max(all.size() / count, 1) != 0) continue;
    std::ranges::transform(all.features(id), features.begin(),
                           [](float level) { return level / Examples::levels; });
    few.add(features, all.targets(id));
  }
  return few;
}

/// One SVM for a person being there, on every cell, and one for each heading, on the people's.
inline Network train_cell_svms(const std::vector<float>& people, const std::vector<int>& headings,
                               std::vector<float> others) {
  const auto columns = [](const std::vector<float>& values) -> Eigen::MatrixXf {
    return Eigen::MatrixXf::Map(values.data(), PublishedModel::responses,
                                std::ssize(values) / PublishedModel::responses);
  };
  Eigen::MatrixXf weights(1 + heading_bins, PublishedModel::responses + 1);
  std::vector<float> signs(others.size() / PublishedModel::responses, -1);
  signs.resize(signs.size() + headings.size(), 1);
  others.insert(others.end(), people.begin(), people.end());
  weights.row(0) = train_svm(columns(others), signs, 0.3F);
  signs.resize(headings.size());
  for (int heading = 0; heading < heading_bins; ++heading) {
    std::ranges::transform(headings, signs.begin(),
                           [&](int own) { return own == heading ? 1.0F : -1.0F; });
    weights.row(1 + heading) = train_svm(columns(people), signs, 0.3F);
  }
  return {{{weights.leftCols(PublishedModel::responses), weights.rightCols(1)}}};
}

}  // namespace detail

/// `parts` holds each kind's examples. The rest is as in `DetectorTraining`.
inline PublishedModel train_published(std::span<const Examples> parts, int images,
                                      const std::function<LabelledImage(int)>& read,
                                      const std::function<void(std::string_view, int)>& progress) {
  constexpr int rule_examples = 12000, most_images = 1400;
  PublishedModel model;
  for (std::size_t kind = 0; kind < part_kinds.size(); ++kind) {
    model.rules[kind] = train_ripper(detail::thinned(parts[kind], rule_examples));
    progress("learning rules", part_kinds.size());
  }
  CellSearch search;
  GradientPyramid pyramid;
  std::vector<float> people;
  std::vector<float> others;
  std::vector<int> headings;
  const int count = std::min(images, most_images);
  for (int k = 0; k < count; ++k) {
    const LabelledImage labelled = read(static_cast<int>(1L * k * images / count));
    progress("collecting responses", count);
    const auto label = PersonLabel::of(search.limbs().skeleton, labelled);
    if (!label) continue;
    pyramid.compute(labelled.image);
    Random random = Random().fork(k);
    const Vec3<float> up = labelled.ground.up;
    const auto respond = [&](float distance, std::vector<float>& into) {
      const Vec3<float> away = turn_about(up, 7 * random.uniform<float>()) * perpendicular(up);
      const Vec3<float> foot = label->hips + distance * away -
                               (dot(label->hips, up) - labelled.ground.level.value_or(0)) * up;
      const auto responses =
          search(model, {&labelled.camera, &pyramid}, labelled.ground, foot, random);
      into.insert(into.end(), responses.begin(), responses.end());
    };
    respond(0.05F * random.uniform<float>(), people);
    respond(0.25F + 2 * square(random.uniform<float>()), others);
    const auto bin = std::lround(label->heading * heading_bins / (2 * std::numbers::pi_v<float>));
    headings.push_back(static_cast<int>((bin + heading_bins) % heading_bins));
  }
  model.cell = detail::train_cell_svms(people, headings, std::move(others));
  return model;
}

}  // namespace hypersample
