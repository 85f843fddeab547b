#include <Eigen/Dense>

#include "hypersample/math/detail/chain_solver.hpp"
#include "hypersample/solver/dense_equations.hpp"
#include "random_body.hpp"
#include "test.hpp"

namespace equations_test {

Eigen::MatrixXd random_dense(hs::Random& random, int rows, int columns) {
  return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return random.normal<double>(); });
}

/// A site's derivatives in the unknowns, by central differences.
Eigen::MatrixXd site_jacobian(const hs::Skeleton<double>& skeleton, const hs::Pose<double>& pose,
                              int site) {
  constexpr double step = 1e-5;
  Eigen::MatrixXd jacobian(3, 3 * (skeleton.part_count() + 1));
  for (int column = 0; column < jacobian.cols(); ++column) {
    const auto moved = [&](double amount) {
      const auto delta =
          hs::from_eigen(Eigen::Vector3d(amount * Eigen::Vector3d::Unit(column % 3)));
      hs::Pose<double> other = pose;
      if (column < 3) {
        other.position += delta;
      } else {
        other.rotations[column / 3 - 1] = retract(other.rotations[column / 3 - 1], delta);
      }
      return to_eigen(hs::Kinematics<double>().place(skeleton, other).sites[site]);
    };
    jacobian.col(column) = (moved(step) - moved(-step)) / (2 * step);
  }
  return jacobian;
}

TEST_CASE("the chain solver equals a dense solve") {
  const int frames = GENERATE(1, 2, 3, 4, 40);
  const int groups = GENERATE(1, 3);
  hs::Random random(10 * frames + groups);
  const int size = 3 * groups;
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(frames * size, frames * size);
  const Eigen::VectorXd gradient = random_dense(random, frames * size, 1);
  hs::ChainSolver chain;
  chain.reset(frames, groups);
  for (int t = 0; t < frames; ++t) {
    const Eigen::MatrixXd root = random_dense(random, size, size);
    chain[t].information = root.lazyProduct(root.transpose());
    chain[t].information.diagonal().array() += 15;
    chain[t].gradient = gradient.segment(t * size, size);
    matrix.block(t * size, t * size, size, size) = chain[t].information;
    for (int lag = 1; lag <= std::min(t, 2); ++lag) {
      for (int g = 0; g < groups; ++g) {
        const auto tie = (lag == 1 ? -1.0 : 0.5) * test::random_matrix(random);
        (lag == 1 ? chain[t].to_last : chain[t].to_second_last)[g] = tie;
        matrix.block<3, 3>(t * size + 3 * g, (t - lag) * size + 3 * g) = to_eigen(tie);
        matrix.block<3, 3>((t - lag) * size + 3 * g, t * size + 3 * g) = to_eigen(tie);
      }
    }
  }
  const Eigen::MatrixXd inverse = matrix.inverse();
  const Eigen::VectorXd step = -inverse.lazyProduct(gradient);

  chain.solve();
  for (int t = 0; t < frames; ++t)
    CHECK(chain[t].step.isApprox(step.segment(t * size, size), 1e-9));
}

TEST_CASE("a long, stiff chain keeps its precision") {
  // Second differences of weight 1e5 over frames of weight 1. Far from the ends, the response
  // to a unit pull is the integral of the inverse spectrum.
  constexpr int frames = 600;
  constexpr double stiffness = 1e5;
  hs::Random random(1);
  const Eigen::Matrix3d axes = to_eigen(test::random_rotation(random).matrix());
  const Eigen::Matrix3d own = axes * Eigen::Vector3d(1, 3, 9).asDiagonal() * axes.transpose();
  hs::ChainSolver chain;
  chain.reset(frames, 1);
  for (int t = 0; t < frames; ++t) {
    chain[t].information = own + 6 * stiffness * Eigen::Matrix3d::Identity();
    chain[t].to_last[0] = hs::Sym3<double>::isotropic(-4 * stiffness);
    chain[t].to_second_last[0] = hs::Sym3<double>::isotropic(stiffness);
  }
  double expected = 0;
  for (int i = 0; i < 10000; ++i) {
    const double bend = hs::square(2 - 2 * std::cos(std::numbers::pi * (i + 0.5) / 10000));
    for (const double weight : {1, 3, 9}) expected += 1e-4 / (weight + stiffness * bend);
  }
  const Eigen::Vector3d pull = axes * Eigen::Vector3d::Ones();
  chain[frames / 2].gradient = pull;
  chain.solve();
  const double found = -pull.dot(chain[frames / 2].step);
  CHECK(found == Approx(expected).epsilon(1e-6));
}

TEST_CASE("dense equations follow from finite differences") {
  hs::Random random(GENERATE(range(0, 8)));
  const auto body = test::random_body<double>(random.fork(0), true);
  const hs::Skeleton<double> skeleton = body.skeleton();
  const hs::Pose<double> pose = test::random_pose(skeleton.part_count(), random);
  hs::Kinematics<double> kinematics;
  const hs::PlacedPose<double> placed = kinematics.place(skeleton, pose);
  const int size = 3 * (skeleton.part_count() + 1);

  hs::TreeSolver<double> terms;
  terms.begin(placed);
  Eigen::MatrixXd information = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(size);
  for (int site = 0; site < skeleton.site_count(); ++site) {
    const hs::PointTerm<double> term{site, test::random_matrix(random), random.normal3<double>()};
    terms(term);
    const Eigen::MatrixXd jacobian = site_jacobian(skeleton, pose, site);
    const Eigen::MatrixXd back = jacobian.transpose();
    information -= back * Eigen::MatrixXd(Eigen::MatrixXd(to_eigen(term.information)) * jacobian);
    gradient -= back.lazyProduct(to_eigen(term.gradient));
  }
  add_dense(placed, terms, information, gradient);
  CHECK(information.norm() < 1e-6);
  CHECK(gradient.norm() < 1e-6);
}

}  // namespace equations_test
