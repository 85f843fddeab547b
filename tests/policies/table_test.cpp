// Pipeline x density x proposal, and a user's likelihood in each pipeline.
#include <map>

#include "cells.hpp"
#include "hypersample/likelihood/lambda.hpp"
#include "hypersample/proposal/laws.hpp"
#include "test.hpp"

namespace table_test {

using cells::Scene;

TEST_CASE("every pipeline works under every density and proposal that it takes") {
  // In millimetres, standing still errs by 170 here, and the filter's better expert by 48.
  struct Trial {
    Scene scene;
    double solved, sampled, points;
  };
  std::map<std::string, Trial> trials{{"tracker", {{3, 24, 1}, 13, 25, 45}},
                                      {"detector", {{3, 1, 1}, 30, 50, 130}},
                                      {"filter", {{1, 120, 1}, 20, 35, 0}}};
  for (auto& [name, trial] : trials) trial.scene.samples = 40;
  const Scene stills(3, 8, 37);
  for (const cells::Cell& cell : cells::table()) {
    const Trial& trial = trials.at(cell.pipeline);
    const bool solved = cell.proposal == "GaussNewton" || cell.proposal == "Conjugate";
    const bool points = cell.density == "Dirac";
    // One frame says little of a search by points, which is cheap enough for more.
    const bool searches = points && cell.pipeline == "detector";
    const double error = cell.run(searches ? stills : trial.scene);
    CAPTURE(cell.pipeline, cell.density, cell.proposal);
    CHECK(error < (solved ? trial.solved : points ? trial.points : trial.sampled));
  }
}

TEST_CASE("experts bound to each frame help where one camera leaves the depths open") {
  const auto plain = hs::make_method<hs::Gaussian, hs::GaussNewton>();
  const auto bound =
      hs::make_method<hs::GpExpertMixture, hs::GaussNewton>(cells::walking_experts());
  const Scene sequence(1, 240, 2);
  CHECK(cells::track(sequence, bound) < 0.85 * cells::track(sequence, plain));
  const Scene stills(1, 12, 37);
  CHECK(cells::detect(stills, bound) < 0.95 * cells::detect(stills, plain));
}

TEST_CASE("a lambda that knows depths helps each pipeline") {
  const Scene scene(1, 120, 1);
  const simulation::Take& take = scene.take;
  auto method = hs::make_method<hs::Gaussian, hs::Stochastic>();
  method.samples = 40;
  const hs::LambdaLikelihood tips(
      [](const hs::PlacedPart<float>& part, const simulation::Joints& seen) {
        float sum = 0;
        for (int k = 0; k < part.skeleton->landmark_count(); ++k) {
          const int site = part.skeleton->landmarks[k].site;
          if (part.skeleton->sites[site].part != part.index) continue;
          sum -= (to_eigen(part.site(site)) - seen[k]).squaredNorm() / hs::square(0.03F) / 2;
        }
        return sum;
      });

  auto tracker = hs::make_tracker(take.body(), tips, method);
  tracker.start(take.pose(0));
  simulation::JointError tracked;
  for (int k = 0; k < 24; ++k)
    tracked.add(tracker.update(take.time(k), scene.truth[k]), scene.truth[k]);
  CHECK(tracked.within(20));

  // Without a floor, only the lambda knows the distance.
  auto detector = hs::make_detector(hs::KeypointCue(take.cameras(), hs::halpe26), tips, method,
                                    {.ground = {{0, 1, 0}, std::nullopt}});
  const auto people = detector.detect(std::tie(scene.keypoints[0], scene.truth[0]));
  REQUIRE(people->size() == 1);
  simulation::JointError detected;
  detected.add(people->front(), scene.truth[0]);
  CHECK(detected.within(40));

  const cells::Wrist wrist(scene);
  const hs::LambdaLikelihood sensor([](int output, double value, const Eigen::Vector3d& seen) {
    return -hs::square((value - seen[output]) / 0.01) / 2;
  });
  auto filter = hs::make_pose_filter(view_of(wrist.dynamics), sensor, method);
  const auto push = [&](std::size_t k, auto emit) {
    filter.push(wrist.predictions[k], wrist.truth[k], emit);
  };
  CHECK(wrist.error_of(filter, push) < 0.5 * cells::filter(scene, method));
}

TEST_CASE("a sampled filter with a Gaussian likelihood is the exact filter of the product") {
  const Scene scene(1, 60, 1);
  const cells::Wrist wrist(scene);
  constexpr double variance = cells::Wrist::noise * cells::Wrist::noise;
  const hs::LambdaLikelihood sensor([](int /*output*/, double value, double seen) {
    return -hs::square(value - seen) / variance / 2;
  });
  auto method = hs::make_method<hs::Gaussian, hs::Stochastic>();
  method.sampling = {.draws = 200};
  auto sampled = hs::make_pose_filter(view_of(wrist.dynamics), sensor, method);
  auto exact = hs::make_pose_filter(view_of(wrist.dynamics));
  std::array<std::vector<hs::ExpertPose<double>>, 2> poses;
  const auto into = [&](int list) {
    return [&poses, list](const auto& pose) { poses[list].push_back(pose); };
  };
  for (hs::GpPrediction<double> prediction : wrist.predictions) {
    prediction.experts.resize(1);
    prediction.experts[0].log_weight = 0;
    sampled.push(prediction, 0.1, into(0));
    for (double& mean : prediction.experts[0].mean) mean = (mean + 0.1) / 2;
    prediction.experts[0].variance.assign(3, variance / 2);
    exact.push(prediction, into(1));
  }
  sampled.finish(into(0));
  exact.finish(into(1));
  REQUIRE(poses[0].size() == 60);
  for (int k = 0; k < 60 * 3; ++k) {
    const auto &ours = poses[0][k / 3], &theirs = poses[1][k / 3];
    CHECK(ours.mean[k % 3] == Approx(theirs.mean[k % 3]).margin(0.003));
    CHECK(ours.variance[k % 3] == Approx(theirs.variance[k % 3]).epsilon(0.2));
  }
}

TEST_CASE("Gauss-Newton on mixtures is its solve of each pose, weighed by the evidence") {
  using Mixture = hs::GaussianMixture<hs::RotationSpace<float>>;
  const simulation::Take take;
  const hs::Skeleton<float> skeleton = take.body().skeleton();
  const simulation::Joints joints = take.joints(0);
  const auto scorer = hs::JointLikelihood<float>{0.05F}.bind(joints);
  hs::GaussNewton<hs::NativeLanes<float>, hs::human_size> proposal;
  proposal.prepare(skeleton, 1, 1);

  // The light component has the arm and the leg where they are, and the heavy one elsewhere.
  std::array<hs::JointSample<float, hs::human_size>, 2> poses;
  hs::JointSample<float, hs::human_size, Mixture> mixed;
  for (auto& pose : poses) hs::write_pose(take.pose(0), 0.02F, 0.1F, pose);
  hs::write_pose(take.pose(0), 0.02F, 0.1F, mixed);
  const auto other = mixed;
  poses[0].log_weight = std::log(0.8F);
  poses[1].log_weight = std::log(0.2F);
  for (const char* name : {"LUpperArm", "RThigh"}) {
    const int node = skeleton.find_part(name) - 1;
    poses[0].parts[node].mean = retract(poses[0].parts[node].mean, {0.5F, 0, 0});
    mixed.parts[node].components.clear();
    for (const auto& pose : poses) {
      mixed.parts[node].components.push_back({pose.log_weight, pose.parts[node]});
    }
  }
  CHECK(hs::check_proposal_laws(proposal, skeleton, scorer, mixed, other).message == "");

  for (auto& pose : poses) proposal(skeleton, scorer, std::span(&pose, &pose + 1), {});
  proposal(skeleton, scorer, std::span(&mixed, &mixed + 1), {});
  const float total = hs::log_sum_exp(poses, [](const auto& pose) { return pose.log_weight; });
  CHECK(mixed.log_weight == Approx(total));
  CHECK(poses[1].log_weight > poses[0].log_weight);
  CHECK(mixed.root.position.mean == poses[1].root.position.mean);
  CHECK(to_eigen(extract(proposal.batch_of(0).pose.position, 0)) == mixed.root.position.mean);
  for (int node = 0; node < mixed.parts.size(); ++node) {
    for (const int k : {0, 1}) {
      const auto& [log_weight, gaussian] = mixed.parts[node].components[k];
      CHECK(log_weight == Approx(poses[k].log_weight - total).margin(1e-3));
      CHECK(hs::moments_agree(gaussian, poses[k].parts[node], gaussian.covariance, 1e-4));
    }
  }
}

}  // namespace table_test
