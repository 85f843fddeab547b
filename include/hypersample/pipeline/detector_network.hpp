// The detector's cue for what a pose network sees: `Detector(SightCue(cameras, layout))`, on each
// view's `find_everybody(network, image, PersonScan{model, camera, ground})`.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "hypersample/image/everybody.hpp"
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "hypersample/pipeline/detail/detector/sightings.hpp"
#include "hypersample/pipeline/detail/detector/windows.hpp"

namespace hypersample {

/// The image detector's first stages, as suspects. They find small and turned people, whom a
/// detector of faces misses.
struct PersonScan {
  const DetectorModel& model;
  const Camera<float>& camera;
  Ground ground;

  std::vector<Suspect> operator()(const ColourView& image) const {
    constexpr float framed = 2.55F;  // metres
    constexpr float hopeless = -8;   // log odds
    GradientPyramid pyramid;
    pyramid.compute(image);
    std::vector<PersonWindow> windows;
    WindowSearch{&model, {&camera, &pyramid}, ground}.find(windows);
    std::vector<Suspect> suspects;
    for (const auto& [patch, hips, log_odds] : windows) {
      if (log_odds < hopeless) break;
      // The classifiers learned from renders, and are too sure that a real person is none.
      suspects.push_back({{patch.centre, framed * patch.scale, patch.up}, (log_odds + 3) / 2});
    }
    return suspects;
  }
};

/// The observation is a range with a vector of `Sight`s per camera. The points find the pose, and
/// the masks then join them.
class SightCue {
 public:
  using Rays = KeypointScorer<float, 32>;

  template <std::ranges::range Cameras>
  SightCue(const Cameras& cameras, const KeypointLayout& layout)
      : reader_(cameras, layout, {.deviation = 0.02F, .freedom = 3}),
        contour_(reader_.rig, {.points = 90}),
        masks_(reader_.rig.size()) {
    const HumanBody body = human_body();
    reader_.attach(body.skeleton());
  }

  [[nodiscard]] Error validate() const {
    if (reader_.matched() == 0) return {"the keypoint layout names no landmark of a person"};
    const Error error = contour_.validate();
    return error ? error : reader_.validate();
  }
  [[nodiscard]] Error check(const auto& sights) const {
    if (std::ssize(sights) != reader_.rig.size()) return {"the frame lacks one entry per camera"};
    for (int view = 0; view < reader_.rig.size(); ++view) {
      for (const Sight& sight : sights[view]) {
        if (std::ssize(sight.keypoints) == 3 * reader_.layout().size()) continue;
        return {"a sight's keypoints are not x, y, score for each of the layout", view};
      }
    }
    return {};
  }

  std::span<const Candidate> find(const auto& sights, const DetectorOptions& /*options*/) {
    sighted_.people.clear();
    seen_.clear();
    for (int view = 0; view < reader_.rig.size(); ++view) {
      for (const Sight& sight : sights[view]) {
        std::vector<std::span<const float>> own(reader_.rig.size());
        own[view] = sight.keypoints;
        reader_.weigh_scores(own);
        reader_.read(own, view, 0, sighted_.add_person(view, sight.presence).points);
        seen_.push_back(&sight);
      }
    }
    const std::span<Candidate> groups = sighted_.group(reader_.rig);
    std::ranges::sort(groups, std::greater{}, [](const Candidate& c) {
      return std::tuple(c.members.size(), c.score, -c.person);
    });
    return groups;
  }

  SumScorer<Rays, ContourLikelihood<float>::Scorer> bind(const auto& sights,
                                                         const Candidate& candidate,
                                                         const PlacedPose<float>& pose) {
    std::vector<MaskView> shown(masks_.size());
    for (const int k : candidate.members) {
      const int view = sighted_.people[k].view;
      if (!posed_ || seen_[k]->mask.empty()) continue;
      seen_[k]->mask.draw(reader_.rig[view].width, reader_.rig[view].height, masks_[view]);
      shown[view] = masks_[view].view();
    }
    posed_ = false;
    return {{evidence(sights, candidate, pose), contour_.bind(shown, pose)}, {1, mask_weight}};
  }

  Rays evidence(const auto& /*sights*/, const Candidate& candidate,
                const PlacedPose<float>& /*pose*/) {
    return sighted_.scorer(reader_.rig, candidate.members, reader_.options);
  }

  void sharpen(const Candidate& /*candidate*/, const HumanBody& /*body*/,
               const HumanPose& /*pose*/) {
    posed_ = true;
  }

  CueTuning alone{.search = {.temper = 0.6F}, .least_explained = 0, .deviation = 0.045F};
  CueTuning together{.search = {}, .least_explained = 0, .deviation = 0.014F, .polish = true};

 private:
  static constexpr float mask_weight = 0.4F;

  KeypointReader<float, dynamic, dynamic> reader_;
  ContourLikelihood<float> contour_;
  SightedPeople sighted_{1.5F};     // a light network errs further than most
  std::vector<const Sight*> seen_;  // one for each of those people
  std::vector<BasicImage<std::uint8_t>> masks_;
  bool posed_ = false;  // the next `bind` is around a pose that the points have settled
};

}  // namespace hypersample
