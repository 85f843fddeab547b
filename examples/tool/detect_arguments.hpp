// The arguments of `hypersample detect` and `hypersample train detector`.
#pragma once

#include <memory>

#include "arguments.hpp"
#include "detect_options.hpp"

inline void add_detect_inputs(CLI::App& command, DetectOptions& options) {
  auto* calibration =
      command.add_option("--calibration", options.calibration, "The cameras; a photo needs none")
          ->type_name("FILE");
  auto* images = command
                     .add_option("--images", options.folders.images,
                                 "Images or a video per camera; or a photo, or a folder of photos")
                     ->type_name("PATH");
  command.add_option("--masks", options.folders.masks, "Silhouette images or a video, per camera")
      ->type_name("DIR")
      ->excludes(images)
      ->needs(calibration);
  command
      .add_option("--keypoints", options.folders.keypoints,
                  "OpenPose, DeepLabCut or COCO, per camera")
      ->type_name("DIR")
      ->excludes(images, "--masks")
      ->needs(calibration);
  command.add_option("--model", options.model, "From `train detector`; one is built in")
      ->type_name("FILE")
      ->needs(images);
  command.add_option("--fps", options.fps, "Frames per second, for the time column")
      ->check(between(0.01, 10000.0))
      ->type_name("N");
  add_conventions(command, options);
  command.add_option("--floor", options.floor, "The floor's place along --up, 0 by default")
      ->check(between(-1e9, 1e9))
      ->type_name("N")
      ->needs(calibration);
  command
      .add_flag("--no-floor", options.no_floor,
                "The floor is unknown: take people to be 1.73 m tall")
      ->excludes("--floor");
  command.add_option("--focal", options.focal, "A photo's focal length in pixels")
      ->check(between(10.0F, 1e6F))
      ->type_name("N")
      ->excludes(calibration);
  command
      .add_option("--camera-height", options.camera_height,
                  "Metres above the floor, of a photo's level camera")
      ->check(between(0.25F, 100.0F))
      ->type_name("N")
      ->excludes(calibration, "--no-floor");
}

inline void add_detect(CLI::App& app) {
  const auto options = std::make_shared<DetectOptions>();
  CLI::App& command = *app.add_subcommand("detect", "Find people's poses in each frame alone");
  add_detect_inputs(command, *options);
  command
      .add_option("--out", options->outputs,
                  "Pose .csv, .json with hypotheses, or .png overlay; may repeat")
      ->required()
      ->type_name("FILE");
  add_choice<bool>(command, "--method", options->published, {{"joint", false}, {"paper", true}},
                   "The detector, joint by default");
  command
      .add_option("--threshold", options->least_score,
                  "The least score of a person in an image, 0.5 by default")
      ->check(between(0.0F, 1.0F))
      ->type_name("N");
  add_seed_and_threads(command, *options);
  command.callback([options] {
    require_input(options->folders);
    check_outputs(options->outputs, {".csv", ".json", ".png"},
                  {options->calibration, options->model, options->folders.images});
    run_detect(*options);
  });
}

inline void add_train_detector(CLI::App& train) {
  const auto options = std::make_shared<TrainDetectorOptions>();
  CLI::App& command = *train.add_subcommand("detector", "Learn to find people in images");
  command.add_option("takes", options->takes, "Folders of calibration.toml, images/ and truth.csv")
      ->required()
      ->type_name("DIR");
  command.add_option("--out", options->output, "The model to write")->required()->type_name("FILE");
  command.add_option("--skin", options->skin, "Rows of B,G,R,S, where S is 1 for skin")
      ->type_name("CSV");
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
