// From a table of features to a table of poses, with any of the filters.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "hypersample/pipeline/detail/filter/lds.hpp"
#include "hypersample/pipeline/detail/filter/paper.hpp"
#include "hypersample/pipeline/pose_filter.hpp"

namespace hypersample {

/// The rows from `first` up to, but not including, `last`.
struct RowRange {
  int first = 0, last = 0;

  [[nodiscard]] int size() const { return last - first; }
};

/// `starts` are the first rows of sequences, from 0 and rising; 0 itself may be left out.
inline Result<std::vector<RowRange>> sequences_from(std::span<const int> starts, int rows) {
  std::vector<RowRange> sequences{{0, rows}};
  for (int previous = -1; const int start : starts) {
    if (start <= previous) return Error{"the sequences' first rows do not rise", start};
    if (start >= rows) return Error{"a sequence starts after the last row", start};
    previous = start;
    if (start == 0) continue;
    sequences.back().last = start;
    sequences.push_back({start, rows});
  }
  return sequences;
}

/// All that training fits.
struct Regressor {
  GpExpertModel<double, OwnedArray> mixture;
  PoseDynamics<double, OwnedArray> dynamics;
  PaperFilterModel paper;
  LinearSystem lds;
  double variance_scale = 1;  ///< on the variances of unfiltered poses

  template <class Visit, class... Models>
  static void for_each_field(Visit visit, Models&... models) {
    decltype(mixture)::for_each_field(visit, models.mixture...);
    decltype(dynamics)::for_each_field(visit, models.dynamics...);
    PaperFilterModel::for_each_field(visit, models.paper...);
    LinearSystem::for_each_field(visit, models.lds...);
    visit("variance_scale", models.variance_scale...);
  }

  [[nodiscard]] Error validate() const {
    if (const Error error = mixture.validate()) return error;
    if (const Error error = dynamics.validate()) return error;
    const int outputs = mixture.outputs;
    const bool agree = dynamics.outputs() == outputs && paper.fits(outputs) && lds.fits(outputs);
    return agree ? Error{} : Error{"the filters do not match the mixture"};
  }
};

enum class FilterKind : std::uint8_t { smooth, paper, lds, none };

struct FilterOptions {
  FilterKind kind = FilterKind::smooth;
  int lag = whole_sequence;  ///< in frames, for `smooth`
};

using PoseSequence = std::vector<ExpertPose<double>>;

/// Filters each sequence on its own. `predict(row)` is called once per row, in order.
inline PoseSequence filter_sequences(const Regressor& model, std::span<const RowRange> sequences,
                                     const std::function<const GpPrediction<double>&(int)>& predict,
                                     const FilterOptions& options = {}) {
  PoseSequence poses;
  const auto keep = [&](const ExpertPose<double>& pose) { poses.push_back(pose); };
  for (const auto& [first, last] : sequences) {
    if (options.kind == FilterKind::smooth) {
      PoseFilter<double> filter(view_of(model.dynamics), options.lag);
      for (int row = first; row < last; ++row) filter.push(predict(row), keep);
      filter.finish(keep);
    } else if (options.kind == FilterKind::paper) {
      PaperFilter filter(view_of(model.dynamics), model.paper);
      for (int row = first; row < last; ++row) poses.push_back(filter.next(predict(row)));
    } else {
      for (int row = first; row < last; ++row) {
        predict(row).collapse(poses.emplace_back());
        for (double& variance : poses.back().variance) variance *= model.variance_scale;
      }
      if (options.kind == FilterKind::lds)
        model.lds.smooth_poses(std::span(poses).last(last - first));
    }
  }
  return poses;
}

/// The first column with a value that is not finite or is too large, or -1.
inline int first_unusable_column(const Eigen::MatrixXd& values) {
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    if (!(abs(values(i)) <= greatest_regression_value)) return static_cast<int>(i / values.rows());
  }
  return -1;
}

/// A pose for each column of `features`. An error's index is the frame at fault. A pose that is
/// `outside` is taken to be at least as far from the truth as from the training poses.
inline Result<PoseSequence> regress(const Regressor& model, const Eigen::MatrixXd& features,
                                    std::span<const int> sequence_starts = {},
                                    const FilterOptions& options = {},
                                    const std::function<void()>& frame_done = {}) {
  if (const Error error = model.validate()) return error;
  if (options.lag < 0) return Error{"the lag is negative"};
  if (features.rows() != model.mixture.inputs)
    return Error{"the model takes another number of features"};
  if (const int frame = first_unusable_column(features); frame >= 0) {
    return Error{"a feature is missing, or beyond 1e15", frame};
  }
  const auto sequences = sequences_from(sequence_starts, static_cast<int>(features.cols()));
  if (!sequences) return sequences.error();
  GpPredictor<double> predictor(view_of(model.mixture));
  GpPrediction<double> prediction;
  std::vector<int> outside;
  const auto predict = [&](int row) -> const GpPrediction<double>& {
    require(!predictor.predict(std::span(features.col(row).data(), features.rows()), prediction),
            "the features were checked");
    if (model.dynamics.is_outside(prediction.novelty)) outside.push_back(row);
    if (frame_done) frame_done();
    return prediction;
  };
  PoseSequence poses = filter_sequences(model, *sequences, predict, options);
  for (const int row : outside) {
    ExpertPose<double>& pose = poses[row];
    pose.outside = true;
    for (int p = 0; p < pose.mean.size(); ++p) {
      const double spread =
          model.dynamics.variance[p] + square(pose.mean[p] - model.dynamics.mean[p]);
      if (model.dynamics.varies(p)) pose.variance[p] = std::max(spread, pose.variance[p]);
    }
  }
  return poses;
}

}  // namespace hypersample
