// Keyed random numbers: the same on every standard library and for any thread count.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// A SplitMix64 stream. `fork(key)` gives an independent stream and leaves this one as it is, so
/// `Random(seed).fork(frame).fork(sample)` names the numbers of one sample in one frame.
class Random {
 public:
  constexpr Random() : Random(0) {}
  constexpr explicit Random(std::uint64_t seed) : state_(mix(seed + increment)) {}

  template <std::integral Key>
  [[nodiscard]] constexpr Random fork(Key key) const {
    return Random(state_ ^ mix(static_cast<std::uint64_t>(key) + increment));
  }

  constexpr std::uint64_t bits() { return mix(state_ += increment); }

  /// Uniform on the open interval (0, 1).
  template <std::floating_point S>
  constexpr S uniform() {
    return (static_cast<S>(static_cast<std::int32_t>(bits() >> 41U)) + S(0.5)) * S(0x1p-23);
  }

  /// Uniform on 0 .. count - 1.
  constexpr int below(int count) {
    return static_cast<int>(((bits() >> 32U) * static_cast<std::uint64_t>(count)) >> 32U);
  }

  /// Standard normal, by Marsaglia's polar method.
  template <std::floating_point S>
  S normal() {
    if (has_spare_) {
      has_spare_ = false;
      return static_cast<S>(spare_);
    }
    float x = 0;
    float y = 0;
    float radius = 1;
    while (radius >= 1) {
      x = 2 * uniform<float>() - 1;
      y = 2 * uniform<float>() - 1;
      radius = x * x + y * y;
    }
    const float scale = std::sqrt(-2 * std::log(radius) / radius);
    spare_ = y * scale;
    has_spare_ = true;
    return static_cast<S>(x * scale);
  }

  template <std::floating_point S>
  Vec3<S> normal3() {
    return {normal<S>(), normal<S>(), normal<S>()};
  }

  /// Uniform in a cube, with unit variance per axis: a cheap jitter.
  template <std::floating_point S>
  constexpr Vec3<S> in_cube() {
    const std::uint64_t word = bits();
    const auto axis = [word](unsigned shift) {
      return (static_cast<S>(static_cast<std::int16_t>(word >> shift)) + S(0.5)) *
             (std::numbers::sqrt3_v<S> / 32768);
    };
    return {axis(0), axis(16), axis(32)};
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15U;

  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
  float spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace hypersample
