// Trains the image detector, default and published, from labelled images.
#pragma once

#include <functional>
#include <mutex>
#include <string_view>
#include <vector>

#include "hypersample/learn/detail/detector/cutting.hpp"
#include "hypersample/learn/detail/detector/network.hpp"
#include "hypersample/learn/detail/detector/published.hpp"
#include "hypersample/learn/detail/detector/weathering.hpp"

namespace hypersample {

struct DetectorTraining {
  int images = 0;
  /// Gives an image, which must stay valid until the next call. It is called in rising order, in
  /// three passes. Neither function is called by two threads at once.
  std::function<LabelledImage(int)> read;
  /// Called after each step of a stage, with the stage's name and its number of steps.
  std::function<void(std::string_view, int)> progress = [](std::string_view, int) {};
  std::vector<float> skin{};  ///< see `PublishedModel::skin`
  std::uint64_t seed = 0;
  AnyExecutor executor{};  ///< the model does not depend on it
};

namespace detail {

inline float huber_slope(float error, float width) { return clamp(error / width, -1.0F, 1.0F); }

inline void locator_loss(std::span<const float> outputs, std::span<const float> targets,
                         std::span<float> gradient) {
  logistic_loss(outputs, targets, gradient);
  for (int k = 1; k < 4; ++k)
    gradient[k] = 0.5F * targets[0] * huber_slope(outputs[k] - targets[k], 0.3F);
}

/// Cross entropy with a smoothed heading, and the landmarks of the quarters near that heading.
inline void poser_loss(std::span<const float> outputs, std::span<const float> targets,
                       std::span<float> gradient) {
  const auto nearness = [&](int k, int of) { return std::cos(targets[0] - bin_angle(k, of)); };
  std::array<float, heading_bins> wanted{};
  for (int k = 0; k < heading_bins; ++k) wanted[k] = 12 * nearness(k, heading_bins);
  normalise_log_weights(wanted);
  const float total = log_sum_exp(outputs.first(heading_bins));
  for (int k = 0; k < heading_bins; ++k) {
    gradient[k] = 2 * (std::exp(max(outputs[k] - total, -20.0F)) - std::exp(wanted[k]));
  }
  for (int quarter = 0; quarter < DetectorModel::quarters; ++quarter) {
    const float share = nearness(quarter, DetectorModel::quarters);
    for (int k = 0; k < DetectorModel::pose_outputs && share > 0; ++k) {
      const int output = heading_bins + quarter * DetectorModel::pose_outputs + k;
      if (!std::isfinite(targets[1 + k])) continue;
      gradient[output] = 0.5F * share * huber_slope(outputs[output] - targets[1 + k], 0.04F);
    }
  }
}

/// One pass over the images, each weathered anew.
inline void cut_examples(const DetectorTraining& training, const Network* miner,
                         DetectorExamples& examples) {
  const auto body = human_body();
  struct Worker : TrainingImage {
    Weathering weathering;
  };
  const auto cut = [&](int index, Worker& worker) {
    DetectorExamples found;
    const LabelledImage& labelled = worker.labelled;
    const auto label = PersonLabel::of(body.skeleton(), labelled);
    if (!label) return found;
    Random random = Random(training.seed).fork(miner == nullptr ? 0 : 1).fork(index);
    const bool plain = miner == nullptr && index % 2 == 0;
    worker.pyramid.compute(
        plain ? labelled.image
              : worker.weathering(labelled.image, miner == nullptr ? 0.5F : 1, random));
    ExampleCutter{body.skeleton(), worker.pyramid, labelled, *label, random, found}(miner);
    return found;
  };
  in_order(
      training.executor, training.images, [] { return Worker(); },
      [&](int index, Worker& worker) { worker.keep(training.read(index)); }, cut,
      [&](int /*index*/, const DetectorExamples& found) {
        examples.append(found);
        training.progress(miner == nullptr ? "cutting examples" : "mining hard examples",
                          training.images);
      });
}

/// The classifiers do not depend on each other. The longest come first, and last the published
/// ones, whose work threads can share.
inline void train_classifiers(const DetectorTraining& training, const DetectorExamples& examples,
                              DetectorModel& model) {
  const int steps = 3 + static_cast<int>(part_kinds.size()) + published_steps(training.images);
  std::mutex reporting;
  const auto advance = [&] {
    const std::scoped_lock lock(reporting);
    training.progress("training classifiers", steps);
  };
  std::vector<std::function<void()>> tasks;
  const auto add = [&](Network& network, const Examples& from, NetworkOptions options, Loss loss) {
    options.seed = training.seed;
    tasks.emplace_back([&network, &from, &advance, options, loss] {
      network = train_network(from, options, loss);
      advance();
    });
  };
  add(model.poser, examples.poser,
      {.widths = {192, 192, DetectorModel::poser_outputs},
       .epochs = 18,
       .rate = 1e-3F,
       .decay = 0.2F,
       .dropout = 0.25F},
      poser_loss);
  add(model.locator, examples.locator,
      {.widths = {64, 64, 4}, .epochs = 7, .rate = 1e-3F, .decay = 0.3F, .dropout = 0.25F},
      locator_loss);
  add(model.scanner, examples.scanner, {.widths = {32, 1}, .epochs = 6}, logistic_loss);
  for (std::size_t kind = 0; kind < part_kinds.size(); ++kind) {
    add(model.parts[kind], examples.parts[kind],
        {.widths = {48, 16, 1}, .epochs = 10, .rate = 3e-3F}, logistic_loss);
  }
  tasks.emplace_back([&] {
    model.published =
        train_published(examples.parts, training.images, training.read, advance, training.executor);
  });
  training.executor.for_each(tasks.size(), [&](int task) { tasks[task](); });
}

}  // namespace detail

inline Result<DetectorModel> train_detector(const DetectorTraining& training) {
  DetectorExamples examples;
  detail::cut_examples(training, nullptr, examples);
  if (examples.poser.size() == 0)
    return Error{"no image shows a person whose hips and shoulders are labelled"};
  if (std::ranges::any_of(examples.parts, [](const Examples& part) { return part.size() == 0; })) {
    return Error{
        "the labels lack one of Hip, Neck, Head, and both elbows, wrists, knees and ankles"};
  }
  DetectorModel model;
  model.scanner =
      train_network(examples.scanner, {.widths = {32, 1}, .epochs = 3, .seed = training.seed});
  detail::cut_examples(training, &model.scanner, examples);
  detail::train_classifiers(training, examples, model);
  model.published.skin = training.skin;
  return model;
}

}  // namespace hypersample
