// Biovision hierarchy (BVH) motion capture.
#pragma once

#include <array>
#include <cstddef>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/body/motion.hpp"
#include "hypersample/io/words.hpp"

namespace hypersample::io {

namespace detail {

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
      words_.fail("there are over " + std::to_string(limits::points) +
                  " joints, or a name is over 1000 bytes");
    }
    words_.expect("{");
    words_.expect("OFFSET");
    const auto coordinate = [this] { return words_.number<double>("an offset"); };
    motion_.joints.push_back({name, parent, {coordinate(), coordinate(), coordinate()}, end_site});
    return static_cast<int>(motion_.joints.size()) - 1;
  }

  void read_channels(int joint) {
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
    if (frames > limits::samples / motion_.joints.size()) {
      words_.fail("there are over " + std::to_string(limits::samples) + " joint placements");
    }
    if (frames <= words_.bytes_left() / channels_.size()) {
      motion_.placements.reserve(frames * motion_.joints.size());
    }
    std::size_t rows = 0;
    for (; !words_.at_end(); ++rows) {
      if (rows >= frames) motion_.placements.clear();  // surplus rows are only counted
      read_row();
    }
    if (rows != frames) {
      words_.fail(std::string(rows < frames ? "the file is truncated: " : "") +
                  "the header gives " + std::to_string(frames) + " frames, but there are " +
                  std::to_string(rows));
    }
  }

  void read_row() {
    constexpr std::array coordinates{&Vec3<double>::x, &Vec3<double>::y, &Vec3<double>::z};
    const std::size_t first = motion_.placements.size();
    for (const Motion::Joint& joint : motion_.joints) {
      motion_.placements.push_back({{}, joint.offset});
    }
    for (const Channel& channel : channels_) {
      if (words_.at_line_end()) wrong_row("is truncated: it has fewer");
      const auto value = words_.number<double>("a number");
      Motion::Placement& placement = motion_.placements[first + channel.joint];
      if (!channel.turns) {
        placement.position.*coordinates[channel.axis] = value;
      } else if (value != 0) {
        Vec3<double> axis;
        axis.*coordinates[channel.axis] = 1;
        placement.rotation = placement.rotation * turn_about(axis, value * std::numbers::pi / 180);
      }
    }
    if (!words_.at_line_end()) wrong_row("has more");
  }

  [[noreturn]] void wrong_row(const std::string& fault) const {
    words_.fail("the row " + fault + " values than the " + std::to_string(channels_.size()) +
                " channels");
  }

  Words words_;
  Motion motion_;
  std::vector<Channel> channels_;
};

}  // namespace detail

/// An End Site becomes a joint named after its parent, as in `Head_End`. A position channel
/// replaces that coordinate of the joint's offset, as in Blender and MotionBuilder.
inline Motion read_bvh(const Path& path) { return detail::BvhReader(path).read(); }

}  // namespace hypersample::io
