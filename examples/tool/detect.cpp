// `hypersample detect` on each kind of input.
#include <functional>
#include <stdexcept>

#include "detect_job.hpp"
#include "hypersample/io/detector_model.hpp"
#include "hypersample/io/overlay.hpp"
#include "progress.hpp"

namespace io = hs::io;

namespace {

hs::DetectorModel model_for(const DetectOptions& options) {
  return options.model.empty()
             ? io::decode_detector_model(shipped_detector_bytes(), "the shipped model")
             : io::read_detector_model(options.model);
}

/// A model that the user gives is meant to be the one that reads the images.
MakeImageDetector image_detectors(const DetectOptions& options, const hs::DetectorModel& model) {
  if (!options.published && !options.no_network && options.model.empty()) {
    if (MakeImageDetector make = network_detectors(options.weights, model)) return make;
  }
  return [&](const Cameras& cameras, const hs::DetectorOptions& settings) {
    return image_detector(cameras, model, options.published, settings);
  };
}

template <class Pixel, class Colour>
io::ColourImage painted(const hs::ImageView<Pixel>& view, Colour colour) {
  io::ColourImage image{view.width, view.height, {}};
  for (int y = 0; y < view.height; ++y) {
    std::ranges::transform(std::span(view.row(y), view.width), std::back_inserter(image.pixels),
                           colour);
  }
  return image;
}

std::vector<io::Path> photos_in(const io::Path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<io::Path> photos = io::files_in(path, io::image_extensions);
  if (photos.empty())
    throw io::FileError(path, "holds no photo; a folder per camera needs --calibration");
  return photos;
}

void detect_in_keypoints(DetectJob& job) {
  job.run(
      std::bind_front(&io::Take::keypoints, &job.take),
      [&] { return keypoint_detector(job.cameras, job.take.layout(), job.settings); },
      [&](int view, const std::vector<float>& points) {
        io::ColourImage image;
        io::resize(image, job.cameras[view].width, job.cameras[view].height,
                   job.options.calibration);
        io::for_each_keypoint(points, [&](const hs::Vec2<float>& point) {
          io::draw_line(image, point, point, 3, {255, 255, 255});
        });
        return image;
      });
}

void detect_in_masks(DetectJob& job) {
  job.run(
      std::bind_front(&io::Take::masks, &job.take),
      [&] { return mask_detector(job.cameras, job.settings); },
      [](int /*view*/, const hs::MaskView& mask) {
        return painted(
            mask, [](std::uint8_t set) { return set != 0 ? io::Rgb{110, 110, 110} : io::Rgb{}; });
      });
}

void detect_in_images(DetectJob& job) {
  if (job.options.published && job.cameras.size() > 1) {
    throw io::FileError(job.options.folders.images, "--method paper takes one camera");
  }
  const hs::DetectorModel model = model_for(job.options);
  const MakeImageDetector make = image_detectors(job.options, model);
  auto source = job.take.images();
  job.run(
      [&](int frame) -> auto& { return source.read(frame); },
      [&] { return make(job.cameras, job.settings); },
      [](int /*view*/, const hs::ColourView& image) { return painted(image, std::identity{}); });
}

void detect_in_photos(const DetectOptions& options) {
  constexpr float usual_focal = 1.2F;  // of the longer side: a 43 mm lens on a 36 mm sensor
  if (options.published && !options.camera_height) {
    throw std::runtime_error("--method paper needs a floor: give --calibration or --camera-height");
  }
  const hs::DetectorModel model = model_for(options);
  const std::vector<io::Path> photos = photos_in(options.folders.images);
  const MakeImageDetector make = image_detectors(options, model);
  const bool relative = !options.focal || !options.camera_height;
  host().say(
      "no calibration: the camera is taken to be level; x is right, y ahead and z up, in metres");
  if (!options.focal) host().say("without --focal, it is taken as 1.2 times the longer side");
  if (!options.camera_height)
    host().say("without --camera-height, people are taken as 1.73 m tall");
  if (relative) host().say("joints are relative to the middle of the hips");
  hs::DetectorOptions settings{.least_score = options.least_score,
                               .seed = options.seed,
                               .executor = io::thread_executor(options.threads)};
  if (!options.camera_height) settings.ground.level.reset();

  DetectOutputs outputs(options, {}, std::ssize(photos));
  outputs.inputs = photos;
  Progress progress("detecting", static_cast<int>(photos.size()), "photos");
  const auto detect = [&](int frame, const io::ColourImage& image) {
    const float focal = options.focal.value_or(
        usual_focal * static_cast<float>(std::max(image.width, image.height)));
    const auto camera =
        hs::level_camera(image.width, image.height, focal, options.camera_height.value_or(0));
    People found = make({camera}, settings)({image.view()});
    if (found) {
      outputs.draw(std::to_string(frame) + '_' + photos[frame].stem().string(), camera, *found,
                   [&] { return image; });
    }
    return found;
  };
  hs::in_order(
      settings.executor, static_cast<int>(photos.size()), [] { return io::ColourImage(); },
      [&](int frame, io::ColourImage& image) { io::read_image(photos[frame], image); }, detect,
      [&](int frame, const People& found) {
        if (!found) throw io::FileError(photos[frame], found.error().message);
        std::vector<hs::Detection> people = *found;
        if (relative) std::ranges::for_each(people, &hs::Detection::centre_on_hips);
        outputs.write(frame, frame / options.fps.value_or(io::unknown), people);
        progress.advance();
      });
  outputs.finish();
}

}  // namespace

void run_detect(const DetectOptions& options) {
  if (options.published && options.folders.images.empty()) {
    throw std::runtime_error("--method paper takes --images; masks and keypoints take the default");
  }
  if (options.calibration.empty()) return detect_in_photos(options);
  DetectJob job(options);
  (!options.folders.images.empty() ? detect_in_images
   : options.folders.masks.empty() ? detect_in_keypoints
                                   : detect_in_masks)(job);
}
