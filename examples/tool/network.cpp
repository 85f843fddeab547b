// What the tool does with the pose network, if XNNPACK was there to build it with.
#include <stdexcept>

#include "network_options.hpp"

#ifdef HYPERSAMPLE_HAS_BLAZEPOSE

#include <tbb/info.h>

#include <optional>

#include "hypersample/io/blazepose.hpp"
#include "hypersample/io/saved_keypoints.hpp"
#include "hypersample/io/scan.hpp"
#include "progress.hpp"

void run_network(hs::io::TakeOptions& take, const NetworkOptions& options, bool every_image,
                 const std::function<void(const std::string&)>& say) {
  const auto weights = options.weights.empty() ? hs::io::find_blazepose() : options.weights;
  if (!weights) {
    throw std::runtime_error(hs::io::joined(
        "--images alone needs the pose network's weights: ", hs::io::blazepose_advice,
        ", or give their folder as --weights"));
  }
  if (!options.saved_keypoints.empty()) hs::io::check_keypoint_folder(options.saved_keypoints);
  if (options.all_cores) take.threads = tbb::info::default_concurrency();
  say("pose network: Google's BlazePose, from " + weights->string());
  std::optional<Progress> progress;
  hs::io::ScanOptions settings{.say = say};
  if (every_image) settings.rate = INFINITY;
  settings.progress = [&](int done, int total) {
    if (!progress) progress.emplace("finding the person", total);
    progress->reach(done);
  };
  hs::io::scan_images(
      take, [&](int threads) { return hs::io::BlazePose(*weights, threads); }, settings);
  if (!options.saved_keypoints.empty()) {
    hs::io::save_keypoints(options.saved_keypoints, *take.folders.scanned);
  }
}

#else

void run_network(hs::io::TakeOptions& /*take*/, const NetworkOptions& /*options*/,
                 bool /*every_image*/, const std::function<void(const std::string&)>& /*say*/) {
  throw std::runtime_error(
      "--images alone needs the pose network, and this tool was built without XNNPACK: run "
      "cmake/setup.sh tool and cmake/weights.sh, and build it again");
}

#endif
