// A run's records on disk, for the formats that can only be written once the whole take is known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pose_table.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io::detail {

/// Takes about 30 bytes of memory per record. It does not keep `evidence` or `misfits`, but which
/// landmarks count as measured.
class PoseArchive {
 public:
  /// One person's records that are not lost, as indices, by rising frame.
  using Stay = std::vector<std::size_t>;

  /// The file is hidden in the folder of `beside`, and never committed.
  PoseArchive(const Path& beside, std::size_t landmarks) : file_(beside), landmarks_(landmarks) {}

  void add(const PoseRecord& record) {
    if (record.status != Status::lost) stays_[record.person].push_back(size());
    for (std::size_t k = 0; k < landmarks_; ++k) {
      measured_.push_back(record.status != Status::lost && record.joints[k].known() &&
                          (k >= record.evidence.size() || record.evidence[k].views > 0));
    }
    bytes_.clear();
    each_field(record, [&](const auto& field) { put(field); });
    file_.write(bytes_);
    frames_.push_back(record.frame);
    offsets_.push_back(offsets_.back() + bytes_.size());
  }

  /// After the last `add`. A landmark counts as measured through a gap as short as a marker system
  /// would fill.
  void settle(double fps) {
    constexpr double longest_gap = 0.25;  // seconds
    for (auto& [person, stay] : stays_) {
      std::ranges::reverse(stay);  // of two records of one frame, the later stays
      sort_by(stay, [&](std::size_t index) { return frames_[index]; });
      const auto repeats =
          std::ranges::unique(stay, {}, [&](auto index) { return frames_[index]; });
      stay.erase(repeats.begin(), repeats.end());
      for (std::size_t k = 0; k < landmarks_; ++k) bridge(stay, k, longest_gap * fps);
    }
  }

  [[nodiscard]] std::size_t size() const { return frames_.size(); }
  [[nodiscard]] const std::map<int, Stay>& stays() const { return stays_; }
  [[nodiscard]] bool measured(std::size_t index, std::size_t landmark) const {
    return measured_[index * landmarks_ + landmark];
  }
  [[nodiscard]] bool ever_measured(const Stay& stay, std::size_t landmark) const {
    return std::ranges::any_of(stay, [&](std::size_t index) { return measured(index, landmark); });
  }

  /// With the world's floor moved to its origin. The result holds until the next call.
  const PoseRecord& read(std::size_t index, const World& world) {
    bytes_.resize(offsets_[index + 1] - offsets_[index]);
    file_.read_back(offsets_[index], bytes_);
    const char* from = bytes_.data();
    each_field(record_, [&](auto& field) { get(from, field); });
    record_.root -= world.floor * world.up;
    for (JointSample& joint : record_.joints) joint.position -= world.floor * world.up;
    return record_;
  }

 private:
  static void each_field(auto& record, auto visit) {
    const auto each = [&](auto&... fields) { (visit(fields), ...); };
    each(record.frame, record.time, record.person, record.status, record.joints, record.root,
         record.rotations, record.covariances, record.outlined, record.loose,
         record.metres_per_unit);
  }

  void put(const auto& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  static void get(const char*& from, auto& value) {
    std::memcpy(&value, from, sizeof value);
    from += sizeof value;
  }
  template <class T>
  static void get(const char*& from, std::vector<T>& values) {
    std::size_t count = 0;
    get(from, count);
    values.resize(count);
    for (T& value : values) get(from, value);
  }

  /// A gap at either end has a sighting on one side only, and counts double.
  void bridge(const Stay& stay, std::size_t landmark, double longest) {
    const auto seen = [&](std::size_t index) { return measured(index, landmark); };
    for (auto first = stay.begin(); first != stay.end();) {
      first = std::find_if_not(first, stay.end(), seen);
      const auto end = std::find_if(first, stay.end(), seen);
      const bool opens = first == stay.begin();
      const bool closes = end == stay.end();
      if (first == end || (opens && closes)) return;
      const int from = opens ? frames_[*first] : frames_[first[-1]] + 1;
      const int to = closes ? frames_[stay.back()] + 1 : frames_[*end];
      const bool brief = (opens || closes ? 2 : 1) * (to - from) <= longest;
      for (; first != end; ++first) measured_[*first * landmarks_ + landmark] = brief;
    }
  }

  OutputFile file_;
  std::size_t landmarks_;
  std::vector<int> frames_;
  std::vector<std::size_t> offsets_{0};
  std::vector<bool> measured_;
  std::map<int, Stay> stays_;
  std::string bytes_;
  PoseRecord record_;
};

}  // namespace hypersample::io::detail
