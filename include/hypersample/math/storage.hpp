// Containers whose size is fixed at compile time or chosen at run time, as in Eigen.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "hypersample/math/result.hpp"

namespace hypersample {

/// The size of something that is only known at run time; equal to `Eigen::Dynamic`.
inline constexpr int dynamic = -1;

/// Up to `Capacity` items held in place, or any number on the heap if `Capacity` is `dynamic`.
/// Shrinking keeps the memory, so a dynamic buffer stops allocating once it has seen its peak.
template <class T, int Capacity = dynamic>
class Storage {
 public:
  using value_type = T;
  static constexpr bool fixed = Capacity != dynamic;

  constexpr Storage() = default;
  constexpr explicit Storage(int size) { resize(size); }

  /// Items that come into range keep whatever value they last had.
  constexpr void resize(int size) {
    require(size >= 0 && (!fixed || size <= Capacity), "size exceeds the fixed capacity");
    if constexpr (!fixed) {
      if (static_cast<std::size_t>(size) > items_.size()) {
        items_.resize(static_cast<std::size_t>(size));
      }
    }
    size_ = size;
  }
  constexpr void assign(int size, const T& value) {
    resize(size);
    for (T& item : *this) item = value;
  }
  constexpr void push_back(const T& value) {
    resize(size_ + 1);
    back() = value;
  }
  constexpr void clear() { size_ = 0; }

  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr bool full() const { return size_ == Capacity; }

  constexpr T& operator[](int index) { return items_[static_cast<std::size_t>(index)]; }
  constexpr const T& operator[](int index) const { return items_[static_cast<std::size_t>(index)]; }
  constexpr T& back() { return (*this)[size_ - 1]; }
  [[nodiscard]] constexpr T* data() { return items_.data(); }
  [[nodiscard]] constexpr const T* data() const { return items_.data(); }
  [[nodiscard]] constexpr T* begin() { return data(); }
  [[nodiscard]] constexpr T* end() { return data() + size_; }
  [[nodiscard]] constexpr const T* begin() const { return data(); }
  [[nodiscard]] constexpr const T* end() const { return data() + size_; }

 private:
  std::conditional_t<fixed, std::array<T, static_cast<std::size_t>(fixed ? Capacity : 0)>,
                     std::vector<T>>
      items_{};
  int size_ = 0;
};

}  // namespace hypersample
