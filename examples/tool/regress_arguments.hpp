// The arguments of `train regressor` and `regress`. Only commands.cpp includes this.
#pragma once

#include <climits>
#include <memory>
#include <vector>

#include "arguments.hpp"
#include "regress_options.hpp"

inline Choices<int> numbered(std::span<const std::string_view> names) {
  Choices<int> choices;
  for (const std::string_view name : names) choices.emplace_back(name, choices.size());
  return choices;
}

inline void add_feature_inputs(CLI::App& command, FeatureInputs& inputs) {
  auto* tables =
      add_value(command, "--features", "CSV", inputs.tables, "A row per frame; may repeat");
  add_value(command, "--masks", "DIR", inputs.masks, "Silhouettes to describe instead; may repeat")
      ->excludes(tables);
  add_value(command, "--images", "DIR", inputs.images, "Images to describe, cropped by any masks")
      ->excludes(tables);
  add_value(command, "--camera", "NAME", inputs.camera,
            "The camera in each DIR, the first by default")
      ->excludes(tables);
  add_value(command, "--save-features", "CSV", inputs.saved, "Also write the features")
      ->excludes(tables);
  add_value(command, "--sequences", "ROW,ROW,...", inputs.sequence_starts,
            "Rows, from 0, where sequences start")
      ->delimiter(',')
      ->check(between(0, INT_MAX));
}

inline void check_feature_inputs(const FeatureInputs& inputs) {
  if (inputs.tables.empty() && inputs.masks.empty() && inputs.images.empty()) {
    throw CLI::RequiredError("--features, --masks or --images");
  }
  if (!inputs.masks.empty() && !inputs.images.empty() &&
      inputs.masks.size() != inputs.images.size()) {
    throw CLI::ValidationError("--masks", "give one for each --images");
  }
}

inline void add_train_regressor(CLI::App& train) {
  const auto options = std::make_shared<TrainRegressorOptions>();
  CLI::App& command = *train.add_subcommand("regressor", "Learn to predict poses from one view");
  add_feature_inputs(command, options->inputs);
  add_value(command, "--poses", "CSV", options->poses, "A row per frame; one file for each input")
      ->required();
  add_value(command, "--out", "MODEL", options->outputs,
            "Model to write, as C++ if .hpp; may repeat")
      ->required();
  add_value(command, "--relative-to", "JOINT", options->relative_to,
            "Subtract this joint's position");
  add_choice<int>(command, "--descriptor", options->descriptor,
                  {{"shape-context", 0}, {"sift", 1}, {"hmax", 2}},
                  "By default shape-context for masks and hmax for images");
  add_number(command, "--words", options->words, 2, 2000, "Size of the codebook, 100 by default");
  add_choice<int>(command, "--training", options->training, numbered(training_names),
                  "By default the better of shared and paper");
  add_choice<int>(command, "--kernel", options->kernel, numbered(kernel_names),
                  "The experts' kernel, matern by default");
  add_choice<bool>(command, "--start", options->random_start, {{"kmeans", false}, {"random", true}},
                   "The first experts, kmeans by default");
  add_number(command, "--expert-size", options->expert_size, 10, 2000,
             "Rows per expert, 100 by default");
  add_number(command, "--sweeps", options->sweeps, 0, 10000, "Most Gibbs sweeps, 40 by default");
  add_seed_and_threads(command, *options);
  command.callback([options] {
    const FeatureInputs& inputs = options->inputs;
    check_feature_inputs(inputs);
    if (options->poses.size() !=
        std::max({inputs.tables.size(), inputs.masks.size(), inputs.images.size()})) {
      throw CLI::ValidationError("--poses", "give one for each --features, --masks or --images");
    }
    if (options->descriptor && !inputs.tables.empty()) {
      throw CLI::ValidationError("--descriptor", "it needs --masks or --images");
    }
    if (options->descriptor == 0 && !inputs.images.empty()) {
      throw CLI::ValidationError("--descriptor", "shape-context takes --masks alone");
    }
    if (!inputs.saved.empty()) options->outputs.push_back(inputs.saved);
    for (const io::Path& output : options->outputs) {
      io::refuse_overwriting(output, options->poses);
      for (const auto* paths : {&inputs.tables, &inputs.masks, &inputs.images})
        io::refuse_overwriting(output, *paths);
    }
    run_train_regressor(*options);
  });
}

inline void add_regress(CLI::App& app) {
  const auto options = std::make_shared<RegressOptions>();
  CLI::App& command = *app.add_subcommand("regress", "Predict poses from one view");
  add_value(command, "--model", "MODEL", options->model, "From `train regressor`")->required();
  add_feature_inputs(command, options->inputs);
  add_value(command, "--out", "FILE", options->outputs,
            "Poses as .csv, or their plot as .svg; may repeat")
      ->required();
  add_choice<int>(command, "--filter", options->filter, numbered(filter_names),
                  "The filter over time, smooth by default");
  add_number(command, "--lag", options->lag, 0, 1000, "Smooth with only this many future frames");
  add_threads(command, options->threads);
  command.callback([options] {
    check_feature_inputs(options->inputs);
    if (options->lag && options->filter != 0)
      throw CLI::ValidationError("--lag", "it needs --filter smooth");
    std::vector<io::Path> inputs = options->inputs.tables;
    inputs.push_back(options->model);
    if (!options->inputs.saved.empty()) options->outputs.push_back(options->inputs.saved);
    check_outputs(options->outputs, {".csv", ".svg"}, inputs);
    run_regress(*options);
  });
}
