// One run of `hypersample detect` on a recording.
#pragma once

#include <iostream>
#include <type_traits>

#include "detect_outputs.hpp"
#include "detectors.hpp"
#include "hypersample/camera/up_axis.hpp"
#include "hypersample/capture/units.hpp"
#include "hypersample/inference/in_order.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/recording.hpp"
#include "hypersample/io/threads.hpp"
#include "progress.hpp"

/// A thread's own copy of a source's frame, which the source's next read leaves alone.
template <class Frame>
struct KeptFrame {
  Frame views;

  void keep(const Frame& frame) { views = frame; }
};

template <class Pixel>
struct KeptFrame<std::vector<hs::ImageView<Pixel>>> {
  std::vector<hs::ImageView<Pixel>> views;
  std::vector<hs::BasicImage<Pixel>> images;

  void keep(const std::vector<hs::ImageView<Pixel>>& frame) {
    views.clear();
    images.resize(frame.size());
    for (std::size_t view = 0; view < frame.size(); ++view) {
      images[view].assign(frame[view]);
      views.push_back(images[view].view());
    }
  }
};

struct DetectJob {
  /// Opens the recording, and says what it found.
  explicit DetectJob(const DetectOptions& given)
      : options(given),
        recording(io::read_calibration(given.calibration), given.folders),
        cameras(recording.cameras<float>()) {
    std::cerr << recording.description();
    for (const io::Path& output : options.outputs) {
      for (const io::Path& folder :
           {given.folders.keypoints, given.folders.masks, given.folders.images}) {
        if (folder.empty()) continue;
        const io::Path within =
            std::filesystem::relative(std::filesystem::absolute(output), folder);
        if (*within.begin() != "..")
          throw io::FileError(output, "is among this run's inputs; write it elsewhere");
      }
    }
  }

  /// Settles the unit, the up direction and the floor. `size` is a person's in the calibration's
  /// unit, relative to a generic body, if several views tell it.
  void place(std::optional<float> size) {
    if (options.metres_per_unit) {
      metres_per_unit = *options.metres_per_unit;
    } else {
      const auto unit =
          size ? hs::unit_for(*size) : hs::unit_by_distance(recording.views()[0].camera);
      if (!unit)
        throw io::OptionNeeded(options.calibration, "does not tell its unit", "metres_per_unit");
      metres_per_unit = unit->metres;
      std::cerr << "unit, by the " << (size ? "person's size: " : "camera's distance: ")
                << (unit->name.empty() ? "none of m, cm or mm" : unit->name) << '\n';
    }
    cameras = recording.cameras<float>(metres_per_unit);
    settings = {.least_score = options.least_score,
                .seed = options.seed,
                .executor = io::thread_executor(options.threads)};
    hs::Ground& ground = settings.ground;
    ground.up = options.up ? hs::cast<float>(*options.up) : hs::up_from_cameras(cameras);
    if (!options.up) {
      std::cerr << "up, if the cameras are upright (else give --up): " << ground.up.x << ' '
                << ground.up.y << ' ' << ground.up.z << '\n';
    }
    ground.level = static_cast<float>(options.floor.value_or(0) * metres_per_unit);
    if (options.no_floor) ground.level.reset();
    if (const auto height = ground.height_of_viewpoint(cameras[0].position())) {
      std::cerr << "floor: " << *height << " m below the first camera (else give --floor)\n";
    } else if (cameras.size() == 1) {
      std::cerr
          << "no floor is known below the camera: distances are those of a person 1.73 m tall\n";
    }
  }

  /// Each thread has a `make_detector()`. `canvas(view, what the source gave for it)` is a picture.
  template <class Source, class Make, class Canvas>
  void run(Source& source, Make make_detector, Canvas canvas) const {
    struct Worker {
      std::invoke_result_t<Make> detector;
      KeptFrame<typename Source::Frame> frame{};
    };
    DetectOutputs outputs(options, metres_per_unit, recording.frame_count() * std::ssize(cameras));
    const double fps = options.fps ? *options.fps : recording.fps().value_or(io::unknown);
    Progress progress("detecting", recording.frame_count());
    const auto detect = [&](int frame, Worker& worker) {
      People people = worker.detector(worker.frame.views);
      for (int view = 0; people && view < std::ssize(cameras); ++view) {
        outputs.draw(std::to_string(view + 1) + '_' + std::to_string(1000000 + frame).substr(1),
                     cameras[view], *people,
                     [&] { return canvas(view, worker.frame.views[view]); });
      }
      return people;
    };
    hs::in_order(
        settings.executor, recording.frame_count(), [&] { return Worker{make_detector()}; },
        [&](int frame, Worker& worker) { worker.frame.keep(source.read(frame)); }, detect,
        [&](int frame, const People& people) {
          if (!people) throw io::FileError(options.calibration, people.error().message);
          outputs.write(frame, frame / fps, *people);
          progress.advance();
        });
    outputs.finish();
  }

  const DetectOptions& options;
  const hs::io::Recording recording;
  std::vector<hs::Camera<float>> cameras;  ///< in metres, once placed
  hs::DetectorOptions settings;
  double metres_per_unit = 1;
};
