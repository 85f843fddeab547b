// Google's BlazePose as a `PoseNetwork`, run by XNNPACK. Link `hypersample::blazepose`.
#pragma once

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "hypersample/image/pose_network.hpp"
#include "hypersample/io/blazepose_weights.hpp"
#include "hypersample/io/detail/network/xnnpack.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

/// One thread may call it at a time.
class BlazePose {
 public:
  /// `folder` holds the weights: see `find_blazepose`. Each call is shared among `threads`.
  explicit BlazePose(const Path& folder, int threads = 1)
      : pool_(threads > 1 ? pthreadpool_create(threads) : nullptr, pthreadpool_destroy),
        detector_(load(folder / blazepose_detector, 0x7E578DEFU)),
        landmarks_(load(folder / blazepose_landmarks, 0xFECD3A27U)) {}

  static KeypointLayout layout() { return blazepose33; }
  static int crop_size() { return 256; }

  NetworkOutput operator()(const ImageView<Rgb>& crop) {
    require(crop.width == crop_size() && crop.height == crop_size(), "the crop is of another size");
    float* input = landmarks_.input();
    for (int y = 0; y < crop.height; ++y) {
      for (const Rgb& pixel : std::span(crop.row(y), crop.width)) {
        for (const std::uint8_t level : pixel) *input++ = static_cast<float>(level) * (1.0F / 255);
      }
    }
    landmarks_.run();
    constexpr int side = 64, channels = 39;  // of the heatmaps, which come interleaved
    planes_.resize(std::size_t{points} * side * side);
    const float* interleaved = landmarks_.output(3);
    for (int k = 0; k < points; ++k) {
      const float* point = landmarks_.output(0) + 5 * k;
      points_[k] = {point[0] / 256, point[1] / 256, 1};
      float* plane = &planes_[k * side * side];
      for (int cell = 0; cell < side * side; ++cell) plane[cell] = interleaved[cell * channels + k];
      heatmaps_[k] = {plane, side, side};
    }
    return {*landmarks_.output(1), points_, {landmarks_.output(2), 256, 256}, heatmaps_};
  }

  /// Its points are not joints' centres: shoulders lie high, hips low and close together. The
  /// shares were fitted to rendered people. Real footage bears out less: half of the shoulders'
  /// shares, and none for the legs.
  static void adjust(std::span<float> keypoints) {
    enum : std::uint8_t {
      ear = 7,
      shoulder = 11,
      elbow = 13,
      wrist = 15,
      hip = 23,
      knee = 25,
      toe = 31
    };
    struct Pull {
      int point, towards;  // on the left; the right side's come next
      float share;
    };
    constexpr auto pulls = std::to_array<Pull>({{shoulder, hip, 0.016F},
                                                {shoulder, shoulder + 1, -0.01F},
                                                {shoulder, elbow, 0.014F},
                                                {elbow, shoulder, -0.042F},
                                                {elbow, wrist, -0.032F},
                                                {wrist, elbow, 0.038F},
                                                {hip, hip + 1, -0.041F},
                                                {hip, knee, -0.064F}});
    const std::vector<float> found(keypoints.begin(), keypoints.end());
    const auto mirror = [](int point) { return point % 2 == 1 ? point + 1 : point - 1; };
    for (const auto& [left, towards, share] : pulls) {
      for (const auto& [own, other] : {std::pair{left, towards}, {mirror(left), mirror(towards)}}) {
        for (const int axis : {0, 1}) {
          keypoints[3 * own + axis] += share * (found[3 * other + axis] - found[3 * own + axis]);
        }
      }
    }
    // It is as sure of these as of the others, and more often wrong.
    for (const auto& [left, trust] :
         {std::pair<int, float>{hip, 0.5F}, {ear, 0.75F}, {toe, 0.9F}}) {
      for (const int point : {left, mirror(left)}) keypoints[3 * point + 2] *= trust;
    }
  }

  /// The surest first. It finds those who fill a good share of `part`.
  std::vector<Region> find_people(const ImageView<Rgb>& image, const Region& part) {
    show_detector(image, part);
    struct Face {
      float logit;
      Vec2<float> centre;
      float size;
      Region body;
    };
    std::vector<Face> faces;
    const float* box = detector_.output(0);
    const float* logit = detector_.output(1);
    for (const auto& [cells, copies] : {std::pair{28, 2}, {14, 2}, {7, 6}}) {
      for (int k = 0; k < cells * cells * copies; ++k, box += 12, ++logit) {
        if (!(*logit > 0)) continue;
        const Vec2<float> cell = cast<float>(Vec2<int>{k / copies % cells, k / copies / cells});
        const Vec2<float> anchor =
            (1 / static_cast<float>(cells)) * (cell + Vec2<float>{0.5F, 0.5F});
        const auto pixel = [&](int at) {
          return part.to_pixel(anchor + (1.0F / detector_size) * Vec2<float>{box[at], box[at + 1]});
        };
        const Vec2<float> reach = pixel(6) - pixel(4);
        faces.push_back({*logit, pixel(0), box[2] * part.side / detector_size,
                         Region::along(pixel(4), 2.5F * std::hypot(reach.x, reach.y), reach)});
      }
    }
    sort_by(faces, [](const Face& face) { return -face.logit; });
    std::vector<Region> people;
    for (auto face = faces.begin(); face != faces.end(); ++face) {
      const auto same = [&](const Face& surer) {
        const Vec2<float> apart = surer.centre - face->centre;
        return dot(apart, apart) < square(0.5F * surer.size);
      };
      if (std::none_of(faces.begin(), face, same)) people.push_back(face->body);
    }
    return people;
  }

 private:
  static constexpr int points = 33, detector_size = 224;

  /// Only the very file is let through, so that its tables need no checks.
  detail::XnnpackGraph load(const Path& file, std::uint32_t checksum) {
    std::string bytes;
    read_file(file, bytes);
    if (libdeflate_crc32(0, bytes.data(), bytes.size()) != checksum) {
      throw FileError(file, joined("is damaged or of another version: ", blazepose_advice));
    }
    return {detail::TfliteModel(bytes.data()), pool_.get()};
  }

  /// It expects black beyond the image.
  void show_detector(const ImageView<Rgb>& image, const Region& part) {
    BasicImage<Rgb> crop;
    cut_out(image, part, detector_size, crop);
    float* input = detector_.input();
    for (int k = 0; k < detector_size * detector_size; ++k) {
      const Vec2<float> cell = cast<float>(Vec2<int>{k % detector_size, k / detector_size});
      const Vec2<float> at =
          part.to_pixel((1.0F / detector_size) * (cell + Vec2<float>{0.5F, 0.5F}));
      const bool inside = image.contains(static_cast<int>(at.x), static_cast<int>(at.y));
      for (const std::uint8_t level : inside ? crop.pixels[k] : Rgb{}) {
        *input++ = static_cast<float>(level) / 127.5F - 1;
      }
    }
    detector_.run();
  }

  std::unique_ptr<pthreadpool, decltype(&pthreadpool_destroy)> pool_;
  detail::XnnpackGraph detector_, landmarks_;
  std::array<Vec3<float>, points> points_;
  std::vector<float> planes_;
  std::array<ImageView<float>, points> heatmaps_;
};

}  // namespace hypersample::io
