// From a frame to a feature vector: local descriptors, pooled over a codebook.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "hypersample/image/detail/hmax.hpp"
#include "hypersample/image/detail/patch_descriptors.hpp"
#include "hypersample/image/detail/shape_context.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

enum class FeatureKind : std::uint8_t { shape_context, sift, hmax };

/// Either view may be empty. With a mask, only the square around the silhouette is described: in
/// the grey image if there is one, else in the mask itself. Without, the whole image is.
struct FeatureFrame {
  MaskView mask;
  ImageView<std::uint8_t> image;
};

/// A column per descriptor; none if there is nothing to see. Shape contexts read the mask alone.
inline Eigen::MatrixXf local_descriptors(FeatureKind kind, const FeatureFrame& frame) {
  const Eigen::Matrix2Xf outline = outline_points(frame.mask);
  if (kind == FeatureKind::shape_context) return shape_contexts(outline);
  if (frame.mask.empty() ? frame.image.empty() : outline.cols() == 0) return {};
  Canvas canvas;
  if (frame.mask.empty()) {
    canvas = resample(frame.image, {0, 0, frame.image.width, frame.image.height}, 192, false);
  } else {
    const Eigen::Vector2f low = outline.rowwise().minCoeff();
    const Eigen::Vector2f high = outline.rowwise().maxCoeff();
    const Eigen::Vector2i centre = ((low + high) / 2).cast<int>();
    const int half = static_cast<int>(0.62F * (high - low).maxCoeff()) + 1;
    const bool binary = frame.image.empty();
    canvas = resample(binary ? frame.mask : frame.image,
                      {centre.x() - half, centre.y() - half, centre.x() + half, centre.y() + half},
                      96, binary);
  }
  return kind == FeatureKind::sift ? patch_descriptors(canvas) : hmax_patches(canvas);
}

struct Codebook {
  FeatureKind kind = FeatureKind::shape_context;
  Eigen::MatrixXf words;  ///< one per column
  float spread = 1;       ///< the mean squared distance from a descriptor to its word

  template <class Visit, class... Models>
  static void for_each_field(Visit visit, Models&... models) {
    visit("kind", models.kind...);
    visit("words", models.words...);
    visit("spread", models.spread...);
  }

  [[nodiscard]] bool valid() const {
    constexpr std::array sizes{shape_context_size, patch_descriptor_size, hmax_patch_size};
    return kind <= FeatureKind::hmax && words.rows() == sizes[static_cast<int>(kind)] &&
           words.cols() > 0 && spread > 0;
  }

  /// A feature per word. In a bag of words, each descriptor shares one vote among the words near
  /// it, and the votes sum to one. In HMAX, a word responds to the patch most like it (S2 and C2).
  [[nodiscard]] Result<Eigen::VectorXd> pool(const Eigen::MatrixXf& descriptors) const {
    if (descriptors.cols() == 0) return Error{"there is nothing to see in the frame"};
    require(descriptors.rows() == words.rows(), "the codebook is for another kind of descriptor");
    const Eigen::MatrixXf products = words.transpose() * descriptors;
    const Eigen::ArrayXf norms = words.colwise().squaredNorm().transpose();
    Eigen::ArrayXf pooled = Eigen::ArrayXf::Zero(words.cols());
    Eigen::ArrayXf votes;
    for (Eigen::Index i = 0; i < descriptors.cols(); ++i) {
      votes = (2 * products.col(i).array() - norms - descriptors.col(i).squaredNorm()) / spread;
      if (kind == FeatureKind::hmax) {
        pooled = pooled.max((votes / 2).max(-50.0F).exp());
      } else {
        votes = (2 * (votes - votes.maxCoeff())).max(-50.0F).exp();
        pooled += votes / (votes.sum() * static_cast<float>(descriptors.cols()));
      }
    }
    return Eigen::VectorXd(pooled.cast<double>());
  }

  [[nodiscard]] Result<Eigen::VectorXd> features(const FeatureFrame& frame) const {
    return pool(local_descriptors(kind, frame));
  }
};

}  // namespace hypersample
