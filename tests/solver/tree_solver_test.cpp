#include "dense.hpp"
#include "hypersample/solver/shape_equations.hpp"

namespace tree_solver_test {

using dense::relative_error;

/// A different pose with different terms in each lane of `L`, and their dense equations.
template <class L>
struct Problems {
  using S = hs::ScalarOf<L>;
  static constexpr double tolerance = std::is_same_v<S, float> ? 1e-3 : 1e-7;

  explicit Problems(int seed)
      : random(seed),
        exact(test::random_body<double>(random.fork(0), seed % 3 > 0)),
        body(test::random_body<S>(random.fork(0), seed % 3 > 0)) {
    hs::Pose<L> poses;
    poses.rotations.resize(skeleton.part_count());
    for (int lane = 0; lane < hs::lane_count<L>; ++lane) {
      const hs::Pose<double> pose = test::random_pose(skeleton.part_count(), random);
      oracles.emplace_back(exact, pose);
      insert(poses.position, lane, hs::cast<S>(pose.position));
      for (int i = 0; i < skeleton.part_count(); ++i) {
        insert(poses.rotations[i], lane, hs::cast<S>(pose.rotations[i]));
      }
    }
    placed = kinematics.place(skeleton, poses);
    solver.begin(placed);
  }

  /// Some sites and capsules get several terms, and some none.
  template <class Sink>
  void eliminate(Sink& sink) {
    for (int i = 0; i < 2 * skeleton.part_count(); ++i) {
      const int site = random.below(skeleton.site_count());
      const auto [information, gradient] = quadratic([&](dense::Equations& oracle, const auto& q) {
        oracle(hs::PointTerm<double>{site, q.information, q.gradient});
      });
      sink(hs::PointTerm<L>{site, information, gradient});
      sink(surface(random.below(skeleton.capsule_count())));
    }
    solver.set_position_prior(prior(0));
    for (int i = 0; i < skeleton.part_count(); ++i) solver.set_joint_prior(i, prior(i + 1));
    solver.eliminate();
  }

  template <class Tell>
  hs::Quadratic<L> quadratic(Tell tell) {
    hs::Quadratic<L> result;
    for (int lane = 0; lane < hs::lane_count<L>; ++lane) {
      const hs::Quadratic<double> own{test::random_matrix(random), random.normal3<double>()};
      insert(result.information, lane, hs::cast<S>(own.information));
      insert(result.gradient, lane, hs::cast<S>(own.gradient));
      tell(oracles[lane], own);
    }
    return result;
  }

  hs::Quadratic<L> prior(int block) {
    return quadratic([&](dense::Equations& oracle, const hs::Quadratic<double>& own) {
      oracle.information.block<3, 3>(3 * block, 3 * block) += to_eigen(own.information);
      oracle.gradient.segment<3>(3 * block) += to_eigen(own.gradient);
    });
  }

  hs::SurfaceTerm<L> surface(int capsule) {
    hs::SurfaceTerm<L> result{capsule, {}, {}, {}, {}};
    for (int lane = 0; lane < hs::lane_count<L>; ++lane) {
      const hs::SurfaceTerm<double> own{capsule, random.uniform<double>(),
                                        normalised(random.normal3<double>()),
                                        random.normal<double>(), 5.0 * random.below(3)};
      hs::set_lane(result.along, lane, static_cast<S>(own.along));
      insert(result.normal, lane, hs::cast<S>(own.normal));
      hs::set_lane(result.gap, lane, static_cast<S>(own.gap));
      hs::set_lane(result.weight, lane, static_cast<S>(own.weight));
      oracles[lane](own);
    }
    return result;
  }

  hs::Random random;
  hs::Body<double> exact;
  hs::Body<S> body;
  hs::Skeleton<S> skeleton = body.skeleton();
  hs::Kinematics<L> kinematics;
  hs::PlacedPose<L> placed;
  hs::TreeSolver<L> solver;
  std::vector<dense::Equations> oracles;
};

using FloatLanes = hs::NativeLanes<float>;
using DoubleLanes = hs::NativeLanes<double>;

TEMPLATE_TEST_CASE("the tree solve equals the dense solve", "", float, double, FloatLanes,
                   DoubleLanes) {
  const int seed = GENERATE(range(0, 25));
  CAPTURE(seed);
  Problems<TestType> problems(seed);
  constexpr double tolerance = Problems<TestType>::tolerance;
  auto& solver = problems.solver;
  problems.eliminate(solver);
  const TestType decrease = solver.decrease();
  const TestType log_determinant = solver.log_determinant();
  std::vector<hs::Vec3<TestType>> steps(problems.skeleton.part_count() + 1);
  std::vector<hs::Sym3<TestType>> covariances(steps.size());
  steps[0] = solver.substitute([&](int part, const auto& turn) { steps[part + 1] = turn; });
  covariances[0] = solver.spread([&](int part, const auto& own) { covariances[part + 1] = own; });

  for (int lane = 0; lane < hs::lane_count<TestType>; ++lane) {
    const dense::Equations& oracle = problems.oracles[lane];
    const int size = oracle.pose_size;
    const Eigen::PartialPivLU<Eigen::MatrixXd> factor(oracle.information.topLeftCorner(size, size));
    const Eigen::MatrixXd covariance = factor.inverse();
    const Eigen::VectorXd step = -covariance * oracle.gradient.head(size);
    CHECK(hs::get_lane(decrease, lane) ==
          Approx(-step.dot(oracle.gradient.head(size)) / 2).epsilon(tolerance));
    CHECK(hs::get_lane(log_determinant, lane) ==
          Approx(std::log(factor.determinant())).epsilon(0).margin(tolerance));
    for (int i = 0; i < std::ssize(steps); ++i) {
      CHECK(relative_error(to_eigen(extract(steps[i], lane)), step.segment<3>(3 * i)) < tolerance);
      CHECK(relative_error(to_eigen(extract(covariances[i], lane)),
                           covariance.block<3, 3>(3 * i, 3 * i)) < tolerance);
    }
    for (int site = 0; site < problems.skeleton.site_count(); ++site) {
      const Eigen::MatrixXd rows = oracle.site_jacobian(site).leftCols(size);
      const Eigen::MatrixXd expected = rows * covariance * rows.transpose();
      CHECK(relative_error(to_eigen(extract(solver.site_covariance(site), lane)), expected) <
            tolerance);
    }
  }
}

TEMPLATE_TEST_CASE("the shape's equations are the dense Schur complement", "", double, FloatLanes) {
  const int seed = GENERATE(range(0, 25));
  CAPTURE(seed);
  Problems<TestType> problems(seed);
  const int lane = seed % hs::lane_count<TestType>;
  const auto is_free = [&](int k) { return seed % 2 == 0 || (k + seed) % 5 != 0; };
  hs::ShapeEquations<TestType, hs::BodySize{}> equations;
  equations.begin(problems.skeleton, problems.solver, lane, is_free);
  problems.eliminate(equations);
  equations.reduce(problems.placed);

  const dense::Equations& oracle = problems.oracles[lane];
  const int size = oracle.pose_size;
  const auto count = std::ssize(problems.skeleton.shape);
  const Eigen::MatrixXd coupling = oracle.information.bottomLeftCorner(count, size);
  const Eigen::MatrixXd gain = coupling * oracle.information.topLeftCorner(size, size).inverse();
  Eigen::MatrixXd information =
      oracle.information.bottomRightCorner(count, count) - gain * coupling.transpose();
  Eigen::VectorXd gradient = oracle.gradient.tail(count) - gain * oracle.gradient.head(size);
  const double tolerance = Problems<TestType>::tolerance * information.norm();

  const std::span<const int> rows = equations.parameters();
  CHECK(std::ranges::all_of(rows, is_free));
  for (int i = 0; i < std::ssize(rows); ++i) {
    gradient[rows[i]] -= equations.system.right()[i];
    for (int j = 0; j <= i; ++j) {
      information(rows[j], rows[i]) = information(rows[i], rows[j]) -= equations.system.row(j)[i];
    }
  }
  for (int k = 0; k < count; ++k) {
    if (is_free(k)) continue;
    information.row(k).setZero();
    information.col(k).setZero();
    gradient[k] = 0;
  }
  CHECK(information.norm() < tolerance);
  CHECK(gradient.norm() < tolerance);
}

}  // namespace tree_solver_test
