#include "frame_problem.hpp"

#include <limits>
#include <span>

#include "hypersample/likelihood/keypoints.hpp"
#include "tracking.hpp"

namespace bench {
namespace {

/// Lane 0 of a proposal's batch, as it was loaded in the last step.
template <class Batch>
auto first_prediction(const Batch& batch) {
  const auto covariance = [](const auto& information) {
    return to_eigen(hs::Cholesky3<float>(extract(information, 0)).inverse());
  };
  hs::JointSample<float, hs::human_size> sample;
  sample.root.position = {to_eigen(extract(batch.predicted.position, 0)),
                          covariance(batch.position_information)};
  sample.parts.resize(hs::human_size.joints());
  for (int part = 0; part < hs::human_size.parts; ++part) {
    rotation_of(sample, part) = {extract(batch.predicted.rotations[part], 0),
                                 covariance(batch.information[part])};
  }
  return sample;
}

/// Takes the person and the sides that fit the prediction, so that no solver has to choose them.
template <class Likelihood>
void observe(Likelihood& likelihood, const simulation::Keypoints& keypoints,
             FrameProblem& problem) {
  const hs::Skeleton<float> skeleton = problem.body.skeleton();
  simulation::HumanPose start;
  hs::read_pose(problem.prediction, start);
  simulation::HumanKinematics kinematics;
  const hs::PlacedPose<float> placed = kinematics.place(skeleton, start);
  const auto scorer = likelihood.bind(keypoints, placed);
  const auto sides = scorer.associate(placed);
  problem.loss = scorer.loss;
  for (std::size_t v = 0; v < scorer.views.size(); ++v) {
    FrameProblem::View& view = problem.views.emplace_back();
    view.origin = scorer.views[v].origin;
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const hs::Landmark& landmark = skeleton.landmarks[k];
      const bool swapped = landmark.mirror >= 0 && sides.swapped[v][landmark.group] != 0;
      view.sightings.push_back(scorer.views[v].sightings[swapped ? landmark.mirror : k]);
    }
  }
}

}  // namespace

std::vector<FrameProblem> record_problems(const Footage& footage) {
  hs::KeypointLikelihood likelihood{footage.cameras, footage.layout};
  const auto tracker =
      started_tracker(footage, likelihood, hs::JointMethod<>{}, footage.keypoints[0]);
  std::vector<FrameProblem> problems;
  for (int frame = 1; frame < footage.frames(); ++frame) {
    const simulation::HumanBody body = tracker->body();
    const auto& estimate = tracker->update(frame / footage.rate, footage.keypoints[frame]);
    if (estimate.status != hs::Status::tracked) continue;
    const auto& proposal = tracker->engine().set.proposal();
    problems.push_back(
        {frame, body, {}, {}, proposal.options, first_prediction(proposal.batch_of(0))});
    observe(likelihood, footage.keypoints[frame], problems.back());
  }
  return problems;
}

hs::KeypointScorer<float, Footage::max_cameras> ReferenceSolver::bind(const FrameProblem& problem) {
  views_.clear();
  for (const FrameProblem::View& view : problem.views) {
    views_.push_back({view.origin, view.sightings});
  }
  return {.views = views_, .loss = problem.loss, .swap_cost = std::numeric_limits<float>::max()};
}

simulation::HumanPose ReferenceSolver::solve(const FrameProblem& problem) {
  const hs::Skeleton<float> skeleton = problem.body.skeleton();
  auto sample = problem.prediction;
  proposal_.options = problem.options;
  proposal_.prepare(skeleton, 1, 1);
  proposal_(skeleton, bind(problem), std::span(&sample, &sample + 1), hs::Task{});
  simulation::HumanPose pose;
  hs::read_pose(sample, pose);
  return pose;
}

double ReferenceSolver::cost(const FrameProblem& problem, const simulation::HumanPose& pose) {
  solve(problem);  // leaves the prediction in the batch
  hs::PoseProblem<float, hs::human_size> posed = proposal_.batch_of(0);
  posed.pose = pose;
  hs::PoseEquations<float, hs::human_size> equations;
  return proposal_.linearise(problem.body.skeleton(), bind(problem), {}, posed, equations,
                             equations.tree);
}

}  // namespace bench
