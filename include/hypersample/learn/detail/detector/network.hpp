// Trains a `Network` by Adam with decoupled weight decay, and dropout on its inputs.
#pragma once

#include "hypersample/learn/detail/detector/examples.hpp"
#include "hypersample/math/detail/network.hpp"
#include "hypersample/math/detail/update_each.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

struct NetworkOptions {
  std::vector<int> widths;  ///< of the layers' outputs
  int epochs = 8;
  float rate = 2e-3F;  ///< at its peak
  float decay = 0.05F;
  float dropout = 0.1F;  ///< the share of inputs that are hidden, in runs of eight
  std::uint64_t seed = 0;
};

/// `loss(outputs, targets, gradient)` writes the loss's derivative by the outputs, over zeros.
using Loss = void (*)(std::span<const float>, std::span<const float>, std::span<float>);

/// For one output, the log odds that the first target is 1.
inline void logistic_loss(std::span<const float> outputs, std::span<const float> targets,
                          std::span<float> gradient) {
  gradient[0] = logistic(clamp(outputs[0], -20.0F, 20.0F)) - targets[0];
}

namespace detail {

class NetworkTrainer {
 public:
  NetworkTrainer(const Examples& examples, const NetworkOptions& options)
      : examples_(&examples), options_(&options), random_(options.seed) {
    int inputs = examples.feature_count();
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
    const int steps = std::max(options_->epochs * (examples_->size() / batch), least_steps);
    for (int step = 0; step < steps; ++step) {
      const float done = (static_cast<float>(step) + 0.5F) / static_cast<float>(steps);
      forward();
      Eigen::MatrixXf gradient = Eigen::MatrixXf::Zero(values_.back().rows(), batch);
      const auto outputs = static_cast<std::size_t>(gradient.rows());
      for (int k = 0; k < batch; ++k) {
        loss({&values_.back()(0, k), outputs}, examples_->targets(chosen_[k]),
             {&gradient(0, k), outputs});
      }
      backward(gradient, options_->rate * min(done * 20, (1 - done) * 1.05F), step + 1);
    }
    // The trained inputs were centred and scaled; the network's own are not.
    Network::Layer& first = network_.layers[0];
    first.weights *= gain;
    add_columns(first.biases, -typical, first.weights);
    return std::move(network_);
  }

 private:
  static constexpr int batch = 192, least_steps = 40;
  static constexpr float typical = 0.25F, gain = 4;

  static void add_columns(Eigen::VectorXf& sum, float factor, const Eigen::MatrixXf& matrix) {
    for (Eigen::Index k = 0; k < matrix.cols(); ++k) {
      update_each(sum, [factor](auto own, auto x) { return own + factor * x; }, matrix.col(k));
    }
  }

  void forward() {
    const int features = examples_->feature_count();
    const float kept = gain / (1 - options_->dropout);
    for (int k = 0; k < batch; ++k) {
      chosen_[k] = random_.below(examples_->size());
      const std::uint8_t* bytes = examples_->features(chosen_[k]).data();
      float* inputs = &values_[0](0, k);
      for (int i = 0; i < features; ++i) {
        inputs[i] = kept * (static_cast<float>(bytes[i]) * (1 / Examples::levels) - typical);
      }
      for (int i = 0; i + 8 <= features; i += 8) {
        if (random_.uniform<float>() < options_->dropout) std::fill_n(inputs + i, 8, 0.0F);
      }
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

  const Examples* examples_;
  const NetworkOptions* options_;
  Random random_;
  Network network_;
  std::vector<Network::Layer> first_moments_, second_moments_;
  Network::Layer slope_;
  std::vector<Eigen::MatrixXf> values_;  // the inputs, then each layer's outputs
  std::array<int, batch> chosen_{};
};

}  // namespace detail

inline Network train_network(const Examples& examples, const NetworkOptions& options,
                             Loss loss = logistic_loss) {
  require(examples.size() > 0 && !options.widths.empty(), "a network needs examples and layers");
  return detail::NetworkTrainer(examples, options).run(loss);
}

}  // namespace hypersample
