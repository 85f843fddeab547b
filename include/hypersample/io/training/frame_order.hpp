// Puts the rows of tables in the order of their frames. One that was made from a folder often has
// them in the order of the files' names: 0, 1, 10, 11 and so on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hypersample/io/file.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

/// The rows of one input, in the order of time.
class FrameOrder {
 public:
  /// `frames` is `NumberTable::frames`, and `starts` are the first rows of sequences, in rising
  /// order. Each sequence is sorted by itself, unless it has a frame twice.
  FrameOrder(Path path, int count, std::vector<std::int64_t> frames, std::span<const int> starts)
      : path_(std::move(path)), frames_(std::move(frames)), rows_(count) {
    std::iota(rows_.begin(), rows_.end(), 0);
    const auto frame_of = [&](int row) { return frames_[row]; };
    for (int first = 0, last = 0; first < std::ssize(frames_); first = last) {
      const auto next = std::ranges::upper_bound(starts, first);
      last = next == starts.end() ? count : std::min(*next, count);
      std::vector<int> own(rows_.begin() + first, rows_.begin() + last);
      sort_by(own, frame_of);
      if (std::ranges::adjacent_find(own, {}, frame_of) != own.end()) continue;
      std::ranges::copy(own, rows_.begin() + first);
    }
  }

  [[nodiscard]] const std::vector<int>& rows() const { return rows_; }

  /// Throws unless it is clear that each of its rows goes with the same of another table's, which
  /// has as many.
  void check_paired(const FrameOrder& other) const {
    if (frames_.empty() != other.frames_.empty()) {
      const auto& [with, without] =
          frames_.empty() ? std::tie(other, *this) : std::tie(*this, other);
      if (std::ranges::is_sorted(with.rows_)) return;
      throw FileError(with.path_,
                      joined("its frames are out of order, and ", without.path_.native(),
                             " numbers none; give both a frame column, or neither"));
    }
    for (std::size_t n = 0; n < frames_.size(); ++n) {
      const std::int64_t own = frames_[rows_[n]];
      const std::int64_t theirs = other.frames_[other.rows_[n]];
      if (own == theirs) continue;
      throw FileError(
          path_, joined("has frame ", own, " where ", other.path_.native(), " has frame ", theirs,
                        "; to pair the rows as they stand, remove the frame columns"));
    }
  }

 private:
  Path path_;
  std::vector<std::int64_t> frames_;
  std::vector<int> rows_;
};

}  // namespace hypersample::io
