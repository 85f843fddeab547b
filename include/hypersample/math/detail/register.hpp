// A row of numbers with arithmetic on all of them at once: a vector type of GCC and Clang, or a
// plain array for other compilers and under HYPERSAMPLE_PLAIN_LANES.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <type_traits>

#if defined(__GNUC__) && !defined(HYPERSAMPLE_PLAIN_LANES)
#define HYPERSAMPLE_VECTOR_TYPES
#ifdef __AVX__
#define HYPERSAMPLE_AVX_LANES
#endif
#endif

namespace hypersample::detail {

#ifdef HYPERSAMPLE_VECTOR_TYPES

template <class T, int Width>
struct VectorType {
  // GCC drops the attribute from a dependent alias declaration.
  typedef T Type __attribute__((vector_size(Width * sizeof(T))));  // NOLINT(*-use-using)
};
template <class T, int Width>
using Register = typename VectorType<T, Width>::Type;

/// Each value as by `static_cast`. Returning a vector that the target lacks would change the ABI.
template <class From, class To>
void convert(const From& from, To& to) {
  to = __builtin_convertvector(from, To);
}

// GCC finds that a call of this has no effect, and drops it unless it is inlined first.
[[gnu::always_inline]] inline void prefetch(const void* address) { __builtin_prefetch(address); }

#else

/// As with the vector types, a scalar operand stands for all lanes, and true is all bits set.
template <class T, int Width>
struct alignas(Width * sizeof(T)) Register {
  using Truths = Register<std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>, Width>;

  T lanes[Width];  // NOLINT(*-c-arrays): it is initialised from a plain list, as a vector is

  constexpr T& operator[](int lane) { return lanes[lane]; }
  constexpr T operator[](int lane) const { return lanes[lane]; }

  struct Operand {
    // NOLINTBEGIN(*-explicit-*)
    Operand(const Register& all) {
      for (int i = 0; i < Width; ++i) lanes[i] = all[i];
    }
    Operand(T value) { lanes.fill(value); }
    // NOLINTEND(*-explicit-*)
    std::array<T, Width> lanes{};
  };

  friend Register operator+(Operand a, Operand b) { return each(a, b, std::plus{}); }
  friend Register operator-(Operand a, Operand b) { return each(a, b, std::minus{}); }
  friend Register operator*(Operand a, Operand b) { return each(a, b, std::multiplies{}); }
  friend Register operator/(Operand a, Operand b) { return each(a, b, std::divides{}); }
  friend Register operator&(Operand a, Operand b) { return each(a, b, std::bit_and{}); }
  friend Register operator|(Operand a, Operand b) { return each(a, b, std::bit_or{}); }
  friend Register operator-(const Register& a) { return a * T(-1); }
  friend Register operator~(const Register& a) { return each(a, T(-1), std::bit_xor{}); }
  Register& operator+=(Operand b) { return *this = *this + b; }
  friend auto operator<(Operand a, Operand b) { return -each<Truths>(a, b, std::less{}); }
  friend auto operator<=(Operand a, Operand b) { return -each<Truths>(a, b, std::less_equal{}); }
  auto operator==(Operand b) const { return -each<Truths>(*this, b, std::equal_to{}); }
  auto operator!=(Operand b) const { return ~operator==(b); }

 private:
  template <class Result = Register, class Function>
  static Result each(const Operand& a, const Operand& b, Function function) {
    Result result{};
    for (int i = 0; i < Width; ++i) result[i] = function(a.lanes[i], b.lanes[i]);
    return result;
  }
};

template <class From, class To, int Width>
void convert(const Register<From, Width>& from, Register<To, Width>& to) {
  for (int i = 0; i < Width; ++i) to[i] = static_cast<To>(from[i]);
}

inline void prefetch(const void* /*address*/) {}

#endif

}  // namespace hypersample::detail
