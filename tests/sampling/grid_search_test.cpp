// A detector in miniature: a ground grid, limb mixtures and random draws.
#include "hypersample/density/gaussian_mixture.hpp"
#include "hypersample/inference/ground_grid.hpp"
#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/proposal/laws.hpp"
#include "hypersample/proposal/sampled.hpp"
#include "hypersample/proposal/skeleton_nodes.hpp"
#include "scene.hpp"

#ifdef _OPENMP
#include "hypersample/inference/openmp_executor.hpp"
#endif
#ifdef HYPERSAMPLE_HAS_TBB
#include "hypersample/inference/tbb_executor.hpp"
#endif

namespace grid_search_test {

using Space = hs::LimbSpace<float, 2>;
using Density = hs::GaussianMixture<Space, 2>;
using Sample = hs::HyperSample<hs::RootPose<float>, Density>;
using Nodes = hs::SkeletonNodes<Density>;

struct Search {
  static constexpr int true_cell = 4 * (5 * 2 + 3) + 1;

  hs::Body<float> body = scene::crane<float>();
  std::vector<std::array<int, 2>> chains{{1, 2}, {3, -1}};  // part 4 is in no limb
  hs::Limbs<float, 2> limbs{body.skeleton(), chains};
  hs::GroundGrid<Sample> grid{{}, {0.2F, 0, 0}, {0, 0, 0.2F}, {0, 1, 0}, 5, 4, 4};
  scene::Tips<float> seen;

  /// Each limb is either straight or raised. In truth the first is raised, by more than is usual.
  Search() {
    for (const hs::Vec3<float>& axis : {hs::Vec3<float>{0, 0, 1}, hs::Vec3<float>{-1, 0, 0}}) {
      const hs::Covariance<Space> spread = 0.02F * hs::Covariance<Space>::Identity();
      const auto raised = hs::turn_about(axis, 1.0F);
      Density density;
      density.components.push_back({std::log(0.5F), {Space::origin(), spread}});
      density.components.push_back({std::log(0.5F), {{raised, raised}, spread}});
      grid.prior.parts.push_back(density);
    }
    auto pose = hs::Pose<float>::typical(
        limbs.skeleton,
        {{0.6F, 0, 0.4F}, hs::turn_about<float>({0, 1, 0}, std::numbers::pi_v<float> / 2)});
    pose.rotations[1] = hs::turn_about<float>({0, 0, 1}, 1.15F);
    seen = scene::tips(hs::Kinematics<float>().place(limbs.skeleton, pose));
  }

  template <class Executor = hs::SerialExecutor>
  [[nodiscard]] std::vector<Sample> run(Executor executor = {}) const {
    auto likelihood = scene::tip_likelihood(0.04F);
    hs::HyperSampleSet<Sample, hs::GroundGrid<Sample>, hs::Stochastic<Nodes>, decltype(likelihood),
                       hs::dynamic, Executor>
        set(grid, hs::Stochastic<Nodes>({.draws = 200}), likelihood, executor);
    set.reset(grid.size());
    set.step(limbs, set.bind(seen), {0, hs::Random(1)});
    return {set.samples().begin(), set.samples().end()};
  }

  template <class Executor>
  void check_same_as_serial(Executor executor) const {
    const auto same = [](const Sample& a, const Sample& b) {
      return a.log_weight == b.log_weight &&
             a.parts[0].moments().covariance == b.parts[0].moments().covariance;
    };
    CHECK(std::ranges::equal(run(executor), run(), same));
  }
};

TEST_CASE_METHOD(Search, "a ground-grid search finds the cell, the heading and each limb's mode") {
  const std::vector<Sample> samples = run();
  REQUIRE(hs::heaviest<Sample>(samples) == true_cell);
  const Sample& best = samples[true_cell];
  CHECK(std::exp(best.log_weight) > 0.99);
  CHECK(std::exp(best.parts[0].components[1].log_weight) > 0.99);
  CHECK(std::exp(best.parts[1].components[0].log_weight) > 0.99);
  const auto bone = best.parts[0].centre()[0] * hs::Vec3<float>{1, 0, 0};
  CHECK(std::atan2(bone.y, bone.x) == Approx(1.15).margin(0.06));
}

TEST_CASE_METHOD(Search, "proposals on limbs obey the laws") {
  const auto likelihood = scene::tip_likelihood(0.04F);
  Sample sample = grid.prior;
  sample.root = grid.root(true_cell);
  CHECK(hs::check_proposal_laws(hs::Stochastic<Nodes>(), limbs, likelihood.bind(seen), sample,
                                grid.prior)
            .message == "");
  CHECK(hs::check_proposal_laws(hs::SigmaPoint<Nodes>(), limbs, likelihood.bind(seen), sample,
                                grid.prior)
            .message == "");
}

TEST_CASE_METHOD(Search, "wrong limbs and grids are named") {
  chains[1] = {3, 2};
  CHECK(limbs.validate().message == "a limb's parts are not a chain");
  chains[1] = {2, -1};
  CHECK(limbs.validate().message == "a part is in two limbs");
  chains[1] = {0, -1};
  CHECK(limbs.validate().index == 1);
  grid.rows = 0;
  CHECK(grid.validate().message == "the grid is empty");
}

#ifdef _OPENMP
TEST_CASE_METHOD(Search, "OpenMP gives the serial result") {
  check_same_as_serial(hs::OpenMpExecutor(3));
}
#endif

#ifdef HYPERSAMPLE_HAS_TBB
TEST_CASE_METHOD(Search, "TBB gives the serial result") {
  check_same_as_serial(hs::TbbExecutor(3));
}
#endif

}  // namespace grid_search_test
