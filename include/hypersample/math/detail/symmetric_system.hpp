// A small dense system of normal equations, laid out for lanes.
#pragma once

#include <span>

#include "hypersample/math/lanes.hpp"
#include "hypersample/math/storage.hpp"

namespace hypersample {

/// The upper triangle of a symmetric matrix, and a right-hand side. Each row is stored from the
/// group of `lane_count<L>` columns that holds its diagonal. It never allocates once sized, which
/// Eigen's blocked factorisations may.
template <class L, int Capacity = dynamic>
class SymmetricSystem {
 public:
  using S = ScalarOf<L>;
  static constexpr int width = lane_count<L>;

  /// Makes all entries zero.
  void reset(int size) {
    size_ = size;
    entries_.assign(start(size, size), 0);
    right_.assign(groups() * width, 0);
    solution_.assign(groups() * width, 0);
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int groups() const { return groups_for(size_, width); }
  /// Indexed by column, from `index` on.
  S* row(int index) { return entries_.data() + (start(index, size_) - index / width * width); }
  S* right() { return right_.data(); }

  static void add(S* target, int group, const L& amount) {
    store_lanes(target + group * width, load_lanes<L>(target + group * width) + amount);
  }

  /// Destroys the system. The solution is empty unless the matrix is positive definite.
  std::span<const S> solve() {
    const int count = groups();
    for (int j = 0; j < size_; ++j) {
      const S* pivot_row = row(j);
      if (!(pivot_row[j] > 0)) return {};
      const S inverse = 1 / pivot_row[j];
      for (int k = j + 1; k < size_; ++k) {
        const S factor = -pivot_row[k] * inverse;
        S* target = row(k);
        for (int g = k / width; g < count; ++g) {
          add(target, g, factor * load_lanes<L>(pivot_row + g * width));
        }
        right_[k] += factor * right_[j];
      }
    }
    for (int j = size_ - 1; j >= 0; --j) {
      const S* own = row(j);
      L sum = 0;
      for (int g = j / width; g < count; ++g) {
        sum += load_lanes<L>(own + g * width) * load_lanes<L>(solution_.data() + g * width);
      }
      solution_[j] = (right_[j] - sum_lanes(sum)) / own[j];
    }
    return {solution_.data(), static_cast<std::size_t>(size_)};
  }

 private:
  /// The number of entries in the rows before `row`.
  static constexpr int start(int row, int size) {
    const int full = row / width;
    return width * (row * (groups_for(size, width) - full) + width * full * (full + 1) / 2);
  }
  static constexpr int padded = Capacity == dynamic ? dynamic : groups_for(Capacity, width) * width;

  int size_ = 0;
  alignas(L) Storage<S, Capacity == dynamic ? dynamic : start(Capacity, Capacity)> entries_;
  alignas(L) Storage<S, padded> right_;
  alignas(L) Storage<S, padded> solution_;
};

}  // namespace hypersample
