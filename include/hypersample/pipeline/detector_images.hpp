// The detector's cue for colour images: `Detector(ImageCue(cameras, model))`. A cascade finds
// people and their headings, graded part classifiers place their limbs, and the landmarks that
// result are refined jointly, as keypoints are.
#pragma once

#include <tuple>

#include "hypersample/pipeline/detail/detector/limb_search.hpp"
#include "hypersample/pipeline/detail/detector/poser.hpp"
#include "hypersample/pipeline/detail/detector/sightings.hpp"

namespace hypersample {

/// Lengths are metres on a generic body.
struct ImageCueOptions {
  float deviation = 0.03F;         ///< of a landmark across the line of sight
  float relief_deviation = 0.14F;  ///< and along it, relative to the others
  float reach = 0.12F;             ///< how far a part's end is looked for from its rough place
  float part_weight = 0.7F;        ///< the exponent on the part classifiers' odds, in each round
  float least_rival = 0.05F;       ///< the share from which the other heading is solved too
};

/// The observation is a range with one `ColourView` per camera; an empty one has no frame. The
/// model must outlive the cue. For the template's parameters, see `LimbSearch`.
template <class Density = LimbMixture, class Points = RandomPoints>
class ImageCue {
 public:
  /// Rays to the landmarks, and from one view also their depths relative to each other.
  struct Scorer {
    KeypointScorer<float, 32> rays;
    const HumanJoints* relief = nullptr;
    float precision = 0;

    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<float>& stage, Sink& sink) const {
      L cost = rays.linearise(pose, stage, sink);
      if (relief == nullptr) return cost;
      const Vec3<L> away = normalised(pose.frames[0].pivot - cast<L>(rays.views[0].origin));
      const auto depth_error = [&](int k) {
        return dot(pose.landmark(k) - pose.frames[0].pivot, away) - (*relief)[k].z;
      };
      // About their mean, the errors' own curvatures bound the true one, so the solve is stable.
      L mean = 0;
      for (int k = 0; k < human_size.landmarks; ++k)
        mean += depth_error(k) * (1.0F / human_size.landmarks);
      for (int k = 0; k < human_size.landmarks; ++k) {
        const L miss = depth_error(k) - mean;
        sink(PointTerm<L>{pose.skeleton->landmarks[k].site,
                          Sym3<L>::outer(L(precision) * away, away), precision * miss * away});
        cost += 0.5F * precision * miss * miss;
      }
      return cost;
    }
    /// A part by itself has no relief.
    template <class L>
    [[nodiscard]] auto associate(const PlacedPose<L>& pose) const {
      return rays.associate(pose);
    }
    [[nodiscard]] Support<float> support(const PlacedPose<float>& pose) const {
      return rays.support(pose);
    }
  };

  template <std::ranges::range Cameras>
  ImageCue(const Cameras& cameras, const DetectorModel& model)
      : rig_(cameras), model_(&model), pyramids_(rig_.size()) {}

  [[nodiscard]] Error validate() const {
    if (rig_.size() > 32) return {"there are more than 32 cameras"};
    const Error error = rig_.validate();
    return error ? error : model_->validate();
  }
  [[nodiscard]] Error check(const auto& images) const { return check_images(rig_, images); }

  std::span<const Candidate> find(const auto& images, const DetectorOptions& settings) {
    sighted_.people.clear();
    seen_.clear();
    for (int view = 0; view < rig_.size(); ++view) {
      if (images[view].empty()) continue;
      pyramids_[view].compute(images[view]);
      find_windows(view, settings.ground);
      verify_windows(*model_, body_.skeleton(), pyramids_[view], windows_, settings.least_score,
                     verified_);
      for (const SeenPerson& person : verified_) add(view, person);
    }
    const std::span<Candidate> groups = sighted_.group(rig_);
    std::ranges::sort(groups, std::greater{}, [](const Candidate& c) {
      return std::tuple(!c.viewpoint, c.score, -c.person);
    });
    found_.clear();
    for (const Candidate& group : groups) add_readings(group, settings.ground);
    return found_;
  }

  Scorer bind(const auto& /*images*/, const Candidate& candidate,
              const PlacedPose<float>& /*pose*/) {
    // Each reading of a lone view has its own sides; several views may disagree on them.
    const KeypointOptions sides{.swap_cost = candidate.viewpoint ? 1e3F : 2};
    return {sighted_.scorer(rig_, candidate.members, sides),
            candidate.viewpoint ? &seen_[candidate.members[0]].reading.joints : nullptr,
            1 / square(options.relief_deviation)};
  }

  /// What each view read by itself. The rays that `sharpen` leaves agree whatever the images show.
  KeypointScorer<float, 32> evidence(const auto& images, const Candidate& candidate,
                                     const PlacedPose<float>& pose) {
    for (const int k : candidate.members) aim(seen_[k], sighted_.people[k]);
    return bind(images, candidate, pose).rays;
  }

  /// Moves the members' rays to where the part classifiers find the limbs.
  void sharpen(const Candidate& candidate, const HumanBody& body, const HumanPose& pose) {
    Kinematics<float, human_size> kinematics;
    const Skeleton<float> skeleton = body.skeleton();
    const PlacedPose<float> rough = kinematics.place(skeleton, pose);
    const StudentLoss<float, 3> loss{4};
    const HumanJoints found = limbs(
        body, pose, each_lane([&](const PlacedPart<float>& part) {
          const float apart =
              norm(part.tip() - rough.part(part.index).tip()) / (options.reach * skeleton.scale);
          float sum = -loss.cost(square(apart));
          for (const int k : candidate.members) {
            const float log_odds = part_log_odds(*model_, view_of(sighted_.people[k].view), part);
            // A hidden part, or odd clothes, must not rule a pose out.
            sum += options.part_weight * clamp(log_odds, -4.0F, 4.0F);
          }
          return sum;
        }));
    for (const int k : candidate.members) {
      SightedPerson& person = sighted_.people[k];
      for (int landmark = 0; landmark < human_size.landmarks; ++landmark) {
        person.points[landmark].direction =
            normalised(found[landmark] - rig_[person.view].position());
      }
    }
  }

  ImageCueOptions options;
  std::optional<Vec3<float>> known_hips;  ///< if set, one person is there and nobody is looked for
  LimbSearch<Density, Points> limbs;
  CueTuning alone{
      .search = {.headings = 1, .first_postures = 32, .kept = 1, .widening = 3, .temper = 0.3F},
      .least_explained = 0,
      .deviation = 0.08F};
  CueTuning together{
      .search = {.widening = 3, .temper = 0.5F}, .least_explained = 0, .deviation = 0.05F};

 private:
  [[nodiscard]] GradientView view_of(int view) const { return {&rig_[view], &pyramids_[view]}; }

  void find_windows(int view, const Ground& ground) {
    if (!known_hips) return WindowSearch{model_, view_of(view), ground}.find(windows_);
    windows_.assign(1, {upright_patch(rig_[view], *known_hips, ground.up), *known_hips, 100});
  }

  void add(int view, const SeenPerson& seen) {
    seen_.push_back(seen);
    aim(seen, sighted_.add_person(view, seen.score));
  }

  void aim(const SeenPerson& seen, SightedPerson& person) const {
    person.points.clear();
    for (const Vec3<float>& joint : seen.reading.joints) {
      const PixelRay<float> ray =
          rig_[person.view].ray(seen.window.patch.to_pixel({joint.x, joint.y}));
      person.points.push_back(
          ray.valid ? Sighting<float>{normalised(ray.direction), 1 / square(options.deviation)}
                    : Sighting<float>{});
    }
  }

  void add_readings(Candidate candidate, const Ground& ground) {
    if (!candidate.viewpoint) return found_.push_back(candidate);
    const SeenPerson seen = seen_[candidate.members[0]];
    const bool doubtful = seen.rival.share > options.least_rival;
    const float facing = ground.heading_towards(*candidate.viewpoint - seen.window.hips);
    candidate.centres.assign(1, seen.window.hips);
    candidate.heading = facing + seen.reading.heading;
    candidate.share = doubtful ? seen.reading.share : 1;
    found_.push_back(candidate);
    if (!doubtful) return;
    add(sighted_.people[candidate.members[0]].view,
        {seen.window, seen.rival, seen.reading, seen.score});
    candidate.members.assign(1, static_cast<int>(seen_.size()) - 1);
    candidate.heading = facing + seen.rival.heading;
    candidate.share = seen.rival.share;
    found_.push_back(candidate);
  }

  Rig<float> rig_;
  const DetectorModel* model_;
  HumanBody body_ = human_body();
  std::vector<GradientPyramid> pyramids_;
  SightedPeople sighted_{2};      // its landmarks err about twice as far as keypoints
  std::vector<SeenPerson> seen_;  // one for each of those people
  std::vector<PersonWindow> windows_;
  std::vector<SeenPerson> verified_;
  std::vector<Candidate> found_;
};

}  // namespace hypersample
