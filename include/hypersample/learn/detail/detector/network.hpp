// Trains a `Network` on stored examples, with dropout on its inputs.
#pragma once

#include "hypersample/learn/detail/detector/examples.hpp"
#include "hypersample/learn/detail/fit/network.hpp"

namespace hypersample {

struct NetworkOptions {
  std::vector<int> widths;  ///< of the layers' outputs
  int epochs = 8;
  float rate = 2e-3F;  ///< at its peak
  float decay = 0.05F;
  float dropout = 0.1F;  ///< the share of inputs that are hidden, in runs of eight
  std::uint64_t seed = 0;
};

/// For one output, the log odds that the first target is 1.
inline void logistic_loss(std::span<const float> outputs, std::span<const float> targets,
                          std::span<float> gradient) {
  gradient[0] = logistic(clamp(outputs[0], -20.0F, 20.0F)) - targets[0];
}

inline Network train_network(const Examples& examples, const NetworkOptions& options,
                             Loss loss = logistic_loss) {
  require(examples.size() > 0, "a network needs examples");
  constexpr int least_steps = 40;
  constexpr float typical = 0.25F;
  constexpr float gain = 4;
  const auto draw = [&](Random& random, std::span<float> inputs, std::span<float> targets) {
    const int chosen = random.below(examples.size());
    const std::span<const std::uint8_t> bytes = examples.features(chosen);
    const float kept = gain / (1 - options.dropout);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = kept * (static_cast<float>(bytes[i]) * (1 / Examples::levels) - typical);
    }
    for (std::size_t i = 0; i + 8 <= inputs.size(); i += 8) {
      if (random.uniform<float>() < options.dropout) std::fill_n(&inputs[i], 8, 0.0F);
    }
    std::ranges::copy(examples.targets(chosen), targets.begin());
  };
  const int steps = std::max(options.epochs * (examples.size() / Descent::batch), least_steps);
  Network network =
      descend({examples.feature_count(), static_cast<int>(examples.targets(0).size()), draw},
              {options.widths, steps, options.rate, options.decay, options.seed}, loss);
  // The trained inputs were centred and scaled; the network's own are not.
  Network::Layer& first = network.layers[0];
  first.weights *= gain;
  detail::add_columns(first.biases, -typical, first.weights);
  return network;
}

}  // namespace hypersample
