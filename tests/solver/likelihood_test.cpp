#include "dense.hpp"
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/heatmaps.hpp"
#include "hypersample/likelihood/joints.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "simulated_inputs.hpp"

namespace likelihood_test {

/// A simulated frame, and a pose a few centimetres from its truth.
struct Scene {
  Scene() {
    const simulation::HumanPose exact = take.pose(frame);
    truth.position = hs::cast<double>(exact.position);
    for (const auto& turn : exact.rotations) truth.rotations.push_back(hs::cast<double>(turn));
    pose = near_truth();
    placed = kinematics.place(skeleton, pose);
  }

  hs::Pose<double> near_truth() {
    Eigen::VectorXd change(3 + 3 * skeleton.part_count());
    for (double& entry : change) entry = 0.02 * random.normal<double>();
    return dense::moved(truth, change);
  }

  template <class Scorer, class L>
  static L cost(const Scorer& scorer, const hs::PlacedPose<L>& at, double widening = 1) {
    hs::IgnoreTerms ignore;
    return scorer.linearise(at, {widening, true}, ignore);
  }

  /// Of the terms' gradient in the pose, relative to finite differences of the cost.
  template <class Scorer>
  double gradient_error(const Scorer& scorer, double widening = 1) const {
    dense::Equations equations(body, pose);
    scorer.linearise(placed, {widening, true}, equations);
    const auto moved_cost = [&](const Eigen::VectorXd& x) -> Eigen::VectorXd {
      hs::Kinematics<double> own;
      return Eigen::VectorXd::Constant(
          1, cost(scorer, own.place(skeleton, dense::moved(pose, x)), widening));
    };
    return dense::relative_error(
        equations.gradient.head(equations.pose_size),
        dense::differentiate(equations.pose_size, moved_cost, 1e-7).transpose());
  }

  template <class Scorer>
  double sum_of_parts(const Scorer& scorer, const hs::PlacedPose<double>& at) const {
    const auto associated = hs::associate(scorer, at);
    double sum = 0;
    for (int i = 0; i < skeleton.part_count(); ++i) sum += associated(at.part(i));
    return sum;
  }

  template <class Scorer>
  void check_lanes_equal_scalars(const Scorer& scorer) {
    using L = hs::NativeLanes<double>;
    hs::Pose<L> poses{{}, hs::Storage<hs::Quat<L>>(skeleton.part_count())};
    std::vector<double> costs;
    for (int lane = 0; lane < hs::lane_count<L>; ++lane) {
      hs::Pose<double> own = near_truth();
      // Turned about, so that this lane associates differently from the others.
      if (lane == 1) own.rotations[0] = own.rotations[0] * hs::turn_about({0, 1, 0}, 3.0);
      costs.push_back(cost(scorer, hs::Kinematics<double>().place(skeleton, own)));
      insert(poses.position, lane, own.position);
      for (int i = 0; i < own.rotations.size(); ++i) {
        insert(poses.rotations[i], lane, own.rotations[i]);
      }
    }
    const L together = cost(scorer, hs::Kinematics<L>().place(skeleton, poses));
    for (int lane = 0; lane < hs::lane_count<L>; ++lane) {
      CHECK(hs::get_lane(together, lane) == Approx(costs[lane]).epsilon(1e-9));
    }
  }

  int frame = GENERATE(0, 45, 130, 210, 390);
  hs::Random random{static_cast<std::uint64_t>(frame)};
  simulation::Take take{{.shape_spread = 0, .keypoint_noise = {.swap_chance = 0}}};
  std::vector<hs::Camera<double>> cameras = test::double_rig(take.cameras());
  hs::Body<double> body{hs::human_body<double, hs::BodySize{}>()};
  hs::Skeleton<double> skeleton = body.skeleton();
  hs::Pose<double> truth, pose;
  hs::Kinematics<double> kinematics;
  hs::PlacedPose<double> placed;
};

TEST_CASE_METHOD(Scene, "joint residuals model their cost") {
  std::vector<Eigen::Vector3d> joints;
  for (const auto& joint : take.joints(frame)) joints.emplace_back(joint.cast<double>());
  joints[3].y() = NAN;
  const auto scorer = hs::JointLikelihood<double>{}.bind(joints);
  CHECK(gradient_error(scorer) < 1e-5);
  CHECK(gradient_error(scorer, 3) < 1e-5);
  CHECK(sum_of_parts(scorer, placed) == Approx(-cost(scorer, placed)));
  check_lanes_equal_scalars(scorer);
}

TEST_CASE_METHOD(Scene,
                 "keypoint residuals model their cost, which a side swap raises by its own") {
  hs::KeypointLikelihood likelihood(cameras, hs::halpe26);
  simulation::Keypoints keypoints = take.keypoints(frame);
  const auto scorer = likelihood.bind(keypoints, placed);
  const double plain = cost(scorer, placed);
  CHECK(gradient_error(scorer) < 1e-5);
  CHECK(gradient_error(scorer, 3) < 1e-5);
  CHECK(sum_of_parts(scorer, placed) == Approx(-plain));
  check_lanes_equal_scalars(scorer);

  for (const int left_arm : {5, 7, 9}) {
    const auto point = keypoints[1].begin() + 3 * left_arm;
    std::swap_ranges(point, point + 3, point + 3);
  }
  const auto swapped = likelihood.bind(keypoints, placed);
  CHECK(gradient_error(swapped) < 1e-5);
  CHECK(cost(swapped, placed) == Approx(plain + hs::KeypointOptions{}.swap_cost));
  CHECK(sum_of_parts(swapped, placed) == Approx(-plain));
}

// The terms leave out how a capsule's depth and taper change its outline: a few per cent.
constexpr double contour_tolerance = 0.1;

TEST_CASE_METHOD(Scene, "contour residuals model their cost, which is least at the truth") {
  hs::ContourLikelihood likelihood(cameras);
  const auto scorer = likelihood.bind(take.masks(frame), placed);
  CHECK(gradient_error(scorer) < contour_tolerance);
  CHECK(sum_of_parts(scorer, placed) == Approx(-cost(scorer, placed)));
  CHECK(cost(scorer, hs::Kinematics<double>().place(skeleton, truth)) < cost(scorer, placed) / 3);
  check_lanes_equal_scalars(scorer);
}

TEST_CASE_METHOD(Scene, "heatmaps cost what their keypoints do, and score the truth highest") {
  const simulation::Keypoints keypoints = take.keypoints(frame);
  const test::HeatmapImages maps(keypoints);
  hs::HeatmapLikelihood likelihood(cameras, hs::halpe26);
  hs::KeypointLikelihood direct(cameras, hs::halpe26);
  const auto scorer = likelihood.bind(maps.views, placed);
  CHECK(gradient_error(scorer) < 1e-5);
  CHECK(cost(scorer, placed) == Approx(cost(direct.bind(keypoints, placed), placed)).epsilon(0.1));
  CHECK(sum_of_parts(scorer, hs::Kinematics<double>().place(skeleton, truth)) >
        sum_of_parts(scorer, placed));
}

TEST_CASE_METHOD(Scene, "a sum weighs its terms' costs, residuals and part scores alike") {
  const auto keypoints = take.keypoints(frame);
  const auto masks = take.masks(frame);
  hs::KeypointLikelihood first(cameras, hs::halpe26);
  hs::ContourLikelihood second(cameras);
  hs::SumLikelihood sum{hs::Weighted{first, 2.F}, hs::Weighted{second, 0.25F}};
  const auto scorer = sum.bind(std::tie(keypoints, masks), placed);
  const double expected = 2 * cost(first.bind(keypoints, placed), placed) +
                          0.25 * cost(second.bind(masks, placed), placed);
  CHECK(cost(scorer, placed) == Approx(expected));
  CHECK(sum_of_parts(scorer, placed) == Approx(-expected));
  CHECK(gradient_error(scorer) < contour_tolerance);
}

TEST_CASE_METHOD(Scene, "a term without support is no evidence beside one that has it") {
  const simulation::Keypoints nobody(cameras.size());
  hs::KeypointLikelihood keypoints(cameras, hs::halpe26);
  struct Prior {};
  const hs::SumScorer<Prior, Prior> priors{};
  const hs::SumScorer<decltype(priors), decltype(keypoints)::Scorer> both{
      {priors, keypoints.bind(nobody, placed)}, {1, 1}};
  CHECK(hs::support(both, placed).observed == 0);
  CHECK(hs::support(priors, placed).observed == 1);
  CHECK(hs::support(priors, placed).explained == 1);
}

TEST_CASE_METHOD(Scene, "keypoints read the same from Eigen's matrices as from flat ranges") {
  simulation::Keypoints flat = take.keypoints(frame + 200);  // somebody else, listed first
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor>;
  std::vector<Eigen::Map<const Rows>> maps;
  std::vector<Eigen::MatrixXd> stacked;
  std::vector<Eigen::Matrix<double, 26, 3>> single;
  for (int view = 0; std::vector<float> & values : flat) {
    std::ranges::copy(take.keypoints(frame)[view++], std::back_inserter(values));
    stacked.emplace_back(maps.emplace_back(values.data(), 52, 3).cast<double>());
    single.emplace_back(stacked.back().bottomRows(26));
  }
  hs::KeypointLikelihood likelihood(cameras, hs::halpe26);
  const auto cost_of = [&](const auto& detections) {
    REQUIRE(!likelihood.check(detections));
    return cost(likelihood.bind(detections, placed), placed);
  };
  const double expected = cost_of(flat);
  CHECK(expected > 0);
  CHECK(cost_of(maps) == expected);
  CHECK(cost_of(stacked) == expected);
  CHECK(cost_of(single) == cost_of(take.keypoints(frame)));

  stacked[0].resize(0, 0);
  stacked[1].transposeInPlace();
  CHECK(likelihood.check(stacked).index == 1);
}

TEST_CASE_METHOD(Scene, "a body beyond a likelihood's capacity is an error, also in a sum") {
  const hs::SumLikelihood sum{hs::Weighted{hs::KeypointLikelihood(cameras, hs::halpe26)},
                              hs::Weighted{hs::ContourLikelihood(cameras)}};
  while (body.skeleton().capsule_count() < 64) body.add_capsule(0, 0);
  CHECK(!hs::check_body(sum, body.skeleton()));
  body.add_capsule(0, 0);
  CHECK(hs::check_body(sum, body.skeleton()));
  CHECK(hs::KeypointLikelihood<double, 3, 8>::check_body(body.skeleton()));
}

}  // namespace likelihood_test
