// SIMD lanes. A kernel is written once on a type `L` that is either a scalar or `Lanes`, using the
// arithmetic operators and the helpers here.
#pragma once

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <type_traits>

#include "hypersample/math/detail/register.hpp"

namespace hypersample {

/// `Width` values of `T` in one register.
template <std::floating_point T, int Width>
struct Lanes {
  using Register = detail::Register<T, Width>;
  static constexpr bool is_avx = std::is_same_v<T, float> && Width == 8;

  /// One truth value per lane.
  struct Mask {
    decltype(Register{} < Register{}) bits{};

    friend Mask operator&&(Mask a, Mask b) { return {a.bits & b.bits}; }
    friend Mask operator||(Mask a, Mask b) { return {a.bits | b.bits}; }
    friend Mask operator!(Mask a) { return {~a.bits}; }
    /// Bit `i` is lane `i`.
    friend unsigned to_bits(Mask a) {
#ifdef HYPERSAMPLE_AVX_LANES
      if constexpr (is_avx) {
        return static_cast<unsigned>(_mm256_movemask_ps(reinterpret_cast<__m256>(a.bits)));
      }
#endif
      unsigned result = 0;
      for (int i = 0; i < Width; ++i) result |= static_cast<unsigned>(a.bits[i]) & (1U << i);
      return result;
    }
    friend bool any(Mask a) { return to_bits(a) != 0; }
  };

  Register values;

  Lanes() = default;
  // Written out, so that GCC copies a struct of lanes by registers instead of with memcpy.
  // NOLINTBEGIN(*-use-equals-default, *-unhandled-self-assignment)
  Lanes(const Lanes& other) : values(other.values) {}
  Lanes& operator=(const Lanes& other) {
    values = other.values;
    return *this;
  }
  // NOLINTEND(*-use-equals-default, *-unhandled-self-assignment)
  Lanes(T value) : values(value - Register{}) {}  // NOLINT(*-explicit-*): scalars broadcast
  static Lanes from(Register values) {
    Lanes result;
    result.values = values;
    return result;
  }

  friend Lanes operator+(Lanes a, Lanes b) { return from(a.values + b.values); }
  friend Lanes operator-(Lanes a, Lanes b) { return from(a.values - b.values); }
  friend Lanes operator*(Lanes a, Lanes b) { return from(a.values * b.values); }
  friend Lanes operator/(Lanes a, Lanes b) { return from(a.values / b.values); }
  friend Lanes operator-(Lanes a) { return from(-a.values); }
  Lanes& operator+=(Lanes b) { return *this = *this + b; }
  Lanes& operator-=(Lanes b) { return *this = *this - b; }
  Lanes& operator*=(Lanes b) { return *this = *this * b; }
  friend Mask operator<(Lanes a, Lanes b) { return {a.values < b.values}; }
  friend Mask operator>(Lanes a, Lanes b) { return b < a; }
  friend Mask operator<=(Lanes a, Lanes b) { return {a.values <= b.values}; }
  friend Mask operator>=(Lanes a, Lanes b) { return b <= a; }
  friend Mask operator==(Lanes a, Lanes b) { return {a.values == b.values}; }
  friend Mask operator!=(Lanes a, Lanes b) { return {a.values != b.values}; }

  friend Lanes select(Mask mask, Lanes a, Lanes b) {
#ifdef HYPERSAMPLE_VECTOR_TYPES
    return from(mask.bits ? a.values : b.values);
#else
    for (int i = 0; i < Width; ++i) a.values[i] = mask.bits[i] ? a.values[i] : b.values[i];
    return a;
#endif
  }
  friend Lanes min(Lanes a, Lanes b) {
#ifdef HYPERSAMPLE_AVX_LANES
    if constexpr (is_avx) return from(_mm256_min_ps(a.values, b.values));
#endif
    return select(a < b, a, b);
  }
  friend Lanes max(Lanes a, Lanes b) {
#ifdef HYPERSAMPLE_AVX_LANES
    if constexpr (is_avx) return from(_mm256_max_ps(a.values, b.values));
#endif
    return select(a > b, a, b);
  }
  friend Lanes abs(Lanes a) { return max(a, -a); }
  friend Lanes sqrt(Lanes a) {
#ifdef HYPERSAMPLE_AVX_LANES
    if constexpr (is_avx) return from(_mm256_sqrt_ps(a.values));
#endif
    return through_eigen(a, [](const auto& x) { return x.sqrt(); });
  }
  friend Lanes log(Lanes a) {
    return through_eigen(a, [](const auto& x) { return x.log(); });
  }
  friend Lanes exp(Lanes a) {
    return through_eigen(a, [](const auto& x) { return x.exp(); });
  }
  friend Lanes atan2(Lanes y, Lanes x) {
    for (int i = 0; i < Width; ++i) y.values[i] = std::atan2(y.values[i], x.values[i]);
    return y;
  }

 private:
  template <class Function>
  static Lanes through_eigen(Lanes a, Function function) {
    Eigen::Array<T, Width, 1> array;
    std::memcpy(array.data(), &a.values, sizeof(Register));
    array = function(array);
    std::memcpy(&a.values, array.data(), sizeof(Register));
    return a;
  }
};

template <class L>
struct LaneTraits {
  using Scalar = L;
  using Mask = bool;
  static constexpr int width = 1;
};
template <class T, int Width>
struct LaneTraits<Lanes<T, Width>> {
  using Scalar = T;
  using Mask = typename Lanes<T, Width>::Mask;
  static constexpr int width = Width;
};
template <class L>
using ScalarOf = typename LaneTraits<L>::Scalar;
template <class L>
using MaskOf = typename LaneTraits<L>::Mask;
template <class L>
inline constexpr int lane_count = LaneTraits<L>::width;

/// The widest lanes that the target runs natively: 8 floats with AVX, 4 with SSE2 or NEON, else the
/// scalar itself.
#if defined(__AVX__)
template <class T>
using NativeLanes = Lanes<T, 32 / sizeof(T)>;
#elif defined(__SSE2__) || defined(__aarch64__) || defined(_M_X64) || defined(_M_ARM64)
template <class T>
using NativeLanes = Lanes<T, 16 / sizeof(T)>;
#else
template <class T>
using NativeLanes = T;
#endif

using std::abs;
using std::atan2;
using std::exp;
using std::log;
using std::sqrt;

template <std::floating_point T>
constexpr T select(bool mask, T a, T b) {
  return mask ? a : b;
}
/// `min` and `max` return `b` when `a` is NaN, so `clamp` turns NaN into `low`.
template <std::floating_point T>
constexpr T min(T a, T b) {
  return a < b ? a : b;
}
template <std::floating_point T>
constexpr T max(T a, T b) {
  return a > b ? a : b;
}
template <class L>
constexpr L clamp(L value, std::type_identity_t<L> low, std::type_identity_t<L> high) {
  return min(max(value, low), high);
}
template <class L>
constexpr L square(L value) {
  return value * value;
}
constexpr bool any(bool mask) { return mask; }
constexpr unsigned to_bits(bool mask) { return mask ? 1 : 0; }

template <class L>
constexpr ScalarOf<L> get_lane(const L& value, [[maybe_unused]] int lane) {
  if constexpr (lane_count<L> == 1) {
    return value;
  } else {
    return value.values[lane];
  }
}

template <class L>
constexpr void set_lane(L& target, [[maybe_unused]] int lane, ScalarOf<L> value) {
  if constexpr (lane_count<L> == 1) {
    target = value;
  } else {
    target.values[lane] = value;
  }
}

/// Lanes whose value `i` is `function(i)`: the way to gather, or to run scalar code over lanes.
template <class L, class Function>
L make_lanes(Function&& function) {
  L result{};
  for (int lane = 0; lane < lane_count<L>; ++lane) set_lane(result, lane, function(lane));
  return result;
}

/// One over the square root, to 11 bits or better: enough to choose between candidates.
template <class L>
L rough_inverse_sqrt(const L& value) {
#ifdef HYPERSAMPLE_AVX_LANES
  if constexpr (std::is_same_v<L, Lanes<float, 8>>) return L::from(_mm256_rsqrt_ps(value.values));
#endif
  return L(1) / sqrt(value);
}

/// Towards zero, of values that an `int` holds.
template <class L>
L truncated(L value) {
  if constexpr (lane_count<L> == 1) {
    return static_cast<L>(static_cast<int>(value));
  } else {
    detail::Register<std::int32_t, lane_count<L>> whole;
    detail::convert(value.values, whole);
    detail::convert(whole, value.values);
    return value;
  }
}

/// Each lane's `values[index]`.
template <class L>
L look_up(const ScalarOf<L>* values, L index) {
  if constexpr (lane_count<L> == 1) {
    return values[static_cast<int>(index)];
  } else {
    detail::Register<std::int32_t, lane_count<L>> whole;
    detail::convert(index.values, whole);
#pragma GCC unroll 8
    for (int lane = 0; lane < lane_count<L>; ++lane) index.values[lane] = values[whole[lane]];
    return index;
  }
}

template <class L>
L load_lanes(const ScalarOf<L>* values) {
  if constexpr (lane_count<L> == 1) {
    return *values;
  } else {
    L result;
    std::memcpy(&result.values, values, sizeof(L));
    return result;
  }
}

template <class L>
void store_lanes(ScalarOf<L>* target, const L& value) {
  if constexpr (lane_count<L> == 1) {
    *target = value;
  } else {
    std::memcpy(target, &value.values, sizeof(L));
  }
}

/// Joins the lanes into one value, halves first.
template <class L, class Join>
ScalarOf<L> fold_lanes(const L& value, Join join) {
  if constexpr (lane_count<L> == 1) {
    return value;
  } else if constexpr (lane_count<L> == 2) {
    return join(get_lane(value, 0), get_lane(value, 1));
  } else {
    using Half = Lanes<ScalarOf<L>, lane_count<L> / 2>;
    struct Halves {
      typename Half::Register low, high;
    };
    const auto halves = std::bit_cast<Halves>(value.values);
    return fold_lanes(join(Half::from(halves.low), Half::from(halves.high)), join);
  }
}

template <class L>
ScalarOf<L> sum_lanes(const L& value) {
  return fold_lanes(value, [](const auto& a, const auto& b) { return a + b; });
}

template <class L>
ScalarOf<L> highest_lane(const L& value) {
  return fold_lanes(value, [](const auto& a, const auto& b) { return max(b, a); });
}

/// The inverse of `to_bits`.
template <class L>
MaskOf<L> from_bits(unsigned bits) {
  if constexpr (lane_count<L> == 1) {
    return (bits & 1U) != 0;
  } else {
    MaskOf<L> own;
    for (int lane = 0; lane < lane_count<L>; ++lane) own.bits[lane] = 1 << lane;
    return {(own.bits & static_cast<int>(bits)) != 0};
  }
}

}  // namespace hypersample
