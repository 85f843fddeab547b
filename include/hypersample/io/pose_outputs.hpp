// All the pose files of one run, each in the format of its extension.
#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/armature.hpp"
#include "hypersample/io/bvh_writer.hpp"
#include "hypersample/io/c3d.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/io/quality.hpp"
#include "hypersample/io/trc.hpp"

namespace hypersample::io {

/// Nothing appears until `commit`, and then everything does. The CSV formats hold everybody. The
/// others hold one person, so with several, `walk.trc` becomes `walk_person0.trc` and so on; each
/// spans all the frames, so that they play together. A pose or quality CSV is streamed, while any
/// other format keeps the records in memory.
class PoseOutputs {
 public:
  /// A `Skeleton` converts to `armature`. None of `inputs` will be overwritten. `cameras` names
  /// those that the tracker was given, in its order, as `Recording::camera_names` does.
  PoseOutputs(std::span<const Path> paths, Armature armature, std::vector<Path> inputs = {},
              std::span<const std::string> cameras = {})
      : armature_(std::move(armature)),
        inputs_(std::move(inputs)),
        summary_(armature_.landmarks, cameras) {
    for (const Path& path : paths) {
      refuse_overwriting(path, inputs_);
      const auto is = [&](const char* extension) { return has_extension(path, extension); };
      if (is(".csv") && has_extension(path.stem(), ".quality")) {
        qualities_.emplace_back(path, armature_.landmarks, cameras);
      } else if (is(".csv") && !has_extension(path.stem(), ".angles")) {
        streams_.emplace_back(path, armature_.landmarks);
      } else if (is(".csv") || is(".trc") || is(".bvh") || is(".c3d")) {
        const OutputFile writable(path);  // fail now rather than after the work
        deferred_.push_back(path);
      } else {
        throw FileError(path,
                        "poses are written as .csv, .angles.csv, .quality.csv, .trc, .bvh or .c3d");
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
    for (QualityCsvWriter& stream : qualities_) stream.write(record);
    summary_.add(record);
    if (needs_up()) records_.push_back({record, record.root, record.rotations});
  }

  /// Of the evidence in the records so far: see `QualitySummary::text`.
  [[nodiscard]] std::string summary() const { return summary_.text(); }

  /// `fitted(person)` gives that person's final `Skeleton`, for the bone lengths of BVH. Returns
  /// the files that were written. `others` appear together with them.
  std::vector<Path> commit(const World& world, double fps,
                           const std::function<Armature(int)>& fitted,
                           std::span<OutputFile* const> others = {}) {
    require(fps > 0, "the frame rate is not positive");
    std::list<OutputFile> files;
    for (const Path& path : deferred_) {
      if (has_extension(path, ".csv")) {
        write_angles(files.emplace_back(path), world);
      } else {
        write_people(files, path, world, fps, fitted);
      }
    }
    std::vector<OutputFile*> all(others.begin(), others.end());
    all.reserve(all.size() + streams_.size() + qualities_.size() + files.size());
    for (PoseCsvWriter& stream : streams_) all.push_back(&stream.file());
    for (QualityCsvWriter& stream : qualities_) all.push_back(&stream.file());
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
  /// A joint turns about x, then z, then y, relative to its parent: for a person, flexion,
  /// abduction and twist. The root turns about y, x, then z in the upright world: heading, pitch
  /// and roll.
  void write_angles(OutputFile& file, const World& world) const {
    const auto order = [](std::size_t part) {
      return part == 0 ? detail::AxisOrder{1, 0, 2} : detail::AxisOrder{0, 2, 1};
    };
    std::string line(detail::row_titles);
    for (std::size_t part = 0; part < armature_.part_count; ++part) {
      for (const int axis : order(part)) {
        detail::append_cell(line += ',', joined(armature_.joints[part].name, "_r", "xyz"[axis]));
      }
    }
    file.write(line += '\n');
    const Quat<double> turn = world.turn();
    for (const PoseRecord& record : records_) {
      detail::start_row(line, record);
      if (!record.has_pose()) line.append(3 * armature_.part_count, ',');
      for (std::size_t part = 0; record.has_pose() && part < armature_.part_count; ++part) {
        const Quat<double> rotation = (part == 0 ? turn : Quat<double>{}) * record.rotations[part];
        for (const double angle : detail::euler_angles(rotation, order(part))) {
          detail::append_fixed(line += ',', angle, 4);
        }
      }
      file.write(line += '\n');
    }
  }

  void write_people(std::list<OutputFile>& files, const Path& path, const World& world, double fps,
                    const std::function<Armature(int)>& fitted) const {
    std::set<int> people;
    int frame_count = 0;
    for (const PoseRecord& record : records_) {
      frame_count = std::max(frame_count, record.frame + 1);
      if (record.status != Status::lost) people.insert(record.person);
    }
    if (people.empty()) throw FileError(path, "there is no pose to write");
    for (const int person : people) {
      Path own = path;
      if (people.size() > 1) {
        own.replace_filename(
            joined(path.stem().native(), "_person", person, path.extension().native()));
        refuse_overwriting(own, inputs_);
      }
      std::vector<PoseRecord> frames(frame_count);
      for (const PoseRecord& record : records_) {
        if (record.person == person && record.status != Status::lost) frames[record.frame] = record;
      }
      OutputFile& file = files.emplace_back(own);
      if (!has_extension(path, ".bvh")) {
        (has_extension(path, ".trc") ? write_trc : write_c3d)(file, markers(frames, world, fps));
      } else if (std::ranges::any_of(frames, &PoseRecord::has_pose)) {
        write_bvh(file, fitted(person).animate(frames, world, fps));
      } else {
        throw FileError(own, "BVH needs joint rotations, but there are only positions");
      }
      file.close();
    }
  }

  [[nodiscard]] MarkerTable markers(std::span<const PoseRecord> frames, const World& world,
                                    double fps) const {
    MarkerTable table{
        {armature_.landmarks, {frames.begin(), frames.end()}}, fps, world.metres_per_unit};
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
  std::list<QualityCsvWriter> qualities_;
  QualitySummary summary_;
  std::vector<PoseRecord> records_;
};

}  // namespace hypersample::io
