// Reads the features and poses that `train regressor` and `regress` are given.
#pragma once

#include <algorithm>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "hypersample/io/regressor_file.hpp"
#include "hypersample/io/training/feature_frames.hpp"
#include "hypersample/io/training/frame_order.hpp"
#include "hypersample/io/training/number_table.hpp"
#include "progress.hpp"
#include "regress_options.hpp"

/// Several inputs end to end, with a column per frame in the order of time.
struct JoinedRows {
  Eigen::MatrixXd values;
  std::vector<std::string> names;
  std::vector<hs::io::Path> paths;
  std::vector<int> starts, counts;
  std::vector<hs::io::FrameOrder> orders;  ///< of the inputs that are tables
  std::vector<int> places;                 ///< per row of those, its column

  void append(const hs::io::Path& path, const Eigen::MatrixXd& more) {
    paths.push_back(path);
    starts.push_back(static_cast<int>(values.cols()));
    counts.push_back(static_cast<int>(more.cols()));
    values.conservativeResize(more.rows(), values.cols() + more.cols());
    values.rightCols(more.cols()) = more;
  }

  /// `further` is as below.
  void append(const hs::io::Path& path, const Eigen::MatrixXd& more,
              const std::vector<std::int64_t>& frames, std::vector<int> further) {
    const auto first = static_cast<int>(values.cols());
    for (int& start : further) start -= first;
    std::ranges::sort(further);
    const auto& order = orders.emplace_back(path, static_cast<int>(more.cols()), frames, further);
    append(path, hs::dense::select_columns(more, order.rows()));
    places.resize(values.cols());
    for (int column = first; const int row : order.rows()) places[first + row] = column++;
  }

  /// Where each input starts, and `further` rows.
  [[nodiscard]] std::vector<int> sequence_starts(std::vector<int> further) const {
    if (const auto sequences = hs::sequences_from(further, static_cast<int>(values.cols()));
        !sequences) {
      throw std::runtime_error("--sequences " + std::to_string(sequences.error().index) + ": " +
                               std::string(sequences.error().message));
    }
    further.insert(further.end(), starts.begin(), starts.end());
    std::ranges::sort(further);
    further.erase(std::ranges::unique(further).begin(), further.end());
    return further;
  }
};

/// The columns are those of `model` if there is one, else of the first table.
inline JoinedRows read_tables(const std::vector<hs::io::Path>& paths,
                              const std::vector<int>& sequence_starts,
                              const hs::io::StoredRegressor* model = nullptr,
                              const std::string& relative_to = {}) {
  JoinedRows rows;
  Eigen::Index count = 0;
  if (model != nullptr) {
    rows.names = model->feature_names;
    count = model->regressor.mixture.inputs;
  }
  for (const hs::io::Path& path : paths) {
    hs::io::NumberTable table = hs::io::read_number_table(path);
    if (!relative_to.empty()) hs::io::make_relative(table, path, relative_to);
    if (count == 0) {
      rows.names = table.names;
      count = table.values.rows();
    }
    rows.append(path,
                hs::io::aligned_values(table, path, rows.names, count,
                                       model != nullptr ? "the model" : paths[0].string()),
                table.frames, sequence_starts);
    std::cerr << path.string() << ": " << table.values.cols() << " rows of " << count << " values";
    if (!table.ignored.empty()) {
      std::cerr << ", without its index, frame, time, person, status, _sd or text columns";
    }
    std::cerr << '\n';
  }
  return rows;
}

inline std::vector<hs::io::FeatureFrames> open_frames(const FeatureInputs& inputs) {
  std::vector<hs::io::FeatureFrames> takes;
  for (std::size_t i = 0; i < std::max(inputs.masks.size(), inputs.images.size()); ++i) {
    const auto& take =
        takes.emplace_back(inputs.masks.empty() ? "" : inputs.masks[i],
                           inputs.images.empty() ? "" : inputs.images[i], inputs.camera);
    std::cerr << take.path().string() << ": " << take.size() << " frames\n";
  }
  return takes;
}

inline int frame_count(const std::vector<hs::io::FeatureFrames>& takes) {
  int count = 0;
  for (const auto& take : takes) count += take.size();
  return count;
}

inline JoinedRows describe(std::vector<hs::io::FeatureFrames>& takes, const hs::Codebook& codebook,
                           const hs::AnyExecutor& executor) {
  JoinedRows rows;
  Progress progress("describing", frame_count(takes));
  for (auto& take : takes)
    rows.append(take.path(), take.features(codebook, [&] { progress.advance(); }, executor));
  return rows;
}
