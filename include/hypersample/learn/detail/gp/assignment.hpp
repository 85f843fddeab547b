// Which rows belong to which expert: the start, and Gibbs sampling (Fergie and Galata, equation
// 15).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "hypersample/learn/detail/fit/kmeans.hpp"
#include "hypersample/learn/detail/gp/expert.hpp"
#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample {

/// An expert with fewer rows is dissolved.
inline constexpr int least_expert_size = 10;

/// About `count` groups of at most `cap` rows: at random, or by k-means on the poses with the
/// clusters that are too large cut in half along their length.
inline std::vector<std::vector<int>> initial_groups(const Eigen::MatrixXd& poses, int count,
                                                    int cap, bool at_random, Random random) {
  const int rows = static_cast<int>(poses.cols());
  std::vector<int> labels(rows);
  if (at_random) {
    for (int i = 0; i < rows; ++i) {
      labels[i] = i % count;
      std::swap(labels[i], labels[random.below(i + 1)]);
    }
  } else {
    labels = kmeans(poses, count, random).labels;
  }
  std::vector<std::vector<int>> groups(count);
  for (int i = 0; i < rows; ++i) groups[labels[i]].push_back(i);
  for (std::size_t k = 0; k < groups.size(); ++k) {
    while (std::ssize(groups[k]) > cap) {
      std::vector<int> members = std::move(groups[k]);
      const auto farthest = [&](int from) {
        return std::ranges::max(members, {}, [&](int i) {
          return dense::squared_distance(poses.col(i), poses.col(from));
        });
      };
      const int end = farthest(members[0]);
      const int other_end = farthest(end);
      sort_by(members, [&](int i) {
        return dense::dot(poses.col(i), poses.col(other_end)) -
               dense::dot(poses.col(i), poses.col(end));
      });
      const auto middle = members.begin() + std::ssize(members) / 2;
      groups[k].assign(members.begin(), middle);
      groups.emplace_back(middle, members.end());
    }
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

/// One sweep over the rows. Each chooses between its expert and the few others with room that the
/// gate favours, so a sweep's cost is linear in the rows.
class GibbsSweep {
 public:
  /// Gives the gate's log probability of every expert for a row.
  using LogGate = std::function<std::span<const double>(int row)>;

  GibbsSweep(const GpData& data, std::vector<ExpertSupport>& supports, int cap, LogGate log_gate,
             const AnyExecutor& executor = AnyExecutor())
      : supports_(&supports),
        experts_(supports.size()),
        owners_(data.inputs.cols()),
        closed_(supports.size()),
        cap_(cap),
        log_gate_(std::move(log_gate)) {
    executor.for_each(supports.size(), [&](int k) {
      experts_[k] = MovableExpert(data, supports[k]);
      for (const int row : supports[k].rows) owners_[row] = k;
    });
  }

  /// Resamples every row, then removes the experts without support. Returns how many rows moved.
  int run(Random random) && {
    int moved = 0;
    for (int row = 0; row < std::ssize(owners_); ++row) moved += resample(row, random) ? 1 : 0;
    for (std::size_t k = 0; k < experts_.size(); ++k) {
      if (experts_[k].size() >= least_expert_size) continue;
      closed_[k] = true;
      const std::vector<int> rows = (*supports_)[k].rows;
      for (const int row : rows) moved += resample(row, random) ? 1 : 0;
    }
    std::erase_if(*supports_, [](const ExpertSupport& support) { return support.rows.empty(); });
    return moved;
  }

 private:
  static constexpr std::size_t rivals = 4;

  bool resample(int row, Random& random) {
    const std::span<const double> log_gate = log_gate_(row);
    const int owner = owners_[row];
    std::vector<int> candidates;
    for (int k = 0; k < std::ssize(experts_); ++k) {
      const int size = experts_[k].size();
      if (k != owner && !closed_[k] && size > 0 && size < cap_) candidates.push_back(k);
    }
    const auto kept = candidates.begin() + std::min(rivals, candidates.size());
    std::ranges::partial_sort(candidates, kept, {},
                              [&](int k) { return std::pair(-log_gate[k], k); });
    candidates.erase(kept, candidates.end());
    if (candidates.empty()) return false;
    if (!closed_[owner]) candidates.push_back(owner);

    std::vector<MovableExpert::Fit> fits;
    std::vector<double> log_weights;
    for (const int k : candidates) {
      fits.push_back(experts_[k].fit(row));
      log_weights.push_back(log_gate[k] + experts_[k].log_likelihood(fits.back()));
    }
    normalise_log_weights(log_weights);
    std::size_t chosen = 0;
    for (auto rest = random.uniform<double>(); chosen + 1 < candidates.size(); ++chosen) {
      rest -= std::exp(log_weights[chosen]);
      if (rest < 0) break;
    }
    if (candidates[chosen] == owner) return false;
    experts_[owner].remove(row);
    owners_[row] = candidates[chosen];
    experts_[owners_[row]].add(row, fits[chosen]);
    return true;
  }

  std::vector<ExpertSupport>* supports_;
  std::vector<MovableExpert> experts_;
  std::vector<int> owners_;
  std::vector<bool> closed_;  // being dissolved
  int cap_;
  LogGate log_gate_;
};

}  // namespace hypersample
