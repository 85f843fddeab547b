// What a floor says about a body that only one camera sees.
//
// Enlarging the world about the camera leaves its image as it is. So a pose is solved at any size,
// the floor is taken to be under its lower foot, and the true floor then gives the true size.
#pragma once

#include <array>

#include "hypersample/camera/ground.hpp"
#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

class Standing {
 public:
  /// The skeleton needs the landmarks BigToe and Heel, with L and R before them.
  Standing(const Skeleton<float>& skeleton, const Ground& ground, const Vec3<float>& viewpoint)
      : up_(ground.up), viewpoint_(viewpoint), height_(ground.height_of_viewpoint(viewpoint)) {
    for (int k = 0; const char* name : {"LBigToe", "LHeel", "RBigToe", "RHeel"}) {
      soles_[k++] = skeleton.landmarks[skeleton.find_landmark(name)].site;
    }
  }

  /// Draws the higher foot towards the lower one's level, unless it is clearly lifted.
  template <class L, class Sink>
  L linearise(const PlacedPose<L>& pose, Sink& sink) const {
    const auto [left, right] = foot_drops(pose);
    const L apart = right - left;  // the left foot's height over the right
    const L squared = apart * apart * (1 / square(level_deviation));
    const L weight = lifted.weight(squared) * (1 / square(level_deviation));
    const Vec3<L> up = cast<L>(up_);
    for (int k = 0; k < 4; ++k) {
      const L own = select(drop(pose, k) < drop(pose, k ^ 1), L(0), weight);
      sink(PointTerm<L>{soles_[k], Sym3<L>::outer(L(2) * own * up, up),
                        (k < 2 ? own * apart : -own * apart) * up});
    }
    if (!height_) return lifted.cost(squared);
    const L size = log(max(max(left, right), L(1e-3F)) * (1 / *height_));
    return lifted.cost(squared) + unusual.cost(size * size * (1 / square(size_deviation)));
  }

  /// The factor about the viewpoint that stands this pose, of a generic body, on the floor. Someone
  /// who would be a giant is in the air instead.
  [[nodiscard]] float enlargement(const PlacedPose<float>& pose) const {
    const auto [left, right] = foot_drops(pose);
    if (!height_ || !(max(left, right) > 0)) return 1;
    const float trust = 1 / (1 + square(level_deviation / *height_ / size_deviation));
    return clamp(std::pow(*height_ / max(left, right), trust), 0.4F, 1.15F);
  }

 private:
  static constexpr float sole = 0.022F;            // metres from the landmarks down to the floor
  static constexpr float level_deviation = 0.02F;  // metres
  static constexpr float size_deviation = 0.06F;   // of the logarithm
  static constexpr StudentLoss<float, 1> lifted{1}, unusual{3};

  template <class L>
  [[nodiscard]] L drop(const PlacedPose<L>& pose, int k) const {
    return dot(cast<L>(viewpoint_) - pose.sites[soles_[k]], cast<L>(up_)) + sole;
  }
  /// How far each foot reaches below the viewpoint.
  template <class L>
  [[nodiscard]] std::array<L, 2> foot_drops(const PlacedPose<L>& pose) const {
    return {max(drop(pose, 0), drop(pose, 1)), max(drop(pose, 2), drop(pose, 3))};
  }

  Vec3<float> up_, viewpoint_;
  std::optional<float> height_;
  std::array<int, 4> soles_{};
};

}  // namespace hypersample
