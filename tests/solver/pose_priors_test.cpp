#include "hypersample/solver/pose_priors.hpp"

#include "dense.hpp"

namespace pose_priors_test {

using dense::relative_error;

template <class Term>
Eigen::VectorXd cost_gradient(Term term) {
  const auto cost = [&](const Eigen::VectorXd& x) -> Eigen::VectorXd {
    return Eigen::VectorXd::Constant(1, term(dense::triple(x)).cost);
  };
  return dense::differentiate(3, cost).transpose();
}

TEST_CASE("a posture term is the Gauss-Newton model of its cost, inside and outside the limits") {
  hs::Random random(GENERATE(range(0, 40)));
  const hs::JointPrior<double> prior{
      test::random_rotation(random), test::random_matrix(random), {-0.5, -1, -0.2}, {0.4, 1, 2}};
  const hs::PostureTerm<double> posture(prior, 0.5);
  const hs::Quat<double> rotation = prior.mean * test::random_rotation(random, 2);

  const auto residual = [&](const Eigen::VectorXd& x) {
    const Eigen::Vector3d e = to_eigen(local(prior.mean, retract(rotation, dense::triple(x))));
    const Eigen::Vector3d limited =
        e.cwiseMax(to_eigen(prior.lower)).cwiseMin(to_eigen(prior.upper));
    Eigen::VectorXd result(6);
    result << to_eigen(2.0 * prior.covariance).llt().matrixL().solve(e),
        (e - limited) / hs::PostureTerm<double>::limit_deviation;
    return result;
  };
  const Eigen::MatrixXd jacobian = dense::differentiate(3, residual);
  const Eigen::MatrixXd information = jacobian.transpose() * jacobian;
  const auto [quadratic, cost] = posture(rotation);
  CHECK(cost == Approx(residual(Eigen::VectorXd::Zero(3)).squaredNorm() / 2));
  CHECK(relative_error(to_eigen(quadratic.information), information) < 1e-7);
  CHECK(relative_error(to_eigen(quadratic.gradient), cost_gradient([&](const auto& turn) {
                         return posture(retract(rotation, turn));
                       })) < 1e-7);
}

TEST_CASE("a prediction term's gradient is its cost's, and its step lands on the prediction") {
  hs::Random random(GENERATE(range(0, 20)));
  const hs::Vec3<double> offset = 3.0 * random.normal3<double>();
  const hs::Sym3<double> information = test::random_matrix(random);
  const auto term = [&](const hs::Vec3<double>& change) {
    const hs::StudentLoss<double, 3> loss{6};
    const auto [quadratic, squared] = hs::prediction_term(offset + change, information, loss);
    return hs::PriorTerm<double>{quadratic, loss.cost(squared)};
  };
  const auto [quadratic, cost] = term({});
  CHECK(cost == Approx(4.5 * std::log1p(dot(offset, information * offset) / 6)));
  CHECK(relative_error(to_eigen(quadratic.gradient), cost_gradient(term)) < 1e-7);
  CHECK(norm(quadratic.information * offset - quadratic.gradient) < 1e-12);
}

}  // namespace pose_priors_test
