// What the tool does with the pose network, if XNNPACK was there to build it with.
#include <stdexcept>

#include "detectors.hpp"
#include "network_options.hpp"

#ifdef HYPERSAMPLE_HAS_BLAZEPOSE

#include <memory>
#include <optional>

#include "hypersample/io/blazepose.hpp"
#include "hypersample/io/saved_keypoints.hpp"
#include "hypersample/io/scan.hpp"
#include "hypersample/pipeline/detector_network.hpp"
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
  say("pose network: Google's BlazePose, from " + weights->string());
  std::optional<Progress> progress;
  hs::io::ScanOptions settings{.say = say};
  if (every_image) settings.rate = INFINITY;
  settings.progress = [&, &own = host()](int done, int total) {
    if (!progress) progress.emplace("finding the person", total, "frames", own);
    progress->reach(done);
  };
  hs::io::scan_images(
      take, [&](int threads) { return hs::io::BlazePose(*weights, threads); }, settings);
  if (!options.saved_keypoints.empty()) {
    hs::io::save_keypoints(options.saved_keypoints, *take.folders.scanned);
  }
}

MakeImageDetector network_detectors(const hs::io::Path& given, const hs::DetectorModel& model) {
  const auto weights = given.empty() ? hs::io::find_blazepose() : given;
  if (!weights) {
    host().say(hs::io::joined("the pose network would find more people, and their arms: ",
                              hs::io::blazepose_advice));
    return {};
  }
  host().say("pose network: Google's BlazePose, from " + weights->string());
  return [folder = *weights, &model](const Cameras& cameras, const hs::DetectorOptions& options) {
    const auto network = std::make_shared<hs::io::BlazePose>(folder);
    const auto detector = std::make_shared<hs::Detector<hs::SightCue>>(
        hs::SightCue(cameras, hs::io::BlazePose::layout()), options);
    return [=, &model](const std::vector<hs::ColourView>& images) {
      std::vector<std::vector<hs::Sight>> sights;
      for (const hs::ColourView& image : images) {
        const hs::PersonScan scan{model, cameras[sights.size()], options.ground};
        sights.push_back(hs::find_everybody(*network, image, scan, options.least_score));
      }
      return detector->detect(sights);
    };
  };
}

#else

MakeImageDetector network_detectors(const hs::io::Path& given, const hs::DetectorModel& /*model*/) {
  if (!given.empty()) throw std::runtime_error("--weights: this tool was built without XNNPACK");
  return {};
}

void run_network(hs::io::TakeOptions& /*take*/, const NetworkOptions& /*options*/,
                 bool /*every_image*/, const std::function<void(const std::string&)>& /*say*/) {
  throw std::runtime_error(
      "--images alone needs the pose network, and this tool was built without XNNPACK: run "
      "cmake/setup.sh tool and cmake/weights.sh, and build it again");
}

#endif
