// The evidence behind the poses: a table with a row for each, and a summary per camera.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/pose_csv.hpp"

namespace hypersample::io {

/// Streams frame,time,person,status, then NAME_views,NAME_residual for each landmark, then
/// NAME_misfit for each camera. What is unknown is left empty.
class QualityCsvWriter {
 public:
  QualityCsvWriter(const Path& path, std::span<const std::string> landmarks,
                   std::span<const std::string> cameras)
      : file_(path),
        line_(detail::row_titles),
        joints_(landmarks.size()),
        cameras_(cameras.size()) {
    for (const std::string& name : landmarks) {
      for (const char* suffix : {"_views", "_residual"}) {
        detail::append_cell(line_ += ',', name + suffix);
      }
    }
    for (const std::string& name : cameras) detail::append_cell(line_ += ',', name + "_misfit");
    file_.write(line_ += '\n');
  }

  void write(const PoseRecord& record) {
    require(record.evidence.empty() || record.evidence.size() == joints_,
            "a record needs evidence for each landmark, or for none");
    detail::start_row(line_, record);
    if (record.evidence.empty()) line_.append(2 * joints_, ',');
    for (const auto& [views, residual] : record.evidence) {
      append_number(line_ += ',', views);
      detail::append_value(line_, residual, 4);
    }
    for (std::size_t camera = 0; camera < cameras_; ++camera) {
      detail::append_value(line_, record.misfit(camera), 4);
    }
    file_.write(line_ += '\n');
  }

  [[nodiscard]] OutputFile& file() { return file_; }

 private:
  OutputFile file_;
  std::string line_;
  std::size_t joints_, cameras_;
};

/// Sums up any number of records in constant memory.
class QualitySummary {
 public:
  QualitySummary(std::vector<std::string> landmarks, std::span<const std::string> cameras)
      : landmarks_(std::move(landmarks)), seen_(landmarks_.size()) {
    for (const std::string& name : cameras) cameras_.push_back({name});
  }

  void add(const PoseRecord& record) {
    ++rows_;
    several_ = several_ || record.person > 0;
    for (std::size_t k = 0; k < std::min(record.evidence.size(), seen_.size()); ++k) {
      if (record.evidence[k].views > 0) seen_[k] = true;
    }
    for (std::size_t camera = 0; camera < cameras_.size(); ++camera) {
      cameras_[camera].add(record.misfit(camera), record.frame);
    }
  }

  /// Lines for the user: one per camera, and one that names the landmarks which no camera saw.
  /// Either kind is missing if the records hold no such evidence at all.
  [[nodiscard]] std::string text() const {
    std::string lines;
    if (std::ranges::any_of(cameras_, [](const Misfits& camera) { return camera.count > 0; })) {
      for (const Misfits& camera : cameras_) lines += describe(camera);
    }
    std::vector<std::string> unseen;
    for (std::size_t k = 0; k < seen_.size(); ++k) {
      if (!seen_[k]) unseen.push_back(landmarks_[k]);
    }
    if (unseen.empty() || unseen.size() == seen_.size()) return lines;
    return joined(lines, "never seen by a camera, and so inferred: ", listed(unseen), '\n');
  }

 private:
  /// A histogram in steps of 1%, from a hundredth of a pixel to beyond any image.
  struct Misfits {
    static constexpr double least = 0.01, step = 0.01, steps = 1600;

    void add(double pixels, int frame) {
      if (!(pixels >= 0)) return;
      ++count;
      ++bins[static_cast<std::size_t>(std::clamp(std::log(pixels / least) / step, 0.0, steps - 1))];
      if (pixels > worst) worst_frame = frame;
      worst = std::max(pixels, worst);
    }

    [[nodiscard]] double median() const {
      int bin = 0;
      for (std::int64_t below = bins[0]; 2 * below < count;) below += bins[++bin];
      return std::min(least * std::exp((bin + 0.5) * step), worst);
    }

    std::string name;
    std::vector<std::int64_t> bins = std::vector<std::int64_t>(static_cast<std::size_t>(steps));
    std::int64_t count = 0;
    double worst = -1;
    int worst_frame = 0;
  };

  [[nodiscard]] std::string describe(const Misfits& camera) const {
    if (camera.count == 0) return joined("camera ", camera.name, " contributed to no frame\n");
    const auto rounded = [](double pixels) { return std::round(10 * pixels) / 10; };
    return joined("camera ", camera.name, " saw ", several_ ? "the person" : "the subject", " in ",
                  camera.count, " of ", rows_, several_ ? " rows" : " frames",
                  "; its misfit is typically ", rounded(camera.median()), " px, and at worst ",
                  rounded(camera.worst), " px in frame ", camera.worst_frame, '\n');
  }

  std::vector<std::string> landmarks_;
  std::vector<bool> seen_;
  std::vector<Misfits> cameras_;
  std::int64_t rows_ = 0;
  bool several_ = false;
};

}  // namespace hypersample::io
