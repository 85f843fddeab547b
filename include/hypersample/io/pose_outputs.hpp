// All the pose files of one run, each in the format of its extension.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/armature.hpp"
#include "hypersample/io/c3d.hpp"
#include "hypersample/io/detail/pose/angles_csv.hpp"
#include "hypersample/io/detail/pose/mot.hpp"
#include "hypersample/io/detail/pose/person_files.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/io/quality.hpp"
#include "hypersample/io/trc.hpp"

namespace hypersample::io {

/// Nothing appears until `commit`, and then everything does. The CSV formats hold everybody. The
/// others hold one person, so with several, `walk.trc` becomes `walk_person0.trc` and so on; each
/// spans that person's stay. Records wait in a hidden file, not in memory.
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
      } else if (is(".csv") || is(".trc") || is(".bvh") || is(".c3d") || is(".mot")) {
        if (is(".mot") && !is_person())
          throw FileError(path, "only the human body has OpenSim's coordinates");
        const OutputFile writable(path);  // fail now rather than after the work
        deferred_.push_back(path);
      } else {
        throw FileError(
            path, "poses are written as .csv, .angles.csv, .quality.csv, .trc, .bvh, .c3d or .mot");
      }
    }
    if (!deferred_.empty()) archive_.emplace(deferred_.front(), armature_.landmarks.size());
  }

  /// Whether some output is turned upright, so that `commit` needs the true up axis.
  [[nodiscard]] bool needs_up() const {
    return needs_unit() || (!deferred_.empty() && is_person());
  }
  /// Whether some output is in metres or millimetres, so that `commit` needs the true unit.
  [[nodiscard]] bool needs_unit() const {
    return std::ranges::any_of(deferred_,
                               [](const Path& path) { return !has_extension(path, ".csv"); });
  }

  /// TRC, C3D and MOT give frame 0 this number, and the time that goes with it.
  void number_from(std::int64_t number) { first_number_ = number; }

  /// The pose CSV has this added to its positions: see `Take::origin`.
  void set_origin(const Vec3<double>& origin) { origin_ = origin; }

  /// One person in one frame, in any order. A frame without a record is a gap.
  void write(const PoseRecord& record) {
    require(record.frame >= 0 && record.joints.size() == armature_.landmarks.size() &&
                (!record.has_pose() || record.rotations.size() == armature_.part_count),
            "the record is not of this skeleton");
    row_ = static_cast<const PoseRow&>(record);
    for (JointSample& joint : row_.joints) joint.position += origin_;
    for (PoseCsvWriter& stream : streams_) stream.write(row_);
    for (QualityCsvWriter& stream : qualities_) stream.write(record);
    summary_.add(record);
    if (archive_) archive_->add(record);
  }

  /// Of the evidence in the records so far: see `QualitySummary::text`.
  [[nodiscard]] std::string summary() const { return summary_.text(); }

  /// `fitted(person)` gives that person's final `Skeleton`, in metres, for BVH and MOT. Returns
  /// the files that were written. `others` appear together with them.
  std::vector<Path> commit(const World& world, double fps,
                           const std::function<Armature(int)>& fitted,
                           std::span<OutputFile* const> others = {}) {
    require(fps > 0, "the frame rate is not positive");
    std::list<OutputFile> files;
    if (archive_) write_deferred(*archive_, files, world, fps, fitted);
    archive_.reset();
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
  [[nodiscard]] bool is_person() const {
    return hypersample::detail::is_person(armature_.body.view());
  }

  void write_deferred(detail::PoseArchive& archive, std::list<OutputFile>& files,
                      const World& world, double fps,
                      const std::function<Armature(int)>& fitted) const {
    archive.settle(fps);
    for (const Path& path : deferred_) {
      if (has_extension(path, ".csv")) {
        detail::write_angles(files.emplace_back(path), archive, armature_.body.view(), world);
        continue;
      }
      if (archive.stays().empty()) throw FileError(path, "there is no pose to write");
      for (const auto& [person, stay] : archive.stays()) {
        OutputFile& file =
            files.emplace_back(archive.stays().size() > 1 ? path_of(person, path) : path);
        if (has_extension(path, ".bvh")) {
          detail::write_bvh(file, archive, stay, fitted(person), world, fps);
        } else if (has_extension(path, ".mot")) {
          detail::write_mot(file, archive, stay, fitted(person).body.view(), world, fps,
                            first_number_);
        } else {
          const MarkerStream markers =
              detail::markers_of(archive, stay, armature_, world, fps, first_number_);
          has_extension(path, ".trc") ? write_trc(file, markers) : write_c3d(file, markers);
        }
        file.close();
      }
    }
  }

  [[nodiscard]] Path path_of(int person, Path path) const {
    path.replace_filename(
        joined(path.stem().native(), "_person", person, path.extension().native()));
    refuse_overwriting(path, inputs_);
    return path;
  }

  Armature armature_;
  std::vector<Path> inputs_, deferred_;
  std::list<PoseCsvWriter> streams_;
  std::list<QualityCsvWriter> qualities_;
  QualitySummary summary_;
  std::optional<detail::PoseArchive> archive_;  // if anything is deferred
  std::int64_t first_number_ = 0;
  Vec3<double> origin_;
  PoseRow row_;
};

}  // namespace hypersample::io
