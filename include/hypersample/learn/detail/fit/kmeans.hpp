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
template <class S>
std::vector<int> nearest_centres(const Eigen::MatrixX<S>& points,
                                 const Eigen::MatrixX<S>& centres) {
  constexpr Eigen::Index batch = 256;  // bounds the memory
  std::vector<S> offsets(centres.cols());
  for (Eigen::Index k = 0; k < centres.cols(); ++k) offsets[k] = centres.col(k).squaredNorm() / 2;
  std::vector<int> labels;
  for (Eigen::Index first = 0; first < points.cols(); first += batch) {
    Eigen::MatrixX<S> scores = dense::column_products<S>(
        centres, points.middleCols(first, std::min(batch, points.cols() - first)));
    for (Eigen::Index i = 0; i < scores.cols(); ++i) {
      update_each(scores.col(i), std::minus{}, offsets);
      const S* own = &scores(0, i);
      const S top = scores.col(i).maxCoeff();  // on lanes, unlike a search for its place
      labels.push_back(static_cast<int>(std::find(own, own + scores.rows() - 1, top) - own));
    }
  }
  return labels;
}

/// Moves each column of `centres` to the mean of the points with its label, if there are any.
template <class S>
Eigen::MatrixX<S> cluster_means(const Eigen::MatrixX<S>& points, std::span<const int> labels,
                                Eigen::MatrixX<S> centres) {
  std::vector<int> sizes(centres.cols());
  for (int i = 0; const int label : labels) {
    const S share = 1 / static_cast<S>(++sizes[label]);
    update_each(
        centres.col(label), [share](auto own, auto x) { return own + share * (x - own); },
        points.col(i++));
  }
  return centres;
}

namespace detail {

/// The columns that start as centres.
template <class S>
std::vector<int> spread_centres(const Eigen::MatrixX<S>& points, int count, Random& random) {
  const int size = static_cast<int>(points.cols());
  std::vector<int> centres;
  std::vector<double> distances(size);
  int chosen = random.below(size);
  for (int k = 0; k < count; ++k) {
    centres.push_back(chosen);
    double total = 0;
    for (int i = 0; i < size; ++i) {
      const double distance = (points.col(i) - points.col(chosen)).squaredNorm();
      distances[i] = k == 0 ? distance : std::min(distances[i], distance);
      total += distances[i];
    }
    if (total == 0) break;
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
/// Distances are compared in the precision `S`.
template <class S = double>
Clusters kmeans(Eigen::MatrixXd points, int count, Random random = Random(), int iterations = 30) {
  require(points.cols() > 0 && count > 0, "k-means needs a point and a cluster");
  const Eigen::VectorXd mean = dense::centre_columns(points);  // keeps the inner products accurate
  const Eigen::MatrixX<S>& compared = points.cast<S>();
  Eigen::MatrixX<S> centres =
      dense::select_columns(points, detail::spread_centres(compared, count, random))
          .template cast<S>();
  std::vector<int> labels = nearest_centres(compared, centres);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    centres = cluster_means(compared, labels, std::move(centres));
    const std::vector<int> before = std::exchange(labels, nearest_centres(compared, centres));
    if (labels == before) break;
  }
  Clusters clusters{centres.template cast<double>(), std::move(labels)};
  for (Eigen::Index k = 0; k < centres.cols(); ++k)
    dense::add_scaled(clusters.centres.col(k), 1, mean);
  return clusters;
}

}  // namespace hypersample
