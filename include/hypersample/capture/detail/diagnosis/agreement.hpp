// How well a few cameras agree on somebody over a sample, however badly that is.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/detail/diagnosis/views.hpp"
#include "hypersample/multiview/agreement.hpp"

namespace hypersample::detail {

/// Two or three views.
template <class S>
using ViewGroup = std::vector<SampledView<S>*>;

/// Over the frames in which every view of the group shows somebody.
struct Verdict {
  double mean = 0;
  double low = 0;  ///< the lower quartile: in the other frames the subject may be hidden
  bool known = false;
};

/// Who shows this person of the group's first view best in its last, by way of the one between.
template <class S>
Partner<S> follow(const ViewGroup<S>& group, const SampledFigure<S>& first, int index,
                  MidpointAgreement<S>& agreement) {
  std::array<const Figure<S>*, 3> figures{&first};
  bool outside = first.outside;
  Partner<S> best;
  for (std::size_t n = 1; n < group.size(); ++n) {
    const auto people = group[n]->people(index);
    best = Partner<S>::among(static_cast<int>(people.size()), [&](int person) {
      if (outside || people[person].outside) return Agreement<S>{.evidence = 1};
      figures[n] = &people[person];
      return agreement(std::span(figures).first(n + 1));
    });
    if (best.person < 0) break;
    figures[n] = &people[best.person];
    outside = outside || people[best.person].outside;
  }
  return best;
}

template <class S>
Verdict judge(const ViewGroup<S>& group) {
  constexpr int probes = 32;
  MidpointAgreement<S> agreement;
  const int frames = group[0]->sample().size();
  const int count = std::min(frames, probes);
  std::vector<double> misfits;
  for (int probe = 0; probe < count; ++probe) {
    const int index = (2 * probe + 1) * frames / (2 * count);
    std::optional<S> least;
    for (const SampledFigure<S>& figure : group[0]->people(index)) {
      const Partner<S> best = follow(group, figure, index, agreement);
      if (best.person >= 0) least = min(best.misfit, least.value_or(best.misfit));
    }
    if (least) misfits.push_back(static_cast<double>(*least));
  }
  if (misfits.empty() || 8 * std::ssize(misfits) < count) return {};
  std::ranges::sort(misfits);
  Verdict result{0, misfits[misfits.size() / 4], true};
  for (const double value : misfits) result.mean += value / static_cast<double>(misfits.size());
  return result;
}

/// Each view with the next two around the rig, or the only group that there is.
inline std::vector<std::vector<int>> ring_groups(std::span<const int> views) {
  if (views.size() <= 3) return {{views.begin(), views.end()}};
  std::vector<std::vector<int>> groups(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) {
    groups[i] = {views[i], views[(i + 1) % views.size()], views[(i + 2) % views.size()]};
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
