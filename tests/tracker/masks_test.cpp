// Tracking from silhouettes.
#include "trackers.hpp"

namespace masks_test {

using namespace test;

constexpr double mask_limit = 25;  // millimetres

auto masks_of(const Take& take) {
  return [&take](int frame) { return take.masks(frame); };
}

simulation::Joints only(const Take& take, int frame, std::span<const std::string_view> names) {
  simulation::Joints joints = take.joints(frame);
  for (std::size_t k = 0; k < joints.size(); ++k) {
    const auto name = take.body().skeleton().landmarks[k].name.view();
    if (std::ranges::count(names, name) == 0) joints[k].setConstant(NAN);
  }
  return joints;
}

TEST_CASE("masks track from all joints, from the limbs' alone, or without the wrists too") {
  const int first = GENERATE(0, 140, 380);
  const Take take;
  simulation::Joints joints = take.joints(first);
  std::vector<std::string_view> names(simulation::limb_joints.begin(),
                                      simulation::limb_joints.end());
  const int missing = GENERATE(0, 1, 2);
  CAPTURE(first, missing);
  if (missing == 2) std::erase_if(names, [](auto name) { return name.ends_with("Wrist"); });
  if (missing > 0) joints = only(take, first, names);
  auto tracker = mask_tracker(take.cameras());
  REQUIRE(!start(tracker, joints));
  CHECK(track(tracker, take, first, first + 60, masks_of(take)) < mask_limit);
}

TEST_CASE("a bad initial pose is refused and leaves the tracker unstarted") {
  const Take take;
  simulation::Joints joints = take.joints(0);
  SECTION("too short a list") { joints.pop_back(); }
  SECTION("no joints") { joints = only(take, 0, {}); }
  SECTION("two joints") {
    joints = only(take, 0, std::array<std::string_view, 2>{"LHip", "LKnee"});
  }
  SECTION("all at one point") { std::ranges::fill(joints, Eigen::Vector3f(0, 1, 0)); }
  SECTION("millimetres") {
    for (auto& joint : joints) joint *= 1000;
  }
  SECTION("another order") { std::ranges::reverse(joints); }
  auto tracker = mask_tracker(take.cameras());
  CHECK(start(tracker, joints));
  CHECK(tracker.skeleton().scale == 1);
  CHECK_THAT(std::string(update(tracker, 0, take.masks(0)).error.message),
             ContainsSubstring("needs a pose"));
}

TEST_CASE("the fitted radii approach the actor's") {
  const Take take({.shape_spread = 1});
  auto tracker = mask_tracker(take.cameras());
  const auto radius_error = [&] {
    float sum = 0;
    for (int i = 0; i < hs::human_size.sites; ++i) {
      sum += std::abs(tracker.skeleton().sites[i].radius - take.body().skeleton().sites[i].radius);
    }
    return sum;
  };
  REQUIRE(!start(tracker, take.joints(0)));
  const float before = radius_error();
  CHECK(track(tracker, take, 0, 300, masks_of(take)) < mask_limit);
  CHECK(radius_error() < 0.7 * before);
}

TEST_CASE("masks that show no one are not tracked, and those of a wrong size are refused") {
  const Take take;
  auto tracker = mask_tracker(take.cameras());
  REQUIRE(!start(tracker, take.joints(0)));
  track(tracker, take, 0, 20, masks_of(take));

  Masks masks = take.masks(20);
  masks[1] = {320, 240};
  CHECK(update(tracker, take.time(20), masks).error.index == 1);
  CHECK(update(tracker, take.time(20), std::array<hs::MaskView, 1>{masks[0]}).error);

  const int percent = GENERATE(0, 30, 50, 70, 100);
  CAPTURE(percent);
  hs::Random random(GENERATE(0, 2, 3, 10, 26));
  masks = take.masks(20);
  for (auto& mask : masks) {
    for (auto& pixel : mask.pixels) pixel = random.below(100) < percent ? 255 : 0;
  }
  const Estimate& estimate = update(tracker, take.time(20), masks);
  CHECK(to_string(estimate.status) == "predicted");
  simulation::JointError dragged;
  dragged.add(estimate, take.joints(20));
  CHECK(dragged.millimetres() < mask_limit);
  CHECK(track(tracker, take, 21, 40, masks_of(take)) < mask_limit);
}

TEST_CASE("a camera without frames leaves the others to track") {
  const Take take;
  auto tracker = mask_tracker(take.cameras());
  REQUIRE(!start(tracker, take.joints(0)));
  CHECK(track(tracker, take, 0, 60, [&](int frame) {
          Masks masks = take.masks(frame);
          if (frame >= 20 && frame < 40) masks[0] = {};
          return masks;
        }) < mask_limit);
}

/// The estimate after 20 frames whose masks `spoil(view, camera, joint, mask)` has changed.
/// `joint(name)` is where that truly is.
struct Spoilt {
  explicit Spoilt(auto spoil) {
    auto tracker = mask_tracker(take.cameras());
    REQUIRE(!start(tracker, take.joints(0)));
    for (int frame = 0; frame < 20; ++frame) {
      truth = take.joints(frame);
      Masks masks = take.masks(frame);
      const auto joint = [&](std::string_view name) { return hs::from_eigen(truth[index(name)]); };
      for (int view = 0; view < 3; ++view) spoil(view, take.cameras()[view], joint, masks[view]);
      estimate = update(tracker, take.time(frame), masks);
    }
  }
  [[nodiscard]] int index(std::string_view name) const {
    return take.body().skeleton().find_landmark(name);
  }
  [[nodiscard]] float deviation(std::string_view name) const {
    return estimate.deviation(index(name));
  }
  void check_covered() const {
    for (const std::string_view name : simulation::limb_joints) {
      CAPTURE(name);
      CHECK((estimate.joints[index(name)] - truth[index(name)]).norm() < 3 * deviation(name));
    }
  }

  Take take;
  simulation::Joints truth;
  Estimate estimate;
};

TEST_CASE("a thing in the masks puts the limb that it touches in doubt, and no other") {
  const float aside = GENERATE(0.2F, 0.25F);
  const Spoilt result([&](int /*view*/, const auto& camera, auto joint, auto& mask) {
    const auto out = normalised(joint("LHip") - joint("RHip"));
    simulation::draw_sphere(camera, joint("LAnkle") + aside * out, 0.2F, mask);
  });
  result.check_covered();
  CHECK(result.deviation("LAnkle") > 0.1F);
  CHECK(result.deviation("RWrist") < 0.05F);
}

TEST_CASE("a large thing that does not touch the body changes nothing") {
  const Spoilt clean([](auto&&... /*unused*/) {});
  const Spoilt result([](int /*view*/, const auto& camera, auto joint, auto& mask) {
    simulation::draw_sphere(camera, joint("Head") + hs::Vec3<float>{0, 0.5F, 0}, 0.35F, mask);
  });
  CHECK(to_string(result.estimate.status) == "tracked");
  CHECK(result.deviation("Head") == Approx(clean.deviation("Head")).epsilon(0.05));
  for (int view = 0; view < 3; ++view) CHECK(result.estimate.misfit(view) < 1.5F);
  CHECK(result.estimate.evidence[result.index("LKnee")].views == 3);
}

TEST_CASE("a camera's misfit tells whose mask is unexplained") {
  const Spoilt result([](int view, const auto& camera, auto joint, auto& mask) {
    if (view == 1) simulation::draw_sphere(camera, joint("Hip"), 0.45F, mask);
  });
  result.check_covered();
  CHECK(result.estimate.misfit(1) > 2 * result.estimate.misfit(0));
  CHECK(result.estimate.misfit(1) > 2 * result.estimate.misfit(2));
}

TEST_CASE("shins that are missing from every mask are in doubt") {
  const Spoilt result([](int /*view*/, const auto& camera, auto joint, auto& mask) {
    const auto row = static_cast<int>(camera.to_pixel(camera.to_camera(joint("LKnee"))).y);
    std::fill(mask.pixels.begin() + row * mask.width, mask.pixels.end(), 0);
  });
  result.check_covered();
  CHECK(result.deviation("LAnkle") > 0.1F);
}

TEST_CASE("a start takes the rows of a matrix of doubles, one for each landmark") {
  const Take take;
  const simulation::Joints joints = take.joints(0);
  Eigen::MatrixX3d rows(joints.size(), 3);
  for (int k = 0; k < rows.rows(); ++k) rows.row(k) = joints[k].cast<double>();
  auto tracker = mask_tracker(take.cameras());
  CHECK(start(tracker, Eigen::MatrixX3d(rows.replicate(2, 1))));
  REQUIRE(!start(tracker, rows));
  CHECK(track(tracker, take, 0, 5, masks_of(take)) < mask_limit);
}

TEST_CASE("invalid contour options are an error") {
  const Take take;
  auto tracker = mask_tracker(
      take.cameras(),
      GENERATE(hs::ContourOptions{.points = 0}, hs::ContourOptions{.points = 100000},
               hs::ContourOptions{.margin = NAN}, hs::ContourOptions{.clutter = 0.01F}));
  REQUIRE(!start(tracker, take.joints(0)));
  CHECK_THAT(std::string(update(tracker, 0, take.masks(0)).error.message),
             ContainsSubstring("contour option"));
}

TEST_CASE("keypoints and masks together start by themselves and beat keypoints alone") {
  const Take take;
  auto both = sum_tracker(take.cameras());
  auto alone = fixed_tracker(take.cameras());
  CHECK(track(both, take, 0, 150, [&](int frame) {
          return std::tuple(take.keypoints(frame), take.masks(frame));
        }) < track(alone, take, 0, 150));
}

}  // namespace masks_test
