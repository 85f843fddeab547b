// Ceres and the library's solver, each on one hypothesis of the keypoint tracker's own problems.
#include <cmath>
#include <vector>

#include "benchmarks.hpp"
#include "ceres_solver.hpp"

namespace bench {
namespace {

using Problems = std::vector<FrameProblem>;

/// Reports the mean cost that `solver` reaches, as the library values it, and the joints' error.
template <class Solver>
void assess(benchmark::State& state, const Footage& footage, const Problems& problems,
            Solver& solver) {
  ReferenceSolver reference;
  simulation::JointError error;
  double total = 0;
  for (const FrameProblem& problem : problems) {
    const simulation::HumanPose pose = solver.solve(problem);
    const double cost = reference.cost(problem, pose);
    if constexpr (requires { solver.final_cost(); }) {
      if (!(std::abs(solver.final_cost() - cost) < 1e-3 * cost)) {
        return state.SkipWithError("Ceres is not minimising the library's cost");
      }
    }
    total += cost;
    error.add_joints(simulation::joints_of(problem.body, pose), footage.truth[problem.frame]);
  }
  report_error(state, error);
  state.counters["cost"] = total / static_cast<double>(problems.size());
}

template <class Solver, class... Arguments>
void add_solver(const char* name, const Footage& footage, Arguments... arguments) {
  hs::add_measurement(name, [&footage, arguments...](benchmark::State& state) {
    const Problems problems = record_problems(footage);
    if (problems.empty()) return state.SkipWithError("the tracker found nobody");
    Solver solver(arguments...);
    assess(state, footage, problems, solver);
    while (state.KeepRunningBatch(std::ssize(problems))) {
      for (const FrameProblem& problem : problems) benchmark::DoNotOptimize(solver.solve(problem));
    }
  });
}

}  // namespace

const bool solver_group = add_group([](const Footage& footage) {
  const auto views = static_cast<int>(footage.cameras.size());
  add_solver<ReferenceSolver>("solve/library_scalar", footage);
  add_solver<CeresSolver>("solve/ceres_cholesky", footage, footage.layout, views,
                          ceres::DENSE_NORMAL_CHOLESKY);
  add_solver<CeresSolver>("solve/ceres_qr", footage, footage.layout, views, ceres::DENSE_QR);
});

}  // namespace bench
