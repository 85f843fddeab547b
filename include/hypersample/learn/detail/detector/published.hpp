// Trains the classifiers of the published detector: rule lists, the SVMs, and a table of skin.
#pragma once

#include <functional>

#include "hypersample/inference/in_order.hpp"
#include "hypersample/learn/detail/detector/cutting.hpp"
#include "hypersample/learn/detail/detector/ripper.hpp"
#include "hypersample/learn/detail/detector/svm.hpp"
#include "hypersample/pipeline/detail/detector/published_cell.hpp"

namespace hypersample {

/// Counts colours that are skin and that are not.
class SkinCounts {
 public:
  void add(const Rgb& colour, bool skin) {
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

inline constexpr int most_response_images = 1400;

/// The rules' responses in a cell on the person and in one beside them; empty without a person.
struct CellResponses {
  std::vector<float> on, beside;
  int heading = 0;  ///< the bin
};

inline CellResponses respond(const PublishedModel& model, TrainingImage& image, CellSearch& search,
                             Random random) {
  const LabelledImage& labelled = image.labelled;
  const auto label = PersonLabel::of(search.limbs().skeleton, labelled);
  if (!label) return {};
  image.pyramid.compute(labelled.image);
  const Vec3<float> up = labelled.ground.up;
  const auto at = [&](float distance) {
    const Vec3<float> away = turn_about(up, 7 * random.uniform<float>()) * perpendicular(up);
    const Vec3<float> foot = label->hips + distance * away -
                             (dot(label->hips, up) - labelled.ground.level.value_or(0)) * up;
    const auto responses =
        search(model, {&labelled.camera, &image.pyramid}, labelled.ground, foot, random);
    return std::vector<float>(responses.begin(), responses.end());
  };
  return {at(0.05F * random.uniform<float>()), at(0.25F + 2 * square(random.uniform<float>())),
          heading_bin(label->heading)};
}

}  // namespace detail

/// How often `train_published` calls `advance`.
inline int published_steps(int images) {
  return static_cast<int>(part_kinds.size()) + std::min(images, detail::most_response_images);
}

/// `parts` holds each kind's examples. Any of the executor's threads may call `advance`. The rest
/// is as in `DetectorTraining`.
inline PublishedModel train_published(std::span<const Examples> parts, int images,
                                      const std::function<LabelledImage(int)>& read,
                                      const std::function<void()>& advance,
                                      const AnyExecutor& executor = {}) {
  constexpr int rule_examples = 12000;
  PublishedModel model;
  executor.for_each(part_kinds.size(), [&](int kind) {
    model.rules[kind] = train_ripper(detail::thinned(parts[kind], rule_examples));
    advance();
  });
  struct Worker : TrainingImage {
    CellSearch search;
  };
  std::vector<float> people;
  std::vector<float> others;
  std::vector<int> headings;
  const int count = std::min(images, detail::most_response_images);
  in_order(
      executor, count, [] { return Worker(); },
      [&](int k, Worker& worker) { worker.keep(read(static_cast<int>(1L * k * images / count))); },
      [&](int k, Worker& worker) {
        return detail::respond(model, worker, worker.search, Random().fork(k));
      },
      [&](int /*k*/, const detail::CellResponses& responses) {
        people.insert(people.end(), responses.on.begin(), responses.on.end());
        others.insert(others.end(), responses.beside.begin(), responses.beside.end());
        if (!responses.on.empty()) headings.push_back(responses.heading);
        advance();
      });
  model.cell = detail::train_cell_svms(people, headings, std::move(others));
  return model;
}

}  // namespace hypersample
