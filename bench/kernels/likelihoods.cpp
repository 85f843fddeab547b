// Every shipped likelihood, through the helper that users have.
#include <memory>

#include "hypersample/likelihood/joints.hpp"
#include "kernels.hpp"
#include "plain_scores.hpp"
#include "simulated_inputs.hpp"

namespace bench {
namespace {

/// Adds the likelihood's rows, and one for `plain(pose, scorer)`, which must agree with
/// it to `tolerance`.
template <class Likelihood, class Observation, class Plain>
void add_likelihood(const std::string& name, const Instant& instant, const Likelihood& likelihood,
                    const Observation& observation, Plain plain, double tolerance = 1e-3) {
  hs::benchmark_likelihood(name, likelihood, observation, instant.body, instant.pose);
  hs::add_measurement(name + "/parts/plain", [=](benchmark::State& state) {
    const hs::Skeleton<float> skeleton = instant.body.skeleton();
    std::vector<hs::Probe<float>> probes;
    probes.reserve(32);
    for (int k = 0; k < 32; ++k)
      probes.emplace_back(skeleton, hs::poses_near<float>(skeleton, instant.pose, k));
    Likelihood own = likelihood;
    const auto scorer = hs::bind_frame(
        own, observation, hs::Kinematics<float, hs::human_size>().place(skeleton, instant.pose));
    expect_same(name, probes[0].score(scorer), plain(probes[0].placed(), scorer), tolerance);
    while (state.KeepRunningBatch(std::ssize(probes))) {
      for (const auto& probe : probes) {
        float score = plain(probe.placed(), scorer);
        benchmark::DoNotOptimize(score);
      }
    }
    state.SetItemsProcessed(state.iterations());
  });
}

void add_image_likelihoods(const Instant& instant) {
  const auto name = [](const char* kernel) {
    return std::string("likelihood/") + kernel + "/2_views";
  };
  const auto keypoints = instant.take.keypoints(0);
  const auto masks = instant.take.masks(0);
  const auto maps = std::make_shared<test::HeatmapImages>(keypoints);
  const auto& cameras = instant.take.cameras();
  std::vector<int> landmarks;
  for (const auto point : hs::halpe26.points)
    landmarks.push_back(instant.body.skeleton().find_landmark(point));

  add_likelihood(
      name("keypoints"), instant, hs::KeypointLikelihood(cameras, hs::halpe26), keypoints,
      [](const auto& pose, const auto& scorer) { return plain::keypoints(pose, scorer); });
  add_likelihood(
      name("contour"), instant, hs::ContourLikelihood(cameras), masks,
      [](const auto& pose, const auto& scorer) { return plain::contour(pose, scorer); }, 0.05);
  add_likelihood(
      name("overlap"), instant, hs::OverlapLikelihood(cameras, {.shared_value = 1}), masks,
      [=](const auto& pose, const auto& /*scorer*/) {
        float score = 0;
        for (int view = 0; view < std::ssize(cameras); ++view)
          score += plain::overlap(pose, cameras[view], masks[view]);
        return score;
      },
      0.2);
  /// An observation that keeps alive what it views.
  struct OwnedMaps : std::vector<hs::Heatmaps> {
    std::shared_ptr<test::HeatmapImages> owner;
  };
  add_likelihood(name("heatmaps"), instant, hs::HeatmapLikelihood(cameras, hs::halpe26),
                 OwnedMaps{maps->views, maps}, [=](const auto& pose, const auto& scorer) {
                   return plain::heatmaps(pose, cameras, scorer.maps, landmarks);
                 });
}

void add_likelihoods() {
  const Instant instant;
  add_image_likelihoods(instant);
  add_likelihood("likelihood/joints/" + std::to_string(instant.joints.size()) + "_joints", instant,
                 hs::JointLikelihood<float>{}, instant.joints,
                 [](const auto& pose, const auto& scorer) {
                   return plain::joints(pose, scorer.joints, scorer.deviation);
                 });
  const auto height = [](const hs::PlacedPart<float>& part, const float& level) {
    return -hs::square(part.tip().y - level);
  };
  add_likelihood("likelihood/lambda/14_parts", instant, hs::LambdaLikelihood(height), 1.0F,
                 [height](const auto& pose, const auto& /*scorer*/) {
                   float score = 0;
                   for (int i = 0; i < pose.skeleton->part_count(); ++i)
                     score += height(pose.part(i), 1);
                   return score;
                 });
}

}  // namespace

const bool likelihood_group = add_group([](const Footage& /*footage*/) { add_likelihoods(); });

}  // namespace bench
