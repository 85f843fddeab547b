// Which of a rig's cameras agree with each other.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "hypersample/capture/detail/diagnosis/causes.hpp"

namespace hypersample::detail {

struct Consensus {
  std::vector<int> core;      ///< the two or three views that agree best; empty if none can be told
  std::vector<int> suspects;  ///< the views that contradict them
  double misfit = 0;          ///< of the core
  double worst = 0;           ///< of any group that was tried

  [[nodiscard]] bool holds() const { return misfit <= gross_misfit; }
};

/// Every triple of up to six views, and four for each view of a larger rig. Pairs would not do: for
/// cameras at one height they say nothing about horizontal errors.
inline std::set<std::vector<int>> trial_groups(std::span<const int> views) {
  if (views.size() <= 3) return {{views.begin(), views.end()}};
  std::set<std::vector<int>> groups;
  for (std::size_t i = 0; i < views.size(); ++i) {
    for (const auto& [a, b] : {std::pair{1U, 2U}, {1U, 3U}, {2U, 3U}, {2U, 4U}}) {
      const std::set members{views[i], views[(i + a) % views.size()],
                             views[(i + b) % views.size()]};
      if (members.size() == 3) groups.emplace(members.begin(), members.end());
    }
  }
  return groups;
}

template <class S>
Consensus find_consensus(std::vector<SampledView<S>>& views, std::span<const int> members) {
  Consensus result;
  double least = 2 * worst_misfit;
  const auto consider = [&](const std::vector<int>& group) {
    const auto agreement = judge(group_of(views, group));
    result.worst = std::max(agreement.low, result.worst);
    if (!agreement.known || agreement.mean >= least) return;
    least = agreement.mean;
    result.core = group;
    result.misfit = agreement.low;
  };
  for (const std::vector<int>& group : trial_groups(members)) consider(group);
  // Blank cameras can leave no triple with a frame in common.
  const bool by_pairs = result.core.empty();
  for (std::size_t i = 0; by_pairs && i < members.size(); ++i) {
    for (std::size_t j = i + 1; j < std::min(members.size(), i + 4); ++j) {
      consider({members[i], members[j]});
    }
  }
  const std::vector<int>& core = result.core;
  if (core.size() < 3 || !result.holds()) return result;
  for (const int view : members) {
    if (std::ranges::count(core, view) > 0) continue;
    double misfit = 0;
    for (int i = 0; i < 3; ++i) {
      const std::array group{core[i], core[(i + 1) % 3], view};
      misfit = std::max(judge(group_of(views, group)).low, misfit);
    }
    if (misfit > std::max(2.5 * result.misfit, 0.06)) result.suspects.push_back(view);
  }
  return result;
}

/// Of three views that disagree, the one that contradicts each of two that agree, or -1.
template <class S>
int odd_one_out(std::vector<SampledView<S>>& views, std::span<const int> three) {
  std::array<Verdict, 3> without;
  for (int i = 0; i < 3; ++i) {
    without[i] = judge(group_of(views, std::array{three[(i + 1) % 3], three[(i + 2) % 3]}));
  }
  for (int i = 0; i < 3; ++i) {
    const double others = std::min(without[(i + 1) % 3].low, without[(i + 2) % 3].low);
    if (without[i].known && without[i].low < clean_misfit && others > gross_misfit) return three[i];
  }
  return -1;
}

/// Whether every view looks at its largest person along the first one's line of sight, to within
/// the angle that gives no depth.
template <class S>
bool lacks_parallax(std::vector<SampledView<S>>& views, std::span<const int> members) {
  int votes = 0;
  for (int index = 0; index < views[0].sample().size(); ++index) {
    std::vector<Vec3<S>> lines;
    for (const int view : members) {
      const auto people = views[view].people(index);
      if (!people.empty() && !people[0].outside) lines.push_back(people[0].bearing.direction);
    }
    if (lines.size() < 2) continue;
    const auto parallel = [&](const Vec3<S>& line) {
      return square(norm(line - lines[0])) < S(least_parallax);
    };
    votes += std::ranges::all_of(lines, parallel) ? 1 : -3;
  }
  return votes > 0;
}

/// Two cameras, one of them a suspect, that are all but at one place, or nothing.
template <class S>
std::vector<int> coincident(const std::vector<SampledView<S>>& views,
                            std::span<const int> suspects) {
  for (const int suspect : suspects) {
    const Vec3<S>& origin = views[suspect].origin;
    S reach = views.size() == 2 ? max(norm(origin), S(1)) : 0;
    for (const SampledView<S>& view : views) reach = max(norm(view.origin - origin), reach);
    for (int other = 0; other < std::ssize(views); ++other) {
      if (other != suspect && norm(views[other].origin - origin) <= reach / 200) {
        return {std::min(suspect, other), std::max(suspect, other)};
      }
    }
  }
  return {};
}

}  // namespace hypersample::detail
