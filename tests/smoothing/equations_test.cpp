#include <Eigen/Core>

#include "hypersample/math/detail/band_solver.hpp"
#include "hypersample/solver/pose_columns.hpp"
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

TEST_CASE("the band solver solves its equations") {
  const int groups = GENERATE(1, 2, 5, 70);
  const int reach = GENERATE(1, 2, 9, 20, 30);
  hs::Random random(100 * groups + reach);
  Eigen::MatrixXd matrix = random_dense(random, 3 * groups, 3 * groups);
  for (int i = 0; i < matrix.rows(); ++i) {
    matrix(i, i) += 40;
    for (int j = 0; j < i; ++j) matrix(i, j) = matrix(j, i) *= i / 3 - j / 3 <= reach ? 1 : 0;
  }
  const Eigen::VectorXd gradient = random_dense(random, 3 * groups, 1);
  hs::BandSolver<double> band;
  for (int use = 0; use < 2; ++use) {
    band.reset(groups, reach);
    for (Eigen::Index g = 0; g < groups; ++g) {
      for (int below = 0; below <= reach && g + below < groups; ++below) {
        band.add(below, hs::from_eigen(matrix.block<3, 3>(3 * (g + below), 3 * g)));
      }
      band.eliminate(hs::from_eigen(gradient.segment<3>(3 * g)));
    }
    const std::span<const double> steps = band.substitute();
    const Eigen::VectorXd step = Eigen::VectorXd::Map(steps.data(), std::ssize(steps));
    CHECK((matrix.lazyProduct(step) + gradient).norm() < 1e-12);
    CHECK(band.squared_step() == Approx(-step.dot(gradient)));
  }
}

TEST_CASE("a long, stiff chain keeps its precision") {
  // Second differences of weight 1e5 over frames of weight 1. Far from the ends, the response
  // to a unit pull is the integral of the inverse spectrum.
  constexpr int frames = 600;
  constexpr double stiffness = 1e5;
  hs::Random random(1);
  const Eigen::Matrix3d axes = to_eigen(test::random_rotation(random).matrix());
  const Eigen::Matrix3d own = axes * Eigen::Vector3d(1, 3, 9).asDiagonal() * axes.transpose();
  const Eigen::Vector3d pull = axes * Eigen::Vector3d::Ones();
  hs::BandSolver<float> band;
  band.reset(frames, 2);
  for (int t = 0; t < frames; ++t) {
    band.add(0, hs::from_eigen(own));
    for (int below = 0; const double tie : {6, -4, 1}) {
      if (t + below < frames) band.add(below++, tie * stiffness * hs::Mat3<double>::identity());
    }
    band.eliminate(t == frames / 2 ? hs::from_eigen(pull) : hs::Vec3<double>{});
  }
  double expected = 0;
  for (int i = 0; i < 10000; ++i) {
    const double bend = hs::square(2 - 2 * std::cos(std::numbers::pi * (i + 0.5) / 10000));
    for (const double weight : {1, 3, 9}) expected += 1e-4 / (weight + stiffness * bend);
  }
  const Eigen::Vector3f step(&band.substitute()[3 * frames / 2]);
  CHECK(-pull.dot(step.cast<double>()) == Approx(expected).epsilon(1e-4));
}

TEST_CASE("a frame's columns follow from finite differences") {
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
  const auto tie = [&](Eigen::Index column, Eigen::Index row, const hs::Mat3<double>& block) {
    information.block<3, 3>(3 * row, 3 * column) += to_eigen(block);
    if (row != column) information.block<3, 3>(3 * column, 3 * row) += to_eigen(transposed(block));
  };
  each_column(placed, terms, tie, [&](Eigen::Index group, const hs::Quadratic<double>& own) {
    tie(group, group, own.information.full());
    gradient.segment<3>(3 * group) += to_eigen(own.gradient);
  });
  CHECK(information.norm() < 1e-6);
  CHECK(gradient.norm() < 1e-6);
}

}  // namespace equations_test
