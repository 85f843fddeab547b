// The least-squares problem that the keypoint tracker meets in a frame, to hand to another solver.
#pragma once

#include <vector>

#include "footage.hpp"
#include "hypersample/likelihood/detail/keypoint_scorer.hpp"
#include "hypersample/proposal/gauss_newton.hpp"

namespace bench {

struct FrameProblem {
  struct View {
    hs::Vec3<float> origin;
    std::vector<hs::Sighting<float>> sightings;  ///< per landmark, with left and right settled
  };

  int frame = 0;
  simulation::HumanBody body;  ///< as the tracker had fitted it by this frame
  std::vector<View> views;
  hs::StudentLoss<float, 2> loss;
  hs::GaussNewtonOptions options;
  /// The tracker's first hypothesis before it is refined: both a prior and the solver's start.
  hs::JointSample<float, hs::human_size> prediction;
};

/// Runs the default tracker, and keeps the problem of every tracked frame after the first.
std::vector<FrameProblem> record_problems(const Footage& footage);

/// The library's own solver on one hypothesis, without lanes.
class ReferenceSolver {
 public:
  simulation::HumanPose solve(const FrameProblem& problem);
  /// The library's value of the problem's cost at any pose.
  double cost(const FrameProblem& problem, const simulation::HumanPose& pose);

 private:
  hs::KeypointScorer<float, Footage::max_cameras> bind(const FrameProblem& problem);

  hs::GaussNewton<float, hs::human_size, 1> proposal_;
  std::vector<hs::SightedView<float>> views_;
};

}  // namespace bench
