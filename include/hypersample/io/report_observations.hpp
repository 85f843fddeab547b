// What the cameras saw, as points, in bounded memory.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/detail/contour_tracer.hpp"
#include "hypersample/io/detail/report/packing.hpp"
#include "hypersample/io/keypoint_table.hpp"

namespace hypersample::io {

/// Keeps every frame until they pass `budget` bytes, then every second one, every fourth, and so
/// on.
class Observations {
 public:
  explicit Observations(std::vector<Camera<float>> cameras, std::size_t budget = 4'500'000)
      : cameras_(std::move(cameras)), budget_(budget) {}

  /// Per camera: x, y and score of each point.
  void add(int frame, std::span<const std::vector<float>> keypoints) {
    keep(frame, 0, keypoints.size(),
         [&](std::size_t view, auto visit) { for_each_keypoint(keypoints[view], visit); });
  }

  void add(int frame, std::span<const MaskView> masks) {
    keep(frame, 1, masks.size(), [&](std::size_t view, auto visit) {
      const MaskView& mask = masks[view];
      const float speck = 1e-4F * static_cast<float>(mask.width) * static_cast<float>(mask.height);
      (*tracer_)(mask, {0, 0, mask.width, mask.height}, {speck, speck}, outline_points,
                 [&](const Vec2<float>& pixel, const auto& /*normal*/) { visit(pixel); });
    });
  }

  [[nodiscard]] int stride() const { return stride_; }

  /// Per record: its frame and kind, then per camera a count and that many points.
  [[nodiscard]] std::string bytes() const {
    std::string all;
    for (const auto& [key, record] : records_) all += record;
    return all;
  }

 private:
  static constexpr int outline_points = 200;

  template <class Points>
  void keep(int frame, int kind, std::size_t views, Points points) {
    require(frame >= 0 && views == cameras_.size(), "the frame is not of these cameras");
    if (frame % stride_ != 0 || records_.contains({frame, kind})) return;
    detail::Packer record;
    record.whole(frame, 4);
    record.whole(kind, 1);
    for (std::size_t view = 0; view < views; ++view) {
      detail::Packer packed;  // the image is the middle half of the range
      points(view, [&](const Vec2<float>& pixel) {
        packed.rounded(16384 + 32768 * pixel.x / static_cast<float>(cameras_[view].width), 2);
        packed.rounded(16384 + 32768 * pixel.y / static_cast<float>(cameras_[view].height), 2);
      });
      record.whole(static_cast<std::uint32_t>(packed.bytes.size() / 4), 4);
      record.bytes += packed.bytes;
    }
    size_ += record.bytes.size();
    records_[{frame, kind}] = std::move(record.bytes);
    while (size_ > budget_ && stride_ <= frame) {
      stride_ *= 2;
      std::erase_if(records_, [&](const auto& own) { return own.first.first % stride_ != 0; });
      size_ = bytes().size();
    }
  }

  std::vector<Camera<float>> cameras_;
  std::size_t budget_, size_ = 0;
  int stride_ = 1;
  std::map<std::pair<int, int>, std::string> records_;  // by frame, then kind
  std::unique_ptr<ContourTracer> tracer_ = std::make_unique<ContourTracer>();
};

}  // namespace hypersample::io
