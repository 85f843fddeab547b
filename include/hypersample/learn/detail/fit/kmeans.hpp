// Lloyd's k-means from a k-means++ start.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <utility>
#include <vector>

#include "hypersample/math/random.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

template <class S>
struct Clusters {
  Eigen::MatrixX<S> centres;  ///< one per column
  std::vector<int> labels;    ///< each point's nearest centre
};

/// For each column of `points`, the nearest column of `centres`.
template <class S>
std::vector<int> nearest_centres(const Eigen::MatrixX<S>& points,
                                 const Eigen::MatrixX<S>& centres) {
  constexpr Eigen::Index batch = 256;  // bounds the memory
  const Eigen::VectorX<S> offsets = centres.colwise().squaredNorm().transpose() / 2;
  std::vector<int> labels(points.cols());
  Eigen::MatrixX<S> scores;
  for (Eigen::Index first = 0; first < points.cols(); first += batch) {
    const Eigen::Index count = std::min(batch, points.cols() - first);
    scores.noalias() = centres.transpose() * points.middleCols(first, count);
    for (Eigen::Index i = 0; i < count; ++i) (scores.col(i) - offsets).maxCoeff(&labels[first + i]);
  }
  return labels;
}

namespace detail {

template <class S>
Eigen::MatrixX<S> spread_centres(const Eigen::MatrixX<S>& points, int count, Random& random) {
  const int size = static_cast<int>(points.cols());
  Eigen::MatrixX<S> centres(points.rows(), count);
  std::vector<double> distances(size);
  int chosen = random.below(size);
  for (int k = 0; k < count; ++k) {
    centres.col(k) = points.col(chosen);
    double total = 0;
    for (int i = 0; i < size; ++i) {
      const double distance = (points.col(i) - centres.col(k)).squaredNorm();
      distances[i] = k == 0 ? distance : std::min(distances[i], distance);
      total += distances[i];
    }
    if (total == 0) return centres.leftCols(k + 1);
    double rest = total * random.uniform<double>();
    for (chosen = 0; chosen < size - 1 && rest >= distances[chosen]; ++chosen) {
      rest -= distances[chosen];
    }
  }
  return centres;
}

}  // namespace detail

/// Clusters the columns of `points`, which must be finite. With fewer than `count` distinct points
/// there are only that many centres. A centre that loses all its points stays where it is.
template <class S>
Clusters<S> kmeans(Eigen::MatrixX<S> points, int count, Random random = Random(),
                   int iterations = 30) {
  require(points.cols() > 0 && count > 0, "k-means needs a point and a cluster");
  const Eigen::VectorX<S> mean = points.rowwise().mean();
  points.colwise() -= mean;  // keeps the inner products accurate
  Clusters<S> clusters{detail::spread_centres(points, count, random), {}};
  auto& [centres, labels] = clusters;
  labels = nearest_centres(points, centres);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    std::vector<int> sizes(centres.cols());
    for (Eigen::Index i = 0; i < points.cols(); ++i) {
      auto centre = centres.col(labels[i]);
      centre += (points.col(i) - centre) / static_cast<S>(++sizes[labels[i]]);
    }
    const std::vector<int> before = std::exchange(labels, nearest_centres(points, centres));
    if (labels == before) break;
  }
  centres.colwise() += mean;
  return clusters;
}

}  // namespace hypersample
