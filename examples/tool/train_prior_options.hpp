// What `hypersample train prior` was asked to do.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

struct TrainPriorOptions {
  /// BVH files, at least one: folders are already expanded, and `--exclude` is applied.
  std::vector<std::filesystem::path> clips;
  std::filesystem::path output;  ///< a C++ header
  int skip_frames = 0;           ///< at the start of each clip
  std::optional<int> steps;      ///< of a lifter's training
};

/// Throws an exception whose message is for the user.
void run_train_prior(const TrainPriorOptions& options);
void run_train_lifter(const TrainPriorOptions& options);
void run_train_postures(const TrainPriorOptions& options);
