// hypersample_python_bench CALIBRATION KEYPOINTS FRAMES: the C++ side of bench/python/overhead.py.
// KEYPOINTS holds floats by camera, frame, HALPE-26 point, and x, y, score. It prints the CPU
// seconds of a whole take, and of all its live updates.
#include <ctime>
#include <iostream>

#include "hypersample/body/human.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/entry.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "tool/track_options.hpp"

int main(int count, char** words) try {
  if (count != 4)
    throw std::runtime_error("usage: hypersample_python_bench CALIBRATION KEYPOINTS FRAMES");
  constexpr std::size_t per_view = 3 * 26;
  const int frames = std::stoi(words[3]);
  std::string bytes;
  hs::io::read_file(words[2], bytes);
  const hs::io::Calibration calibration = hs::io::read_calibration(words[1]);

  const auto entries = std::make_shared<std::vector<hs::io::Entry>>();
  std::vector<hs::Camera<float>> cameras;
  std::vector<std::vector<std::vector<float>>> live(frames);
  for (const char* next = bytes.data(); const hs::io::NamedCamera& named : calibration) {
    const auto table = std::make_shared<hs::io::KeypointTable>();
    table->points = 26;
    table->values.resize(frames * per_view);
    std::memcpy(table->values.data(), next, sizeof(float) * table->values.size());
    next += sizeof(float) * table->values.size();
    for (int frame = 0; frame < frames; ++frame) {
      table->rows.push_back({frame, frame * per_view, (frame + 1) * per_view});
      table->copy_frame(frame, live[frame].emplace_back());
    }
    entries->push_back({.name = named.name,
                        .path = named.name,
                        .table = table,
                        .last = frames - 1,
                        .count = frames});
    cameras.push_back(named.camera.cast<float>());
  }
  const auto seconds = [](auto work) {
    const std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };

  TrackOptions options;
  options.calibration = words[1];
  options.folders.keypoints = "keypoints";
  options.folders.held_keypoints = entries;
  options.fps = 60;
  run_track(options);  // as Python's side does, so that neither times its first call
  std::cout << seconds([&] { run_track(options); }) << ' ';
  auto tracker = hs::make_tracker(hs::human_body<float, hs::BodySize{}>(),
                                  hs::KeypointLikelihood{cameras, hs::halpe26});
  std::cout << seconds([&] {
    for (int frame = 0; frame < frames; ++frame) tracker.update(frame / 60.0, live[frame]);
  }) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
