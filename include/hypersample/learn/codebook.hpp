// Learns the words of a codebook by k-means on a sample of descriptors.
#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "hypersample/image/pose_features.hpp"
#include "hypersample/learn/detail/fit/kmeans.hpp"

namespace hypersample {

/// Keeps a uniform sample of the descriptors that it is shown, in bounded memory.
class CodebookLearner {
 public:
  explicit CodebookLearner(FeatureKind kind, int words = 100, Random random = Random())
      : kind_(kind), words_(words), random_(random) {
    require(words > 0, "a codebook needs a word");
  }

  void add(const FeatureFrame& frame) {
    const Eigen::MatrixXf descriptors = local_descriptors(kind_, frame);
    for (const auto& descriptor : descriptors.colwise()) {
      if (seen_ == 0) sample_.resize(descriptor.size(), 100 * words_);
      const int place = seen_ < sample_.cols() ? seen_ : random_.below(seen_ + 1);
      if (place < sample_.cols()) sample_.col(place) = descriptor;
      ++seen_;
    }
  }

  /// It has fewer words than were asked for if there are fewer distinct descriptors.
  [[nodiscard]] Result<Codebook> learn() const {
    if (seen_ == 0) return Error{"there is nothing to see in any frame"};
    const Eigen::MatrixXf points = sample_.leftCols(std::min<Eigen::Index>(seen_, sample_.cols()));
    const auto [centres, labels] = kmeans(points, words_, random_, 20);
    float sum = 0;
    for (int i = 0; const int label : labels)
      sum += (points.col(i++) - centres.col(label)).squaredNorm();
    return Codebook{kind_, centres, std::max(sum / static_cast<float>(points.cols()), 1e-5F)};
  }

 private:
  FeatureKind kind_;
  int words_;
  Random random_;
  Eigen::MatrixXf sample_;
  int seen_ = 0;
};

}  // namespace hypersample
