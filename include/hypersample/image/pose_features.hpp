// From a frame to a feature vector: local descriptors, pooled over a codebook.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "hypersample/image/detail/hmax.hpp"
#include "hypersample/image/detail/patch_descriptors.hpp"
#include "hypersample/image/detail/shape_context.hpp"
#include "hypersample/math/detail/dense.hpp"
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
  const Eigen::MatrixXf outline = outline_points(frame.mask);
  if (kind == FeatureKind::shape_context) return shape_contexts(outline);
  if (frame.mask.empty() ? frame.image.empty() : outline.cols() == 0) return {};
  Canvas canvas;
  if (frame.mask.empty()) {
    canvas = resample(frame.image, {0, 0, frame.image.width, frame.image.height}, 192, false);
  } else {
    Vec2<float> low{outline(0, 0), outline(1, 0)};
    Vec2<float> high = low;
    for (Eigen::Index i = 0; i < outline.cols(); ++i) {
      low = {min(outline(0, i), low.x), min(outline(1, i), low.y)};
      high = {max(outline(0, i), high.x), max(outline(1, i), high.y)};
    }
    const auto [x, y] = cast<int>(0.5F * (low + high));
    const int half = static_cast<int>(0.62F * max(high.x - low.x, high.y - low.y)) + 1;
    const bool binary = frame.image.empty();
    canvas = resample(binary ? frame.mask : frame.image, {x - half, y - half, x + half, y + half},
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
    const Eigen::MatrixXf products = dense::column_products<float>(words, descriptors);
    const Eigen::Index count = words.cols();
    Eigen::VectorXf norms(count);
    for (Eigen::Index k = 0; k < count; ++k) norms[k] = words.col(k).squaredNorm();
    const auto kernel = [](auto x) { return exp(max(x, -50.0F)); };
    Eigen::VectorXf pooled = Eigen::VectorXf::Zero(count);
    Eigen::VectorXf votes(count);
    for (Eigen::Index i = 0; i < descriptors.cols(); ++i) {
      // Minus the squared distances, in units of the spread.
      const auto nearness = [own = descriptors.col(i).squaredNorm(), unit = 1 / spread](
                                auto, auto product, auto norm) {
        return (2 * product - norm - own) * unit;
      };
      update_each(votes, nearness, products.col(i), norms);
      if (kind == FeatureKind::hmax) {
        update_each(pooled, [&](auto most, auto x) { return max(most, kernel(0.5F * x)); }, votes);
      } else {
        update_each(votes, [&, top = votes.maxCoeff()](auto x) { return kernel(2 * (x - top)); });
        const float share = 1 / (votes.sum() * static_cast<float>(descriptors.cols()));
        update_each(pooled, [share](auto sum, auto x) { return sum + share * x; }, votes);
      }
    }
    return Eigen::VectorXd(pooled.cast<double>());
  }

  [[nodiscard]] Result<Eigen::VectorXd> features(const FeatureFrame& frame) const {
    return pool(local_descriptors(kind, frame));
  }
};

}  // namespace hypersample
