#include "hypersample/capture/lookout.hpp"
#include "hypersample/pipeline/fusion.hpp"
#include "oracle_network.hpp"
#include "trackers.hpp"

namespace lookout_tracking_test {

TEST_CASE("a tracker fuses a network's points and masks, and tells it where to look") {
  test::Stage stage;
  stage.masks = true;
  std::array networks{test::OracleNetwork(stage)};
  hs::Lookout<test::OracleNetwork> lookout(networks, stage.take.cameras());
  auto tracker = hs::make_fused_tracker(hs::human_body(), test::fixed_rig(stage.take.cameras()),
                                        lookout.layout(), hs::network_fusion());
  simulation::JointError error;
  for (int frame = 0; frame < 20; ++frame) {
    const std::array images{stage.image(0, frame), stage.image(1, frame), stage.image(2, frame)};
    lookout.look(stage.take.time(frame),
                 std::array{images[0].view(), images[1].view(), images[2].view()});
    const auto& estimate = tracker.update(stage.take.time(frame), lookout.observation());
    REQUIRE(estimate.status == hs::Status::tracked);
    lookout.expect(tracker.skeleton(), estimate.joints);
    error.add(estimate, stage.take.joints(frame));
    if (frame == 0) stage.searches = 0;
  }
  CHECK(error.millimetres() < 25);
  CHECK(stage.searches == 0);
}

TEST_CASE("however much the masks weigh, the points say which way the first pose faces") {
  test::Stage stage;
  stage.masks = true;
  std::array networks{test::OracleNetwork(stage)};
  hs::Fusion fusion = hs::network_fusion();
  fusion.contour_weight *= 4;
  for (int frame = 0; frame < 64; frame += 8) {
    hs::Lookout<test::OracleNetwork> lookout(networks, stage.take.cameras());
    auto tracker = hs::make_fused_tracker(hs::human_body(), test::fixed_rig(stage.take.cameras()),
                                          lookout.layout(), fusion);
    const std::array images{stage.image(0, frame), stage.image(1, frame), stage.image(2, frame)};
    lookout.look(0, std::array{images[0].view(), images[1].view(), images[2].view()});
    simulation::JointError error;
    error.add(tracker.update(0, lookout.observation()), stage.take.joints(frame));
    CAPTURE(frame);
    CHECK(error.millimetres() < 40);
  }
}

}  // namespace lookout_tracking_test
