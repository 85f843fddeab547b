// Checks a likelihood of your own against the library's laws, then times it. It takes Google
// Benchmark's options, such as --benchmark_filter=residuals.
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/benchmark.hpp>
#include <hypersample/likelihood/laws.hpp>
#include <iostream>

namespace {

/// Nobody sinks into the floor. The observation is its height, in metres.
struct AboveFloor {
  struct Scorer {
    float floor = 0;
    float precision = 1 / hs::square(0.02F);

    template <class L>
    [[nodiscard]] L depth(const hs::Vec3<L>& point) const {
      return hs::clamp(floor - point.y, L(0), L(1e3F));
    }

    /// For the sampling proposals.
    template <class L>
    L operator()(const hs::PlacedPart<L>& part) const {
      return -precision / 2 * hs::square(depth(part.tip()));
    }

    /// For Gauss-Newton. With a wrong sign or factor here, the laws name the gradient.
    template <class L, class Sink>
    L linearise(const hs::PlacedPose<L>& pose, const hs::Stage<float>& /*stage*/,
                Sink& sink) const {
      using hs::select;
      L cost = 0;
      for (const hs::Part<float>& part : pose.skeleton->parts) {
        const L under = depth(pose.sites[part.tip]);
        const L weight = select(under > L(0), L(precision), L(0));
        sink(hs::PointTerm<L>{part.tip, {.yy = weight}, {.y = -weight * under}});
        cost += precision / 2 * under * under;
      }
      return cost;
    }
  };

  static Scorer bind(float floor) { return {floor}; }
};

}  // namespace

int main(int count, char** words) {
  const auto body = hs::human_body();
  const auto pose = hs::Pose<float>::typical(body.skeleton());
  const float floor = -0.7F;  // the hips are at zero, so the feet are under it

  if (const hs::Error broken = hs::check_likelihood_laws(AboveFloor{}, floor, body, pose)) {
    std::cerr << broken.message << '\n';
    return 1;
  }
  hs::benchmark_likelihood("above_floor", AboveFloor{}, floor, body, pose);
  return hs::run_benchmarks(count, words);
}
