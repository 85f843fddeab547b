// All the pose files of one run, each in the format of its extension.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/bvh_writer.hpp"
#include "hypersample/io/c3d.hpp"
#include "hypersample/io/detail/pose/angle_csv.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/trc.hpp"

namespace hypersample::io {

enum class PoseFormat : std::uint8_t { pose_csv, angle_csv, trc, bvh, c3d };

/// By the extension, in any letter case.
inline PoseFormat pose_format(const Path& path) {
  if (has_extension(path, ".trc")) return PoseFormat::trc;
  if (has_extension(path, ".bvh")) return PoseFormat::bvh;
  if (has_extension(path, ".c3d")) return PoseFormat::c3d;
  if (!has_extension(path, ".csv")) {
    throw FileError(path, "poses are written as .csv, .angles.csv, .trc, .bvh or .c3d");
  }
  return has_extension(path.stem(), ".angles") ? PoseFormat::angle_csv : PoseFormat::pose_csv;
}

/// Nothing appears until `commit`, and then everything does. The CSV formats hold everybody. The
/// others hold one person, so with several, `walk.trc` becomes `walk_person0.trc` and so on; each
/// spans all the frames, so that they play together. A pose CSV is streamed, while any other format
/// keeps the records in memory.
class PoseOutputs {
 public:
  /// A `Skeleton` converts to `armature`. None of `inputs` will be overwritten.
  PoseOutputs(std::span<const Path> paths, Armature armature, std::vector<Path> inputs = {})
      : armature_(std::move(armature)), inputs_(std::move(inputs)) {
    for (const Path& path : paths) {
      refuse_overwriting(path, inputs_);
      if (pose_format(path) == PoseFormat::pose_csv) {
        streams_.emplace_back(path, armature_.landmarks);
      } else {
        const OutputFile writable(path);  // fail now rather than after the work
        deferred_.push_back(path);
      }
    }
  }

  /// Whether some output is turned upright, so that `commit` needs the true up axis.
  [[nodiscard]] bool needs_up() const { return !deferred_.empty(); }

  /// One person in one frame, in any order. A frame without a record is a gap.
  void write(const PoseRecord& record) {
    require(record.frame >= 0 && record.joints.size() == armature_.landmarks.size() &&
                (!record.has_pose() || record.rotations.size() == armature_.part_count),
            "the record is not of this skeleton");
    for (PoseCsvWriter& stream : streams_) stream.write(record);
    if (needs_up()) records_.push_back(record);
  }

  /// `fitted(person)` gives that person's final `Skeleton`, for the bone lengths of BVH. Returns
  /// the files that were written. `others` appear together with them.
  std::vector<Path> commit(const World& world, double fps,
                           const std::function<Armature(int)>& fitted,
                           std::span<OutputFile* const> others = {}) {
    require(fps > 0, "the frame rate is not positive");
    std::list<OutputFile> files;
    for (const Path& path : deferred_) {
      if (pose_format(path) != PoseFormat::angle_csv) {
        write_people(files, path, world, fps, fitted);
      } else {
        write_angle_csv(files.emplace_back(path), armature_, records_, world);
      }
    }
    std::vector<OutputFile*> all(others.begin(), others.end());
    all.reserve(all.size() + streams_.size() + files.size());
    for (PoseCsvWriter& stream : streams_) all.push_back(&stream.file());
    for (OutputFile& file : files) all.push_back(&file);
    commit_together(all);
    std::vector<Path> written(all.size());
    std::ranges::transform(all, written.begin(), &OutputFile::path);
    return written;
  }

  /// For one person, or people of one shape.
  std::vector<Path> commit(const World& world, double fps, const Armature& fitted) {
    return commit(world, fps, [&](int) { return fitted; });
  }

 private:
  void write_people(std::list<OutputFile>& files, const Path& path, const World& world, double fps,
                    const std::function<Armature(int)>& fitted) const {
    std::map<int, std::vector<const PoseRecord*>> people;
    int frame_count = 0;
    for (const PoseRecord& record : records_) {
      frame_count = std::max(frame_count, record.frame + 1);
      if (record.status != Status::lost) people[record.person].push_back(&record);
    }
    if (people.empty()) throw FileError(path, "there is no pose to write");
    for (const auto& [person, records] : people) {
      Path own = path;
      if (people.size() > 1) {
        own.replace_filename(
            joined(path.stem().native(), "_person", person, path.extension().native()));
        refuse_overwriting(own, inputs_);
      }
      OutputFile& file = files.emplace_back(own);
      const PoseFormat format = pose_format(path);
      if (format != PoseFormat::bvh) {
        (format == PoseFormat::trc ? write_trc : write_c3d)(
            file, markers(by_frame<PoseRow>(records, frame_count), world, fps));
      } else if (std::ranges::any_of(records, &PoseRecord::has_pose)) {
        write_bvh(file,
                  fitted(person).animate(by_frame<PoseRecord>(records, frame_count), world, fps));
      } else {
        throw FileError(own, "BVH needs joint rotations, but there are only positions");
      }
      file.close();
    }
  }

  template <class Row>
  static std::vector<Row> by_frame(std::span<const PoseRecord* const> records, int frame_count) {
    std::vector<Row> rows(frame_count);
    for (const Row* row : records) rows[row->frame] = *row;
    return rows;
  }

  [[nodiscard]] MarkerTable markers(std::vector<PoseRow> rows, const World& world,
                                    double fps) const {
    MarkerTable table{{armature_.landmarks, std::move(rows)}, fps, world.metres_per_unit};
    const Quat<double> turn = world.turn();
    for (PoseRow& row : table.rows) {
      row.joints.resize(table.names.size());
      for (JointSample& joint : row.joints) joint.position = turn * joint.position;
    }
    return table;
  }

  Armature armature_;
  std::vector<Path> inputs_, deferred_;
  std::list<PoseCsvWriter> streams_;
  std::vector<PoseRecord> records_;
};

}  // namespace hypersample::io
