// Containers whose size is fixed at compile time or chosen at run time, as in Eigen.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "hypersample/math/result.hpp"

namespace hypersample {

/// The size of something that is only known at run time; equal to `Eigen::Dynamic`.
inline constexpr int dynamic = -1;

/// How many groups of `width` hold `count` items, which may be `dynamic`.
constexpr int groups_for(int count, int width) {
  return count == dynamic ? dynamic : (count + width - 1) / width;
}

/// Up to `Capacity` items held in place, or any number on the heap if `Capacity` is `dynamic`.
/// Shrinking keeps the memory, so a dynamic buffer stops allocating once it has seen its peak.
template <class T, int Capacity = dynamic>
class Storage {
 public:
  using value_type = T;
  static constexpr bool fixed = Capacity != dynamic;

  constexpr Storage() = default;
  constexpr explicit Storage(int size) { resize(size); }

  Storage(const Storage&) = default;
  Storage& operator=(const Storage&) = default;
  // A fixed one stays trivially copyable; a dynamic one is left empty.
  Storage(Storage&&)
    requires fixed
  = default;
  Storage& operator=(Storage&&)
    requires fixed
  = default;
  constexpr Storage(Storage&& other) noexcept
    requires(!fixed)
      : items_(std::move(other.items_)), size_(std::exchange(other.size_, 0)) {}
  constexpr Storage& operator=(Storage&& other) noexcept
    requires(!fixed)
  {
    items_ = std::move(other.items_);
    size_ = other.size_;
    other.size_ = 0;
    return *this;
  }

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
  constexpr void assign(int size, const T& value) { fill(0, size, value); }
  constexpr void push_back(const T& value) { fill(size_, size_ + 1, value); }
  constexpr void clear() { size_ = 0; }

  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr bool full() const { return size_ == Capacity; }

  /// Checked when the standard library's containers are: with `_GLIBCXX_ASSERTIONS`.
  constexpr T& operator[](int index) { return data()[asserted(index)]; }
  constexpr const T& operator[](int index) const { return data()[asserted(index)]; }
  constexpr T& back() { return (*this)[size_ - 1]; }
  [[nodiscard]] constexpr T* data() { return items_.data(); }
  [[nodiscard]] constexpr const T* data() const { return items_.data(); }
  [[nodiscard]] constexpr T* begin() { return data(); }
  [[nodiscard]] constexpr T* end() { return data() + size_; }
  [[nodiscard]] constexpr const T* begin() const { return data(); }
  [[nodiscard]] constexpr const T* end() const { return data() + size_; }

 protected:
  [[nodiscard]] constexpr int checked(int index) const {
    require(static_cast<unsigned>(index) < static_cast<unsigned>(size_),
            "an index is out of range; find_landmark and find_part give -1 for an unknown name");
    return index;
  }

 private:
  [[nodiscard]] constexpr int asserted(int index) const {
#ifdef _GLIBCXX_ASSERTIONS
    return checked(index);
#else
    return index;
#endif
  }

  /// Resizes, and sets the items from `first` on.
  constexpr void fill(int first, int size, const T& value) {
    if constexpr (!fixed) {
      if (size > std::ssize(items_)) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
        const T copy = value;  // `value` may be an item, which growing moves
        for (resize(size); first < size; ++first) data()[first] = copy;
        return;
      }
    }
    for (resize(size); first < size; ++first) data()[first] = value;
  }

  std::conditional_t<fixed, std::array<T, static_cast<std::size_t>(fixed ? Capacity : 0)>,
                     std::vector<T>>
      items_{};
  int size_ = 0;
};

/// For results, which users index by what a search for a name gave: every index is checked.
template <class T, int Capacity = dynamic>
class CheckedStorage : public Storage<T, Capacity> {
 public:
  constexpr T& operator[](int index) { return this->data()[this->checked(index)]; }
  constexpr const T& operator[](int index) const { return this->data()[this->checked(index)]; }
};

}  // namespace hypersample
