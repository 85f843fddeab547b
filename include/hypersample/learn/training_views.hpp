// Examples for a regressor of depths: motion capture on varied bodies, as a keypoint detector would
// report it from a random camera.
#pragma once

#include <algorithm>
#include <numbers>
#include <span>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/inference/detail/challengers.hpp"
#include "hypersample/learn/prior.hpp"
#include "hypersample/multiview/level_view.hpp"

namespace hypersample {

/// A view, and the truth behind it, in a world whose origin is the camera and whose y is up.
struct TrainingView {
  LevelView view;
  Pose<float, human_size.parts> pose;
  std::array<Quat<float>, human_size.parts> turns;  ///< each part's rotation in the world
  /// Per view point, on a body of scale 1.
  std::array<Vec3<float>, LevelView::points> points;
};

class TrainingViews {
 public:
  /// The clips are poses of `human_body()`, as from `retarget_to_human`. Each is drawn in
  /// proportion to the root of its length.
  explicit TrainingViews(std::span<const PoseClip> clips) {
    for (const PoseClip& clip : clips) {
      if (clip.poses.empty()) continue;
      const int first = static_cast<int>(poses_.size());
      for (const Pose<double>& pose : clip.poses) {
        auto& own = poses_.emplace_back();
        for (const Quat<double>& rotation : pose.rotations) {
          own.rotations.push_back(cast<float>(rotation));
        }
      }
      const int count = static_cast<int>(clip.poses.size());
      tickets_.insert(tickets_.end(), std::lround(std::sqrt(count)), {first, count});
    }
    require(!poses_.empty(), "training views need a pose");
    Random random;
    bodies_.assign(body_count, human_body());
    for (auto& body : bodies_) {
      body.reshape([&](int k) {
        return k == 0 ? 0 : body.skeleton().shape[k].deviation * random.normal<float>();
      });
    }
    for (int k = 0; k < LevelView::points; ++k) {
      landmarks_[k] = bodies_[0].skeleton().find_landmark(view_points[k]);
    }
  }

  TrainingView operator()(Random& random) {
    for (;;) {
      const Skeleton<float> skeleton = bodies_[random.below(body_count)].skeleton();
      TrainingView example;
      example.pose = varied_pose(skeleton, random);
      const PlacedPose<float> placed = kinematics_.place(skeleton, example.pose, Reach::landmarks);
      for (int i = 0; i < skeleton.part_count(); ++i) {
        const Quat<float>& own = example.pose.rotations[i];
        example.turns[i] = i == 0 ? own : example.turns[skeleton.parts[i].parent] * own;
      }
      for (int k = 0; k < LevelView::points; ++k)
        example.points[k] = placed.landmark(landmarks_[k]);
      misplace(example, random);
      const bool upright = chance(random, 0.75F);
      const float lean = upright ? 0.01F : 0.06F;  // rad
      const Vec3<float> up = normalised(Vec3<float>{0, 1, 0} + lean * random.normal3<float>());
      if (const auto view = LevelView::of(detect(example.points, random), up, upright)) {
        example.view = *view;
        return example;
      }
    }
  }

 private:
  using HumanPose = Pose<float, human_size.parts>;
  using Points = std::array<Vec3<float>, LevelView::points>;
  static constexpr int body_count = 256;

  static bool chance(Random& random, float share) { return random.uniform<float>() < share; }
  static float between(Random& random, float low, float high) {
    return low + (high - low) * random.uniform<float>();
  }

  /// Any frame, or its mirror image.
  HumanPose any_pose(const Skeleton<float>& skeleton, Random& random) const {
    const auto [first, count] = tickets_[random.below(static_cast<int>(tickets_.size()))];
    const HumanPose& captured = poses_[first + random.below(count)];
    HumanPose pose = captured;
    if (chance(random, 0.5F)) return pose;
    for (int i = 0; i < skeleton.part_count(); ++i) {
      const int mirror = skeleton.parts[i].mirror;
      const Quat<float>& q = captured.rotations[mirror < 0 ? i : mirror];
      pose.rotations[i] = {q.w, {q.v.x, -q.v.y, -q.v.z}};
    }
    return pose;
  }

  /// A few actors' frames are too few poses: arms and trunks come from other frames, and every
  /// joint strays.
  HumanPose varied_pose(const Skeleton<float>& skeleton, Random& random) const {
    HumanPose pose = any_pose(skeleton, random);
    const auto graft = [&](const HumanPose& other, std::string_view top) {
      each_below(skeleton, skeleton.find_part(top),
                 [&](int i) { pose.rotations[i] = other.rotations[i]; });
    };
    if (chance(random, 0.3F)) {
      const HumanPose other = any_pose(skeleton, random);
      graft(other, "LUpperArm");
      graft(chance(random, 0.5F) ? other : any_pose(skeleton, random), "RUpperArm");
    }
    if (chance(random, 0.15F)) graft(any_pose(skeleton, random), "Abdomen");
    const float stray = 0.5F * random.uniform<float>();  // of the prior's deviations
    for (int i = 1; i < skeleton.part_count(); ++i) {
      const Cholesky3<float> spread(skeleton.parts[i].prior.covariance);
      pose.rotations[i] =
          retract(pose.rotations[i],
                  stray * spread.colour(random.normal3<float>()) + 0.02F * random.in_cube<float>());
    }
    pose.rotations[0] =
        turn_about<float>({0, 1, 0}, between(random, 0, 2 * std::numbers::pi_v<float>)) *
        retract(pose.rotations[0], 0.02F * random.in_cube<float>());
    if (chance(random, 0.04F)) {  // lying, or tumbling
      pose.rotations[0] = from_chart(random.normal3<float>()) * pose.rotations[0];
    }
    const float pitch =
        chance(random, 0.85F) ? between(random, -0.1F, 0.45F) : between(random, -0.4F, 1.1F);
    pose.position = 2 * std::pow(6.0F, random.uniform<float>()) *
                    Vec3<float>{0, -std::sin(pitch), std::cos(pitch)};
    return pose;
  }

  /// Each detector has its own idea of where the joints are, alike on both sides.
  static void misplace(TrainingView& example, Random& random) {
    const float size = 0.025F * random.uniform<float>();  // metres
    for (int k = 0; k < LevelView::paired_points; k += 2) {
      const Vec3<float> left = size * random.in_cube<float>();
      example.points[k] += example.turns[0] * left;
      example.points[k + 1] += example.turns[0] * Vec3<float>{-left.x, left.y, left.z};
    }
  }

  /// The layouts have the first 12 points and the face, the feet and the crown, or fewer; and the
  /// image may end at the hips or the knees.
  static LevelView::Rays detect(const Points& points, Random& random) {
    const bool harsh = chance(random, 0.5F);
    const float noise = between(random, 0.008F, harsh ? 0.03F : 0.02F);  // metres
    const bool feet = chance(random, 0.6F);
    const bool face = chance(random, feet ? 0.9F : 0.6F);
    const bool crown = feet && face && chance(random, 0.7F);
    const int cut = chance(random, 0.06F) ? 6 + 2 * random.below(3) : 18;
    LevelView::Rays rays;
    for (int k = 0; k < LevelView::points; ++k) {
      const bool listed = k < 18 ? k < cut && (k < 12 || feet) : (k < 23 ? face : crown);
      if (!listed || (harsh && chance(random, 0.06F))) continue;
      const float error = chance(random, harsh ? 0.03F : 0.003F) ? 0.2F : noise;
      rays[k] = normalised(points[k] + error * random.normal3<float>());
    }
    return rays;
  }

  std::vector<HumanPose> poses_;
  std::vector<std::pair<int, int>> tickets_;  // a clip's first pose and its count
  std::vector<Body<float, human_size>> bodies_;
  std::array<int, LevelView::points> landmarks_{};
  Kinematics<float, human_size> kinematics_;
};

}  // namespace hypersample
