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
    for (Eigen::Index i = 0; i < descriptors.cols(); ++i, ++seen_) {
      if (seen_ == 0) sample_.resize(descriptors.rows(), 100L * words_);
      const int place = seen_ < sample_.cols() ? seen_ : random_.below(seen_ + 1);
      if (place < sample_.cols())
        std::copy_n(&descriptors(0, i), sample_.rows(), &sample_(0, place));
    }
  }

  /// It has fewer words than were asked for if there are fewer distinct descriptors.
  [[nodiscard]] Result<Codebook> learn() const {
    if (seen_ == 0) return Error{"there is nothing to see in any frame"};
    const Eigen::MatrixXd points =
        sample_.block(0, 0, sample_.rows(), std::min<Eigen::Index>(seen_, sample_.cols()));
    const auto [centres, labels] = kmeans<float>(points, words_, random_, 20);
    const double sum = dense::squared_distance(points, dense::select_columns(centres, labels));
    const auto spread = static_cast<float>(sum / static_cast<double>(points.cols()));
    return Codebook{kind_, centres.cast<float>(), std::max(spread, 1e-5F)};
  }

 private:
  FeatureKind kind_;
  int words_;
  Random random_;
  Eigen::MatrixXd sample_;
  int seen_ = 0;
};

}  // namespace hypersample
