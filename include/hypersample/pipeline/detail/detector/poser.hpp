// Reads a person's heading and a rough pose off their window.
#pragma once

#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/pipeline/detail/detector/windows.hpp"

namespace hypersample {

/// The pose if the person faces one way.
struct WindowReading {
  float share = 1;     ///< the probability of facing about that way
  float heading = 0;   ///< see `heading_seen`
  HumanJoints joints;  ///< right, up and away from the camera: metres on the window's patch
};

namespace detail {

struct PoserVotes {
  std::array<float, heading_bins> headings{};  // log probabilities
  std::array<HumanJoints, DetectorModel::quarters> joints{};

  void add(const Skeleton<float>& skeleton, const Network::Outputs& outputs, const Patch& seen,
           const Patch& window, float share) {
    const auto unmirrored = [&](int k, int count) {
      return seen.mirrored ? (count - k) % count : k;
    };
    for (int k = 0; k < heading_bins; ++k)
      headings[unmirrored(k, heading_bins)] += share * outputs[k];
    const float* value = outputs.data() + heading_bins;
    for (int quarter = 0; quarter < DetectorModel::quarters; ++quarter) {
      for (int k = 0; k < human_size.landmarks; ++k, value += 3) {
        const int mirror = skeleton.landmarks[k].mirror;
        const Vec2<float> at = window.from_pixel(seen.to_pixel({value[0], value[1]}));
        joints[unmirrored(quarter, DetectorModel::quarters)]
              [seen.mirrored && mirror >= 0 ? mirror : k] +=
            share * Vec3<float>{at.x, at.y, value[2]};
      }
    }
  }

  /// Takes the likeliest heading and those near it out of the vote.
  WindowReading take_best() {
    const auto best = static_cast<int>(std::ranges::max_element(headings) - headings.begin());
    WindowReading reading{0, 0, {}};
    Vec2<float> direction;
    for (int k = 0; k < heading_bins; ++k) {
      if (std::cos(bin_angle(k - best, heading_bins)) < -0.1F) continue;
      const float weight = std::exp(std::exchange(headings[k], log_zero<float>));
      const float angle = bin_angle(k, heading_bins);
      reading.share += weight;
      direction = direction + weight * Vec2<float>{std::cos(angle), std::sin(angle)};
    }
    reading.heading = std::atan2(direction.y, direction.x);
    for (int quarter = 0; quarter < DetectorModel::quarters; ++quarter) {
      const float nearness =
          std::cos(reading.heading - bin_angle(quarter, DetectorModel::quarters));
      for (int k = 0; k < human_size.landmarks; ++k) {
        reading.joints[k] += square(max(nearness, 0.0F)) * joints[quarter][k];
      }
    }
    return reading;
  }
};

}  // namespace detail

/// The likelier reading, then the one that faces the other way. The poser sees the window from a
/// few places and in a mirror.
inline std::array<WindowReading, 2> read_window(const DetectorModel& model,
                                                const Skeleton<float>& skeleton,
                                                const GradientPyramid& pyramid,
                                                const Patch& window) {
  constexpr int looks = 10;
  detail::PoserVotes votes;
  for (int look = 0; look < looks; ++look) {
    const float angle = bin_angle(look, looks);
    Patch seen = window;
    seen.centre = window.to_pixel(0.025F * Vec2<float>{std::cos(angle), std::sin(angle)});
    seen.mirrored = look % 2 == 1;
    votes.add(skeleton, model.poser(describe_person<person_features>(pyramid, seen)), seen, window,
              1.0F / looks);
  }
  normalise_log_weights(votes.headings);
  std::array readings{votes.take_best(), votes.take_best()};
  if (readings[1].share > readings[0].share) std::swap(readings[0], readings[1]);
  return readings;
}

/// The mean log odds of the part classifiers on a reading's parts: a second opinion on whether
/// anybody is there.
inline float parts_log_odds(const DetectorModel& model, const Skeleton<float>& skeleton,
                            const GradientPyramid& pyramid, const Patch& window,
                            const WindowReading& reading) {
  constexpr float shift = 0.025F;  // metres to either side, since the reading is rough
  float sum = 0;
  for (int kind = 0; kind < std::ssize(part_kinds); ++kind) {
    for (const std::string_view side : {"L", "R"}) {
      const auto [from, to] = part_kinds[kind].ends(skeleton, side);
      const auto at = [&](const Vec3<float>& joint, float aside) {
        return window.to_pixel({joint.x + aside, joint.y});
      };
      float best = -6;
      for (const float aside : {-shift, 0.0F, shift}) {
        const PartSegment segment{at(reading.joints[from], aside), at(reading.joints[to], aside),
                                  window.scale};
        best = max(part_log_odds(model, pyramid, kind, segment), best);
      }
      sum += best;
    }
  }
  return sum / (2 * part_kinds.size());
}

struct SeenPerson {
  PersonWindow window;
  WindowReading reading, rival;
  float score = 0;  ///< from 0 to 1
};

/// The cascade's last stage. Leaves in `people` the windows that score enough and are not inside a
/// surer person, the surest first.
inline void verify_windows(const DetectorModel& model, const Skeleton<float>& skeleton,
                           const GradientPyramid& pyramid, std::span<const PersonWindow> windows,
                           float least_score, std::vector<SeenPerson>& people) {
  // The classifiers are far less sure of real people than of rendered ones, so a score of one half
  // lies just above what background reaches.
  const auto score_of = [](float log_odds) { return logistic((log_odds + 4.4F) / 3); };
  people.clear();
  people.reserve(WindowSearch::most);
  for (const PersonWindow& window : windows) {
    if (score_of(window.log_odds) < least_score) continue;
    const auto [reading, rival] = read_window(model, skeleton, pyramid, window.patch);
    const float score = score_of(
        window.log_odds + 2 * parts_log_odds(model, skeleton, pyramid, window.patch, reading));
    if (score >= least_score) people.push_back({window, reading, rival, score});
  }
  std::ranges::sort(people, std::greater{}, &SeenPerson::score);
  keep_distinct(people, people.size(), [](const SeenPerson& surer, const SeenPerson& person) {
    const Vec2<float> apart = surer.window.patch.from_pixel(person.window.patch.centre);
    return abs(apart.x) < 0.25F && abs(apart.y) < 0.8F;
  });
}

}  // namespace hypersample
