// The likelihood laws hold on the shipped likelihoods, and name the fault in broken ones.
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/depth.hpp"
#include "hypersample/likelihood/heatmaps.hpp"
#include "hypersample/likelihood/joints.hpp"
#include "hypersample/likelihood/laws.hpp"
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "simulated_inputs.hpp"
#include "simulation/sensors.hpp"
#include "test.hpp"

namespace likelihood_laws_test {

TEST_CASE("the shipped likelihoods keep the laws") {
  const int frame = GENERATE(0, 45, 130, 210, 390);
  CAPTURE(frame);
  const simulation::Take take;
  const auto broken = [&](const auto& likelihood, const auto& observation,
                          const hs::LawTolerances& tolerances = {}) {
    return hs::check_likelihood_laws(likelihood, observation, take.body(), take.pose(frame),
                                     tolerances)
        .message;
  };
  const auto keypoints = take.keypoints(frame);
  const auto joints = take.joints(frame);
  const auto masks = take.masks(frame);
  const hs::KeypointLikelihood on_keypoints(take.cameras(), hs::halpe26);
  const hs::JointLikelihood<float> on_joints;
  CHECK(broken(on_keypoints, keypoints) == "");
  CHECK(broken(on_joints, joints) == "");
  CHECK(broken(hs::SumLikelihood{hs::Weighted{on_keypoints, 2.F}, hs::Weighted{on_joints, 0.5F}},
               std::tie(keypoints, joints)) == "");
  CHECK(broken(hs::HeatmapLikelihood(take.cameras(), hs::halpe26),
               test::HeatmapImages(keypoints).views) == "");
  CHECK(broken(hs::OverlapLikelihood(take.cameras()), masks) == "");
  const auto imus = simulation::six_imus(take.body().skeleton());
  CHECK(broken(hs::OrientationLikelihood(imus, {.world = simulation::imu_world}),
               simulation::read_imus(take, imus, frame)) == "");
  const auto points = simulation::depth_points(take, take.cameras()[0], frame);
  CHECK(broken(hs::DepthLikelihood({.up = {0, 1, 0}}),
               hs::PointCloud{points, take.cameras()[0].position()}) == "");
  // Its terms leave out how depth and taper change an outline. On lanes a point's capsule is chosen
  // with a rough square root, so a point between two may go to either.
  CHECK(broken(hs::ContourLikelihood(take.cameras()), masks, {.lanes = 0.02, .gradient = 0.1}) ==
        "");
}

enum class Fault : std::uint8_t {
  none,
  nan_score,
  distant_nan,
  score_memory,
  score_frames,
  score_lanes,
  infinite_cost,
  nan_term,
  wrong_site,
  wrong_capsule,
  negative,
  no_information,
  term_memory,
  term_frames,
  lazy,
  cost_lanes,
  term_lanes,
  wrong_sign,
  wrong_factor,
  missing_term,
  no_terms,
  settings
};

/// Draws every site to a point, with one fault.
struct Faulty {
  Fault fault = Fault::none;
  int frames = 0;

  struct Scorer {
    Fault fault;
    hs::Vec3<float> target;
    float frames;
    mutable float calls = 0;

    [[nodiscard]] float when(Fault which, float value, float otherwise = 0) const {
      return fault == which ? value : otherwise;
    }

    template <class L>
    L operator()(const hs::PlacedPart<L>& part) const {
      using hs::log;
      const L distance = norm(part.tip() - hs::cast<L>(target));
      L score = -distance + when(Fault::nan_score, NAN) + when(Fault::score_memory, ++calls) +
                when(Fault::score_frames, frames);
      if (fault == Fault::distant_nan) score += log(L(10) - distance);
      return fault == Fault::score_lanes ? L(hs::get_lane(score, 0)) : score;
    }

    template <class L, class Sink>
    L linearise(const hs::PlacedPose<L>& pose, const hs::Stage<float>& stage, Sink& sink) const {
      L cost = when(Fault::infinite_cost, INFINITY) + when(Fault::term_memory, ++calls) +
               when(Fault::term_frames, frames);
      if (fault == Fault::wrong_capsule) sink(hs::SurfaceTerm<L>{-1, 0, {}});
      for (int site = 0; site < pose.skeleton->site_count(); ++site) {
        hs::Vec3<L> miss = pose.sites[site] - hs::cast<L>(target);
        cost += 0.5F * dot(miss, miss);
        if (fault == Fault::no_terms || (fault == Fault::missing_term && site % 8 == 0)) continue;
        if (fault == Fault::lazy && !stage.needs_cost) continue;
        if (fault == Fault::term_lanes) miss = hs::cast<L>(extract(miss, 0));
        auto information = hs::Sym3<L>::isotropic(when(Fault::no_information, 0, 1));
        information.yz = when(Fault::negative, 1.1F) + when(Fault::nan_term, NAN);
        const L factor = when(Fault::wrong_sign, -1, when(Fault::wrong_factor, 1.05F, 1));
        sink(hs::PointTerm<L>{site + (fault == Fault::wrong_site ? 1 : 0), information,
                              factor * miss});
      }
      return fault == Fault::cost_lanes ? L(hs::get_lane(cost, 0)) : cost;
    }
  };

  Scorer bind(const hs::Vec3<float>& target) {
    return {fault, target, static_cast<float>(++frames)};
  }
  [[nodiscard]] hs::Error validate() const { return {fault == Fault::settings ? "settings" : ""}; }
};

TEST_CASE("the laws name each fault of a likelihood") {
  constexpr bool lanes = hs::lane_count<hs::NativeLanes<float>> > 1;
  constexpr std::string_view misplaced = "a term names a site, capsule or part that the body lacks";
  constexpr std::string_view gradient = "the terms' gradient is not the cost's";
  constexpr std::string_view mixed = lanes ? "residuals on lanes are not those on scalars" : "";
  const std::vector<std::pair<Fault, std::string_view>> cases{
      {Fault::none, ""},
      {Fault::settings, "settings"},
      {Fault::nan_score, "the score is not finite"},
      {Fault::distant_nan, "the score of a distant pose is NaN or infinitely good"},
      {Fault::score_memory, "a score depends on earlier calls"},
      {Fault::score_frames, "a score depends on earlier frames"},
      {Fault::score_lanes, lanes ? "scores on lanes are not those on scalars" : ""},
      {Fault::infinite_cost, "the cost is not finite"},
      {Fault::nan_term, "a term is not finite"},
      {Fault::wrong_site, misplaced},
      {Fault::wrong_capsule, misplaced},
      {Fault::negative, "a term's information is negative in some direction"},
      {Fault::no_information, "a gradient comes without information"},
      {Fault::term_memory, "the residuals depend on earlier calls"},
      {Fault::term_frames, "the residuals depend on earlier frames"},
      {Fault::lazy, "the terms change when the cost is not needed"},
      {Fault::cost_lanes, mixed},
      {Fault::term_lanes, mixed},
      {Fault::wrong_sign, gradient},
      {Fault::wrong_factor, gradient},
      {Fault::missing_term, gradient},
      {Fault::no_terms, gradient}};
  const auto body = hs::human_body();
  const auto pose = hs::Pose<float>::typical(body.skeleton());
  const hs::Vec3<float> target{1, 2, 0};
  for (const auto& [fault, message] : cases) {
    CAPTURE(fault);
    CHECK(hs::check_likelihood_laws(Faulty{fault}, target, body, pose).message == message);
  }
  CHECK(hs::check_likelihood_laws(Faulty{}, target, body, hs::Pose<float>{}).message ==
        "the pose is not of this body");
}

TEST_CASE("a lambda is checked too") {
  const hs::LambdaLikelihood height([](const hs::PlacedPart<float>& part, const float& floor) {
    return std::log(part.tip().y - floor);
  });
  const auto body = hs::human_body();
  const auto pose = hs::Pose<float>::typical(body.skeleton());
  CHECK(hs::check_likelihood_laws(height, -5.F, body, pose).message == "");
  CHECK(hs::check_likelihood_laws(height, 0.F, body, pose).message == "the score is not finite");
}

}  // namespace likelihood_laws_test
