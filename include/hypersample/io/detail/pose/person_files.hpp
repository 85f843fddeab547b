// The formats that hold one person, written from the archive a little at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hypersample/io/armature.hpp"
#include "hypersample/io/bvh_writer.hpp"
#include "hypersample/io/detail/pose/pose_archive.hpp"

namespace hypersample::io::detail {

/// The measured landmarks, upright. It refers to its arguments.
inline MarkerStream markers_of(PoseArchive& archive, const PoseArchive::Stay& stay,
                               const Armature& armature, const World& world, double fps,
                               std::int64_t first_number) {
  MarkerStream stream{{}, fps, world.metres_per_unit, {}};
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < armature.landmarks.size(); ++k) {
    if (!archive.ever_measured(stay, k)) continue;
    columns.push_back(k);
    stream.names.push_back(armature.landmarks[k]);
  }
  stream.each_row = [&, columns, first_number](const MarkerStream::Visit& visit) {
    const Quat<double> turn = world.turn();
    std::vector<JointSample> row;
    for (const std::size_t index : stay) {
      const PoseRecord& record = archive.read(index, world);
      row.clear();
      for (const std::size_t k : columns) {
        row.push_back(archive.measured(index, k) ? JointSample{turn * record.joints[k].position}
                                                 : JointSample{});
      }
      visit(first_number + record.frame, row);
    }
  };
  return stream;
}

/// From the person's first pose to their last. A frame without one holds the one before.
inline void write_bvh(OutputFile& file, PoseArchive& archive, const PoseArchive::Stay& stay,
                      const Armature& armature, const World& world, double fps) {
  write_bvh_pieces(file, [&](const auto& visit) {
    constexpr std::size_t longest = 64;
    std::vector<PoseRecord> frames;
    const auto add = [&](const PoseRecord& record) {
      if (frames.size() == longest) {
        visit(armature.animate(frames, world, fps));
        frames.clear();
      }
      frames.push_back(record);
    };
    PoseRecord held;
    for (const std::size_t index : stay) {
      const PoseRecord& record = archive.read(index, world);
      if (!record.has_pose()) continue;
      while (held.has_pose() && ++held.frame < record.frame) add(held);
      add(held = record);
    }
    if (frames.empty()) {
      throw FileError(file.path(), "BVH needs joint rotations, but there are only positions");
    }
    visit(armature.animate(frames, world, fps));
  });
}

}  // namespace hypersample::io::detail
