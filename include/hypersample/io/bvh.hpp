// Biovision hierarchy (BVH) motion capture.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/body/motion.hpp"
#include "hypersample/io/detail/text/words.hpp"

namespace hypersample::io {

namespace detail {

/// The sine and cosine of half an angle in degrees, within 1e-14. Unlike `std::sin`, which would
/// take as long as the parsing, a loop over this vectorises.
inline void half_turn(double degrees, double& sine, double& cosine) {
  const double x = (degrees - 720 * std::nearbyint(degrees / 720)) * (std::numbers::pi / 1440);
  const auto series = [square = x * x]<int... N>(std::integer_sequence<int, N...>) {
    double sum = 1;
    ((sum = 1 - sum * square * (1.0 / (N * (N + 1)))), ...);
    return sum;
  };
  // From an eighth of the angle, doubled twice.
  const double s = x * series(std::integer_sequence<int, 14, 12, 10, 8, 6, 4, 2>{});
  const double c = series(std::integer_sequence<int, 15, 13, 11, 9, 7, 5, 3, 1>{});
  sine = 4 * s * c * (1 - 2 * s * s);
  cosine = 1 - 8 * s * s * c * c;
}

/// `q`, then a turn about one of its own axes.
inline Quat<double> turned(const Quat<double>& q, int axis, double s, double c) {
  const auto [x, y, z] = q.v;
  if (axis == 0) return {c * q.w - s * x, {c * x + s * q.w, c * y + s * z, c * z - s * y}};
  if (axis == 1) return {c * q.w - s * y, {c * x - s * z, c * y + s * q.w, c * z + s * x}};
  return {c * q.w - s * z, {c * x + s * y, c * y - s * x, c * z + s * q.w}};
}

class BvhReader {
 public:
  explicit BvhReader(const Path& path) : words_(path) {}

  Motion read() && {
    read_hierarchy();
    read_frames();
    return std::move(motion_);
  }

 private:
  /// One column of the motion table.
  struct Channel {
    int joint = 0;
    int axis = 0;
    bool turns = false;
  };

  void read_hierarchy() {
    while (!words_.accept("HIERARCHY")) {
      if (words_.at_end()) words_.fail("there is no HIERARCHY: this is not a BVH file");
      words_.next("HIERARCHY");
    }
    words_.expect("ROOT");
    int joint = open_joint(-1, false);
    while (joint >= 0) {
      if (words_.accept("JOINT")) {
        joint = open_joint(joint, false);
      } else if (words_.accept("End")) {
        joint = open_joint(joint, true);
      } else if (words_.accept("CHANNELS")) {
        read_channels(joint);
      } else {
        words_.expect("}");
        joint = motion_.joints[joint].parent;
        if (joint < 0 && words_.accept("ROOT")) joint = open_joint(-1, false);
      }
    }
    if (channels_.empty()) words_.fail("no joint has CHANNELS");
  }

  int open_joint(int parent, bool end_site) {
    std::string name(words_.phrase());
    if (end_site) name = motion_.joints[parent].name + "_End";
    if (motion_.joints.size() == limits::points || name.size() > 1000) {
      words_.fail(
          joined("there are over ", limits::points, " joints, or a name is over 1000 bytes"));
    }
    words_.expect("{");
    words_.expect("OFFSET");
    const auto coordinate = [this] { return words_.number<double>("an offset"); };
    motion_.joints.push_back({name, parent, {coordinate(), coordinate(), coordinate()}, end_site});
    return static_cast<int>(motion_.joints.size()) - 1;
  }

  void read_channels(int joint) {
    if (!channels_.empty() && channels_.back().joint > joint)
      words_.fail("CHANNELS come after a child joint");
    for (int left = words_.number<int>("a channel count"); left > 0; --left) {
      const std::string_view word = words_.next("a channel");
      const int axis = to_lower(word.front()) - 'x';
      const bool turns = same_letters(word.substr(1), "rotation");
      if (axis < 0 || axis > 2 || !(turns || same_letters(word.substr(1), "position"))) {
        words_.unexpected(word, "a channel such as Xposition or Zrotation");
      }
      channels_.push_back({joint, axis, turns});
    }
  }

  void read_frames() {
    words_.expect("MOTION");
    words_.expect("Frames:");
    const auto frames = words_.number<std::size_t>("a frame count");
    words_.expect("Frame");
    words_.expect("Time:");
    motion_.frame_time = words_.number<double>("a frame time");
    if (motion_.frame_time <= 0) words_.fail("the frame time is not positive");
    // A header that promises more frames than the file has room for is reported below.
    const bool possible = frames <= words_.bytes_left() / channels_.size();
    if (possible && frames > limits::samples / motion_.joints.size()) {
      words_.fail(joined("there are over ", limits::samples, " joint placements"));
    }
    if (possible) reserve_large(motion_.placements, frames * motion_.joints.size());
    for (auto* row : {&values_, &sines_, &cosines_}) row->resize(channels_.size());
    std::size_t rows = 0;
    for (; !words_.at_end(); ++rows) {
      if (!possible || rows >= frames) motion_.placements.clear();  // such rows are only counted
      read_row();
    }
    if (rows != frames) {
      words_.fail(joined(rows < frames ? "the file is truncated: " : "", "the header gives ",
                         frames, " frames, but there are ", rows));
    }
  }

  void read_row() {
    constexpr std::array coordinates{&Vec3<double>::x, &Vec3<double>::y, &Vec3<double>::z};
    if (!words_.numbers_in_line(values_)) wrong_row("is truncated: it has fewer");
    if (!words_.at_line_end()) wrong_row("has more");
    for (std::size_t i = 0; i < values_.size(); ++i) half_turn(values_[i], sines_[i], cosines_[i]);
    std::size_t i = 0;
    for (int joint = 0; joint < std::ssize(motion_.joints); ++joint) {
      Vec3<double> position = motion_.joints[joint].offset;
      Quat<double> rotation;
      for (; i < channels_.size() && channels_[i].joint == joint; ++i) {
        if (channels_[i].turns) {
          rotation = turned(rotation, channels_[i].axis, sines_[i], cosines_[i]);
        } else {
          position.*coordinates[channels_[i].axis] = values_[i];
        }
      }
      motion_.placements.push_back({rotation, position});
    }
  }

  [[noreturn]] void wrong_row(const std::string& fault) const {
    words_.fail(joined("the row ", fault, " values than the ", channels_.size(), " channels"));
  }

  Words words_;
  Motion motion_;
  std::vector<Channel> channels_;
  std::vector<double> values_, sines_, cosines_;  // of one row
};

}  // namespace detail

/// An End Site becomes a joint named after its parent, as in `Head_End`. A position channel
/// replaces that coordinate of the joint's offset, as in Blender and MotionBuilder.
inline Motion read_bvh(const Path& path) { return detail::BvhReader(path).read(); }

}  // namespace hypersample::io
