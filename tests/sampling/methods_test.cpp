#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "scene.hpp"
#include "simulation/cameras.hpp"
#include "simulation/masks.hpp"

namespace methods_test {

/// The mean joint error over half a second, as a share of the error of never moving.
template <class TheBody, class Likelihood, class Method, class Observe>
double relative_error(const TheBody& body, Likelihood likelihood, const Method& method, int rate,
                      Observe observe) {
  using S = typename TheBody::Scalar;
  const hs::Skeleton<S> skeleton = body.skeleton();
  auto tracker = hs::make_tracker(body, std::move(likelihood), method);
  tracker.start(scene::swinging(body, 0));
  hs::Kinematics<S, TheBody::size> first;
  hs::Kinematics<S, TheBody::size> now;
  const auto start = first.place(skeleton, scene::swinging(body, 0));
  double error = 0;
  double still = 0;
  for (int frame = 0; frame <= rate / 2; ++frame) {
    const double time = static_cast<double>(frame) / rate;
    const auto truth = now.place(skeleton, scene::swinging(body, time));
    const auto& estimate = tracker.update(time, observe(truth));
    REQUIRE(estimate.error.message == "");
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      error += static_cast<double>((estimate.joints[k] - to_eigen(truth.landmark(k))).norm());
      still += static_cast<double>(norm(start.landmark(k) - truth.landmark(k)));
      REQUIRE((estimate.deviation(k) >= 0 && estimate.deviation(k) < 1));
    }
  }
  return error / still;
}

template <class Method>
double error_on_masks(const Method& method, int rate, const hs::OverlapOptions& options = {}) {
  const auto cameras = simulation::camera_ring(3, 240, 180);
  const auto observe = [&](const hs::PlacedPose<float>& pose) {
    std::array<simulation::Mask, 3> masks;
    for (int view = 0; view < 3; ++view) {
      masks[view] = render_mask(cameras[view], pose, simulation::MaskNoise::none(), {});
    }
    return masks;
  };
  return relative_error(hs::human_body(), hs::OverlapLikelihood{cameras, options}, method, rate,
                        observe);
}

template <class Method>
double error_on_tips(const Method& method) {
  return relative_error(scene::crane<double>(), scene::tip_likelihood(0.02), method, 60,
                        scene::tips<double>);
}

TEST_CASE("each method follows a human through masks") {
  const int rate = GENERATE(60, 15);
  CAPTURE(rate);
  CHECK(error_on_masks(hs::paper_method(), rate) < 0.35);
  CHECK(error_on_masks(hs::sir_method(), rate) < 0.35);
  CHECK(error_on_masks(hs::apf_method(), rate) < 0.35);
  CHECK(error_on_masks(hs::printed_method(), rate, hs::printed_overlap) < 1);
}

TEST_CASE("sampling methods follow another skeleton, in double, through a lambda") {
  CHECK(error_on_tips(hs::paper_method()) < 0.15);
  CHECK(error_on_tips(hs::paper_method<hs::Stochastic, hs::GaussianMixture>()) < 0.15);
  CHECK(error_on_tips(hs::apf_method()) < 0.15);
}

TEST_CASE("the paper's method follows a human through keypoints") {
  const auto cameras = simulation::camera_ring(3);
  const auto observe = [&](const hs::PlacedPose<float>& pose) {
    std::array<std::vector<float>, 3> detections;
    for (int view = 0; view < 3; ++view) {
      for (const std::string_view name : hs::halpe26.points) {
        const auto pixel = cameras[view].project(pose.landmark(pose.skeleton->find_landmark(name)));
        detections[view].insert(detections[view].end(), {pixel.x, pixel.y, 1});
      }
    }
    return detections;
  };
  CHECK(relative_error(hs::human_body(), hs::KeypointLikelihood{cameras, hs::halpe26},
                       hs::paper_method(), 60, observe) < 0.15);
}

TEST_CASE("a wrong setting is the tracker's error") {
  const auto body = scene::crane<double>();
  auto method = hs::paper_method();
  method.samples = 0;
  auto tracker = hs::make_tracker(body, scene::tip_likelihood(0.02), method);
  tracker.start(scene::swinging(body, 0));
  CHECK(tracker.update(0, scene::Tips<double>(5)).error.message ==
        "a method needs at least one sample and one layer");
}

}  // namespace methods_test
