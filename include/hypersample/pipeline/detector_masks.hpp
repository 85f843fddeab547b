// The detector's cue for silhouettes: `Detector(MaskCue(cameras))`.
#pragma once

#include "hypersample/body/detail/size.hpp"
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/detail/silhouette/silhouette_field.hpp"
#include "hypersample/pipeline/detail/detector/blobs.hpp"
#include "hypersample/pipeline/detector.hpp"

namespace hypersample {

/// The observation is a range with one `MaskView` per camera. People whose silhouettes touch in a
/// view count as one there.
class MaskCue {
 public:
  struct Scorer {
    ContourLikelihood<float>::Scorer contour;
    std::span<const SilhouetteField> views;
    float weight = 1;

    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<float>& stage, Sink& sink) const {
      const auto weighted = [&](const auto& term) { sink(term.scaled(weight)); };
      const L cost = contour.linearise(pose, stage, weighted);
      return weight * (cost + contain(pose, stage, weighted));
    }
    [[nodiscard]] auto associate(const PlacedPose<float>& pose) const {
      return contour.associate(pose);
    }
    [[nodiscard]] Support<float> support(const PlacedPose<float>& pose) const {
      return contour.support(pose);
    }

   private:
    /// Two points on each capsule's axis should lie inside by some of its radius.
    template <class L, class Sink>
    L contain(const PlacedPose<L>& pose, const Stage<float>& stage, Sink& sink) const {
      constexpr float deviation = 0.014F;  // metres
      const Skeleton<float>& skeleton = *pose.skeleton;
      Containment<L> strays({3}, 1 / square(deviation * skeleton.scale), stage.widening);
      for (const SilhouetteField& view : views) {
        for (int c = 0; c < skeleton.capsule_count(); ++c) {
          const Capsule& capsule = skeleton.capsules[c];
          const Vec3<L>& start = pose.sites[capsule.start];
          const Vec3<L> axis = pose.sites[capsule.end] - start;
          const float margin =
              0.6F * min(skeleton.sites[capsule.start].radius, skeleton.sites[capsule.end].radius);
          for (const float along : {0.5F, 1.0F}) {
            strays.add({c, along, start + L(along) * axis, margin}, view.plane(), view, sink);
          }
        }
      }
      return strays.cost();
    }
  };

  template <std::ranges::range Cameras>
  explicit MaskCue(const Cameras& cameras, const ContourOptions& options = {.points = 90,
                                                                            .freedom = 4,
                                                                            .margin = 0.55F,
                                                                            .clutter = 0.2F})
      : rig_(cameras), contour_(rig_, options), fields_(rig_.size()) {}

  [[nodiscard]] Error validate() const { return contour_.validate(); }
  [[nodiscard]] Error check(const MaskRange auto& masks) const { return check_masks(rig_, masks); }
  Error move_cameras(const auto& cameras) {
    const Error error = rig_.move_to(cameras);
    return error ? error : contour_.move_cameras(cameras);
  }

  std::span<const Candidate> find(const MaskRange auto& masks, const DetectorOptions& options) {
    const std::span<const BlobGroup> groups = grouper_(rig_, masks);
    found_.clear();
    for (int index = 0; index < std::ssize(groups); ++index) {
      const BlobGroup& group = groups[index];
      Candidate candidate;
      candidate.person = index;
      if (group.members.size() > 1) {
        candidate.centres.push_back(group.centre);
        candidate.scale = group.size;
      } else {
        place_alone(group.members[0], options.ground, candidate);
      }
      if (plausible_scale(candidate.scale) && !candidate.centres.empty())
        found_.push_back(candidate);
    }
    return found_;
  }

  Scorer bind(const MaskRange auto& masks, const Candidate& candidate,
              const PlacedPose<float>& pose) {
    show(masks, candidate);
    fields_.clear();
    for (const BlobBearing& blob : grouper_.groups()[candidate.person].members) {
      const float distance = norm(pose.frames[0].pivot - blob.origin);
      fields_.resize(fields_.size() + 1);
      fields_.back().compute(rig_[blob.view], shown_[blob.view],
                             blob.origin + distance * blob.direction, pose.skeleton->scale);
    }
    // Neighbouring points of an outline share their errors, so each counts for less than one.
    return {contour_.bind(shown_, pose), fields_, candidate.viewpoint ? 0.5F : 0.7F};
  }

  auto evidence(const MaskRange auto& masks, const Candidate& candidate,
                const PlacedPose<float>& pose) {
    show(masks, candidate);
    return contour_.bind(shown_, pose);
  }

  CueTuning alone{
      .search = {.kept = 3, .limb_trials = 32, .iterations = 10, .widening = 1.2F, .temper = 0.4F},
      .least_explained = 0.7F,
      .deviation = 0.05F};
  CueTuning together{.search = {.first_postures = 10,
                                .kept = 3,
                                .limb_trials = 24,
                                .iterations = 8,
                                .widening = 2,
                                .temper = 0.3F,
                                .resumed_iterations = 5,
                                .finalists = 2,
                                .stride = 3},
                     .scale_reach = 0.15F,
                     .least_explained = 0.6F,
                     .deviation = 0.016F,
                     .polish = true};

 private:
  /// Only the views that have the candidate.
  void show(const MaskRange auto& masks, const Candidate& candidate) {
    shown_.assign(rig_.size(), MaskView{});
    for (const BlobBearing& blob : grouper_.groups()[candidate.person].members) {
      shown_[blob.view] = masks[blob.view];
    }
  }

  /// As far off as a standing person who is as tall, and as anybody of the same area.
  static void place_alone(const BlobBearing& blob, const Ground& ground, Candidate& candidate) {
    candidate.viewpoint = blob.origin;
    const float standing = BlobBearing::usual_spread / blob.spread;
    const float any = BlobBearing::usual_side / blob.side;
    // A generic body that looked this small would be far under the floor: it is a speck.
    const auto height = ground.height_of_viewpoint(blob.origin);
    if (height && -any * dot(blob.direction, ground.up) > 3 * *height) return;
    candidate.centres.push_back(blob.origin + standing * blob.direction);
    if (any < 0.85F * standing) candidate.centres.push_back(blob.origin + any * blob.direction);
  }

  Rig<float> rig_;
  ContourLikelihood<float> contour_;
  BlobGrouper grouper_;
  std::vector<Candidate> found_;
  std::vector<MaskView> shown_;
  Storage<SilhouetteField> fields_;
};

}  // namespace hypersample
