// From a feature vector to the predictions of the experts that the gate favours.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "hypersample/density/gp_expert_mixture_model.hpp"
#include "hypersample/math/detail/log_weights.hpp"

namespace hypersample {

/// How many experts predict for one frame.
inline constexpr int leading_experts = 6;

/// A pose with independent Gaussian outputs, and the expert behind it.
template <class S, int Outputs = dynamic>
struct ExpertPose {
  int expert = 0;
  S log_weight = 0;
  Storage<S, Outputs> mean, variance;
  bool outside = false;  ///< set by `regress`: the features are far outside the training data
};

/// A mixture over poses. Its weights sum to one, and the heaviest comes first.
template <class S, int Outputs = dynamic>
struct GpPrediction {
  Storage<ExpertPose<S, Outputs>, leading_experts> experts;
  /// The least share of its prior variance that an expert leaves unexplained: 0 at a training
  /// point, and 1 far from all.
  S novelty = 0;

  /// The mean and variance under `weights`, one per expert, and the heaviest of those experts.
  void collapse(std::span<const S> weights, ExpertPose<S, Outputs>& pose) const {
    const int outputs = experts[0].mean.size();
    pose.expert =
        experts[static_cast<int>(std::ranges::max_element(weights) - weights.begin())].expert;
    pose.mean = experts[0].mean;  // summing offsets keeps a constant output exact
    pose.variance.assign(outputs, 0);
    for (int k = 1; k < experts.size(); ++k) {
      for (int p = 0; p < outputs; ++p) {
        pose.mean[p] += weights[k] * (experts[k].mean[p] - experts[0].mean[p]);
      }
    }
    for (int k = 0; k < experts.size(); ++k) {
      for (int p = 0; p < outputs; ++p) {
        const S offset = experts[k].mean[p] - pose.mean[p];
        pose.variance[p] += weights[k] * (experts[k].variance[p] + offset * offset);
      }
    }
  }

  /// Under the gate's own weights: the estimate without a filter.
  void collapse(ExpertPose<S, Outputs>& pose) const {
    Storage<S, leading_experts> weights;
    for (const auto& expert : experts) weights.push_back(std::exp(expert.log_weight));
    collapse(weights, pose);
  }

  /// The density of one output, whatever the others are.
  [[nodiscard]] S log_density(int output, S value) const {
    Storage<S, leading_experts> terms;
    for (const auto& expert : experts) {
      const S offset = value - expert.mean[output];
      const S variance = expert.variance[output];
      terms.push_back(
          expert.log_weight -
          (offset * offset / variance + std::log(2 * std::numbers::pi_v<S> * variance)) / 2);
    }
    return log_sum_exp(terms);
  }
};

/// Holds the workspace of one thread. The model's arrays must outlive it.
template <class S, RegressorSizes Sizes = RegressorSizes{}>
class GpPredictor {
 public:
  using Prediction = GpPrediction<S, Sizes.outputs>;

  explicit GpPredictor(const GpExpertModel<S>& model) : model_(model) {
    require(!model.validate(), "the mixture of experts is not valid");
    input_.resize(model.inputs);
    scaled_.resize(model.inputs);
    kernel_.resize(model.sizes().points);
    log_gate_.resize(model.experts());
    totals_.resize(model.groups);
    group_gate_.resize(model.groups);
    order_.resize(model.experts());
    Offsets next;
    for (const int size : model.size) {
      offsets_.push_back(next);
      next = {next.point + size, next.whitener + model.whitener_size(size)};
    }
  }

  /// An error's index is the feature at fault.
  [[nodiscard]] Error predict(std::span<const S> features, Prediction& prediction) {
    if (const Error error = gate(features)) return error;
    const int count = std::min(leading_experts, model_.experts());
    std::iota(order_.begin(), order_.end(), 0);
    std::partial_sort(order_.begin(), order_.begin() + count, order_.end(), [this](int a, int b) {
      return log_gate_[a] != log_gate_[b] ? log_gate_[a] > log_gate_[b] : a < b;
    });
    prediction.experts.resize(count);
    prediction.novelty = 1;
    for (int k = 0; k < count; ++k)
      prediction.novelty = std::min(prediction.novelty, ask(order_[k], prediction.experts[k]));
    normalise_log_weights(prediction.experts, &ExpertPose<S, Sizes.outputs>::log_weight);
    return {};
  }

  /// Evaluates the gate alone: see `log_gate`.
  [[nodiscard]] Error gate(std::span<const S> features) {
    if (std::ssize(features) != model_.inputs)
      return {"the model takes another number of features"};
    for (int d = 0; d < model_.inputs; ++d) {
      const S x = features[d];
      if (!(abs(x) <= S(greatest_regression_value))) {
        return {"a feature is missing, or beyond 1e15", d};
      }
      input_[d] = (model_.square_root ? std::copysign(sqrt(abs(x)), x) : x) - model_.centre[d];
    }
    const int experts = model_.experts();
    score(0, log_gate_);
    score(experts, group_gate_);
    normalise_log_weights(group_gate_);
    // The softmax within each group, relative to the group's greatest score.
    totals_.assign(model_.groups, {});
    for (int k = 0; k < experts; ++k) total(k).top = std::max(total(k).top, log_gate_[k]);
    for (int k = 0; k < experts; ++k) total(k).sum += std::exp(log_gate_[k] -= total(k).top);
    for (int k = 0; k < experts; ++k) {
      log_gate_[k] += group_gate_[model_.group[k]] - std::log(total(k).sum);
    }
    return {};
  }

  /// The log probability of every expert for the last features.
  [[nodiscard]] std::span<const S> log_gate() const { return log_gate_; }
  [[nodiscard]] const GpExpertModel<S>& model() const { return model_; }

 private:
  using Vector = Eigen::Map<const Eigen::VectorX<S>>;
  struct Offsets {
    std::size_t point = 0, whitener = 0;
  };
  struct Total {
    S top = log_zero<S>, sum = 0;
  };

  /// Sets `result` to `offsets` + matrix * `factors`, for columns that lie `stride` apart.
  static void affine(const S* offsets, const S* matrix, int stride, std::span<const S> factors,
                     std::span<S> result) {
    using Matrix = Eigen::Map<const Eigen::MatrixX<S>, 0, Eigen::OuterStride<>>;
    std::copy_n(offsets, result.size(), result.begin());
    Eigen::Map<Eigen::VectorX<S>>(result.data(), std::ssize(result)).noalias() +=
        Matrix(matrix, std::ssize(result), std::ssize(factors), stride) *
        Vector(factors.data(), std::ssize(factors));
  }
  Total& total(int expert) { return totals_[model_.group[expert]]; }

  void score(int first, Storage<S, Sizes.experts>& scores) {
    const int rows = model_.experts() + model_.groups;
    affine(&model_.gate[first + rows * model_.inputs], &model_.gate[first], rows, input_, scores);
  }

  /// Returns the share of the prior variance that is left.
  S ask(int expert, ExpertPose<S, Sizes.outputs>& pose) {
    const int inputs = model_.inputs;
    const int outputs = model_.outputs;
    const int size = model_.size[expert];
    const std::size_t first = offsets_[expert].point;
    const S* points = &model_.points[first * (inputs + 1)];
    kernel_.resize(size);
    scaled_ = input_;
    update_each(
        scaled_, [](auto x, auto scale) { return -2 * x * scale; },
        model_.scales.subspan(expert * inputs));
    affine(points + size * inputs, points, size, scaled_, kernel_);
    const S norm = Vector(scaled_.data(), inputs).squaredNorm() / 4;
    update_each(kernel_, [norm](auto x) { return x + norm; });
    apply_kernel(model_.kernel, kernel_);

    pose.expert = expert;
    pose.log_weight = log_gate_[expert];
    pose.mean.resize(outputs);
    pose.variance.resize(outputs);
    affine(&model_.means[expert * outputs], &model_.weights[first * outputs], outputs, kernel_,
           pose.mean);
    const S left = std::max(1 - explained(expert), S(0));
    const S spread = left + model_.noise[expert];
    update_each(
        pose.variance, [spread](auto, auto amplitude) { return spread * amplitude; },
        model_.amplitudes.subspan(expert * outputs));
    return left;
  }

  /// k' (K + noise I)^-1 k, as a sum of squares.
  [[nodiscard]] S explained(int expert) const {
    constexpr int strip = GpExpertModel<S>::strip;
    using Strip = Eigen::Array<S, strip, 1>;
    const S* column = &model_.whiteners[offsets_[expert].whitener];
    Strip squares = Strip::Zero();
    for (int row = 0; row < kernel_.size(); row += strip) {
      // Four sums, so that no addition waits for the last.
      Strip a = Strip::Zero(), b = a, c = a, d = a;
      const auto term = [&](int j) {
        return Eigen::Map<const Strip>(column + j * strip) * kernel_[j];
      };
      const int count = std::min(row + strip, kernel_.size());
      int j = 0;
      for (; j + 4 <= count; j += 4) {
        a += term(j);
        b += term(j + 1);
        c += term(j + 2);
        d += term(j + 3);
      }
      for (; j < count; ++j) a += term(j);
      column += count * strip;
      squares += (a + b + (c + d)).square();
    }
    return squares.sum();
  }

  GpExpertModel<S> model_;
  Storage<Offsets, Sizes.experts> offsets_;
  Storage<S, Sizes.inputs> input_, scaled_;
  Storage<S, Sizes.points> kernel_;
  Storage<S, Sizes.experts> log_gate_, group_gate_;
  Storage<Total, Sizes.experts> totals_;
  Storage<int, Sizes.experts> order_;
};

}  // namespace hypersample
