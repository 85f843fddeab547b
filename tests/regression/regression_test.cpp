// The regressor's training, against dense formulas and finite differences.
#include "hypersample/learn/regressor.hpp"

#include "feature_cases.hpp"
#include "filter_cases.hpp"
#include "hypersample/density/gp_expert_mixture.hpp"
#include "hypersample/density/laws.hpp"
#include "test.hpp"

namespace regression_test {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using filter_cases::inverse;
using hs::dense::product;
using hs::dense::transposed;

MatrixXd noise(int rows, int columns, int seed) {
  hs::Random random(seed);
  MatrixXd values(rows, columns);
  for (int i = 0; i < values.size(); ++i) values(i) = random.normal<double>();
  return values;
}

/// Between the columns of `a` and `b`, from the textbook formulas.
MatrixXd kernel_matrix(const MatrixXd& a, const MatrixXd& b, const VectorXd& scales,
                       hs::GpKernel kernel) {
  MatrixXd matrix(a.cols(), b.cols());
  for (int i = 0; i < a.cols(); ++i) {
    for (int j = 0; j < b.cols(); ++j) {
      const double r = (a.col(i) - b.col(j)).cwiseProduct(scales).norm();
      const double s = std::sqrt(3.0) * r;
      matrix(i, j) = kernel == hs::GpKernel::rbf ? std::exp(-r * r / 2) : (1 + s) * std::exp(-s);
    }
  }
  return matrix;
}

/// A Gaussian process by its definition.
struct DenseProcess {
  MatrixXd x, y, covariance, precision;
  VectorXd amplitudes;

  DenseProcess(MatrixXd inputs, const MatrixXd& outputs, const VectorXd& mean,
               const hs::GpHyperparameters& p, hs::GpKernel kernel)
      : x(std::move(inputs)),
        y(outputs.colwise() - mean),
        covariance(kernel_matrix(x, x, p.scales, kernel)) {
    covariance.diagonal().array() += p.noise;
    precision = inverse(covariance);
    amplitudes =
        product(product(y, precision), transposed(y)).diagonal() / static_cast<double>(x.cols());
  }
};

TEST_CASE("the whitener and the inverse are Eigen's, on either side of each panel's size") {
  const int size = GENERATE(1, 8, 9, 45, 64, 65, 107, 450);
  const MatrixXd root = noise(size, size, 1);
  MatrixXd matrix = product(root, transposed(root));
  hs::dense::add_to_diagonal(matrix, 0.1);
  const MatrixXd whitener = hs::dense::whitener(matrix);
  const MatrixXd lower = matrix.llt().matrixL();
  CHECK(hs::dense::squared_distance(product(whitener, lower), hs::dense::isotropic(size, 1)) <
        1e-18);
  CHECK(hs::dense::squared_distance(hs::dense::inverse_from(whitener), inverse(matrix)) < 1e-16);
}

TEST_CASE("the likelihood is the dense one, and its gradient matches finite differences") {
  const auto kernel = GENERATE(hs::GpKernel::matern32, hs::GpKernel::rbf);
  const int size = GENERATE(3, 16, 70);
  const MatrixXd x = noise(11, size, 1);
  const MatrixXd y = noise(9, size, 2);
  const hs::GpHyperparameters p{0.2 * noise(11, 1, 3).array().exp(), 0.05};
  MatrixXd with_constant = MatrixXd::Constant(10, size, 0.1);
  with_constant.bottomRows(9) = y;
  hs::GpLikelihood likelihood(x, with_constant, kernel);

  const DenseProcess dense(x, y, y.rowwise().mean(), p, kernel);
  const double log_determinant =
      2 * dense.covariance.llt().matrixLLT().diagonal().array().log().sum();
  const double expected = (size * (dense.amplitudes.array() * 2 * std::numbers::pi).log().sum() +
                           9 * (log_determinant + size)) /
                          2;
  CHECK(likelihood(p) == Approx(expected).epsilon(1e-9));
  const VectorXd gradient = likelihood.gradient();
  for (int d = 0; d < 12; ++d) {
    const auto moved = [&](double step) {
      hs::GpHyperparameters other = p;
      (d < 11 ? other.scales[d] : other.noise) *= std::exp(step);
      return likelihood(other);
    };
    CHECK(gradient[d] == Approx((moved(1e-5) - moved(-1e-5)) / 2e-5).margin(1e-5));
  }
}

TEST_CASE("after rank-one moves, an expert predicts every row as a dense solve without it does") {
  hs::GpData data{noise(3, 20, 1), noise(2, 20, 2), hs::GpKernel::matern32, VectorXd::Ones(2)};
  hs::ExpertSupport support{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {VectorXd::Constant(3, 0.7), 0.1}};
  const VectorXd mean = data.outputs.leftCols(10).rowwise().mean();
  hs::MovableExpert expert(data, support);
  for (const int row : {12, 15, 19}) expert.add(row, expert.fit(row));
  for (const int row : {19, 3, 0}) expert.remove(row);
  for (int row = 0; row < 20; ++row) {
    std::vector<int> others = support.rows;
    std::erase(others, row);
    const DenseProcess dense(hs::dense::select_columns(data.inputs, others),
                             hs::dense::select_columns(data.outputs, others), mean,
                             support.parameters, data.kernel);
    const VectorXd k =
        kernel_matrix(dense.x, data.inputs.col(row), support.parameters.scales, data.kernel);
    const VectorXd solved = product(dense.precision, k);
    const auto fit = expert.fit(row);
    CHECK((fit.residual - data.outputs.col(row) + mean + product(dense.y, solved)).norm() < 1e-9);
    CHECK(fit.spread == Approx(1.1 - k.dot(solved)));
  }
}

TEST_CASE("a sweep keeps the cap, and removes experts without support") {
  hs::GpData data{noise(1, 90, 1), noise(1, 90, 2), hs::GpKernel::rbf, VectorXd::Ones(1)};
  data.outputs.leftCols(60).setZero();  // duplicates, which k-means cannot part
  std::vector<hs::ExpertSupport> supports;
  for (const auto& rows :
       hs::initial_groups(data.outputs, 9, 25, GENERATE(false, true), hs::Random())) {
    CHECK(rows.size() <= 25);
    supports.push_back({rows, {VectorXd::Ones(1), 0.5}});
  }
  const std::vector<double> flat(supports.size());
  CHECK(hs::GibbsSweep(data, supports, 25, [&](int) { return std::span(flat); }).run(hs::Random()) >
        0);
  std::vector<int> seen(90);
  for (const auto& support : supports) {
    CHECK((support.rows.size() >= 10 && support.rows.size() <= 25));
    for (const int row : support.rows) ++seen[row];
  }
  CHECK(supports.size() < flat.size());
  CHECK(seen == std::vector<int>(90, 1));
}

TEST_CASE("the gate meets the conditions for its optimum") {
  const MatrixXd x = noise(6, 90, 1);
  std::vector<int> labels(90);
  for (int i = 0; i < 90; ++i) x.col(i).head(3).maxCoeff(&labels[i]);
  const MatrixXd w = hs::fit_softmax(x, labels, 3, {.l1 = 4, .l2 = 3, .tolerance = 1e-13});
  MatrixXd padded = MatrixXd::Ones(7, 90);
  padded.topRows(6) = x;
  MatrixXd residuals = product(w, padded).array().exp();
  for (int i = 0; i < 90; ++i) {
    residuals.col(i) /= residuals.col(i).sum();
    residuals(labels[i], i) -= 1;
  }
  const MatrixXd gradient = product(residuals, transposed(padded));
  CHECK(gradient.col(6).norm() < 1e-3);
  for (int i = 0; i < 18; ++i) {
    if (w(i) == 0) CHECK(std::abs(gradient(i)) <= 4);
    if (w(i) != 0) CHECK(gradient(i) + 3 * w(i) == Approx(-std::copysign(4, w(i))).margin(1e-3));
  }
  CHECK((w.array() == 0).count() >= 6);
}

TEST_CASE("a packed mixture with a two-level gate predicts as its dense experts do") {
  constexpr int experts = 36;
  constexpr int size = 11;
  hs::GpData data{0.1 * noise(4, experts * size, 1), noise(3, experts * size, 2),
                  hs::GpKernel::matern32, VectorXd::Ones(3)};
  const MatrixXd centres = 8 * noise(4, experts, 3);
  std::vector<hs::ExpertSupport> supports(experts, {{}, {VectorXd::Constant(4, 3), 0.2}});
  std::vector<int> labels;
  for (int row = 0; row < experts * size; ++row) {
    labels.push_back(row % experts);
    supports[labels.back()].rows.push_back(row);
    data.inputs.col(row) += centres.col(labels.back());
  }
  const hs::Gate gate = hs::fit_gate(data.inputs, labels, experts, {.l1 = 0, .l2 = 0.1});
  const auto model = hs::pack_mixture(data, {false, VectorXd::Zero(4), {}}, supports, gate);
  CHECK(model.groups == 6);
  hs::GpPredictor<double> predictor(hs::view_of(model));
  hs::GpPrediction<double> prediction;
  for (int k = 0; k < experts; ++k) {
    REQUIRE(!predictor.predict({centres.col(k).data(), 4}, prediction));
    CHECK(hs::log_sum_exp(predictor.log_gate()) == Approx(0).margin(1e-12));
    const auto& pose = prediction.experts[0];
    REQUIRE(pose.expert == k);
    const MatrixXd y = hs::dense::select_columns(data.outputs, supports[k].rows);
    const DenseProcess dense(hs::dense::select_columns(data.inputs, supports[k].rows), y,
                             y.rowwise().mean(), supports[k].parameters, data.kernel);
    const VectorXd similar =
        kernel_matrix(dense.x, centres.col(k), supports[k].parameters.scales, data.kernel);
    const VectorXd solved = product(dense.precision, similar);
    CHECK(pose.mean[1] == Approx(y.row(1).mean() + dense.y.row(1).dot(solved)));
    CHECK(pose.variance[1] == Approx(dense.amplitudes[1] * (1.2 - similar.dot(solved))));
  }
  CHECK(predictor.predict(std::array{0.0, 0.0, std::nan(""), 0.0}, prediction).index == 2);
}

TEST_CASE("a bound mixture keeps the laws of a part density") {
  using Space = hs::RotationSpace<double>;
  STATIC_REQUIRE(hs::MadeOfGaussians<hs::GpExpertMixture<Space>>);
  hs::GpPrediction<double> prediction;
  for (const double side : {-0.05, 0.08}) {
    prediction.experts.push_back({0, std::log(side < 0 ? 0.7 : 0.3), {}, {}});
    prediction.experts.back().mean.assign(5, side);
    prediction.experts.back().variance.assign(5, 0.002);
  }
  const auto density = hs::GpExpertMixture<Space>::bound(prediction, 2);
  CHECK(Space::local({}, density.moments().mean)[0] == Approx(-0.011).margin(1e-4));
  CHECK(hs::check_density_laws(density, {{}, 0.004 * Eigen::Matrix3d::Identity()}, 5000)
            .message.empty());
}

/// Of four functions with different noise, two of which overlap; returns the true log density too.
std::tuple<MatrixXd, MatrixXd, double> four_functions(int count, hs::Random random) {
  constexpr std::array<double, 4> first{0, 35, 45, 80}, length{15, 25, 35, 20}, sd{7, 7, 4, 2};
  MatrixXd xs(1, count);
  MatrixXd ys(1, count);
  double log_density = 0;
  for (int i = 0; i < count; ++i) {
    const int k = random.below(4);
    const double x = xs(i) = first[k] + length[k] * random.uniform<double>();
    const std::array f{x * x / 4 - 40, x / 2 + 20 - hs::square(x - 18) / 16,
                       0.008 * std::pow(x - 60, 3) - 70, -std::sin(x / 4) - 6};
    ys(i) = f[k] + sd[k] * random.normal<double>();
    double joint = 0;
    double marginal = 0;
    for (int j = 0; j < 4; ++j) {
      if (x < first[j] || x > first[j] + length[j]) continue;
      marginal += 1 / length[j];
      joint += std::exp(-hs::square((ys(i) - f[j]) / sd[j]) / 2) / (sd[j] * length[j]);
    }
    log_density += std::log(joint / marginal / std::sqrt(2 * std::numbers::pi)) / count;
  }
  return {xs, ys, log_density};
}

TEST_CASE("Gibbs sampling comes within 0.2 of the true density of four functions") {
  const auto [x, y, unused] = four_functions(400, hs::Random(1));
  const auto tests = four_functions(1000, hs::Random(2));
  const auto shortfall = [&](const hs::Regressor& model) {
    const auto& [test_x, test_y, truth] = tests;
    hs::GpPredictor<double> predictor(hs::view_of(model.mixture));
    hs::GpPrediction<double> prediction;
    double sum = 0;
    for (int i = 0; i < 1000; ++i) {
      if (predictor.predict({&test_x(i), 1}, prediction)) FAIL();
      sum += prediction.log_density(0, test_y(i));
    }
    return truth - sum / 1000;
  };
  hs::MixtureOptions without;
  without.sweeps = 0;
  CHECK(shortfall(*hs::train_regressor(x, y)) < 0.2);
  CHECK(shortfall(*hs::train_regressor(x, y, {}, without)) > 0.3);
}

TEST_CASE("the dynamics recover a process, and do not learn the jump between sequences") {
  MatrixXd y = 0.1 * noise(1, 2000, 1);
  y(1000) = y(1001) = 50;
  for (int n = 2; n < 2000; ++n) {
    if (n / 2 != 500) y(n) += 1.6 * y(n - 1) - 0.8 * y(n - 2) + 1;
  }
  hs::Regressor model;
  hs::fit_pose_dynamics(y, *hs::sequences_from(std::array{1000}, 2000), model.dynamics,
                        model.paper);
  CHECK(model.dynamics.first[0] == Approx(1.6).margin(0.01));
  CHECK(model.dynamics.second[0] == Approx(-0.8).margin(0.01));
  CHECK(model.dynamics.offset[0] == Approx(1).margin(0.03));
  CHECK(model.dynamics.noise[0] == Approx(0.01).epsilon(0.1));
}

TEST_CASE("expectation maximisation finds a linear system's noise and decay") {
  MatrixXd state = noise(1, 600, 1);
  for (int n = 1; n < 600; ++n) state(n) += 0.7 * state(n - 1);
  const MatrixXd y = product(VectorXd::LinSpaced(5, 1, 2), state) + 0.5 * noise(5, 600, 2);
  const auto system = hs::fit_linear_system(y, std::array{hs::RowRange{0, 600}}, 1);
  CHECK(system.transition(0, 0) == Approx(0.7).margin(0.07));
  CHECK(system.noise.mean() == Approx(0.25).margin(0.03));
}

}  // namespace regression_test
