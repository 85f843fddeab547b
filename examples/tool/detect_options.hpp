// What `hypersample detect` and `hypersample train detector` were asked to do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "hypersample/io/take_options.hpp"
#include "hypersample/math/result.hpp"

/// An empty path or optional was not given. There is exactly one kind of input. Without a
/// calibration, `folders.images` is a photo or a folder of them.
struct DetectOptions : hs::io::TakeOptions {
  std::filesystem::path model, weights;
  std::vector<std::filesystem::path> outputs;
  std::optional<double> floor;         ///< along `up`, in the calibration's unit
  std::optional<float> focal;          ///< pixels
  std::optional<float> camera_height;  ///< metres
  float least_score = 0.5F;
  bool no_floor = false, no_network = false, published = false;
  std::uint64_t seed = 0;
};

struct TrainDetectorOptions {
  std::vector<std::filesystem::path> takes;
  std::filesystem::path skin, output;
  std::optional<hs::Vec3<double>> up;
  std::optional<double> metres_per_unit;
  std::uint64_t seed = 0;
  int threads = 1;
};

/// These throw an exception whose message is for the user.
void run_detect(const DetectOptions& options);
void run_train_detector(const TrainDetectorOptions& options);

/// models/detector.bin, which the build embeds.
std::string_view shipped_detector_bytes();
