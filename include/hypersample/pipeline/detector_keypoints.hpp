// The detector's cue for 2D keypoints: `Detector(KeypointCue(cameras, layout))`.
#pragma once

#include "hypersample/pipeline/detail/detector/sightings.hpp"

namespace hypersample {

/// The observation is `Detections`. Everyone with six keypoints or more is a candidate.
class KeypointCue {
 public:
  template <std::ranges::range Cameras>
  KeypointCue(const Cameras& cameras, const KeypointLayout& layout,
              const KeypointOptions& options = {.confident = 0.9F, .freedom = 3})
      : reader_(cameras, layout, options) {
    const HumanBody body = human_body();
    reader_.attach(body.skeleton());
  }

  [[nodiscard]] Error validate() const {
    if (reader_.rig.size() > 32) return {"there are more than 32 cameras"};
    if (reader_.matched() == 0) return {"the keypoint layout names no landmark of a person"};
    return reader_.validate();
  }
  [[nodiscard]] Error check(const Detections auto& detections) const {
    return reader_.check(detections);
  }

  std::span<const Candidate> find(const Detections auto& detections,
                                  const DetectorOptions& /*options*/) {
    sighted_.people.clear();
    reader_.weigh_scores(detections);
    for (int view = 0; view < reader_.rig.size(); ++view) {
      for (int k = 0; k < reader_.people(detections, view); ++k) {
        reader_.read(detections, view, k, sighted_.add_person(view).points);
      }
    }
    return sighted_.group(reader_.rig);
  }

  auto bind(const Detections auto& /*detections*/, const Candidate& candidate,
            const PlacedPose<float>& /*pose*/) {
    return sighted_.scorer(reader_.rig, candidate.members, reader_.options);
  }

  CueTuning alone{.search = {.temper = 0.6F}, .deviation = 0.035F};
  CueTuning together{.search = {}, .deviation = 0.016F};

 private:
  KeypointReader<float, dynamic, dynamic> reader_;
  SightedPeople sighted_;
};

}  // namespace hypersample
