// The tree of the steadiest distances between points that move.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "hypersample/math/detail/quantile.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample::form {

/// One frame's points; NaN where unknown.
using Points = std::vector<Vec3<double>>;

inline bool known(const Vec3<double>& point) { return std::isfinite(dot(point, point)); }

/// The distance between two points over time, by figures that outliers leave alone.
struct Distance {
  static constexpr std::size_t least_frames = 5;
  double length = 0, longest = 0;
  double deviation = std::numeric_limits<double>::infinity();  ///< so if they are not seen together

  static Distance between(std::span<const Points> frames, int a, int b) {
    constexpr std::size_t enough = 400;
    std::vector<double> values;
    for (const Points& points : frames) {
      if (known(points[a] - points[b])) values.push_back(norm(points[a] - points[b]));
    }
    if (values.size() < least_frames) return {};
    const std::size_t count = std::min(values.size(), enough);
    for (std::size_t i = 0; i < count; ++i) values[i] = values[i * values.size() / count];
    values.resize(count);
    const double longest = quantile(values, 0.9);
    return {quantile(values, 0.5), longest, (longest - quantile(values, 0.1)) / 2.56};
  }

  /// Of equally steady distances, as on a subject at rest, the shorter is more likely a bone.
  [[nodiscard]] double cost() const { return deviation + length / 20; }
};

struct TreeNode {
  int point = 0;
  int parent = -1;  ///< an earlier node
  Distance distance;
};

/// Prim's algorithm from `root`, on the distances between every two points. It leaves out the
/// points that are never seen with any of the tree's.
inline std::vector<TreeNode> spanning_tree(const std::vector<std::vector<Distance>>& distances,
                                           int root) {
  std::vector<TreeNode> tree{{root, -1, {}}};
  std::vector<TreeNode> waiting;
  for (int point = 0; point < std::ssize(distances); ++point) {
    if (point != root) waiting.push_back({point, -1, {}});
  }
  const auto cost = [](const TreeNode& node) { return node.distance.cost(); };
  while (!waiting.empty()) {
    for (TreeNode& node : waiting) {
      const Distance& distance = distances[tree.back().point][node.point];
      if (distance.cost() < cost(node))
        node = {node.point, static_cast<int>(tree.size()) - 1, distance};
    }
    const auto next = std::ranges::min_element(waiting, {}, cost);
    if (next->parent < 0) break;
    tree.push_back(*next);
    waiting.erase(next);
  }
  return tree;
}

/// The point with no more than half of the tree on any side.
inline int middle_of(std::span<const TreeNode> tree) {
  std::vector<std::size_t> below(tree.size(), 1);
  std::size_t node = tree.size() - 1;
  for (; 2 * below[node] <= tree.size(); --node) below[tree[node].parent] += below[node];
  return tree[node].point;
}

/// The largest tree that the frames allow, from its middle.
inline std::vector<TreeNode> steadiest_tree(std::span<const Points> frames, int count) {
  std::vector distances(count, std::vector<Distance>(count));
  std::vector<int> partners(count);
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b) {
      distances[a][b] = distances[b][a] = Distance::between(frames, a, b);
      if (!std::isfinite(distances[a][b].deviation)) continue;
      ++partners[a];
      ++partners[b];
    }
  }
  const auto start = static_cast<int>(std::ranges::max_element(partners) - partners.begin());
  return spanning_tree(distances, middle_of(spanning_tree(distances, start)));
}

}  // namespace hypersample::form
