// From joint rotations to positions in the world, for one pose or one pose per lane.
#pragma once

#include <cstdint>
#include <span>

#include "hypersample/body/body.hpp"

namespace hypersample {

/// Where a body is and which way it faces: the root of a tracker's hyper-sample.
template <class S>
struct RootPose {
  AnyVec3<S> position;
  AnyQuat<S> rotation;
};

/// `rotations[0]` turns the root in the world; the others are relative to the parent.
template <class L, int Parts = dynamic>
struct Pose {
  Vec3<L> position;
  Storage<Quat<L>, Parts> rotations;

  /// Every joint at its prior's mean.
  static Pose typical(const Skeleton<L>& skeleton, const RootPose<L>& root = {}) {
    Pose pose;
    pose.assign_typical(skeleton, root);
    return pose;
  }
  void assign_typical(const Skeleton<L>& skeleton, const RootPose<L>& root = {}) {
    position = root.position;
    rotations.clear();
    for (const Part<L>& part : skeleton.parts) rotations.push_back(part.prior.mean);
    rotations[0] = root.rotation;
  }
  /// Copies a pose that has another capacity.
  template <int Other>
  void assign(const Pose<L, Other>& other) {
    position = other.position;
    rotations.resize(other.rotations.size());
    for (int i = 0; i < rotations.size(); ++i) rotations[i] = other.rotations[i];
  }
};

/// A part's axes and pivot in the world.
template <class L>
struct Frame {
  Mat3<L> axes;
  Vec3<L> pivot;

  [[nodiscard]] Vec3<L> to_world(const Vec3<ScalarOf<L>>& point) const {
    return pivot + axes * cast<L>(point);
  }
};

/// The frame of a part whose parent's is `parent`, and whose site `pivot` is then at `origin`.
template <BodySize Size, class L>
Frame<L> hang(const Part<ScalarOf<L>>& part, const Frame<L>& parent, const Vec3<L>& origin,
              const Quat<L>& rotation) {
  if (Size.slides && part.slides())
    return {parent.axes, origin + parent.axes * part.shift(rotation)};
  return {parent.axes * rotation.matrix(), origin};
}

/// One part in the world: what a likelihood scores.
template <class L>
struct PlacedPart {
  const Skeleton<ScalarOf<L>>* skeleton = nullptr;
  int index = 0;
  Frame<L> frame;

  [[nodiscard]] std::string_view name() const { return skeleton->parts[index].name.view(); }
  /// The position of one of this part's sites.
  [[nodiscard]] Vec3<L> site(int site) const {
    return frame.to_world(skeleton->sites[site].position);
  }
  [[nodiscard]] Vec3<L> pivot() const { return frame.pivot; }
  [[nodiscard]] Vec3<L> tip() const {
    const int tip = skeleton->parts[index].tip;
    return tip < 0 ? frame.pivot : site(tip);
  }
};

/// A view of a whole body in the world. Without frames, it says that the pose is not known.
template <class L>
struct PlacedPose {
  const Skeleton<ScalarOf<L>>* skeleton = nullptr;
  std::span<const Frame<L>> frames;
  std::span<const Vec3<L>> sites;

  [[nodiscard]] bool known() const { return !frames.empty(); }
  [[nodiscard]] PlacedPart<L> part(int index) const { return {skeleton, index, frames[index]}; }
  [[nodiscard]] const Vec3<L>& landmark(int index) const {
    return sites[skeleton->landmarks[index].site];
  }
  /// How a sliding part moves in the world per unit of its joint's three unknowns. The columns are
  /// at right angles and of one length.
  [[nodiscard]] Mat3<L> slide_jacobian(int index) const {
    const auto& own = skeleton->parts[index];
    const Frame<L>& frame = frames[index];
    const Vec3<L> shift = transposed(frame.axes) * (frame.pivot - sites[own.pivot]);
    return frame.axes * (L(own.slide) * chart_jacobian(L(1 / own.slide) * shift));
  }
};

/// What of a body a likelihood reads, and so can tell the shape of.
enum class Reach : std::uint8_t {
  landmarks,  ///< and the parts' frames
  surface     ///< every site
};

/// Forward kinematics, and the memory behind the view that it returns.
template <class L, BodySize Size = BodySize{}>
class Kinematics {
 public:
  void reserve(const Skeleton<ScalarOf<L>>& skeleton) {
    frames_.resize(skeleton.part_count());
    sites_.resize(skeleton.site_count());
  }

  /// Sites beyond `reach` are left as they were.
  PlacedPose<L> place(const Skeleton<ScalarOf<L>>& skeleton, const Pose<L, Size.parts>& pose,
                      Reach reach = Reach::surface) {
    reserve(skeleton);
    frames_[0] = {pose.rotations[0].matrix(), pose.position};
    for (int i = 1; i < skeleton.part_count(); ++i) {
      const auto& part = skeleton.parts[i];
      const Frame<L>& parent = frames_[part.parent];
      sites_[part.pivot] = parent.to_world(skeleton.sites[part.pivot].position);
      frames_[i] = hang<Size>(part, parent, sites_[part.pivot], pose.rotations[i]);
    }
    const bool all = reach == Reach::surface;
    for (int k = 0; k < (all ? skeleton.site_count() : skeleton.landmark_count()); ++k) {
      const int i = all ? k : skeleton.landmarks[k].site;
      const auto& site = skeleton.sites[i];
      if (site.child < 0) sites_[i] = frames_[site.part].to_world(site.position);
    }
    return placed(skeleton);
  }

  /// The result of the last `place`.
  [[nodiscard]] PlacedPose<L> placed(const Skeleton<ScalarOf<L>>& skeleton) const {
    return {&skeleton, frames_, sites_};
  }

 private:
  Storage<Frame<L>, Size.parts> frames_;
  Storage<Vec3<L>, Size.sites> sites_;
};

}  // namespace hypersample
