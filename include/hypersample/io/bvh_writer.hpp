// Writing BVH in the form that Blender, MotionBuilder and game engines all import.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <string>
#include <vector>

#include "hypersample/body/motion.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/math/detail/euler.hpp"

namespace hypersample::io {

namespace detail {

/// A joint's columns in the table of frames.
struct BvhChannels {
  int joint = 0;
  Eigen::Vector3d angles = Eigen::Vector3d::Zero();  // of the last frame
};

inline void append_triple(std::string& text, const Eigen::Vector3d& values, int decimals) {
  for (const double value : values) append_fixed(text += ' ', value, decimals);
}

inline bool leaves_offset(const Motion& motion, int joint) {
  for (int frame = 0; frame < motion.frame_count(); ++frame) {
    const Vec3<double> shift = motion.local(frame)[joint].position - motion.joints[joint].offset;
    if (dot(shift, shift) > 0) return true;
  }
  return false;
}

/// Writes the joints below `parent`, and adds their channels and names to those so far.
inline void write_joints(OutputFile& file, const Motion& motion, const std::vector<bool>& moves,
                         int parent, const std::string& indent, std::vector<BvhChannels>& channels,
                         std::vector<std::string>& names) {
  for (int index = parent + 1; index < std::ssize(motion.joints); ++index) {
    const Motion::Joint& joint = motion.joints[index];
    if (joint.parent != parent) continue;
    const char* kind = parent < 0 ? "ROOT " : "JOINT ";
    std::string text =
        joined(indent, joint.end_site ? "End Site" : kind + unique_word(joint.name, names), '\n',
               indent, "{\n", indent, "\tOFFSET");
    // Importers disagree on whether a root's offset adds to its position channels.
    append_triple(text, to_eigen(parent < 0 ? Vec3<double>{} : joint.offset), 6);
    if (!joint.end_site) {
      channels.push_back({index});
      text += joined('\n', indent, "\tCHANNELS ",
                     moves[index] ? "6 Xposition Yposition Zposition" : "3",
                     " Zrotation Xrotation Yrotation");
    }
    file.write(text += '\n');
    write_joints(file, motion, moves, index, indent + '\t', channels, names);
    file.write(indent + "}\n");
  }
}

/// `each_piece(visit)` passes consecutive pieces of one motion to `visit`, and is called twice.
inline void write_bvh_pieces(OutputFile& file, const auto& each_piece) {
  Motion rig;
  std::vector<bool> moves;
  std::int64_t frames = 0;
  each_piece([&](const Motion& piece) {
    if (rig.joints.empty()) rig = {piece.joints, piece.frame_time, {}};
    moves.resize(rig.joints.size());
    for (int joint = 0; joint < std::ssize(moves); ++joint) {
      moves[joint] = moves[joint] || rig.joints[joint].parent < 0 || leaves_offset(piece, joint);
    }
    frames += piece.frame_count();
  });
  std::vector<BvhChannels> channels;
  std::vector<std::string> names;
  file.write("HIERARCHY\n");
  write_joints(file, rig, moves, -1, "", channels, names);
  std::string line = joined("MOTION\nFrames: ", frames, "\nFrame Time: ");
  append_number(line, rig.frame_time, std::chars_format::fixed, 10);
  file.write(line += '\n');
  each_piece([&](const Motion& piece) {
    for (int frame = 0; frame < piece.frame_count(); ++frame) {
      line.clear();
      for (auto& [joint, angles] : channels) {
        const auto& [rotation, position] = piece.local(frame)[joint];
        if (moves[joint]) append_triple(line, to_eigen(position), 6);
        angles = continued(euler_angles(rotation, {2, 0, 1}), angles);
        append_triple(line, angles / one_degree, 4);
      }
      file.write(std::string_view(line += '\n').substr(1));
    }
  });
}

}  // namespace detail

/// Names become single, distinct words.
inline void write_bvh(OutputFile& file, const Motion& motion) {
  detail::write_bvh_pieces(file, [&](const auto& visit) { visit(motion); });
}

}  // namespace hypersample::io
