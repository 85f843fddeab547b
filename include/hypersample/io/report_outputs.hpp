// The reports and overlay videos of one run on a `Take`.
#pragma once

#include <functional>
#include <list>
#include <span>
#include <vector>

#include "hypersample/io/folder.hpp"
#include "hypersample/io/overlay_video.hpp"
#include "hypersample/io/report.hpp"
#include "hypersample/io/take.hpp"

namespace hypersample::io {

/// A report or an overlay video, which `ReportOutputs` writes.
inline bool is_report(const Path& path) {
  return has_extension(path, ".html") || has_extension(path, ".mp4");
}

/// Fill `scene` and `observations` while tracking, then commit the files of `finish`.
class ReportOutputs {
 public:
  /// Takes the .html and .mp4 files among `paths`, and fails now if one cannot be written.
  ReportOutputs(std::span<const Path> paths, Take& take, std::span<const Path> inputs = {})
      : scene(take.body().skeleton(), take.cameras(), take.fps()),
        observations(scene.cameras),
        take_(&take) {
    scene.camera_names = take.recording().camera_names();
    scene.frame_count = take.frame_count();
    scene.metres_per_unit = take.scaling().world;
    scene.unit_name = unit_name(take.unit());
    for (int view = 0; const CameraCorrection& own : take.corrections()) {
      if (own.left_out) {
        scene.left_out.push_back(view);
      } else {
        scene.corrections.insert(scene.corrections.end(), own.remarks.begin(), own.remarks.end());
      }
      ++view;
    }
    for (const Path& path : paths) {
      refuse_overwriting(path, inputs);
      if (has_extension(path, ".html")) pages_.emplace_back(path);
      if (has_extension(path, ".mp4")) videos_.emplace_back(path, scene);
    }
    if (!has_page()) scene.angle_names.clear();
  }
  ReportOutputs(const ReportOutputs&) = delete;
  ReportOutputs& operator=(const ReportOutputs&) = delete;

  [[nodiscard]] bool has_page() const { return !pages_.empty(); }
  [[nodiscard]] bool has_video() const { return !videos_.empty(); }

  /// For a video, reads the take again and calls `advance` after each frame.
  std::vector<OutputFile*> finish(const std::function<void()>& advance = [] {}, int threads = 1) {
    scene.ground = take_->ground();
    std::vector<OutputFile*> files;
    for (OutputFile& page : pages_) {
      write_report(page, scene, observations);
      files.push_back(&page);
    }
    const RecordingFolders& folders = take_->recording().folders();
    auto images = take_->images(threads);
    for (int frame = 0; has_video() && frame < scene.frame_count; ++frame) {
      Footage footage;
      if (!folders.images.empty()) footage.images = images.read(frame);
      if (!folders.masks.empty() && !folders.scanned) footage.masks = take_->masks(frame);
      const KeypointFrame keypoints =
          folders.keypoints.empty() ? KeypointFrame() : take_->all_keypoints(frame);
      footage.keypoints = keypoints;
      for (OverlayVideo& video : videos_) video.write(frame, footage);
      advance();
    }
    for (OverlayVideo& video : videos_) files.push_back(&video.finish());
    return files;
  }

  Scene scene;
  Observations observations;

 private:
  static std::string unit_name(std::optional<double> metres) {
    for (const auto& [name, length] : {std::pair("m", 1.0), {"cm", 0.01}, {"mm", 0.001}}) {
      if (metres && std::abs(*metres / length - 1) < 1e-4) return name;
    }
    return "calibration units";
  }

  Take* take_;
  std::list<OutputFile> pages_;
  std::list<OverlayVideo> videos_;
};

}  // namespace hypersample::io
