// How well the figures of two or three views agree on one person.
#pragma once

#include <array>
#include <span>

#include "hypersample/math/detail/weighted_median.hpp"
#include "hypersample/multiview/figure.hpp"

namespace hypersample {

template <class S>
struct Agreement {
  S misfit = S(worst_misfit);
  S evidence = 0;  ///< how much the figures have in common: zero if too little to tell
};

/// The median misfit of the midpoints that all the figures have, heeding the surest most. Their
/// number is the evidence.
template <class S, int Landmarks = dynamic>
class MidpointAgreement {
 public:
  [[gnu::flatten, gnu::noinline]] Agreement<S> operator()(
      std::span<const Figure<S, Landmarks>* const> figures) {
    using L = NativeLanes<S>;
    misfits_.clear();
    for (int pack = 0; pack < figures[0]->midpoints.size(); ++pack) {
      std::array<SightLine<L>, 3> lines;
      L precision = figures[0]->midpoints[pack].precision;
      for (std::size_t n = 0; n < figures.size(); ++n) {
        lines[n] = {figures[n]->midpoints[pack], cast<L>(figures[n]->origin),
                    figures[n]->bearing.spread};
        precision = min(lines[n].precision, precision);
      }
      const L misfits = Meeting<L>(std::span(lines).first(figures.size())).misfit;
      const L weights = sqrt(precision);
      for (int lane = 0; lane < lane_count<L>; ++lane) {
        const S weight = get_lane(weights, lane);
        if (weight > 0) misfits_.push_back({get_lane(misfits, lane), weight});
      }
    }
    if (misfits_.size() < 3) return {};
    const auto each = [&](auto visit) {
      for (const auto& [misfit, weight] : misfits_) visit(misfit, weight);
    };
    const S middle = weighted_median(each, S(-1)).value_or(S(worst_misfit));
    const auto count = static_cast<S>(misfits_.size());
    // The median of few points is often small by chance.
    return {min(middle * (S(0.75) + 3 / count), S(worst_misfit)), count};
  }

  void reserve(int landmarks) { misfits_.resize(landmarks); }

 private:
  Storage<Vec2<S>, Landmarks> misfits_;  // with their weights
};

/// The one of a view's people who agrees best with the figures chosen in one or two other views.
template <class S>
struct Partner : Agreement<S> {
  int person = -1;

  /// `measure(person)` gives their `Agreement`.
  template <class Measure>
  static Partner among(int people, Measure measure) {
    Partner best;
    for (int person = 0; person < people; ++person) {
      const Agreement<S> own = measure(person);
      if (own.evidence > 0 && (best.person < 0 || own.misfit < best.misfit)) best = {own, person};
    }
    return best;
  }
};

}  // namespace hypersample
