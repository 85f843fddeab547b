// Lloyd's k-means from a k-means++ start.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/math/detail/dense.hpp"
#include "hypersample/math/random.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

struct Clusters {
  Eigen::MatrixXd centres;  ///< one per column
  std::vector<int> labels;  ///< each point's nearest centre
};

/// For each column of `points`, the nearest column of `centres`.
inline std::vector<int> nearest_centres(const Eigen::MatrixXd& points,
                                        const Eigen::MatrixXd& centres) {
  constexpr Eigen::Index batch = 256;  // bounds the memory
  const Eigen::MatrixXd directions = dense::transposed(centres);
  Eigen::VectorXd offsets(centres.cols());
  for (Eigen::Index k = 0; k < centres.cols(); ++k)
    offsets[k] = dense::dot(centres.col(k), centres.col(k)) / 2;
  std::vector<int> labels;
  for (Eigen::Index first = 0; first < points.cols(); first += batch) {
    const Eigen::Index count = std::min(batch, points.cols() - first);
    Eigen::MatrixXd scores =
        dense::product(directions, points.block(0, first, points.rows(), count));
    dense::subtract_from_columns(scores, offsets);
    for (Eigen::Index i = 0; i < count; ++i) {
      const double* own = &scores(0, i);
      labels.push_back(static_cast<int>(std::max_element(own, own + scores.rows()) - own));
    }
  }
  return labels;
}

/// Moves each column of `centres` to the mean of the points with its label, if there are any.
inline Eigen::MatrixXd cluster_means(const Eigen::MatrixXd& points, std::span<const int> labels,
                                     Eigen::MatrixXd centres) {
  std::vector<int> sizes(centres.cols());
  for (int i = 0; const int label : labels) {
    const double share = 1.0 / ++sizes[label];
    update_each(
        centres.col(label), [share](auto own, auto x) { return own + share * (x - own); },
        points.col(i++));
  }
  return centres;
}

namespace detail {

inline Eigen::MatrixXd spread_centres(const Eigen::MatrixXd& points, int count, Random& random) {
  const int size = static_cast<int>(points.cols());
  std::vector<int> centres;
  std::vector<double> distances(size);
  int chosen = random.below(size);
  for (int k = 0; k < count; ++k) {
    centres.push_back(chosen);
    double total = 0;
    for (int i = 0; i < size; ++i) {
      const double distance = dense::squared_distance(points.col(i), points.col(chosen));
      distances[i] = k == 0 ? distance : std::min(distances[i], distance);
      total += distances[i];
    }
    if (total == 0) break;
    double rest = total * random.uniform<double>();
    for (chosen = 0; chosen < size - 1 && rest >= distances[chosen]; ++chosen) {
      rest -= distances[chosen];
    }
  }
  return dense::select_columns(points, centres);
}

}  // namespace detail

/// Clusters the columns of `points`, which must be finite. With fewer than `count` distinct points
/// there are only that many centres. A centre that loses all its points stays where it is.
inline Clusters kmeans(Eigen::MatrixXd points, int count, Random random = Random(),
                       int iterations = 30) {
  require(points.cols() > 0 && count > 0, "k-means needs a point and a cluster");
  const Eigen::VectorXd mean = dense::centre_columns(points);  // keeps the inner products accurate
  Clusters clusters{detail::spread_centres(points, count, random), {}};
  auto& [centres, labels] = clusters;
  labels = nearest_centres(points, centres);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    centres = cluster_means(points, labels, std::move(centres));
    const std::vector<int> before = std::exchange(labels, nearest_centres(points, centres));
    if (labels == before) break;
  }
  for (Eigen::Index k = 0; k < centres.cols(); ++k) dense::add_scaled(centres.col(k), 1, mean);
  return clusters;
}

}  // namespace hypersample
