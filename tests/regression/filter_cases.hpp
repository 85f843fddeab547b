// The filters, against dense solves and sequences with a known answer. Part of regression_test.cpp,
// so that Eigen's solvers are compiled once.
#pragma once

#include <Eigen/Cholesky>

#include "hypersample/pipeline/regressor.hpp"
#include "test.hpp"

namespace filter_cases {

using Pose = hs::ExpertPose<double>;
using Prediction = hs::GpPrediction<double>;

inline hs::Regressor one_output_model() {
  hs::Regressor model;
  model.dynamics = {{1.5}, {-0.6}, {0.1}, {0.04}, {1}, {2}, {1.8}, 1, 1, 1};
  model.paper = {std::vector<double>(9), {0}, 1e6};
  return model;
}

inline void add_expert(Prediction& prediction, int expert, double weight, double mean,
                       double variance) {
  prediction.experts.push_back({expert, std::log(weight), {}, {}});
  prediction.experts.back().mean.push_back(mean);
  prediction.experts.back().variance.push_back(variance);
}

inline hs::PoseSequence filtered(const hs::Regressor& model, std::span<const Prediction> frames,
                                 const hs::FilterOptions& options = {}) {
  const std::array sequences{hs::RowRange{0, static_cast<int>(frames.size())}};
  return hs::filter_sequences(
      model, sequences, [&](int n) -> const Prediction& { return frames[n]; }, options);
}

inline std::vector<Prediction> lone_expert(int count) {
  hs::Random random;
  std::vector<Prediction> frames(count);
  for (auto& frame : frames)
    add_expert(frame, 0, 1, random.normal<double>(), 0.1 + random.uniform<double>());
  return frames;
}

/// By Eigen, as an oracle.
inline Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix) {
  Eigen::MatrixXd root = hs::dense::isotropic(matrix.rows(), 1);
  matrix.llt().matrixL().solveInPlace(root);
  return hs::dense::product(hs::dense::transposed(root), root);
}

/// A Gaussian over a vector, built from factors N(row . x; value, variance).
struct DenseChain {
  Eigen::MatrixXd information;
  Eigen::VectorXd pull;

  explicit DenseChain(int size)
      : information(Eigen::MatrixXd::Zero(size, size)), pull(Eigen::VectorXd::Zero(size)) {}

  void add(int first, const std::vector<double>& row, double value, double variance) {
    for (int i = 0; i < std::ssize(row); ++i) {
      pull[first + i] += row[i] * value / variance;
      for (int j = 0; j < std::ssize(row); ++j)
        information(first + i, first + j) += row[i] * row[j] / variance;
    }
  }
  void check(int index, const Pose& pose, double noise = 0) const {
    const Eigen::MatrixXd covariance = inverse(information);
    CHECK(pose.mean[0] == Approx(covariance.col(index).dot(pull)));
    CHECK(pose.variance[0] == Approx(covariance(index, index) + noise));
  }
};

TEST_CASE("with one expert, the filter at any lag is a dense solve of the frames it has seen") {
  const int lag = GENERATE(0, 3, 50, hs::whole_sequence);
  const auto frames = lone_expert(12);
  const auto poses = filtered(one_output_model(), frames, {.lag = lag});
  REQUIRE(poses.size() == 12);
  for (int n = 0; n < 12; ++n) {
    const int seen = std::min(12, n + 1 + std::min(lag, 12));
    DenseChain chain(seen + 2);
    chain.add(0, {1}, 1, 2);
    chain.add(0, {-0.9, 1}, 0.1, 2 * (1 - 0.81));
    for (int k = 0; k < seen; ++k) {
      chain.add(k, {0.6, -1.5, 1}, 0.1, 0.04);
      chain.add(k + 2, {1}, frames[k].experts[0].mean[0], frames[k].experts[0].variance[0]);
    }
    chain.check(n + 2, poses[n]);
  }
}

TEST_CASE("the linear system's smoother is a dense solve") {
  hs::Regressor model = one_output_model();
  const auto scalar = [](double value) { return Eigen::MatrixXd::Constant(1, 1, value); };
  model.lds = {scalar(0.8), scalar(0.3), scalar(1), Eigen::VectorXd::Zero(1),
               Eigen::VectorXd::Constant(1, 0.5)};
  const auto frames = lone_expert(8);
  DenseChain chain(8);
  chain.add(0, {1}, 0, 1);
  for (int n = 0; n < 8; ++n) {
    if (n > 0) chain.add(n - 1, {-0.8, 1}, 0, 0.3);
    chain.add(n, {1}, frames[n].experts[0].mean[0], 0.5);
  }
  for (int n = 0; const Pose& pose : filtered(model, frames, {hs::FilterKind::lds}))
    chain.check(n++, pose, 0.5);
}

TEST_CASE("the dynamics overrule a gate that strays, which as printed they cannot") {
  std::vector<Prediction> frames(20);
  for (int n = 0; n < 20; ++n) {
    if (n == 10) add_expert(frames[n], 3, 0.9, -4, 0.05);
    add_expert(frames[n], 7, n == 10 ? 0.1 : 0.999, 1, 0.05);
    if (n != 10) add_expert(frames[n], 3, 0.001, -4, 0.05);
  }
  const hs::Regressor model = one_output_model();
  for (const Pose& pose : filtered(model, frames, {.lag = GENERATE(0, hs::whole_sequence)})) {
    CHECK(pose.expert == 7);
    CHECK(pose.mean[0] == Approx(1).margin(0.01));
  }
  CHECK(filtered(model, frames, {hs::FilterKind::none})[10].mean[0] == Approx(-3.5));
  const Pose printed = filtered(model, frames, {hs::FilterKind::paper})[10];
  CHECK(printed.expert == 3);
  CHECK(printed.mean[0] == Approx((1 / 0.04 - 4 / 0.05) / (1 / 0.04 + 1 / 0.05)).margin(0.5));
}

}  // namespace filter_cases
