// Ceres on the keypoint tracker's problems. One `ceres::Problem` serves every frame.
#pragma once

#include <ceres/problem.h>
#include <ceres/solver.h>

#include <array>
#include <vector>

#include "ceres_residuals.hpp"
#include "frame_problem.hpp"

namespace bench {

class CeresSolver {
 public:
  /// Landmarks that `layout` lacks get no residuals.
  CeresSolver(const hs::KeypointLayout& layout, int views, ceres::LinearSolverType linear_solver);

  simulation::HumanPose solve(const FrameProblem& problem);
  /// Of the last solve.
  [[nodiscard]] double final_cost() const { return summary_.final_cost; }

 private:
  using Block = std::array<double, 3>;
  struct Part {
    Block turn{};
    std::vector<int> chain, landmarks;
    JointResiduals joint;
    RayResiduals rays;
  };

  void add_rays(Part& part, int views);
  void load_priors(const FrameProblem& problem);
  static void load_rays(const FrameProblem& problem, Part& part);

  Block shift_{};
  PredictionResiduals position_;
  std::array<Part, hs::human_size.parts> parts_;
  ceres::Problem problem_;  // points into the members above
  ceres::Solver::Options options_;
  ceres::Solver::Summary summary_;
};

}  // namespace bench
