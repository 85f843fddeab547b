// Writing BVH in the form that Blender, MotionBuilder and game engines all import.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "hypersample/body/motion.hpp"
#include "hypersample/io/detail/pose/euler.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/output_file.hpp"

namespace hypersample::io {

namespace detail {

class BvhWriter {
 public:
  BvhWriter(OutputFile& file, const Motion& motion) : motion_(&motion) {
    text_ = "HIERARCHY\n";
    append_children(-1, "");
    append_number(text_ += "MOTION\nFrames: ", motion.frame_count());
    append_number(text_ += "\nFrame Time: ", motion.frame_time, std::chars_format::fixed, 10);
    file.write(text_ += '\n');
    for (int frame = 0; frame < motion.frame_count(); ++frame) {
      text_.clear();
      for (Channels& channels : channels_) append_row(channels, frame);
      file.write(std::string_view(text_ += '\n').substr(1));
    }
  }

 private:
  struct Channels {
    int joint = 0;
    bool moves = false;
    Eigen::Vector3d angles = Eigen::Vector3d::Zero();  // of the last frame
  };

  void append_children(int parent, const std::string& indent) {
    for (int index = parent + 1; index < std::ssize(motion_->joints); ++index) {
      const Motion::Joint& joint = motion_->joints[index];
      if (joint.parent != parent) continue;
      text_ += indent + (joint.end_site
                             ? "End Site"
                             : (parent < 0 ? "ROOT " : "JOINT ") + unique_word(joint.name, names_));
      text_.append("\n").append(indent).append("{\n").append(indent).append("\tOFFSET");
      // Importers disagree on whether a root's offset adds to its position channels.
      append(to_eigen(parent < 0 ? Vec3<double>{} : joint.offset), 6);
      if (!joint.end_site) {
        channels_.push_back({index, parent < 0 || moves(index)});
        text_ += joined('\n', indent, "\tCHANNELS ");
        text_ += channels_.back().moves ? "6 Xposition Yposition Zposition" : "3";
        text_ += " Zrotation Xrotation Yrotation";
      }
      text_ += '\n';
      append_children(index, indent + '\t');
      text_ += indent + "}\n";
    }
  }

  [[nodiscard]] bool moves(int joint) const {
    for (int frame = 0; frame < motion_->frame_count(); ++frame) {
      const Vec3<double> shift =
          motion_->local(frame)[joint].position - motion_->joints[joint].offset;
      if (dot(shift, shift) > 0) return true;
    }
    return false;
  }

  void append_row(Channels& channels, int frame) {
    const Motion::Placement& placement = motion_->local(frame)[channels.joint];
    if (channels.moves) append(to_eigen(placement.position), 6);
    channels.angles = continued(euler_angles(placement.rotation, {2, 0, 1}), channels.angles);
    append(channels.angles, 4);
  }

  void append(const Eigen::Vector3d& values, int decimals) {
    for (const double value : values) append_fixed(text_ += ' ', value, decimals);
  }

  const Motion* motion_;
  std::vector<Channels> channels_;
  std::vector<std::string> names_;
  std::string text_;
};

}  // namespace detail

/// Names become single, distinct words.
inline void write_bvh(OutputFile& file, const Motion& motion) {
  const detail::BvhWriter writer(file, motion);
}

}  // namespace hypersample::io
