#include "hypersample/math/lanes.hpp"

#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/math/random.hpp"
#include "hypersample/math/rotation.hpp"
#include "test.hpp"

namespace lanes_test {

using NativeFloats = hs::NativeLanes<float>;
using NativeDoubles = hs::NativeLanes<double>;
using FourFloats = hs::Lanes<float, 4>;

TEMPLATE_TEST_CASE("each lane computes what a scalar does", "", NativeFloats, NativeDoubles,
                   FourFloats) {
  using S = hs::ScalarOf<TestType>;
  using hs::abs, hs::atan2, hs::exp, hs::log, hs::max, hs::min, hs::select, hs::sqrt;
  hs::Random random(GENERATE(range(0, 10)));
  const auto draw = [&] {
    return hs::make_lanes<TestType>([&](int) { return random.normal<S>(); });
  };
  const TestType a = draw();
  const TestType b = draw();
  const auto check = [&](auto kernel) {
    const TestType together = kernel(a, b);
    for (int lane = 0; lane < hs::lane_count<TestType>; ++lane) {
      const S alone = kernel(hs::get_lane(a, lane), hs::get_lane(b, lane));
      CHECK(hs::get_lane(together, lane) == Approx(alone).epsilon(1e-4).margin(1e-5));
    }
  };
  check([](auto x, auto y) { return (x + y) * (x - y) / -y; });
  check([](auto x, auto y) { return min(x, y) + S(2) * max(x, y); });
  check([](auto x, auto y) { return sqrt(abs(x)) + log(abs(y)) + exp(x); });
  check([](auto x, auto y) { return atan2(x, y) + hs::clamp(x, S(-0.5), S(0.5)); });
  check([](auto x, auto y) { return select((x < y && !(x > S(0))) || x == y, x, y); });
  check([]<class L>(L x, L y) {
    const hs::Quat<L> q = retract(hs::from_chart<L>({x, y, S(3)}), {S(3), x, y});
    const hs::Cholesky3<L> factor(congruence(q.matrix(), hs::Sym3<L>{1, 0, 0, 2, 0, 3}));
    return norm(factor.inverse() * to_chart(q)) + factor.log_determinant();
  });
}

TEMPLATE_TEST_CASE("lanes compare as scalars do, NaN included", "", NativeFloats, NativeDoubles) {
  using S = hs::ScalarOf<TestType>;
  const S a = GENERATE(as<S>{}, 1, 2, NAN);
  const S b = GENERATE(as<S>{}, 1, NAN);
  const auto relations = [](auto x, auto y) {
    using hs::any;
    return std::array{any(x < y), any(x <= y), any(x == y), any(x != y), any(x >= y), any(x > y)};
  };
  CHECK(relations(TestType(a), TestType(b)) == relations(a, b));
  CHECK(relations(a, TestType(b)) == relations(a, b));
}

TEMPLATE_TEST_CASE("lanes are set, read and reduced one by one", "", NativeFloats, NativeDoubles,
                   FourFloats, float) {
  using S = hs::ScalarOf<TestType>;
  using hs::any, hs::to_bits;
  constexpr int count = hs::lane_count<TestType>;
  for (int lane = 0; lane < count; ++lane) {
    auto v = hs::cast<TestType>(hs::Vec3<double>{1, 1, 1});
    CHECK(!any(v.y > S(1)));
    hs::insert(v, lane, hs::Vec3<S>{2, 3, 4});
    CHECK(any(v.y > S(1)));
    CHECK(hs::extract(v, lane).z == 4);
    CHECK(to_bits(hs::from_bits<TestType>(5U << lane)) == (5U << lane) % (1U << count));
    CHECK(hs::sum_lanes(v.x) == count + 1);
  }
  const TestType not_a_number = std::numeric_limits<S>::quiet_NaN();
  CHECK(hs::get_lane(hs::clamp(not_a_number, S(-1), S(1)), 0) == -1);
}

}  // namespace lanes_test
