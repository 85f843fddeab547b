// A silhouette does not say what it is of. A limb can fit a chair's outline as well as its own, and
// the only sign of that is outline nearby that no part of the body accounts for.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "hypersample/likelihood/detail/silhouette/flat_body.hpp"
#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

/// Counts the faults among the outline points that are nearest to each limb, over all views.
template <class S>
class LimbDoubts {
 public:
  explicit LimbDoubts(const Skeleton<S>& skeleton) : skeleton_(&skeleton) {
    for (int c = 0; c < skeleton.capsule_count(); ++c) {
      limb_at_[c] = limb_of(skeleton.capsules[c].part);
    }
  }

  void add(int capsule, S points, bool faulty) {
    for (Tally* tally : {&limbs_[limb_at_[capsule]], &body_}) {
      tally->points += points;
      if (faulty) tally->faults += points;
    }
  }

  /// A limb that the masks lack folds into the rest of the body, where it borrows the outline. This
  /// counts `points` faults for each of a limb's parts whose first capsule's middle is within
  /// another part. That leaves out a limb's top, which overlaps the trunk, and a hand, which rests
  /// on things.
  void add_buried(const PlacedPose<S>& pose, S points) {
    const Skeleton<S>& skeleton = *skeleton_;
    for (int c = 0; c < skeleton.capsule_count(); ++c) {
      const Capsule& own = skeleton.capsules[c];
      const Part<S>& part = skeleton.parts[own.part];
      if (part.mirror < 0 || skeleton.parts[part.parent].mirror < 0) continue;
      if (&own != skeleton.capsules_of(own.part).data()) continue;
      const Vec3<S> middle = S(0.5) * (pose.sites[own.start] + pose.sites[own.end]);
      const auto buries = [&](const Capsule& other) {
        const Vec3<S> axis = pose.sites[other.end] - pose.sites[other.start];
        const Vec3<S> offset = middle - pose.sites[other.start];
        const S along = clamp(dot(offset, axis) / (dot(axis, axis) + S(1e-10)), S(0), S(1));
        const S radius =
            std::lerp(skeleton.sites[other.start].radius, skeleton.sites[other.end].radius, along);
        return other.part != own.part && norm(offset - along * axis) < radius;
      };
      if (std::ranges::any_of(skeleton.capsules, buries)) add(c, points, true);
    }
  }

  /// A limb with faults may be anywhere that it can swing to, and may have dragged the joint that
  /// it hangs from. A body with many may have been drawn aside as a whole.
  [[nodiscard]] Doubt<S> of(int landmark) const {
    constexpr S drag = S(0.09), longest_swing = S(0.5), shift = S(0.12);  // metres at scale 1
    const Skeleton<S>& skeleton = *skeleton_;
    const Site<S>* site = &skeleton.sites[skeleton.landmarks[landmark].site];
    const int part = site->child >= 0 ? site->child : site->part;
    Tally limb = limbs_[limb_of(part)];
    // A limb that has lost its outline leaves it to the trunk above the root. It is either side's.
    for (int i = part; skeleton.parts[part].mirror >= 0 && i > 0; i = skeleton.parts[i].parent) {
      if (skeleton.parts[i].mirror < 0) limb.faults += limbs_[limb_of(i)].faults / 2;
    }
    S swing = drag * skeleton.scale;
    while (skeleton.parts[site->part].mirror >= 0) {
      swing += norm(site->position);
      site = &skeleton.sites[skeleton.parts[site->part].pivot];
    }
    return {landmark, square(limb.doubt() * min(swing, longest_swing * skeleton.scale)) +
                          square(body_.doubt() * shift * skeleton.scale)};
  }

 private:
  static constexpr int max_capsules = FlatBody<S>::max_capsules;

  struct Tally {
    S points = 3;  // so that one fault on a limb that is nearly hidden is not all of them
    S faults = 0;

    /// From 0 to 1: next to nothing for the few faults of any mask, and a half at 15%.
    [[nodiscard]] S doubt() const {
      return square(faults) / (square(faults) + square(S(0.15) * points));
    }
  };

  /// A limb goes by the index of its first capsule, and so does each part of the trunk.
  [[nodiscard]] int limb_of(int part) const {
    const auto& parts = skeleton_->parts;
    while (parts[part].mirror >= 0 && parts[parts[part].parent].mirror >= 0) {
      part = parts[part].parent;
    }
    return static_cast<int>(skeleton_->capsules_of(part).data() - skeleton_->capsules.data());
  }

  const Skeleton<S>* skeleton_;
  std::array<int, max_capsules> limb_at_{};
  std::array<Tally, max_capsules + 1> limbs_{};
  Tally body_;
};

}  // namespace hypersample
