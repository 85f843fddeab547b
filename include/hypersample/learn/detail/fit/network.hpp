// Trains a `Network` by Adam with decoupled weight decay.
#pragma once

#include <functional>

#include "hypersample/math/detail/network.hpp"
#include "hypersample/math/detail/update_each.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

struct Descent {
  std::vector<int> widths;  ///< of the layers' outputs
  int steps = 0;            ///< each on `batch` examples
  float rate = 2e-3F;       ///< at its peak
  float decay = 0.05F;
  std::uint64_t seed = 0;

  static constexpr int batch = 192;
};

/// `draw(random, inputs, targets)` writes one example, with inputs of about unit size.
struct ExampleSource {
  int inputs = 0, targets = 0;
  std::function<void(Random&, std::span<float>, std::span<float>)> draw;
};

/// `loss(outputs, targets, gradient)` writes the loss's derivative by the outputs, over zeros.
using Loss = void (*)(std::span<const float>, std::span<const float>, std::span<float>);

namespace detail {

inline void add_columns(Eigen::VectorXf& sum, float factor, const Eigen::MatrixXf& matrix) {
  for (Eigen::Index k = 0; k < matrix.cols(); ++k) {
    update_each(sum, [factor](auto own, auto x) { return own + factor * x; }, matrix.col(k));
  }
}

class NetworkTrainer {
 public:
  NetworkTrainer(const ExampleSource& source, const Descent& options)
      : source_(&source),
        options_(&options),
        random_(options.seed),
        targets_(source.targets, batch) {
    int inputs = source.inputs;
    values_.emplace_back(inputs, batch);
    for (const int outputs : options.widths) {
      const Network::Layer zero{Eigen::MatrixXf::Zero(outputs, inputs),
                                Eigen::VectorXf::Zero(outputs)};
      first_moments_.push_back(zero);
      second_moments_.push_back(zero);
      network_.layers.push_back(zero);
      const bool last = network_.layers.size() == options.widths.size();
      const float spread = (last ? 0.1F : 1) / std::sqrt(static_cast<float>(inputs));
      Eigen::MatrixXf& weights = network_.layers.back().weights;
      for (Eigen::Index i = 0; i < weights.size(); ++i)
        weights(i) = spread * random_.normal<float>();
      values_.emplace_back(outputs, batch);
      inputs = outputs;
    }
  }

  Network run(Loss loss) {
    const int steps = options_->steps;
    for (int step = 0; step < steps; ++step) {
      const float done = (static_cast<float>(step) + 0.5F) / static_cast<float>(steps);
      forward();
      Eigen::MatrixXf gradient = Eigen::MatrixXf::Zero(values_.back().rows(), batch);
      for (int k = 0; k < batch; ++k) {
        loss(column(values_.back(), k), column(targets_, k), column(gradient, k));
      }
      backward(gradient, options_->rate * min(done * 20, (1 - done) * 1.05F), step + 1);
    }
    return std::move(network_);
  }

 private:
  static constexpr int batch = Descent::batch;

  static std::span<float> column(Eigen::MatrixXf& matrix, int k) {
    return {&matrix(0, k), static_cast<std::size_t>(matrix.rows())};
  }

  void forward() {
    for (int k = 0; k < batch; ++k) {
      source_->draw(random_, column(values_[0], k), column(targets_, k));
    }
    for (std::size_t i = 0; i < network_.layers.size(); ++i) {
      values_[i + 1].noalias() = network_.layers[i].weights * values_[i];
      const float least = i + 1 < network_.layers.size() ? 0 : -HUGE_VALF;
      const auto activate = [least](auto x, auto bias) { return max(x + bias, least); };
      for (int k = 0; k < batch; ++k)
        update_each(values_[i + 1].col(k), activate, network_.layers[i].biases);
    }
  }

  void backward(Eigen::MatrixXf& gradient, float rate, int step) {
    const float unbiased = std::sqrt(1 - std::pow(0.99F, static_cast<float>(step)));
    // The small terms keep idle units out of slow subnormal numbers.
    const auto move = [&](auto& value, const auto& slope, auto& first, auto& second, float decay) {
      update_each(first, [](auto m, auto g) { return 0.9F * m + 0.1F * g + 1e-20F; }, slope);
      update_each(second, [](auto v, auto g) { return 0.99F * v + 0.01F * g * g + 1e-14F; }, slope);
      const auto descend = [kept = 1 - rate * decay, pace = rate * unbiased](
                               auto w, auto m, auto v) { return kept * w - pace * m / sqrt(v); };
      update_each(value, descend, first, second);
    };
    for (std::size_t i = network_.layers.size(); i-- > 0;) {
      Network::Layer& layer = network_.layers[i];
      slope_.weights.noalias() = gradient * values_[i].transpose();
      slope_.biases.setZero(gradient.rows());
      add_columns(slope_.biases, 1, gradient);
      if (i > 0) {
        const Eigen::MatrixXf back = layer.weights.transpose();  // saves compiling a third product
        Eigen::MatrixXf earlier;
        earlier.noalias() = back * gradient;
        update_each(
            earlier, []<class L>(L own, L value) { return select(value > L(0), own, L(0)); },
            values_[i]);
        gradient.swap(earlier);
      }
      move(layer.weights, slope_.weights, first_moments_[i].weights, second_moments_[i].weights,
           options_->decay);
      move(layer.biases, slope_.biases, first_moments_[i].biases, second_moments_[i].biases, 0);
    }
  }

  const ExampleSource* source_;
  const Descent* options_;
  Random random_;
  Eigen::MatrixXf targets_;
  Network network_;
  std::vector<Network::Layer> first_moments_, second_moments_;
  Network::Layer slope_;
  std::vector<Eigen::MatrixXf> values_;  // the inputs, then each layer's outputs
};

}  // namespace detail

inline Network descend(const ExampleSource& source, const Descent& options, Loss loss) {
  require(!options.widths.empty(), "a network needs layers");
  return detail::NetworkTrainer(source, options).run(loss);
}

}  // namespace hypersample
