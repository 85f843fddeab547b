// Annealed, systematic resampling (Daubney et al., section 5.1).
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

/// The index of the heaviest sample.
template <class Sample>
int heaviest(std::span<const Sample> samples) {
  return static_cast<int>(std::ranges::max_element(samples, {}, &Sample::log_weight) -
                          samples.begin());
}

/// A sample's weight to the power `beta`, relative to that of the log weight `top`.
template <class S>
S annealed_weight(S log_weight, S top, S beta) {
  return log_weight > log_zero<S> ? std::exp(beta * (log_weight - top)) : S(0);
}

/// Deutscher and Reid's survival rate, the effective share of samples, at the exponent `beta`.
template <class Sample, class S>
S survival_rate(std::span<const Sample> samples, S beta) {
  const S top = samples[heaviest(samples)].log_weight;
  S sum = 0;
  S squares = 0;
  for (const Sample& sample : samples) {
    const S weight = annealed_weight(sample.log_weight, top, beta);
    sum += weight;
    squares += weight * weight;
  }
  return sum * sum / (squares * static_cast<S>(samples.size()));
}

/// The exponent from 2^-20 to `limit` whose survival rate is nearest to `target`.
template <class Sample, class S>
S annealing_exponent(std::span<const Sample> samples, S target, S limit = 1) {
  if (survival_rate(samples, limit) >= target) return limit;
  S low = S(0x1p-20);
  S high = limit;
  while (high > S(1.02) * low) {  // the rate falls as the exponent grows
    const S middle = std::sqrt(low * high);
    (survival_rate(samples, middle) > target ? low : high) = middle;
  }
  return std::sqrt(low * high);
}

/// Draws `ancestors`, in rising order, in proportion to the weights to the power `beta`.
template <class Sample, class S>
void resample(std::span<const Sample> samples, S beta, std::span<int> ancestors, Random random) {
  const S top = samples[heaviest(samples)].log_weight;
  const auto weight = [&](int i) { return annealed_weight(samples[i].log_weight, top, beta); };
  const int count = static_cast<int>(samples.size());
  S total = 0;
  int last = 0;
  for (int i = 0; i < count; ++i) {
    const S share = weight(i);
    total += share;
    if (share > 0) last = i;
  }
  const S spacing = total / static_cast<S>(ancestors.size());
  const S offset = random.uniform<S>();
  int source = 0;
  S reach = weight(0);
  for (std::size_t k = 0; k < ancestors.size(); ++k) {
    while (source < last && reach < (offset + static_cast<S>(k)) * spacing)
      reach += weight(++source);
    ancestors[k] = source;
  }
}

}  // namespace hypersample
