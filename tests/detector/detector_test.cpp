// Detection from keypoints, masks and images, on simulated frames.
#include "allocations.hpp"
#include "hypersample/io/detector_model.hpp"
#include "hypersample/pipeline/detector_images.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/detector_published.hpp"
#include "hypersample/pipeline/detector_starter.hpp"
#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace detector_test {

using simulation::Take;

const hs::DetectorOptions y_up{.ground = {{0, 1, 0}}};

/// Millimetres, over the limbs' joints.
float error_of(const hs::Detection& person, const Take& take, int frame) {
  float sum = 0;
  for (const std::string_view name : simulation::limb_joints) {
    const int k = take.body().skeleton().find_landmark(name);
    sum += 1000 * (person.joints[k] - take.joints(frame)[k]).norm() / 12;
  }
  return sum;
}

template <class Detector, class Read>
float mean_error(Detector detector, const Take& take, Read read) {
  float sum = 0;
  for (const int frame : {0, 70, 140, 210}) {
    const auto people = detector.detect(read(frame));
    REQUIRE(people->size() == 1);
    const auto& hypotheses = people->front().hypotheses;
    CHECK(std::ranges::is_sorted(hypotheses, std::greater{}, &hs::Hypothesis::weight));
    float total = 0;
    for (const hs::Hypothesis& hypothesis : hypotheses) total += hypothesis.weight;
    CHECK((total > 0.5F && total < 1.001F));
    CHECK(people->front().status ==
          (take.cameras().size() > 1 ? hs::Status::tracked : hs::Status::predicted));
    sum += error_of(people->front(), take, frame) / 4;
  }
  return sum;
}

TEST_CASE("keypoints give a pose from one view, and a better one from three") {
  const auto [cameras, limit] = GENERATE(std::pair{1, 130.0F}, std::pair{3, 35.0F});
  const Take take({.cameras = cameras});
  CHECK(mean_error(hs::Detector(hs::KeypointCue(take.cameras(), hs::halpe26), y_up), take,
                   [&](int frame) { return take.keypoints(frame); }) < limit);
}

TEST_CASE("masks from three views give a pose wherever the floor is") {
  const Take take;
  CHECK(mean_error(hs::Detector(hs::MaskCue(take.cameras()), {.ground = {{0, 1, 0}, 0.8F}}), take,
                   [&](int frame) { return take.masks(frame); }) < 45);
}

TEST_CASE("a silhouette's field gives the distance to a ball's outline, and the way out") {
  const auto camera = hs::Camera<float>::looking_at({0, 0, 4}, {}, {0, 1, 0}, 640, 480, 600);
  simulation::Mask mask{640, 480, std::vector<std::uint8_t>(640UL * 480)};
  simulation::draw_sphere(camera, {}, 0.4F, mask);
  hs::SilhouetteField field;
  field.compute(camera, mask, {}, 1);
  hs::Random random;
  for (int trial = 0; trial < 200; ++trial) {
    const float angle = 7 * random.uniform<float>();
    const float beyond = 1.1F * random.uniform<float>() - 0.3F;
    const hs::Vec2<float> way{std::cos(angle), std::sin(angle)};
    const auto [distance, outward] = field((0.4F + beyond) * way);
    CAPTURE(angle, beyond);
    // Chamfer distances are up to 8% long.
    REQUIRE(distance == Approx(beyond).margin(0.02 + 0.09 * std::abs(beyond)));
    REQUIRE(dot(outward, way) > 0.45F);
    const auto lanes = field(hs::cast<hs::NativeLanes<float>>((0.4F + beyond) * way));
    REQUIRE(hs::get_lane(lanes.distance, 0) == Approx(distance).margin(1e-5));
  }
}

TEST_CASE("one mask leaves several distinct hypotheses") {
  const Take take({.cameras = 1});
  const auto people = hs::Detector(hs::MaskCue(take.cameras()), y_up).detect(take.masks(0));
  REQUIRE(people->size() == 1);
  CHECK(error_of(people->front(), take, 0) < 300);
  CHECK(people->front().hypotheses.size() > 1);
  CHECK(people->front().status == hs::Status::predicted);
}

TEST_CASE("two people are found, whichever order each view lists them in") {
  const Take take;
  simulation::Keypoints both = take.keypoints(0);
  for (int view = 0; view < 3; ++view) {
    const std::vector<float> other = take.keypoints(200)[view];
    both[view].insert(view == 1 ? both[view].begin() : both[view].end(), other.begin(),
                      other.end());
  }
  const auto people = hs::Detector(hs::KeypointCue(take.cameras(), hs::halpe26), y_up).detect(both);
  REQUIRE(people->size() == 2);
  for (const int frame : {0, 200}) {
    CHECK(std::min(error_of(people->at(0), take, frame), error_of(people->at(1), take, frame)) <
          45);
  }
}

TEST_CASE("an empty, full or noisy mask has nobody in it, and a wrong frame is an error") {
  const Take take({.cameras = GENERATE(1, 2)});
  const int share = GENERATE(0, 30, 100);
  hs::Detector detector(hs::MaskCue(take.cameras()), y_up);
  std::vector<simulation::Mask> masks = take.masks(0);
  hs::Random random;
  for (simulation::Mask& mask : masks) {
    for (std::uint8_t& pixel : mask.pixels) pixel = random.below(100) < share ? 255 : 0;
  }
  CHECK(detector.detect(masks)->empty());
  masks.pop_back();
  CHECK(detector.detect(masks).error().message ==
        "the number of masks is not the number of cameras");
}

/// After the first frame, nothing allocates, and nothing is left over from earlier frames.
template <class Detector, class Read>
void check_reuse(const Detector& fresh, Read read) {
  Detector detector = fresh;
  std::vector<hs::Detection> people;
  for (const int frame : {0, 70, 210}) {
    const auto observation = read(frame);
    const int before = test::allocations;
    const hs::Error error = detector.detect(observation, people);
    static_assert(!std::is_constructible_v<bool, decltype(detector.detect(observation, people))>);
    const int count = test::allocations - before;
    CAPTURE(frame, count);
    REQUIRE(!error);
    CHECK((count > 0) == (frame == 0));
  }
  const auto expected = Detector(fresh).detect(read(210));
  REQUIRE(people.size() == 1);
  REQUIRE(expected->size() == 1);
  CHECK(std::ranges::equal(people[0].joints, expected->front().joints));
}

TEST_CASE("repeated detection reuses its buffers") {
  const Take take({.cameras = GENERATE(1, 3)});
  const auto& cameras = take.cameras();
  CAPTURE(cameras.size());
  check_reuse(hs::Detector(hs::KeypointCue(cameras, hs::halpe26), y_up),
              [&](int frame) { return take.keypoints(frame); });
  check_reuse(hs::Detector(hs::MaskCue(cameras), y_up),
              [&](int frame) { return take.masks(frame); });
}

TEST_CASE("repeated detection in images reuses its buffers") {
  const Take take(
      {.cameras = 1, .width = 320, .height = 240, .mask_noise = simulation::MaskNoise::none()});
  const auto model =
      hs::io::read_detector_model(HYPERSAMPLE_SOURCE_DIR "/examples/tool/models/detector.bin");
  std::vector<std::array<std::uint8_t, 3>> pixels;
  check_reuse(hs::Detector(hs::ImageCue<>(take.cameras(), model), y_up), [&](int frame) {
    const simulation::Mask mask = take.masks(frame)[0];
    pixels.clear();
    for (const std::uint8_t on : mask.pixels) pixels.push_back({on, on, 90});
    return std::array{hs::ColourView{pixels.data(), mask.width, mask.height}};
  });
}

TEST_CASE("the published detector places somebody on the floor, and needs to be above it") {
  // The view is narrow and coarse, so that few cells of the floor are searched.
  const Take take;
  const hs::Vec3<float> hips = take.pose(0).position;
  const auto camera = hs::Camera<float>::looking_at(hips + hs::Vec3<float>{0, 0.3F, 2.4F}, hips,
                                                    {0, 1, 0}, 32, 112, 112);
  const hs::Skeleton<float> skeleton = take.body().skeleton();
  simulation::HumanKinematics kinematics;
  const simulation::Mask mask = simulation::render_mask(
      camera, kinematics.place(skeleton, take.pose(0)), simulation::MaskNoise::none(), {});
  std::vector<hs::Rgb> pixels;
  pixels.reserve(mask.pixels.size());
  for (const std::uint8_t on : mask.pixels) pixels.push_back({on, on, 90});
  const std::array images{hs::ColourView{pixels.data(), mask.width, mask.height}};
  const auto model =
      hs::io::read_detector_model(HYPERSAMPLE_SOURCE_DIR "/examples/tool/models/detector.bin");

  hs::DetectorOptions options{.ground = y_up.ground, .least_score = 0, .most_people = 1};
  const auto people = hs::PublishedDetector(camera.cast<double>(), model, options).detect(images);
  REQUIRE(people->size() == 1);
  CHECK(norm(people->front().pose.position - hips) < 0.5F);
  CHECK(people->front().status == hs::Status::predicted);
  options.ground.level = 5;
  CHECK(hs::PublishedDetector(camera, model, options).detect(images).error().message ==
        "the camera is not above the floor");
}

/// Calls a `DetectorStarter` at 60 Hz, as a tracker does that has no pose.
struct LostTracker {
  LostTracker(const std::vector<hs::Camera<float>>& cameras, const hs::Ground& ground)
      : likelihood(cameras), starter(cameras, ground) {}

  const hs::HumanPose* look(const std::vector<simulation::Mask>& masks, float least_explained = 0) {
    hint = "no search";
    const hs::Skeleton<float> skeleton = subject.body.skeleton();
    return starter(subject, likelihood, masks,
                   {{&skeleton, {}, {}}, least_explained, {1.0 / 60, {}}, &hint});
  }

  hs::Subject<hs::HumanBody> subject{hs::human_body()};
  hs::ContourLikelihood<float> likelihood;
  hs::DetectorStarter starter;
  std::string_view hint;
};

TEST_CASE("a starter's searches thin out while nothing changes, and resume when somebody comes") {
  const Take take({.cameras = 1});
  const std::vector<simulation::Mask> masks = take.masks(0);
  // The same camera, in a world whose floor is at 0.7 m.
  auto cameras = take.cameras();
  cameras[0].translation -= cameras[0].rotation * hs::Vec3<float>{0, 0.7F, 0};
  LostTracker tracker(cameras, {Eigen::Vector3d::UnitY(), 0.7F});
  int searches = 0;
  for (int frame = 0; frame < 20; ++frame) {
    CHECK(tracker.look(masks, 100) == nullptr);
    searches += tracker.hint == "no search" ? 0 : 1;
  }
  CHECK(searches == 5);
  CHECK(tracker.look(std::vector<simulation::Mask>(1)) == nullptr);
  CHECK(tracker.hint.empty());
  for (int frame = 0; frame < 60; ++frame) tracker.look(std::vector<simulation::Mask>(1));
  const hs::HumanPose* pose = tracker.look(masks);
  REQUIRE(pose != nullptr);
  CHECK(norm(pose->position - take.pose(0).position - hs::Vec3<float>{0, 0.7F, 0}) < 0.3F);
}

TEST_CASE("a starter searches through the cameras as they now are") {
  const Take take({.cameras = 2, .following = true});
  LostTracker tracker(take.cameras(), y_up.ground);
  REQUIRE(!tracker.likelihood.move_cameras(take.cameras(200)));
  REQUIRE(!tracker.starter.move_cameras(take.cameras(200)));
  const hs::HumanPose* pose = tracker.look(take.masks(200));
  REQUIRE(pose != nullptr);
  CHECK(norm(pose->position - take.pose(200).position) < 0.1F);
}

TEST_CASE(
    "a given pose stands if it fits the first frame, and else gives way to the person there") {
  const Take take({.shape_spread = 0});
  const std::vector<simulation::Mask> masks = take.masks(0);
  LostTracker tracker(take.cameras(), y_up.ground);
  const hs::Skeleton<float> skeleton = tracker.subject.body.skeleton();
  const bool stale = GENERATE(false, true);
  hs::HumanPose given = take.pose(0);
  if (stale) given.position += {0.2F, 0, 0.1F};
  simulation::HumanKinematics kinematics;
  const hs::PlacedPose<float> placed = kinematics.place(skeleton, given);
  const hs::Support<float> fit = tracker.likelihood.bind(masks, placed).support(placed);
  const hs::HumanPose* rival =
      tracker.starter.rival(tracker.likelihood, masks, placed, fit, {1, {}});
  REQUIRE((rival != nullptr) == stale);
  if (!stale) return;
  simulation::JointError error;
  error.add_joints(simulation::joints_of(tracker.subject.body, *rival), take.joints(0));
  CHECK(error.millimetres() < 40);
}

TEST_CASE("masks under a calibration in millimetres start nobody, with a hint") {
  const Take take;
  auto cameras = take.cameras();
  for (auto& camera : cameras) camera = camera.cast<float>(1000);
  LostTracker tracker(cameras, y_up.ground);
  CHECK(tracker.look(take.masks(0)) == nullptr);
  CHECK_THAT(std::string(tracker.hint), ContainsSubstring("in metres"));
}

TEST_CASE("a joint is the mean of the poses that face one way, and all poses spread it") {
  const auto hypothesis = [](float x, float heading, float weight) {
    hs::Hypothesis pose;
    pose.pose.rotations.assign(hs::human_size.parts, hs::turn_about<float>({0, 1, 0}, heading));
    pose.joints.fill({x, 0, 2});
    pose.weight = weight;
    return pose;
  };
  const hs::Detection found = hs::summarise_poses(
      {hypothesis(1, 0, 0.5F), hypothesis(4, 0.2F, 0.25F), hypothesis(-2, 3, 0.25F)}, 0.3F);
  CHECK(found.joints[3].x() == Approx(2));
  CHECK(found.covariances[3](0, 0) == Approx(0.5 * 1 + 0.25 * 4 + 0.25 * 16 + 0.03));
  CHECK(found.covariances[3](2, 2) == Approx(0.03));
}

}  // namespace detector_test
