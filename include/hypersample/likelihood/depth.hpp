// Points on the body's surface, from depth cameras, stereo or lidar.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "hypersample/camera/ground.hpp"
#include "hypersample/likelihood/detail/depth_scorer.hpp"

namespace hypersample {

/// One sensor's points, in metres and the world's frame. It may hold the whole scene, and NaN.
struct PointCloud {
  std::span<const Eigen::Vector3f> points;
  /// Where the sensor is in this frame. Knowing it keeps points off the far side of a limb.
  std::optional<AnyVec3<float>> sensor{};
};

/// Lengths are metres on a body of scale 1.
struct DepthOptions {
  int points = 200;          ///< that are used of a frame, shared between its clouds
  float deviation = 0.015F;  ///< of a point from the body's surface, clothes included
  float freedom = 3;         ///< of Student's t
  float margin = 0.25F;      ///< around the last pose's surface; points further out are not used
  float clutter = 0.1F;      ///< a point further from the body is more likely something else's

  static constexpr int max_points = 1024;

  [[nodiscard]] Error validate() const {
    const bool good = points >= 8 && points <= max_points && deviation > 0 && freedom > 0 &&
                      margin > 0 && std::isfinite(clutter) && square(clutter / deviation) > freedom;
    return good ? Error{} : Error{"a depth option is out of range"};
  }
};

/// The observation is a `PointCloud`, or a range of them. It needs a pose to look around, and never
/// touches the heap.
template <class S = float>
class DepthLikelihood {
 public:
  static constexpr bool outlines = true;  // like an outline's, its points find their own parts
  using Scorer = DepthScorer<S, DepthOptions::max_points>;

  /// Points on the floor are left out. Give a ground without a level only for clouds that lack it.
  explicit DepthLikelihood(const Ground& ground, const DepthOptions& options = {})
      : ground_(ground), options_(options) {}

  template <class T>
  [[nodiscard]] DepthLikelihood<T> cast() const {
    return DepthLikelihood<T>(ground_, options_);
  }

  [[nodiscard]] Error validate() const {
    const Error error = ground_.validate();
    return error ? error : options_.validate();
  }
  [[nodiscard]] static Error check_body(const Skeleton<S>& skeleton) {
    const bool fits =
        !skeleton.capsules.empty() && skeleton.capsule_count() <= Scorer::max_capsules;
    return fits ? Error{} : Error{"depth points take a body of 1 to 64 capsules"};
  }

  Scorer bind(const PointCloud& cloud, const PlacedPose<S>& pose) {
    return bind(std::span(&cloud, 1), pose);
  }
  Scorer bind(std::span<const PointCloud> clouds, const PlacedPose<S>& pose) {
    require(!check_body(*pose.skeleton), "depth points take a body of 1 to 64 capsules");
    points_.clear();
    S views = 0;
    for (int k = 0; k < std::ssize(clouds) && pose.known(); ++k) {
      // What one cloud cannot fill is left to those after it.
      const int room = (options_.points - points_.size()) / static_cast<int>(clouds.size() - k);
      const int before = points_.size();
      sample(clouds[k], pose, room);
      views += min(static_cast<S>(points_.size() - before) / whole_view, S(1));
    }
    return {points_,
            {static_cast<S>(options_.freedom)},
            1 / square(static_cast<S>(options_.deviation) * pose.skeleton->scale),
            static_cast<S>(square(options_.clutter / options_.deviation)),
            views};
  }

 private:
  static constexpr S whole_view = 30;     // points
  static constexpr S on_floor = S(0.03);  // metres

  /// A permutation of the numbers of so many bits: each step can be undone.
  static std::uint64_t shuffled(std::uint64_t index, unsigned bits) {
    for (int round = 0; round < 3; ++round) {
      index = (index * 0x9e3779b97f4a7c15U + 1) & ((std::uint64_t{1} << bits) - 1);
      index ^= index >> (bits / 2 + 1);
    }
    return index;
  }

  /// Adds up to `room` points near the pose. They are tried in a shuffled order, so that it does
  /// not matter how the cloud is sorted, and little of a large one is read.
  void sample(const PointCloud& cloud, const PlacedPose<S>& pose, int room) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    const S margin = static_cast<S>(options_.margin) * skeleton.scale;
    const Vec3<S> centre = pose.frames[0].pivot;
    S extent = 0;
    for (int i = 0; i < skeleton.site_count(); ++i) {
      extent = max(norm(pose.sites[i] - centre) + skeleton.sites[i].radius + margin, extent);
    }
    const auto is_near = [&](const Vec3<S>& point) {
      if (!(dot(point - centre, point - centre) < square(extent))) return false;
      if (ground_.level && ground_.height_of(point) < on_floor) return false;
      return std::ranges::any_of(skeleton.capsules, [&](const Capsule& capsule) {
        const SolidCapsule<S> solid(skeleton, capsule, pose.sites[capsule.start],
                                    pose.sites[capsule.end]);
        return solid.touch(point).gap < margin;
      });
    };
    const auto bits = static_cast<unsigned>(std::bit_width(cloud.points.size()));
    for (std::uint64_t i = 0; i >> bits == 0 && room > 0; ++i) {
      const std::uint64_t at = shuffled(i, bits);
      if (at >= cloud.points.size()) continue;
      const Vec3<S> point = AnyVec3<S>(cloud.points[at]);
      if (!is_near(point)) continue;
      const Vec3<S> sight = cloud.sensor ? point - hs::cast<S>(*cloud.sensor) : Vec3<S>{};
      points_.push_back({point, norm(sight) > 0 ? normalised(sight) : Vec3<S>{}});
      --room;
    }
  }

  Ground ground_;
  DepthOptions options_;
  Storage<DepthPoint<S>, DepthOptions::max_points> points_;
};

}  // namespace hypersample
