#include "hypersample/capture/lookout.hpp"

#include "oracle_network.hpp"
#include "test.hpp"
#include "video/bars.hpp"

namespace lookout_test {

struct Watch {
  explicit Watch(int cameras = 3, bool calibrated = true)
      : stage(cameras),
        networks{test::OracleNetwork(stage)},
        lookout(std::span{networks},
                calibrated ? stage.take.cameras() : std::vector<hs::Camera<float>>{}) {}

  /// Per view, how many pixels it is from the actor.
  std::vector<float> look(int frame) {
    std::vector<hs::BasicImage<hs::Rgb>> images;
    std::vector<hs::ImageView<hs::Rgb>> views;
    views.reserve(stage.take.options().cameras);
    for (int view = 0; view < stage.take.options().cameras; ++view) {
      views.push_back(images.emplace_back(test::Stage::image(view, frame)).view());
    }
    std::vector<float> misses;
    for (int view = 0; const hs::Sight& sight : lookout.look(stage.take.time(frame), views)) {
      misses.push_back(stage.miss(view++, frame, sight.keypoints));
    }
    return misses;
  }
  float worst(int first, int end) {
    float most = 0;
    for (int frame = first; frame < end; ++frame)
      most = std::max(std::ranges::max(look(frame)), most);
    return most;
  }

  test::Stage stage;
  std::vector<test::OracleNetwork> networks;
  hs::Lookout<test::OracleNetwork> lookout;
};

TEST_CASE("once the person is found, a frame takes one look in each view and no search") {
  const int cameras = GENERATE(1, 2, 4);
  Watch watch(cameras, GENERATE(true, false));
  CHECK(watch.worst(0, 1) < 0.5F);
  watch.stage.looks = watch.stage.searches = 0;
  CHECK(watch.worst(1, 20) < 0.5F);
  CHECK(watch.stage.looks == 19 * cameras);
  CHECK(watch.stage.searches == 0);
}

TEST_CASE("a view that was blind is told by the others where to look") {
  Watch watch;
  watch.stage.blank = [](int view, int frame) { return view == 1 && frame >= 3 && frame < 25; };
  for (int frame = 0; frame < 25; ++frame) {
    const std::vector<float> misses = watch.look(frame);
    CHECK(std::max(misses[0], misses[2]) < 0.5F);
    CHECK(std::isinf(misses[1]) == (frame >= 3));
  }
  watch.stage.searches = 0;
  CHECK(watch.worst(25, 27) < 0.5F);
  CHECK(watch.stage.searches == 0);
}

TEST_CASE("a tracker's pose says where to look") {
  Watch watch;
  watch.lookout.expect(watch.stage.take.body().skeleton(), watch.stage.take.joints(29));
  CHECK(watch.worst(30, 31) < 0.5F);
  CHECK(watch.stage.searches == 0);
}

TEST_CASE("somebody who comes into view, or comes back, is found") {
  Watch watch(GENERATE(1, 3));
  watch.stage.blank = [](int /*view*/, int frame) {
    return frame < 5 || (frame >= 10 && frame < 30);
  };
  CHECK(std::isinf(watch.worst(0, 5)));
  CHECK(watch.worst(5, 10) < 0.5F);
  CHECK(std::isinf(watch.worst(10, 30)));
  CHECK(watch.worst(30, 33) < 0.5F);
}

TEST_CASE("a larger bystander in one view is not taken for the person whom the others see") {
  Watch watch;
  const simulation::Take& take = watch.stage.take;
  simulation::HumanPose bystander = take.pose(0);
  bystander.position += {1.1F, 0, 0.6F};
  watch.stage.people = [&](int view, int frame) {
    return view == 0 ? std::vector{bystander, take.pose(frame)} : std::vector{take.pose(frame)};
  };
  CHECK(watch.worst(0, 6) < 0.5F);
}

TEST_CASE("a second person who walks by is not mixed into the first") {
  const int cameras = GENERATE(1, 3);
  Watch watch(cameras);
  const simulation::Take& take = watch.stage.take;
  // They pass behind the actor in the first view.
  watch.stage.people = [&](int /*view*/, int frame) {
    simulation::HumanPose other = take.pose(63 - frame);
    other.position = {1.3F - 0.04F * static_cast<float>(frame), other.position.y, -0.9F};
    return frame < 2 ? std::vector{take.pose(frame)} : std::vector{other, take.pose(frame)};
  };
  CHECK(watch.worst(0, 40) < 0.5F);
}

TEST_CASE("a stranger does not stand in for somebody who is hidden for a moment") {
  Watch watch(GENERATE(1, 3));
  const simulation::Take& take = watch.stage.take;
  simulation::HumanPose stranger = take.pose(0);
  stranger.position += {-1.3F, 0, -1};
  watch.stage.people = [&](int /*view*/, int frame) {
    if (frame >= 4 && frame < 9) return std::vector{stranger};
    return frame < 2 ? std::vector{take.pose(frame)} : std::vector{stranger, take.pose(frame)};
  };
  CHECK(watch.worst(0, 4) < 0.5F);
  for (int frame = 4; frame < 9; ++frame) CHECK(std::isinf(std::ranges::min(watch.look(frame))));
  CHECK(watch.worst(9, 12) < 0.5F);
}

struct Passage {
  std::array<test::BarNetwork, 1> networks{{{{test::Street::suspect(200).region}, {}, {}}}};
  hs::Lookout<test::BarNetwork> lookout{networks, {}};
  int frame = 0;

  /// Where the person is found across the image, or -1.
  int look(const test::Street& street) {
    const hs::Sight& sight = lookout.look(frame++ / 20.0, std::array{street.image.view()})[0];
    return sight.empty() ? -1 : static_cast<int>(sight.region.centre.x);
  }
};

TEST_CASE_METHOD(Passage, "somebody who passes in front does not take the track along") {
  for (int passer = -160; passer < 380; passer += 10) {
    test::Street street;
    street.add(200, 20, 210);
    if (passer >= 20) street.add(passer, 20, 250, 200);
    const int found = look(street);
    CAPTURE(passer, found);
    CHECK((std::abs(found - 200) < 8 || (found < 0 && passer >= 20 && passer < 370)));
  }
  test::Street street;
  street.add(200, 20, 210);
  CHECK(std::abs(look(street) - 200) < 8);
}

TEST_CASE_METHOD(Passage,
                 "neither a change of colour in place nor a leap into shade is a stranger") {
  const bool leaps = GENERATE(false, true);
  for (int step = 0; step < 30; ++step) {
    const int place = leaps && step >= 20 ? 240 : 200;
    test::Street street;
    street.add(place, 20, leaps && step >= 20 ? 130 : 220, !leaps && step >= 20 ? 200 : 0);
    CHECK(std::abs(look(street) - place) < 8);
  }
}

TEST_CASE_METHOD(Passage,
                 "a faint figure is not taken up, but a person may be faint for a moment") {
  const auto seen = [&](std::uint8_t red, int looks) {
    test::Street street;
    street.add(200, 20, red);
    int count = 0;
    for (int k = 0; k < looks; ++k) count += look(street) >= 0 ? 1 : 0;
    return count;
  };
  CHECK(seen(170, 5) == 0);
  CHECK(seen(220, 5) == 5);
  CHECK(seen(170, 25) == 25);
  CHECK(seen(150, 15) == 15);
  CHECK(seen(150, 15) < 6);
}

TEST_CASE("a wrong calibration does not lead a view astray") {
  Watch watch;
  std::vector<hs::Camera<float>> cameras = watch.stage.take.cameras();
  std::swap(cameras[0], cameras[1]);
  watch.lookout = hs::Lookout(std::span{watch.networks}, cameras);
  CHECK(watch.worst(0, 30) < 0.5F);
}

}  // namespace lookout_test
