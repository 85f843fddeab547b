// The arguments of `hypersample calibrate`, which `track` shares for cameras without a calibration.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "calibrate_options.hpp"

inline io::ImageSize parse_size(const std::string& given) {
  const std::size_t x = given.find_first_of("xX");
  const int width = io::parse_number<int>(given.substr(0, x)).value_or(0);
  const int height =
      x == std::string::npos ? 0 : io::parse_number<int>(given.substr(x + 1)).value_or(0);
  if (std::min(width, height) < 16 || std::max(width, height) > 1'000'000) {
    throw CLI::ValidationError("--size", given + " is not a width and a height, as 1920x1080 is");
  }
  return {width, height};
}

/// `--lenses`, `--size`, `--focal` and `--height`.
inline std::vector<CLI::Option*> add_calibration_hints(CLI::App& command,
                                                       io::CalibrationHints& options) {
  auto* lenses = add_value(command, "--lenses", "FILE", options.lenses,
                           "A calibration whose lenses to keep; its poses are ignored");
  const auto set_sizes = [&options](const std::vector<std::string>& words) {
    for (const std::string& word : words) options.sizes.push_back(parse_size(word));
  };
  auto* sizes = command
                    .add_option_function<std::vector<std::string>>(
                        "--size", set_sizes, "The images' size, of all cameras or of each in turn")
                    ->type_name("WxH")
                    ->excludes(lenses);
  return {lenses, sizes,
          add_number(command, "--focal", options.focal, 10.0, 1e6,
                     "The focal length in pixels, of all cameras")
              ->excludes(lenses),
          add_number(command, "--height", options.height, 0.3, 3.0,
                     "The person's height in metres, 1.73 by default")};
}

inline void add_calibrate(CLI::App& app) {
  const auto options = std::make_shared<CalibrateOptions>();
  CLI::App& command =
      *app.add_subcommand("calibrate", "Calibrate cameras from a person who moves about");
  add_value(command, "--keypoints", "DIR", options->folders.keypoints,
            "OpenPose, DeepLabCut, SLEAP or COCO, per camera");
  add_value(command, "--images", "DIR", options->folders.images,
            "A video or images, per camera; beside --keypoints, only for sizes and times");
  add_calibration_hints(command, options->hints);
  add_number(command, "--fps", options->fps, 0.01, 10000.0,
             "Frames per second; a video gives its own");
  add_layout(command, options->layout);
  add_frame_range(command, options->frames);
  add_threads(command, options->threads);
  add_network(command, options->network);
  command.get_option("--save-keypoints")->excludes("--keypoints");
  add_value(command, "--out", "TOML", options->output, "The calibration to write")
      ->required(!host().keeps_results());
  command.callback([options] {
    if (options->folders.keypoints.empty() && options->folders.images.empty())
      throw CLI::RequiredError("--keypoints or --images");
    if (!options->output.empty() || !host().keeps_results())
      check_outputs({&options->output, 1}, {".toml"}, {options->hints.lenses});
    host().lend(*options);
    run_calibrate(*options);
  });
}
