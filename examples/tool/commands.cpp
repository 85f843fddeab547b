// The commands' arguments. Only this unit includes CLI11.
#include "commands.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <climits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "calibrate_arguments.hpp"
#include "detect_arguments.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/output_file.hpp"
#include "regress_arguments.hpp"
#include "track_arguments.hpp"
#include "train_prior_options.hpp"

namespace {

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

}  // namespace

void run_command(std::vector<std::string> words) {
  CLI::App app("3D articulated pose from calibrated cameras", "hypersample");
  app.set_version_flag("--version", "hypersample " HYPERSAMPLE_VERSION);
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
    std::ranges::reverse(words);  // as CLI11 takes them
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}
