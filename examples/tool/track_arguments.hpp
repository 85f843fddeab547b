// The arguments of `hypersample track`.
#pragma once

#include <memory>

#include "arguments.hpp"
#include "calibrate_arguments.hpp"
#include "track_options.hpp"

inline void add_track_inputs(CLI::App& command, TrackOptions& options) {
  add_value(command, "--calibration", "FILE", options.calibration,
            "TOML, EasyMocap YAML or 3x4 matrices; found from the person by default");
  add_value(command, "--keypoints", "DIR", options.folders.keypoints,
            "OpenPose, DeepLabCut, SLEAP or COCO, per camera");
  add_value(command, "--masks", "DIR", options.folders.masks,
            "Silhouette images or a video, per camera");
  add_value(command, "--images", "DIR", options.folders.images,
            "A video or colour images, per camera")
      ->excludes("--masks");
  add_value(command, "--backgrounds", "DIR", options.folders.backgrounds,
            "The empty scene, to make masks of images")
      ->needs("--images");
  add_value(command, "--body", "FILE", options.body, "TOML or BVH; a person by default");
  add_value(command, "--initial-pose", "FILE", options.initial_pose,
            "Pose CSV, TRC or BVH to start from");
  add_number(command, "--fps", options.fps, 0.01, 10000.0,
             "Frames per second; a video gives its own");
  add_conventions(command, options);
  for (CLI::Option* hint : add_calibration_hints(command, options.hints))
    hint->excludes("--calibration");
  for (const char* name : {"--up", "--unit", "--initial-pose"})
    command.get_option(name)->needs("--calibration");
}

inline void add_track(CLI::App& app) {
  const auto options = std::make_shared<TrackOptions>();
  CLI::App& command = *app.add_subcommand("track", "Follow a person through a recording");
  add_track_inputs(command, *options);
  add_value(command, "--out", "FILE", options->outputs,
            ".csv, .angles.csv, .quality.csv, .trc, .bvh, .c3d, .mot, .html, .mp4; may repeat")
      ->required(!host().keeps_results());
  add_choice<Method>(command, "--method", options->method,
                     {{"joint", Method::joint},
                      {"paper", Method::paper},
                      {"printed", Method::printed},
                      {"sir", Method::sir},
                      {"apf", Method::apf}},
                     "The tracker, joint by default");
  add_choice<bool>(command, "--people", options->everybody, {{"main", false}, {"all", true}},
                   "Whom to follow, the main person by default");
  add_number(command, "--person", options->person, 0, 9999,
             "Follow this one of the people that the tool lists");
  add_value(command, "--save-body", "TOML", options->saved_body,
            "Write the fitted body, for --body");
  add_value(command, "--save-calibration", "TOML", options->saved_calibration,
            "Write the calibration, with its corrections");
  command.add_flag("--keep-calibration", options->keep_calibration, "Correct no camera's pose");
  add_frame_range(command, options->frames);
  command.add_flag("--online", options->online, "Use no future frames");
  command.add_flag("--rigid", options->rigid, "Keep every bone's length, whatever the take shows");
  add_seed_and_threads(command, *options);
  add_network(command, options->network);
  command.callback([options] {
    require_input(options->folders);
    if (options->calibration.empty() && options->folders.keypoints.empty() &&
        !needs_network(options->folders))
      throw CLI::RequiredError("--calibration");
    check_outputs(
        options->outputs,
        {".csv", ".angles.csv", ".quality.csv", ".trc", ".bvh", ".c3d", ".mot", ".html", ".mp4"},
        {options->calibration, options->hints.lenses, options->initial_pose, options->body});
    host().lend(*options);
    run_track(*options);
  });
}
