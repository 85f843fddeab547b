// The `hypersample` command: its arguments and its exit status. Only this unit includes CLI11.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <climits>
#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "calibrate_arguments.hpp"
#include "detect_arguments.hpp"
#include "hypersample/io/allocator.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/output_file.hpp"
#include "regress_arguments.hpp"
#include "track_options.hpp"
#include "train_prior_options.hpp"

namespace {

void add_track_inputs(CLI::App& command, TrackOptions& options) {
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

void add_track(CLI::App& app) {
  const auto options = std::make_shared<TrackOptions>();
  CLI::App& command = *app.add_subcommand("track", "Follow a person through a recording");
  add_track_inputs(command, *options);
  add_value(command, "--out", "FILE", options->outputs,
            ".csv, .angles.csv, .quality.csv, .trc, .bvh, .c3d, .mot, .html, .mp4; may repeat")
      ->required();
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
    run_track(*options);
  });
}

void add_train_on_clips(CLI::App& train, const std::string& name, const std::string& help,
                        void (*learn)(const TrainPriorOptions&)) {
  const auto options = std::make_shared<TrainPriorOptions>();
  const auto excluded = std::make_shared<std::vector<std::string>>();
  CLI::App& command = *train.add_subcommand(name, help);
  add_value(command, "clips", "PATH", options->clips, "BVH files, or folders of them")->required();
  add_value(command, "--out", "FILE", options->output, "C++ header to write")->required();
  add_number(command, "--skip-frames", options->skip_frames, 0, INT_MAX,
             "Frames to drop at each clip's start");
  add_value(command, "--exclude", "PREFIX", *excluded,
            "Leave out the clips whose file names start so");
  if (learn == run_train_lifter) {
    add_number(command, "--steps", options->steps, 1, 10'000'000, "Of 192 views each");
  }
  command.callback([options, excluded, learn] {
    options->clips = io::find_files(options->clips, ".bvh");
    check_outputs({&options->output, 1}, {".hpp"}, options->clips);
    std::erase_if(options->clips, [&](const io::Path& clip) {
      return std::ranges::any_of(*excluded, [&](const std::string& prefix) {
        return clip.filename().string().starts_with(prefix);
      });
    });
    if (options->clips.empty()) throw CLI::ValidationError("--exclude", "no clip is left");
    learn(*options);
  });
}

/// Unlike `require_subcommand(1)`, this names the commands, and the word given in place of one.
void require_command(CLI::App& parent) {
  parent.require_subcommand(0, 1)->callback([&parent] {
    if (!parent.get_subcommands().empty()) return;
    const auto name = [](const CLI::App* command) { return command->get_name(); };
    const auto all = std::as_const(parent).get_subcommands(nullptr);
    throw CLI::RequiredError("A command (" + io::listed(all, name) + ')');
  });
}

int run_command(int argc, char** argv) {
  CLI::App app("3D articulated pose from calibrated cameras", "hypersample");
  app.set_version_flag("--version", "hypersample " HYPERSAMPLE_VERSION);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "hypersample: " + std::string(error.what()) + " (see --help)\n";
  });
  add_track(app);
  add_detect(app);
  add_calibrate(app);
  add_regress(app);
  CLI::App& train = *app.add_subcommand("train", "Fit a model");
  add_train_on_clips(train, "prior", "Learn a pose prior from motion capture", run_train_prior);
  add_train_on_clips(train, "postures", "Learn the detector's pose mixtures", run_train_postures);
  add_train_on_clips(train, "lifter", "Learn depths from one view's keypoints", run_train_lifter);
  add_train_detector(train);
  add_train_regressor(train);
  require_command(train);
  require_command(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  io::remove_unfinished_outputs_on_signals();
  io::keep_freed_memory();
  try {
    return run_command(argc, argv);
  } catch (const io::OptionNeeded& error) {
    const std::string_view flag = error.option() == "metres_per_unit" ? "unit" : error.option();
    std::cerr << "hypersample: " << error.naming(io::joined("--", flag)) << '\n';
  } catch (const std::exception& error) {
    std::cerr << "hypersample: " << error.what() << '\n';
  }
  return 1;
}
