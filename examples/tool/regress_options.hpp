// What `hypersample train regressor` and `hypersample regress` were asked to do.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// In the order of `GpTraining`, `GpKernel` and `FilterKind`.
inline constexpr auto training_names =
    std::to_array<std::string_view>({"best", "shared", "paper", "single"});
inline constexpr auto kernel_names = std::to_array<std::string_view>({"matern", "rbf"});
inline constexpr auto filter_names =
    std::to_array<std::string_view>({"smooth", "paper", "lds", "none"});

/// Tables of features, or else masks, images or both. Each path is a sequence.
struct FeatureInputs {
  std::vector<std::filesystem::path> tables, masks, images;
  std::string camera;
  std::filesystem::path saved;       ///< the output that is for the features, if any
  std::vector<int> sequence_starts;  ///< further ones, as rows of all the inputs together
};

/// The choices are indices into the library's enumerations, which the parser need not include.
struct TrainRegressorOptions {
  FeatureInputs inputs;
  std::vector<std::filesystem::path> poses, outputs;
  std::string relative_to;
  std::optional<int> descriptor;
  int words = 100;
  int training = 0, kernel = 0;
  bool random_start = false;
  std::optional<int> expert_size, sweeps;
  std::uint64_t seed = 0;
  int threads = 1;
};

struct RegressOptions {
  std::filesystem::path model;
  FeatureInputs inputs;
  std::vector<std::filesystem::path> outputs;
  int filter = 0;
  std::optional<int> lag;
  int threads = 1;
};

/// They throw an exception whose message is for the user.
void run_train_regressor(const TrainRegressorOptions& options);
void run_regress(const RegressOptions& options);
