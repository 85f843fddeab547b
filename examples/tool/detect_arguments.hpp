// The arguments of `hypersample detect` and `hypersample train detector`.
#pragma once

#include <memory>

#include "arguments.hpp"
#include "detect_options.hpp"

inline void add_detect_inputs(CLI::App& command, DetectOptions& options) {
  auto* calibration = add_value(command, "--calibration", "FILE", options.calibration,
                                "The cameras; a photo needs none");
  auto* images = add_value(command, "--images", "PATH", options.folders.images,
                           "Images or a video per camera; or a photo, or a folder of photos");
  add_value(command, "--masks", "DIR", options.folders.masks,
            "Silhouette images or a video, per camera")
      ->excludes(images)
      ->needs(calibration);
  add_value(command, "--keypoints", "DIR", options.folders.keypoints,
            "OpenPose, DeepLabCut, SLEAP or COCO, per camera")
      ->excludes(images, "--masks")
      ->needs(calibration);
  add_value(command, "--model", "FILE", options.model, "From `train detector`; one is built in")
      ->needs(images);
  add_weights(command, options.weights);
  command.add_flag("--no-network", options.no_network, "Read images without the pose network")
      ->needs(images);
  command.get_option("--weights")->excludes("--model", "--no-network");
  add_number(command, "--fps", options.fps, 0.01, 10000.0,
             "Frames per second, for the time column");
  add_conventions(command, options);
  add_number(command, "--floor", options.floor, -1e9, 1e9,
             "The floor's place along --up, 0 by default")
      ->needs(calibration);
  command
      .add_flag("--no-floor", options.no_floor,
                "The floor is unknown: take people to be 1.73 m tall")
      ->excludes("--floor");
  add_number(command, "--focal", options.focal, 10.0F, 1e6F, "A photo's focal length in pixels")
      ->excludes(calibration);
  add_number(command, "--camera-height", options.camera_height, 0.25F, 100.0F,
             "Metres above the floor, of a photo's level camera")
      ->excludes(calibration, "--no-floor");
}

inline void add_detect(CLI::App& app) {
  const auto options = std::make_shared<DetectOptions>();
  options->stills = true;
  CLI::App& command = *app.add_subcommand("detect", "Find people's poses in each frame alone");
  add_detect_inputs(command, *options);
  add_value(command, "--out", "FILE", options->outputs,
            "Pose .csv, .quality.csv, .json with hypotheses, or .png overlay; may repeat")
      ->required(!host().keeps_results());
  add_choice<bool>(command, "--method", options->published, {{"joint", false}, {"paper", true}},
                   "The detector, joint by default");
  add_number(command, "--threshold", options->least_score, 0.0F, 1.0F,
             "The least score of a person in an image, 0.5 by default");
  add_seed_and_threads(command, *options);
  command.callback([options] {
    require_input(options->folders);
    check_outputs(options->outputs, {".csv", ".quality.csv", ".json", ".png"},
                  {options->calibration, options->model, options->folders.images});
    host().lend(*options);
    run_detect(*options);
  });
}

inline void add_train_detector(CLI::App& train) {
  const auto options = std::make_shared<TrainDetectorOptions>();
  CLI::App& command = *train.add_subcommand("detector", "Learn to find people in images");
  add_value(command, "takes", "DIR", options->takes,
            "Folders of calibration.toml, images/ and truth.csv")
      ->required();
  add_value(command, "--out", "FILE", options->output, "The model to write")->required();
  add_value(command, "--skin", "CSV", options->skin, "Rows of B,G,R,S, where S is 1 for skin");
  add_conventions(command, *options);
  add_seed_and_threads(command, *options);
  command.callback([options] {
    for (const io::Path& take : options->takes) {
      io::refuse_overwriting(options->output, std::array{options->skin, take / "calibration.toml",
                                                         take / "truth.csv"});
    }
    run_train_detector(*options);
  });
}
