// Every pipeline under every density and proposal that it takes, on the simulated walker. The test
// beside this file holds each cell to a limit, and bench/policies/table.cpp times it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/pose_filter.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "simulation/experts.hpp"
#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

namespace cells {

inline const hs::ViewExperts<>& walking_experts() {
  static const auto model = simulation::train_walking_experts(800, 100);
  static const hs::ViewExperts experts(view_of(model));
  return experts;
}

/// The frames of a take, made beforehand.
struct Scene {
  simulation::Take take;
  std::vector<int> frames;
  std::vector<simulation::Keypoints> keypoints;
  std::vector<simulation::Joints> truth;
  int samples = 0;  ///< if set, in place of a sampling method's own number

  Scene(int cameras, int count, int stride) : take({.cameras = cameras}) {
    for (int k = 0; k < count; ++k) {
      frames.push_back(k * stride);
      keypoints.push_back(take.keypoints(k * stride));
      truth.push_back(take.joints(k * stride));
    }
  }

  template <class Method>
  [[nodiscard]] Method sized(Method method) const {
    if (samples > 0 && !hs::MovesRoot<Method>) method.samples = samples;
    return method;
  }

  /// From one camera, joints count relative to the middle of the hips.
  [[nodiscard]] simulation::JointError error() const {
    using simulation::Origin;
    return simulation::JointError(take.cameras().size() == 1 ? Origin::hips : Origin::world);
  }
};

/// Each of these returns the mean error in millimetres. The tracker is given the body and the first
/// pose, and its likelihood has no network to tell depths.
template <class Method>
double track(const Scene& scene, const Method& method) {
  hs::KeypointLikelihood likelihood{scene.take.cameras(), hs::halpe26};
  likelihood.set_lifter({});
  auto tracker = hs::make_tracker(scene.take.body(), likelihood, method, {},
                                  hs::ManualStarter<simulation::HumanBody>{});
  tracker.start(scene.take.pose(0));
  simulation::JointError error = scene.error();
  for (int k = 0; k < std::ssize(scene.frames); ++k) {
    error.add_joints(tracker.update(scene.take.time(scene.frames[k]), scene.keypoints[k]).joints,
                     scene.truth[k]);
  }
  return error.millimetres();
}

/// NaN if it misses the walker in any frame.
template <class Method>
double detect(const Scene& scene, const Method& method) {
  auto detector = hs::make_detector(hs::KeypointCue(scene.take.cameras(), hs::halpe26), method,
                                    {.ground = {{0, 1, 0}}});
  simulation::JointError error = scene.error();
  std::vector<hs::Detection> people;
  for (int k = 0; k < std::ssize(scene.frames); ++k) {
    const hs::Error refusal = detector.detect(scene.keypoints[k], people);
    if (refusal || people.empty()) return std::nan("");
    error.add_joints(people[0].joints, scene.truth[k]);
  }
  return error.millimetres();
}

/// The outputs are the left wrist's place beside the hips. One expert has it to 30 mm an axis, the
/// other has its depth reversed, and the gate is right three times in four.
struct Wrist {
  static constexpr double noise = 0.03;
  const hs::PoseDynamics<double, hs::OwnedArray> dynamics{
      {1.9, 1.9, 1.9},    {-0.91, -0.91, -0.91},    {0, 0, 0}, {2e-5, 2e-5, 2e-5}, {0, 0, 0},
      {0.04, 0.04, 0.04}, {0.0399, 0.0399, 0.0399}, 0.5};
  std::vector<Eigen::Vector3d> truth;
  std::vector<hs::GpPrediction<double>> predictions;

  explicit Wrist(const Scene& scene) {
    const hs::Skeleton<float> skeleton = scene.take.body().skeleton();
    hs::Random random;
    for (const simulation::Joints& joints : scene.truth) {
      truth.emplace_back(
          (joints[skeleton.find_landmark("LWrist")] - joints[skeleton.find_landmark("Hip")])
              .cast<double>());
      const double gate = random.below(4) == 0 ? 0.3 : 0.8;
      auto& experts = predictions.emplace_back().experts;
      for (const int expert : {0, 1}) {
        experts.push_back({expert, std::log(expert == 0 ? gate : 1 - gate), {}, {}});
        for (int p = 0; p < 3; ++p) {
          const double side = expert == 1 && p == 2 ? -1 : 1;
          experts.back().mean.push_back(side * truth.back()[p] + noise * random.normal<double>());
          experts.back().variance.push_back(noise * noise);
        }
      }
    }
  }

  /// `push(frame, emit)` feeds the filter.
  [[nodiscard]] double error_of(auto& filter, auto push) const {
    double sum = 0;
    std::size_t next = 0;
    const auto emit = [&](const hs::ExpertPose<double>& pose) {
      sum += (Eigen::Vector3d(pose.mean.data()) - truth[next++]).norm();
    };
    for (std::size_t k = 0; k < truth.size(); ++k) push(k, emit);
    filter.finish(emit);
    return 1000 * sum / static_cast<double>(next);
  }
};

template <class Method>
double filter(const Scene& scene, const Method& method) {
  const Wrist wrist(scene);
  auto own = hs::make_pose_filter(view_of(wrist.dynamics), method);
  return wrist.error_of(own,
                        [&](std::size_t k, auto emit) { own.push(wrist.predictions[k], emit); });
}

struct Cell {
  std::string pipeline, density, proposal;
  std::function<double(const Scene&)> run;
};

enum Pipelines : std::uint8_t { tracker = 1, detector = 2, pose_filter = 4, all = 7 };

template <int Which, class Make>
void add_cells(std::vector<Cell>& cells, const char* density, const char* proposal, Make make) {
  if constexpr ((Which & tracker) != 0) {
    cells.push_back(
        {"tracker", density, proposal, [=](const Scene& s) { return track(s, s.sized(make())); }});
  }
  if constexpr ((Which & detector) != 0) {
    cells.push_back({"detector", density, proposal,
                     [=](const Scene& s) { return detect(s, s.sized(make())); }});
  }
  if constexpr ((Which & pose_filter) != 0) {
    cells.push_back(
        {"filter", density, proposal, [=](const Scene& s) { return filter(s, make()); }});
  }
}

/// tests/misuse_test.sh has the cells that are left out.
inline std::vector<Cell> table() {
  using hs::Conjugate, hs::GaussNewton, hs::SigmaPoint, hs::Stochastic;
  using hs::Dirac, hs::Gaussian, hs::GaussianMixture, hs::GpExpertMixture, hs::make_method;
  constexpr int bodies = tracker | detector;
  std::vector<Cell> t;
  // clang-format off
  add_cells<bodies>(t, "Gaussian", "GaussNewton", [] { return make_method<Gaussian, GaussNewton>(); });
  add_cells<all>(t, "Gaussian", "SigmaPoint", [] { return make_method<Gaussian, SigmaPoint>(); });
  add_cells<all>(t, "Gaussian", "Stochastic", [] { return make_method<Gaussian, Stochastic>(); });
  add_cells<pose_filter>(t, "Gaussian", "Conjugate", [] { return make_method<Gaussian, Conjugate>(); });
  add_cells<bodies>(t, "GaussianMixture", "GaussNewton", [] { return make_method<GaussianMixture, GaussNewton>(); });
  add_cells<all>(t, "GaussianMixture", "SigmaPoint", [] { return make_method<GaussianMixture, SigmaPoint>(); });
  add_cells<all>(t, "GaussianMixture", "Stochastic", [] { return make_method<GaussianMixture, Stochastic>(); });
  add_cells<pose_filter>(t, "GaussianMixture", "Conjugate", [] { return make_method<GaussianMixture, Conjugate>(); });
  add_cells<bodies>(t, "GpExpertMixture", "GaussNewton", [] { return make_method<GpExpertMixture, GaussNewton>(walking_experts()); });
  add_cells<bodies>(t, "GpExpertMixture", "SigmaPoint", [] { return make_method<GpExpertMixture, SigmaPoint>(walking_experts()); });
  add_cells<bodies>(t, "GpExpertMixture", "Stochastic", [] { return make_method<GpExpertMixture, Stochastic>(walking_experts()); });
  add_cells<detector>(t, "Dirac", "GaussNewton", [] { return make_method<Dirac, GaussNewton>(); });
  add_cells<bodies>(t, "Dirac", "Stochastic", [] { return make_method<Dirac, Stochastic>(); });
  // clang-format on
  return t;
}

}  // namespace cells
