// Estimates the cameras' time offsets: whole frames by search, and the rest by regression.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "hypersample/capture/detail/sync/fit.hpp"

namespace hypersample::detail {

/// Gives views the whole lags that clearly improve their groups, the best one first.
template <class S>
void search_lags(std::vector<SampledView<S>>& views, std::span<const int> members) {
  const int reach = static_cast<int>(std::clamp(views[0].sample().rate / 3, 8.0, 80.0));
  const auto groups = ring_groups(members);
  for (int round = 0; round < 3; ++round) {
    double best = 0.85;
    std::pair<int, int> move{-1, 0};
    for (std::size_t i = 0; i < members.size(); ++i) {
      const ViewGroup<S> group = group_of(views, groups[i % groups.size()]);
      const auto given = judge(group);
      if (given.mean < 0.6 * clean_misfit) continue;
      int& lag = views[members[i]].lag;
      const int own = lag;
      for (lag = -reach; lag <= reach; lag += 1 + std::abs(lag) / 8) {
        const auto tried = judge(group);
        if (!tried.known || tried.mean >= best * given.mean) continue;
        best = tried.mean / given.mean;
        move = {members[i], lag};
      }
      lag = own;
    }
    if (move.first < 0) return;
    views[move.first].lag = move.second;
  }
}

/// Moves the lags by the fit's whole frames, or if there are none adds the lags to the fit. True
/// in that case.
template <class S>
bool settle(std::vector<SampledView<S>>& views, OffsetFit& fit, double tolerance) {
  const double origin = fit.known.empty() ? 0 : fit.offsets[fit.known[0]];
  bool settled = true;
  for (const int view : fit.known) {
    const double remainder = fit.offsets[view] - origin;
    fit.offsets[view] = views[view].lag + remainder;
    if (std::abs(remainder) < tolerance) continue;
    views[view].lag += static_cast<int>(std::lround(std::clamp(remainder, -4.0, 4.0)));
    settled = false;
  }
  return settled;
}

/// Per view, by how many frames it is late; zero unless that is clear. It leaves each view's `lag`
/// at the nearest whole number. The first of `members` should see the subject well.
template <class S>
std::vector<double> find_offsets(std::vector<SampledView<S>>& views, std::span<const int> members,
                                 std::span<const Landmark> landmarks) {
  const KeypointSample& sample = views[0].sample();
  const auto fit_to = [&](const SampledPaths<S>& paths) {
    return OffsetFit(offset_equations(sample, paths, static_cast<int>(landmarks.size())),
                     std::ssize(views));
  };
  for (SampledView<S>& view : views) view.lag = 0;
  const SampledPaths<S> given(views, members, landmarks);
  const OffsetFit given_fit = fit_to(given);
  search_lags(views, members);

  std::vector<double> result(views.size());
  for (int round = 0; round < 6; ++round) {
    std::optional<SampledPaths<S>> shifted;
    if (std::ranges::any_of(views, &SampledView<S>::lag))
      shifted.emplace(views, members, landmarks);
    OffsetFit fit = shifted ? fit_to(*shifted) : given_fit;
    if (!settle(views, fit, round < 3 ? 0.55 : 0.8)) continue;
    const std::vector<double> offsets = fit.clear_offsets();
    const std::vector<double> unshifted = given_fit.clear_offsets();
    for (const int view : fit.known) {
      // Any lag fits a still subject, and a whole stride fits a gait, or on a straight walk makes
      // up for a wrong calibration. So a lag must show without shifting, or fit the limbs better.
      const bool shows = offsets[view] * unshifted[view] > 0 &&
                         std::abs(offsets[view]) < std::max(0.07 * sample.rate, 1.5);
      const bool fits =
          shifted && shifted->misfit(view) < std::min(1.2 * clean_misfit, 0.9 * given.misfit(view));
      if (shows || fits) result[view] = offsets[view];
    }
    break;
  }
  for (std::size_t v = 0; v < views.size(); ++v) {
    views[v].lag = static_cast<int>(std::lround(result[v]));
  }
  return result;
}

}  // namespace hypersample::detail
