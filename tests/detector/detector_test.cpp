// Detection from keypoints, masks and images, on simulated frames.
#include "allocations.hpp"
#include "hypersample/io/detector_model.hpp"
#include "hypersample/pipeline/detector_images.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/detector_masks.hpp"
#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace {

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

TEST_CASE("one mask leaves several distinct hypotheses") {
  const Take take({.cameras = 1});
  const auto people = hs::Detector(hs::MaskCue(take.cameras()), y_up).detect(take.masks(0));
  REQUIRE(people->size() == 1);
  CHECK(error_of(people->front(), take, 0) < 300);
  CHECK(people->front().hypotheses.size() > 1);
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

}  // namespace
