// One run of `hypersample detect` on a recording.
#pragma once

#include <type_traits>

#include "detect_outputs.hpp"
#include "detectors.hpp"
#include "hypersample/camera/up_axis.hpp"
#include "hypersample/inference/in_order.hpp"
#include "hypersample/io/take.hpp"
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
  /// Opens the recording, settles the up direction and the floor, and says what it found.
  explicit DetectJob(const DetectOptions& given)
      : options(given), take(given, std::bind_front(&Host::say, &host())), cameras(take.cameras()) {
    for (const io::Path& output : options.outputs) {
      for (const io::Path& folder :
           {given.folders.keypoints, given.folders.masks, given.folders.images}) {
        if (folder.empty()) continue;
        const io::Path within = std::filesystem::relative(std::filesystem::absolute(output),
                                                          std::filesystem::absolute(folder));
        if (*within.begin() != "..")
          throw io::FileError(output, "is among this run's inputs; write it elsewhere");
      }
    }
    settings = {.least_score = options.least_score,
                .seed = options.seed,
                .executor = io::thread_executor(options.threads)};
    hs::Ground& ground = settings.ground;
    // A search needs some direction before it has seen anybody, so in doubt it takes the likeliest.
    ground.up = options.up ? hs::cast<float>(*options.up) : hs::up_from_cameras(cameras);
    if (!options.up) {
      host().say(io::joined("up, if the cameras are upright (else give --up): ", ground.up.x, ' ',
                            ground.up.y, ' ', ground.up.z));
    }
    ground.level = static_cast<float>(options.floor.value_or(0) * take.scaling().world);
    if (options.no_floor) ground.level.reset();
    if (const auto height = ground.height_of_viewpoint(cameras[0].position())) {
      host().say(io::joined("floor: ", std::round(1000 * *height) / 1000,
                            " m below the first camera (else give --floor)"));
    } else if (cameras.size() == 1) {
      host().say("no floor is known below the camera: distances are those of a person 1.73 m tall");
    }
  }

  /// Each thread has a `make_detector()`. `canvas(view, what `read(frame)` gave for it)` is a
  /// picture.
  template <class Read, class Make, class Canvas>
  void run(Read read, Make make_detector, Canvas canvas) const {
    struct Worker {
      std::invoke_result_t<Make> detector;
      KeptFrame<std::remove_cvref_t<std::invoke_result_t<Read, int>>> frame{};
    };
    const int frames = take.frame_count();
    DetectOutputs outputs(options, {hs::cast<double>(settings.ground.up), take.scaling().world},
                          frames * std::ssize(cameras), take.recording().camera_names());
    Progress progress("detecting", frames);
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
        settings.executor, frames, [&] { return Worker{make_detector()}; },
        [&](int frame, Worker& worker) { worker.frame.keep(read(frame)); }, detect,
        [&](int frame, const People& people) {
          if (!people) throw io::FileError(options.calibration, people.error().message);
          outputs.write(frame, frame / take.fps(), *people);
          progress.advance();
        });
    outputs.finish();
  }

  const DetectOptions& options;
  io::Take take;
  std::vector<hs::Camera<float>> cameras;  ///< in metres
  hs::DetectorOptions settings;
};
