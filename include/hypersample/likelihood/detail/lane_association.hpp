// `associate` for a pose per lane, whether or not the scorer can run in lanes itself.
#pragma once

#include <array>
#include <optional>
#include <type_traits>

#include "hypersample/likelihood/lambda.hpp"

namespace hypersample {

/// A scorer may need the whole pose before it can score a part.
template <class Scorer, class L>
concept ScoresPartsOfPose = requires(const Scorer& scorer, const PlacedPose<L>& pose) {
  { associate(scorer, pose) } -> PartScorer<L>;
};

template <class Scorer, class L>
concept AssociatesWith =
    requires(const Scorer& scorer, const PlacedPose<L>& pose) { scorer.associate(pose); };

/// Holds each lane's pose for a scorer that takes only scalars.
template <class L, BodySize Size = BodySize{}>
class LaneAssociation {
  using S = ScalarOf<L>;

 public:
  void prepare(const Skeleton<S>& skeleton) {
    for (auto& frames : frames_) frames.resize(skeleton.part_count());
    for (auto& sites : sites_) sites.resize(skeleton.site_count());
  }

  /// A function of a `PlacedPart<L>`, valid until the next call and while `pose` is.
  template <ScoresPartsOfPose<S> Scorer>
  decltype(auto) operator()(const Scorer& scorer, const PlacedPose<L>& pose) {
    if constexpr (ScoresPartsOfPose<Scorer, L> &&
                  AssociatesWith<Scorer, L> == AssociatesWith<Scorer, S>) {
      return associate(scorer, pose);
    } else {
      using One = std::remove_cvref_t<decltype(associate(scorer, in_lane(pose, 0)))>;
      std::array<std::optional<One>, lane_count<L>> each;
      for (int lane = 0; lane < lane_count<L>; ++lane) {
        each[lane].emplace(associate(scorer, in_lane(pose, lane)));
      }
      return [each = std::move(each)](const PlacedPart<L>& part) {
        // NOLINTNEXTLINE(*-unchecked-optional-access): every lane is filled above
        return make_lanes<L>([&](int lane) { return (*each[lane])(extract_part(part, lane)); });
      };
    }
  }

 private:
  PlacedPose<S> in_lane(const PlacedPose<L>& pose, int lane) {
    auto& frames = frames_[lane];
    auto& sites = sites_[lane];
    for (int i = 0; i < frames.size(); ++i) frames[i] = extract_part(pose.part(i), lane).frame;
    for (int i = 0; i < sites.size(); ++i) sites[i] = extract(pose.sites[i], lane);
    return {pose.skeleton, frames, sites};
  }

  std::array<Storage<Frame<S>, Size.parts>, lane_count<L>> frames_;
  std::array<Storage<Vec3<S>, Size.sites>, lane_count<L>> sites_;
};

}  // namespace hypersample
