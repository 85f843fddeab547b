#include "hypersample/likelihood/overlap.hpp"

#include "scene.hpp"
#include "simulated_inputs.hpp"

namespace overlap_test {

struct Standing {
  hs::Body<float, hs::human_size> body = hs::human_body();
  hs::Skeleton<float> skeleton = body.skeleton();
  std::array<hs::Camera<float>, 1> side{
      hs::Camera<float>::looking_at({4, 0, 1}, {}, {0, 1, 0}, 640, 480, 800)};
  hs::Kinematics<float, hs::human_size> kinematics;
  simulation::Mask mask;

  hs::PlacedPose<float> place(const hs::Vec3<float>& position) {
    auto pose = scene::swinging(body, 0.1);
    pose.position = position;
    return kinematics.place(skeleton, pose);
  }
  [[nodiscard]] simulation::Mask draw(hs::PlacedPose<float> pose,
                                      std::span<const hs::Capsule> capsules) const {
    hs::Skeleton<float> shown = skeleton;
    shown.capsules = capsules;
    pose.skeleton = &shown;
    return render_mask(side[0], pose, simulation::MaskNoise::none(), {});
  }
  [[nodiscard]] std::array<hs::MaskView, 1> masks() const { return {mask}; }
};

TEST_CASE_METHOD(Standing, "overlap agrees with counting rasterised pixels") {
  mask = draw(place({}), skeleton.capsules);
  const auto pose = place({0, 0.03F, 0.05F});
  hs::OverlapLikelihood fraction{side, {.sharpness = 1, .rows = 20, .columns = 12}};
  hs::OverlapLikelihood sum{side, {.form = hs::OverlapForm::pixel_sum, .rows = 20, .columns = 12}};
  const auto frame = masks();
  int halved = 0;
  for (int part = 0; part < skeleton.part_count(); ++part) {
    const auto opposing = draw(pose, skeleton.capsules_of(skeleton.parts[part].mirror)).pixels;
    double area = 0;
    double plain = 0;
    double ruled = 0;
    for (const hs::Capsule& capsule : skeleton.capsules_of(part)) {
      const auto own = draw(pose, {&capsule, 1}).pixels;
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (own[i] == 0) continue;
        ++area;
        if (mask.pixels[i] == 0) continue;
        ++plain;
        ruled += opposing[i] == 0 ? 1 : 0.5;
      }
    }
    CAPTURE(part);
    const auto placed = pose.part(part);
    CHECK(fraction.bind(frame)(placed) == Approx(plain / area - 1).margin(0.03));
    CHECK(fraction.bind(frame).associate(pose)(placed) == Approx(ruled / area - 1).margin(0.03));
    CHECK(std::exp(sum.bind(frame).associate(pose)(placed)) == Approx(ruled).margin(0.05 * area));
    halved += static_cast<int>(plain - ruled > 0.06 * area);
  }
  CHECK(halved >= 2);
}

TEST_CASE_METHOD(Standing, "overlap in lanes is overlap on scalars, wherever the body is") {
  using L = hs::NativeLanes<float>;
  mask = draw(place({}), skeleton.capsules);
  hs::OverlapLikelihood likelihood{side};
  const auto scorer = likelihood.bind(masks());
  const hs::Vec3<float> far = GENERATE(hs::Vec3<float>{0, 0, 0.02F}, hs::Vec3<float>{0, 0.4F, 0},
                                       hs::Vec3<float>{4, 0, 1}, hs::Vec3<float>{0, 0, 1e6F});
  hs::Pose<L, 14> poses;
  for (const auto& q : scene::swinging(body, 0.1).rotations)
    poses.rotations.push_back(hs::cast<L>(q));
  for (int i = 0; i < hs::lane_count<L>; ++i)
    insert(poses.position, i, static_cast<float>(i) * far);
  hs::Kinematics<L, hs::human_size> lanes;
  const auto placed = lanes.place(skeleton, poses);
  for (int lane = 0; lane < hs::lane_count<L>; ++lane) {
    const auto one = place(extract(poses.position, lane));
    for (int part = 0; part < skeleton.part_count(); ++part) {
      CHECK(hs::get_lane(scorer.associate(placed)(placed.part(part)), lane) ==
            Approx(scorer.associate(one)(one.part(part))).margin(1e-3));
    }
  }
}

TEST_CASE_METHOD(Standing, "support tells a matching pose from a wrong one and from no subject") {
  hs::OverlapLikelihood likelihood{side};
  mask = draw(place({}), {});
  CHECK(likelihood.bind(masks()).support(place({})).observed == 0);
  mask = draw(place({}), skeleton.capsules);
  const auto scorer = likelihood.bind(masks());
  CHECK(scorer.support(place({})).observed == Approx(1));
  CHECK(scorer.support(place({})).explained > 0.95);
  CHECK(scorer.support(place({0, 0, 1})).explained < 0.05);

  const auto absent = likelihood.bind(std::array<hs::MaskView, 1>{});
  CHECK(absent(place({}).part(1)) == 0);
  CHECK(absent.support(place({})).observed == 0);
}

TEST_CASE("wrong masks and settings are named") {
  const auto cameras = test::double_rig(simulation::camera_ring(3));
  const hs::OverlapLikelihood likelihood{cameras};
  const std::uint8_t pixel = 0;
  std::vector<hs::MaskView> masks(2);
  CHECK(likelihood.check(masks).message == "the number of masks is not the number of cameras");
  masks.push_back({&pixel, 1, 1});
  CHECK(likelihood.check(masks).index == 2);
  masks[2] = {};
  CHECK(!likelihood.check(masks));
  CHECK(!likelihood.validate());
  CHECK(hs::OverlapLikelihood(cameras, {.rows = 100}).validate());
  CHECK(hs::OverlapLikelihood(std::vector<hs::Camera<double>>{}).validate());
}

}  // namespace overlap_test
