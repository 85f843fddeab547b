// `hypersample detect`: hands the input to the detector for its kind.
#include <stdexcept>

#include "detect_job.hpp"

void run_detect(const DetectOptions& options) {
  if (options.published && options.images.empty()) {
    throw std::runtime_error("--method paper takes --images; masks and keypoints take the default");
  }
  if (options.calibration.empty()) return detect_in_photos(options);
  DetectJob job(options);
  (!options.images.empty() ? detect_in_images
   : options.masks.empty() ? detect_in_keypoints
                           : detect_in_masks)(job);
}
