// A detector's cue with a likelihood added to its own.
#pragma once

#include <tuple>
#include <utility>

#include "hypersample/likelihood/sum.hpp"
#include "hypersample/pipeline/detection.hpp"

namespace hypersample {

/// The observation is a tuple of the cue's and the likelihood's.
template <class Cue, class Likelihood>
class CueWith : public Cue {
 public:
  CueWith(Cue cue, Likelihood likelihood)
      : Cue(std::move(cue)), likelihood_(std::move(likelihood)) {}

  [[nodiscard]] Error validate() const {
    const Error error = Cue::validate();
    return error ? error : hs::validate(likelihood_);
  }

  template <class Own, class Added>
  [[nodiscard]] Error check(const std::tuple<Own, Added>& frame) const {
    const Error error = Cue::check(std::get<0>(frame));
    return error ? error : check_frame(likelihood_, std::get<1>(frame));
  }

  template <class Own, class Added>
  auto find(const std::tuple<Own, Added>& frame, const DetectorOptions& options) {
    return Cue::find(std::get<0>(frame), options);
  }

  template <class Own, class Added>
    requires LikelihoodOf<Likelihood, Added, PlacedPose<float>>
  auto bind(const std::tuple<Own, Added>& frame, const auto& candidate,
            const PlacedPose<float>& pose) {
    return add(Cue::bind(std::get<0>(frame), candidate, pose), std::get<1>(frame), pose);
  }

  /// A likelihood without residuals cannot be judged, and would leave the cue's unjudged too.
  template <class Own, class Added>
  auto evidence(const std::tuple<Own, Added>& frame, const auto& candidate,
                const PlacedPose<float>& pose) {
    const auto& [own, added] = frame;
    auto scorer = own_evidence(own, candidate, pose);
    if constexpr (ResidualScorer<decltype(bind_frame(likelihood_, added, pose)), float>) {
      return add(std::move(scorer), added, pose);
    } else {
      return scorer;
    }
  }

 private:
  auto own_evidence(const auto& observation, const auto& candidate, const PlacedPose<float>& pose) {
    Cue& cue = *this;
    if constexpr (requires { cue.evidence(observation, candidate, pose); }) {
      return cue.evidence(observation, candidate, pose);
    } else {
      return cue.bind(observation, candidate, pose);
    }
  }

  template <class Scorer>
  auto add(Scorer scorer, const auto& observation, const PlacedPose<float>& pose) {
    auto added = bind_frame(likelihood_, observation, pose);
    return SumScorer<Scorer, decltype(added)>{{std::move(scorer), std::move(added)}, {1, 1}};
  }

  Likelihood likelihood_;
};

}  // namespace hypersample
