// Descriptors and codebooks. Part of regression_test.cpp.
#pragma once

#include "hypersample/learn/codebook.hpp"
#include "test.hpp"

namespace feature_cases {

/// A bar through (centre, centre) in an image of 160 x 160.
inline std::vector<std::uint8_t> bar(double angle, int centre, double length) {
  std::vector<std::uint8_t> pixels(160 * 160);
  for (int i = 0; i < 160 * 160; ++i) {
    const int x = i % 160 - centre;
    const int y = i / 160 - centre;
    const bool inside = std::abs(x * std::cos(angle) + y * std::sin(angle)) < length &&
                        std::abs(y * std::cos(angle) - x * std::sin(angle)) < length / 4;
    pixels[i] = inside ? 255 : 0;
  }
  return pixels;
}

inline hs::FeatureFrame frame_of(const std::vector<std::uint8_t>& mask) {
  return {{mask.data(), 160, 160}, {}};
}

TEST_CASE("shape contexts are log-polar histograms") {
  hs::Random random;
  Eigen::Matrix2Xf points(2, 30);
  for (int i = 0; i < points.size(); ++i) points(i) = random.normal<float>();
  const float radius =
      2 * (points.colwise() - Eigen::Vector2f(points.rowwise().mean())).norm() / std::sqrt(30.0F);
  Eigen::MatrixXf expected = Eigen::MatrixXf::Zero(60, 30);
  for (int i = 0; i < 30; ++i) {
    for (int j = 0; j < 30; ++j) {
      const Eigen::Vector2f d = points.col(j) - points.col(i);
      if (i == j || d.norm() >= radius) continue;
      const int ring = std::max(0, static_cast<int>(5 + std::log2(d.norm() / radius)));
      expected(
          12 * ring + static_cast<int>(12 + std::atan2(d.y(), d.x()) * 6 / std::numbers::pi) % 12,
          i) += 1.0F / 29;
    }
  }
  CHECK((hs::shape_contexts(points) - expected).norm() < 1e-5F);
}

TEST_CASE("every kind of feature follows a shape's angle, not its place, its size or a speck") {
  hs::CodebookLearner learner(
      GENERATE(hs::FeatureKind::shape_context, hs::FeatureKind::sift, hs::FeatureKind::hmax), 12);
  const std::vector<std::uint8_t> blank(160 * 160);
  learner.add(frame_of(blank));
  CHECK(!learner.learn());
  for (const double angle : {0.3, 1.1, 2.0}) learner.add(frame_of(bar(angle, 80, 50)));
  const hs::Codebook codebook = *learner.learn();
  CHECK(codebook.valid());
  auto moved = bar(0.3, 95, 42);
  moved[5 * 160 + 5] = 255;
  const Eigen::VectorXd reference = *codebook.features(frame_of(bar(0.3, 80, 50)));
  CHECK(3 * (*codebook.features(frame_of(moved)) - reference).norm() <
        (*codebook.features(frame_of(bar(1.1, 80, 50))) - reference).norm());
  CHECK(!codebook.features(frame_of(blank)));
}

}  // namespace feature_cases
