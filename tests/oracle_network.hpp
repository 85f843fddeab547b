// A pose network that needs no weights. Each pixel of its images spells where, when and by which
// camera it was taken, so that it can work out what a crop shows from the simulation.
#pragma once

#include <Eigen/Dense>
#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "hypersample/image/pose_network.hpp"
#include "simulation/take.hpp"

namespace test {

/// The simulated actor and whoever else is there, for up to 4 cameras and 64 frames.
struct Stage {
  static constexpr int width = 256, height = 256;  // so that a level is a pixel

  explicit Stage(int cameras = 3, double rate = 20)
      : take({.cameras = cameras, .width = width, .height = height, .rate = rate}) {}

  simulation::Take take;
  /// The poses that a camera sees in a frame.
  std::function<std::vector<simulation::HumanPose>(int view, int frame)> people =
      [this](int /*view*/, int frame) { return std::vector{take.pose(frame)}; };
  std::function<bool(int view, int frame)> blank = [](int /*view*/, int /*frame*/) {
    return false;
  };
  bool masks = false;  ///< whether the network gives the actor's
  mutable std::atomic<int> looks = 0, searches = 0;

  static hs::BasicImage<hs::Rgb> image(int view, int frame) {
    hs::BasicImage<hs::Rgb> result{width, height, {}};
    const auto level = [](int value) { return static_cast<std::uint8_t>(value); };
    for (int k = 0; k < width * height; ++k) {
      result.pixels.push_back({level(k % width), level(k / width), level(64 * view + frame)});
    }
    return result;
  }

  /// Of COCO's 17 points.
  [[nodiscard]] std::vector<hs::Vec2<float>> pixels(int view,
                                                    const simulation::HumanPose& pose) const {
    const simulation::Joints joints = simulation::joints_of(take.body(), pose);
    std::vector<hs::Vec2<float>> result;
    for (const std::string_view name : hs::coco17.points) {
      const Eigen::Vector3f& joint = joints[take.body().skeleton().find_landmark(name)];
      result.push_back(hs::from_eigen(take.cameras()[view].project(joint)));
    }
    return result;
  }

  /// The largest distance in pixels between keypoints and the actor's; infinite without any.
  [[nodiscard]] float miss(int view, int frame, const std::vector<float>& keypoints) const {
    float most = keypoints.empty() ? INFINITY : 0;
    const auto truth = pixels(view, take.pose(frame));
    for (std::size_t k = 0; 3 * k < keypoints.size(); ++k) {
      most = std::max(
          std::hypot(keypoints[3 * k] - truth.at(k).x, keypoints[3 * k + 1] - truth[k].y), most);
    }
    return most;
  }

  [[nodiscard]] simulation::Mask mask(int view, int frame) const {
    const hs::Skeleton<float> skeleton = take.body().skeleton();
    simulation::HumanKinematics kinematics;
    return simulation::render_mask(take.cameras()[view],
                                   kinematics.place(skeleton, take.pose(frame)),
                                   simulation::MaskNoise::none(), hs::Random());
  }
};

/// Like a real one, it sees only somebody who is roughly framed, and of two the more central.
class OracleNetwork {
 public:
  explicit OracleNetwork(const Stage& stage) : stage_(&stage) {}

  static hs::KeypointLayout layout() { return hs::coco17; }
  static int crop_size() { return 128; }

  hs::NetworkOutput operator()(const hs::ImageView<hs::Rgb>& crop) {
    ++stage_->looks;
    const int view = crop(crop.width / 2, 0)[2] / 64;
    const int frame = crop(crop.width / 2, 0)[2] % 64;
    const hs::Region shown = region_shown(crop);
    points_.assign(layout().size(), {});
    float nearest = 0.15F;
    float presence = 0;
    for (const simulation::HumanPose& pose : stage_->people(view, frame)) {
      const auto pixels = stage_->pixels(view, pose);
      const hs::Region own = hs::region_around(layout(), pixels);
      if (!(own.distance(shown) < nearest) || std::abs(std::log(own.side / shown.side)) > 0.5F) {
        continue;
      }
      nearest = own.distance(shown);
      presence = stage_->blank(view, frame) ? 0 : 0.9F;
      std::ranges::transform(pixels, points_.begin(), [&](const hs::Vec2<float>& pixel) {
        return hs::Vec3<float>{shown.from_pixel(pixel).x, shown.from_pixel(pixel).y, 1};
      });
    }
    if (!stage_->masks) return {presence, points_};
    const simulation::Mask mask = stage_->mask(view, frame);
    const hs::MaskView truth = mask;
    logits_.clear();
    for (int k = 0; k < crop.width * crop.height; ++k) {
      const hs::Rgb& pixel = crop(k % crop.width, k / crop.width);
      logits_.push_back(truth(pixel[0], pixel[1]) != 0 ? 4 : -4);
    }
    return {presence, points_, {logits_.data(), crop.width, crop.height}};
  }

  /// Off by a tenth of a person.
  std::vector<hs::Region> find_people(const hs::ImageView<hs::Rgb>& image,
                                      const hs::Region& /*part*/) const {
    ++stage_->searches;
    const int view = image(0, 0)[2] / 64;
    std::vector<hs::Region> regions;
    for (const simulation::HumanPose& pose : stage_->people(view, image(0, 0)[2] % 64)) {
      const hs::Region own = hs::region_around(layout(), stage_->pixels(view, pose));
      regions.push_back({own.to_pixel({0.53F, 0.46F}), 1.1F * own.side});
    }
    return regions;
  }

 private:
  /// By least squares, from the pixels that are neither the image's border nor blinkers.
  static hs::Region region_shown(const hs::ImageView<hs::Rgb>& crop) {
    constexpr hs::Rgb grey{128, 128, 128};
    double count = 0, squares = 0;
    hs::Vec2<double> place, pixel, along;
    for (int k = 0; k < crop.width * crop.height; k += 7) {
      const hs::Rgb& colour = crop(k % crop.width, k / crop.width);
      if (colour[0] % 255 == 0 || colour[1] % 255 == 0 || colour == grey) continue;
      const hs::Vec2<double> cell = hs::cast<double>(hs::Vec2<int>{k % crop.width, k / crop.width});
      const hs::Vec2<double> p{(cell.x + 0.5) / crop.width - 0.5,
                               (cell.y + 0.5) / crop.height - 0.5};
      const hs::Vec2<double> q = hs::cast<double>(hs::Vec2<int>{colour[0], colour[1]});
      ++count, squares += dot(p, p);
      place = place + p, pixel = pixel + q;
      along = along + hs::Vec2<double>{dot(p, q), p.x * q.y - p.y * q.x};
    }
    const hs::Vec2<double> shared{dot(place, pixel), place.x * pixel.y - place.y * pixel.x};
    const hs::Vec2<double> right =
        (1 / (squares - dot(place, place) / count)) * (along - (1 / count) * shared);
    const hs::Vec2<double> down{-right.y, right.x};
    return hs::Region::along(
        hs::cast<float>((1 / count) * (pixel - place.x * right - place.y * down)),
        static_cast<float>(std::hypot(right.x, right.y)), hs::cast<float>(-1.0 * down));
  }

  const Stage* stage_;
  std::vector<hs::Vec3<float>> points_;
  std::vector<float> logits_;
};

}  // namespace test
