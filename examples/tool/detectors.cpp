#include "detectors.hpp"

#include <memory>

#include "hypersample/pipeline/detector_images.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/detector_masks.hpp"
#include "hypersample/pipeline/detector_published.hpp"

namespace {

/// The detector stays where it is made: code to copy and move one is slow to compile.
template <class Detector>
auto erased(auto&&... arguments) {
  return [detector = std::make_shared<Detector>(std::forward<decltype(arguments)>(arguments)...)](
             const auto& frame) { return detector->detect(frame); };
}

}  // namespace

AnyDetector<std::vector<float>> keypoint_detector(const Cameras& cameras,
                                                  const hs::KeypointLayout& layout,
                                                  const hs::DetectorOptions& options) {
  return erased<hs::Detector<hs::KeypointCue>>(hs::KeypointCue(cameras, layout), options);
}

AnyDetector<hs::MaskView> mask_detector(const Cameras& cameras,
                                        const hs::DetectorOptions& options) {
  return erased<hs::Detector<hs::MaskCue>>(hs::MaskCue(cameras), options);
}

AnyDetector<hs::ColourView> image_detector(const Cameras& cameras, const hs::DetectorModel& model,
                                           bool published, const hs::DetectorOptions& options) {
  if (published) return erased<hs::PublishedDetector>(cameras[0], model, options);
  return erased<hs::Detector<hs::ImageCue<>>>(hs::ImageCue<>(cameras, model), options);
}
