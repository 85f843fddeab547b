// The loop of the tracking programs.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "board.hpp"
#include "messages.hpp"

inline constexpr auto human = hs::human_body();  // a table in flash

/// Gives the tracker the first `Views` of each frame, and sends back its joints.
template <int Views>
void follow(auto& tracker) {
  for (messages::Frame frame; board::receive(frame);) {
    std::array<std::span<const float>, Views> detections;
    for (int view = 0; view < Views; ++view) {
      const int people = std::clamp<int>(frame.people[view], 0, messages::most_people);
      detections[view] = std::span(frame.detections[view]).first(3 * messages::keypoints * people);
    }
    board::instructions();
    const auto& estimate = tracker.update(frame.time, detections);
    messages::Reply reply{board::instructions(), estimate.status != hs::Status::lost, {}};
    for (int i = 0; i < messages::coordinates; ++i) reply.values[i] = estimate.joints[i / 3][i % 3];
    board::send(reply);
  }
}
