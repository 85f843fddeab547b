// How well a few cameras agree on somebody. A misfit is the distance by which their rays miss each
// other, as a share of the subject's spread (0.55 m on a standing adult), so it has no unit.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/detail/diagnosis/views.hpp"
#include "hypersample/math/detail/cholesky3.hpp"

namespace hypersample::detail {

/// Misfits. A detector's noise stays below the first and a careless calibration below the second;
/// above the third, tracking goes wrong; none counts as more than the last.
inline constexpr double clean_misfit = 0.045, rough_misfit = 0.065, gross_misfit = 0.1,
                        worst_misfit = 0.4;

/// A keypoint's line of sight, and the angle that its person spreads over.
template <class S>
struct SightLine {
  Vec3<S> origin, direction;
  S spread = 0;
  int view = 0;
  S precision = 1;  ///< relative

  [[nodiscard]] Vec3<S> across(const Vec3<S>& v) const {
    return Sighting<S>{direction, 1}.offset(v);
  }
};

/// The point nearest to two or more lines. `S` may be lanes.
template <class S>
struct Meeting {
  explicit Meeting(std::span<const SightLine<S>> lines) {
    Sym3<S> normal;
    Vec3<S> pull;
    for (const SightLine<S>& line : lines) {
      normal += Sym3<S>::isotropic(1) - Sym3<S>::outer(line.direction, line.direction);
      pull += line.across(line.origin - lines[0].origin);
    }
    covariance = Cholesky3<S>(normal).inverse();
    point = lines[0].origin + covariance * pull;
    using Scalar = ScalarOf<S>;
    S squares = 0;
    S nearest = 1;
    for (const SightLine<S>& line : lines) {
      const S depth = dot(point - line.origin, line.direction);
      const Vec3<S> miss = line.across(point - line.origin);
      nearest = min(depth, nearest);
      size += depth * line.spread;
      squares += dot(miss, miss);
    }
    size *= 1 / static_cast<Scalar>(lines.size());
    const S deviation = sqrt(squares / static_cast<Scalar>(2 * lines.size() - 3));
    const S worst = static_cast<Scalar>(worst_misfit);
    misfit = select(nearest > S(0) && deviation < worst * size, deviation / size, worst);
  }

  Vec3<S> point;
  Sym3<S> covariance;  ///< for lines of unit variance
  S size = 0;          ///< the subject's spread, in the calibration's unit
  S misfit = 0;
};

/// Two or three views.
template <class S>
using ViewGroup = std::vector<SampledView<S>*>;

/// Says how well groups of views agree.
template <class S>
class Referee {
 public:
  struct Match {
    const Figure<S>* figure = nullptr;  ///< null if nobody has enough keypoints in common
    S misfit = S(worst_misfit);
  };
  /// Over the frames in which every view of the group shows somebody.
  struct Agreement {
    double mean = 0;
    double low = 0;  ///< the lower quartile: in the other frames the subject may be hidden
    bool known = false;
  };

  /// The person in the group's next view who best fits those `chosen` in the views before it.
  Match extend(std::span<SampledView<S>* const> group, std::span<const Figure<S>* const> chosen,
               int index) {
    std::array<const Figure<S>*, 3> figures{};
    std::ranges::copy(chosen, figures.begin());
    Match best;
    for (const Figure<S>& figure : group[chosen.size()]->people(index)) {
      figures[chosen.size()] = &figure;
      const auto found = misfit(group, std::span(figures).first(chosen.size() + 1));
      if (found && (!best.figure || *found < best.misfit)) best = {&figure, *found};
    }
    return best;
  }

  /// How well the rest of the group shows this person of its first view.
  Match follow(const ViewGroup<S>& group, const Figure<S>& first, int index) {
    const Match second = extend(group, std::array{&first}, index);
    if (!second.figure || group.size() == 2) return second;
    return extend(group, std::array{&first, second.figure}, index);
  }

  Agreement judge(const ViewGroup<S>& group) {
    const int frames = group[0]->sample().size();
    const int count = std::min(frames, probes);
    std::vector<double> misfits;
    for (int probe = 0; probe < count; ++probe) {
      const int index = (2 * probe + 1) * frames / (2 * count);
      std::optional<S> least;
      for (const Figure<S>& figure : group[0]->people(index)) {
        const Match match = follow(group, figure, index);
        if (match.figure) least = min(match.misfit, least.value_or(match.misfit));
      }
      if (least) misfits.push_back(static_cast<double>(*least));
    }
    if (misfits.empty() || 8 * std::ssize(misfits) < count) return {};
    std::ranges::sort(misfits);
    Agreement result{0, misfits[misfits.size() / 4], true};
    for (const double value : misfits) result.mean += value / static_cast<double>(misfits.size());
    return result;
  }

 private:
  static constexpr int probes = 32;

  /// The median over the midpoints that all the figures have.
  [[gnu::flatten]] std::optional<S> misfit(std::span<SampledView<S>* const> group,
                                           std::span<const Figure<S>* const> figures) {
    if (std::ranges::any_of(figures, &Figure<S>::outside)) return S(worst_misfit);
    values_.clear();
    using L = NativeLanes<S>;
    for (std::size_t k = 0; k < figures[0]->midpoints.size(); ++k) {
      std::array<SightLine<L>, 3> lines;
      L precision = 1;
      for (std::size_t n = 0; n < figures.size(); ++n) {
        const Sighting<L>& midpoints = figures[n]->midpoints[k];
        lines[n] = {cast<L>(group[n]->origin), midpoints.direction, figures[n]->bearing.spread};
        precision = min(midpoints.precision, precision);
      }
      const L misfits = Meeting<L>(std::span(lines).first(figures.size())).misfit;
      for (int lane = 0; lane < lane_count<L>; ++lane) {
        if (get_lane(precision, lane) > 0) values_.push_back(get_lane(misfits, lane));
      }
    }
    if (values_.size() < 3) return std::nullopt;
    const auto middle = values_.begin() + std::ssize(values_) / 2;
    std::ranges::nth_element(values_, middle);
    // The median of few points is often small by chance.
    return min(*middle * (S(0.75) + 3 / static_cast<S>(values_.size())), S(worst_misfit));
  }

  std::vector<S> values_;
};

/// Each view with the next two around the rig, or the only group that there is.
inline std::vector<std::vector<int>> ring_groups(std::span<const int> views) {
  if (views.size() <= 3) return {{views.begin(), views.end()}};
  std::vector<std::vector<int>> groups;
  groups.reserve(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) {
    groups.push_back({views[i], views[(i + 1) % views.size()], views[(i + 2) % views.size()]});
  }
  return groups;
}

template <class S>
ViewGroup<S> group_of(std::vector<SampledView<S>>& views, std::span<const int> members) {
  ViewGroup<S> group;
  for (const int view : members) group.push_back(&views[view]);
  return group;
}

}  // namespace hypersample::detail
