#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/math/detail/symmetric_system.hpp"
#include "hypersample/math/random.hpp"
#include "hypersample/math/rotation.hpp"
#include "test.hpp"

namespace algebra_test {

using Vector = hs::Vec3<double>;
using Matrix = hs::Mat3<double>;
using Rotation = hs::Quat<double>;

/// Each test runs for several seeds.
struct Draws {
  hs::Random random{static_cast<std::uint64_t>(GENERATE(range(0, 20)))};

  Vector vector() { return random.normal3<double>(); }
  Matrix matrix() { return {vector(), vector(), vector()}; }
  Rotation rotation() { return hs::turn_about(normalised(vector()), 6 * random.uniform<double>()); }
  hs::Sym3<double> covariance() {
    return congruence(matrix(), hs::Sym3<double>::isotropic(1)) + hs::Sym3<double>::isotropic(0.1);
  }
};

template <class Ours, class Theirs>
bool same(const Ours& ours, const Theirs& theirs, double tolerance = 1e-11) {
  return (to_eigen(ours) - theirs).norm() < tolerance;
}

TEST_CASE_METHOD(Draws, "vectors and matrices agree with Eigen") {
  const Vector u = vector();
  const Vector v = vector();
  const Matrix a = matrix();
  const Matrix b = matrix();
  const hs::Sym3<double> s = covariance();
  const Eigen::Vector3d eu = to_eigen(u);
  const Eigen::Vector3d ev = to_eigen(v);
  const Eigen::Matrix3d ea = to_eigen(a);
  const Eigen::Matrix3d eb = to_eigen(b);
  const Eigen::Matrix3d es = to_eigen(s);
  CHECK(dot(u, v) == Approx(eu.dot(ev)));
  CHECK(same(cross(u, v), eu.cross(ev)));
  CHECK(same(normalised(2.0 * u - v), (2 * eu - ev).normalized()));
  CHECK(same(a * u, ea * eu));
  CHECK(same(a * transposed(b) - a + b, ea * eb.transpose() - ea + eb));
  CHECK(same(cross(u, a) * v, eu.cross(ea * ev)));
  CHECK(same(hs::from_eigen(ea), ea));
  CHECK(same(hs::Sym3<double>::outer(u, u) - 2.0 * s, eu * eu.transpose() - 2 * es));
  CHECK(same(congruence(a, s), ea * es * ea.transpose()));
  CHECK(trace(s) == Approx(es.trace()));
}

TEST_CASE_METHOD(Draws, "the closed-form Cholesky agrees with Eigen's") {
  const hs::Sym3<double> m = covariance();
  const Vector v = vector();
  const hs::Cholesky3<double> ours(m);
  const Eigen::Matrix3d lower = to_eigen(m).llt().matrixL();
  CHECK(same(ours.colour(v), lower * to_eigen(v)));
  CHECK(same(ours.whiten(v), lower.inverse() * to_eigen(v)));
  CHECK(same(ours.whitener(), lower.inverse()));
  CHECK(same(ours.inverse(), to_eigen(m).inverse()));
  CHECK(ours.log_determinant() == Approx(std::log(to_eigen(m).determinant())));
}

TEMPLATE_TEST_CASE("the Cholesky of a singular matrix stays finite", "", float, double) {
  using Sym = hs::Sym3<TestType>;
  for (const Sym& m : {Sym::outer({1, 2, 3}, {1, 2, 3}), Sym::outer({0, 1, 0}, {0, 1, 0}), Sym{}}) {
    const hs::Cholesky3<TestType> factor(m);
    CHECK(to_eigen(factor.inverse()).allFinite());
    CHECK(to_eigen(factor.colour({1, 1, 1})).allFinite());
    CHECK(std::isfinite(factor.log_determinant()));
  }
}

TEST_CASE_METHOD(Draws, "rotations agree with Eigen") {
  const Rotation p = rotation();
  const Rotation q = rotation();
  const Vector v = vector();
  const Vector axis = normalised(vector());
  CHECK(same(p * v, to_eigen(p) * to_eigen(v)));
  CHECK(same((p * inverse(q)).matrix(), (to_eigen(p) * to_eigen(q).inverse()).matrix()));
  CHECK(same(hs::turn_about(axis, 2.0).matrix(), Eigen::AngleAxisd(2, to_eigen(axis)).matrix()));
  CHECK(same(hs::turn_between(axis, normalised(v)).matrix(),
             Eigen::Quaterniond::FromTwoVectors(to_eigen(axis), to_eigen(v)).matrix()));
  CHECK(same(hs::turn_between(axis, -axis) * axis, -to_eigen(axis)));
}

TEST_CASE_METHOD(Draws, "the chart is 4 tan(angle / 4) and retract undoes local") {
  const Vector axis = normalised(vector());
  const double angle = 3.1 * random.uniform<double>();
  const Rotation turn = hs::turn_about(axis, angle);
  CHECK(same(to_chart(turn), 4 * std::tan(angle / 4) * to_eigen(axis)));
  CHECK(same(to_chart(Rotation{-turn.w, -turn.v}), to_eigen(to_chart(turn))));
  const Rotation origin = rotation();
  CHECK(same(retract(origin, local(origin, turn)).matrix(), to_eigen(turn).matrix()));
}

TEST_CASE_METHOD(Draws, "the chart's Jacobian agrees with finite differences") {
  const Rotation origin = rotation();
  const Rotation q = rotation();
  const Vector direction = vector();
  constexpr double step = 1e-6;
  const Vector change =
      local(origin, retract(q, step * direction)) - local(origin, retract(q, -step * direction));
  CHECK(same(chart_jacobian(local(origin, q)) * direction, to_eigen(change) / (2 * step), 1e-7));
}

TEMPLATE_TEST_CASE("a symmetric system of any size is solved, unless it is not positive", "",
                   double, hs::NativeLanes<double>) {
  const int size = GENERATE(range(1, 14));
  hs::Random random(size);
  Eigen::MatrixXd rows(size + 2, size + 1);
  for (double& entry : rows.reshaped()) entry = random.normal<double>();
  const Eigen::MatrixXd products = rows.transpose().lazyProduct(rows);
  hs::SymmetricSystem<TestType, 13> system;
  for (const double sign : {1, -1}) {
    system.reset(size);
    for (int i = 0; i < size; ++i) {
      system.right()[i] = products(i, size);
      for (int j = i; j < size; ++j) system.row(i)[j] = sign * products(i, j);
    }
    const std::span<const double> solution = system.solve();
    REQUIRE(std::ssize(solution) == (sign > 0 ? size : 0));
    for (int i = 0; i < std::ssize(solution); ++i) {
      const double left =
          products.col(i).head(size).dot(Eigen::VectorXd::Map(solution.data(), size));
      CHECK(left == Approx(products(i, size)).margin(1e-9));
    }
  }
}

TEST_CASE("a million retractions in float keep a quaternion's length") {
  hs::Quat<float> q;
  for (int i = 0; i < 1000000; ++i) q = retract(q, hs::Vec3<float>{0.01F, -0.02F, 0.3F});
  CHECK(to_eigen(q).norm() == Approx(1).epsilon(1e-6));
}

TEST_CASE_METHOD(Draws, "Eigen's expressions convert, whatever their scalar and shape") {
  const Eigen::Vector3d a = to_eigen(vector());
  const Eigen::Vector3d b = to_eigen(vector());
  const Eigen::MatrixXd m = to_eigen(matrix());
  CHECK(same(hs::from_eigen(a - b), a - b));
  CHECK(same(hs::from_eigen(m.row(1)), m.row(1).transpose()));
  CHECK(same(hs::from_eigen(m.transpose()), m.transpose()));
  CHECK(same(hs::from_eigen(a.tail<2>()), a.tail<2>()));
  hs::Vec3<float> assigned;
  assigned = m * a;
  CHECK(same(assigned, (m * a).cast<float>(), 1e-5));
  CHECK(same(hs::AnyVec3<float>(a - b), (a - b).cast<float>(), 1e-5));

  const Eigen::AngleAxisd turn(2, a.normalized());
  const auto check = [&](const auto& form) {
    const hs::AnyQuat<double> given = form;
    Matrix matrix;
    matrix = form;
    CHECK(same(given.matrix(), turn.toRotationMatrix(), 1e-5));
    CHECK(same(matrix, turn.toRotationMatrix(), 1e-5));
  };
  check(turn);
  check(Eigen::Quaternionf(turn.cast<float>()));
  check(turn.inverse().toRotationMatrix().transpose());
  CHECK(same(hs::from_eigen(turn) * hs::from_eigen(b), turn * b));
}

}  // namespace algebra_test
