// Tracks a person from three cameras' keypoints, with every size fixed and no heap.
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/tracker.hpp>

#include "board.hpp"
#include "messages.hpp"

namespace {

constexpr auto human = hs::human_body();  // a table in flash
using Likelihood = hs::KeypointLikelihood<float, messages::views, hs::human_size.landmarks>;
using Method = hs::JointMethod<2>;  // hypotheses

// Out of line, so that its temporaries have left the stack before the first frame.
[[gnu::noinline]] auto make_tracker() {
  messages::Cameras cameras;
  board::receive(cameras);
  return hs::make_tracker(human, Likelihood(cameras, hs::halpe26), Method{});
}

}  // namespace

int main() {
  auto tracker = make_tracker();
  for (messages::Frame frame; board::receive(frame);) {
    std::array<std::span<const float>, messages::views> detections;
    for (int view = 0; view < messages::views; ++view) {
      const int people = std::clamp<int>(frame.people[view], 0, messages::most_people);
      detections[view] = std::span(frame.detections[view]).first(3 * messages::keypoints * people);
    }
    board::instructions();
    const auto& estimate = tracker.update(frame.time, detections);
    messages::Reply reply{board::instructions(), estimate.status == hs::Status::tracked, {}};
    for (int i = 0; i < messages::coordinates; ++i) reply.values[i] = estimate.joints[i / 3][i % 3];
    board::send(reply);
  }
  return 0;
}
