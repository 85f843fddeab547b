#include "hypersample/capture/clock_search.hpp"

#include "hypersample/math/random.hpp"
#include "test.hpp"

namespace clock_test {

constexpr double rate = 60;

/// Two noisy records of eight signals. Each has a beat that repeats, and a share that does not.
struct Records {
  using Values = Eigen::Vector<double, 8>;

  Records(int instants, const std::vector<double>& shown, int seed, double moving = 1)
      : random(seed), motion(moving) {
    for (auto& wave : waves)
      wave = {0.5 + 5 * random.uniform<double>(), 7 * random.uniform<double>()};
    for (int instant = 0; instant < instants; ++instant) reference.push_back(film(instant));
    for (const double instant : shown) own.push_back(film(instant));
  }

  Values film(double instant) {
    Values values;
    for (int k = 0; k < values.size(); ++k) {
      const double time = instant / rate;
      values[k] = std::sin(2 * std::numbers::pi * time + k);
      for (const auto& wave : std::span(waves).subspan(2 * k, 2))
        values[k] += 0.4 * std::sin(wave.x * time + wave.y);
      drift[k] = 0.9 * drift[k] + 0.03 * random.normal3<double>().x;
      values[k] = motion * values[k] + drift[k] + 0.05 * random.normal3<double>().x;
    }
    return values;
  }

  hs::Clock clock() {
    const auto cost = [&](int instant, int frame) {
      ++comparisons;
      return static_cast<float>(
          std::min((reference.at(instant) - own.at(frame)).squaredNorm(), 4.0));
    };
    return hs::find_clock({.cost = cost,
                           .shows = [&](int frame) { return own.at(frame).allFinite(); },
                           .instants = static_cast<int>(reference.size()),
                           .frames = static_cast<int>(own.size()),
                           .rate = rate,
                           .good_cost = 0.3})
        .clock;
  }

  hs::Random random;
  double motion;
  std::array<hs::Vec2<double>, 16> waves;
  Values drift = Values::Zero();
  std::vector<Values> reference, own;
  long comparisons = 0;
};

std::vector<double> instants_of(int frames, double start, double pace = 1) {
  std::vector<double> instants(frames);
  for (int frame = 0; frame < frames; ++frame) instants[frame] = start + pace * frame;
  return instants;
}

/// The share of the frames on the timeline that a clock puts within `limit` of their instants.
double share_right(Records& records, const std::vector<double>& shown, double limit) {
  const hs::Clock clock = records.clock();
  double right = 0;
  double count = 0;
  for (int frame = 0; frame < std::ssize(shown); ++frame) {
    if (shown[frame] < 0 || shown[frame] >= static_cast<double>(records.reference.size()) ||
        !records.own[frame].allFinite())
      continue;
    ++count;
    right += std::abs(clock.instant_of(frame) - shown[frame]) < limit ? 1 : 0;
  }
  return right / count;
}

TEST_CASE("a clock maps frames to instants and back, and has no frame for what was lost") {
  const hs::Clock clock{-3.25, 0.5, {{10, 4}, {30, 1}}};
  for (const int frame : {0, 9, 10, 26, 30, 99})
    CHECK(clock.frame_at(clock.instant_of(frame)).value_or(-1) == Approx(frame));
  CHECK(clock.instant_of(10) - clock.instant_of(9) == 10);
  CHECK_FALSE(clock.frame_at(clock.instant_of(9) + 4));
  CHECK(clock.frame_at(clock.instant_of(27)) == 30);
}

TEST_CASE("records in step keep their clock, moving or still, at a few comparisons a second") {
  for (int seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Records records(30 + 20 * seed, instants_of(30 + 20 * seed, 0), seed, seed % 2);
    const hs::Clock clock = records.clock();
    CAPTURE(clock.offset, clock.rate, clock.skips.size());
    CHECK(clock.is_identity());
  }
  Records records(7200, instants_of(7200, 0), 1);
  CHECK(records.clock().is_identity());
  CHECK(records.comparisons < 3600);
}

TEST_CASE("any offset and rate are found") {
  const auto [instants, frames, start, pace] = GENERATE(
      std::tuple(300, 300, 0.5, 1.), std::tuple(300, 300, -3., 1.), std::tuple(600, 600, 120., 1.),
      std::tuple(4200, 900, 3500.3, 1.), std::tuple(700, 4200, -3590., 1.),
      std::tuple(600, 300, 0., 2.), std::tuple(600, 500, 31., 1.2), std::tuple(600, 1200, -9., 0.5),
      std::tuple(4000, 4000, 0., 1.001));
  CAPTURE(instants, frames, start, pace);
  const std::vector<double> shown = instants_of(frames, start, pace);
  Records records(instants, shown, frames);
  CHECK(share_right(records, shown, 0.3) == 1);
}

TEST_CASE("lost frames are found, in the camera or in the timeline") {
  const auto [frame, lost] = GENERATE(std::pair(360, 20), std::pair(200, 3), std::pair(500, 400),
                                      std::pair(400, -25), std::pair(850, 12));
  CAPTURE(frame, lost);
  std::vector<double> shown = instants_of(900, 7);
  for (double& instant : std::span(shown).subspan(frame)) instant += lost;
  Records records(1400, shown, frame);
  for (int own = frame; own < frame - lost; ++own) records.own[own] = records.film(-1000 + own);
  CHECK(share_right(records, shown, 0.4) > 1 - (std::max(-lost, 0) + 3) / 900.0);
}

TEST_CASE("a camera that sees only the end of a take is placed") {
  const std::vector<double> shown = instants_of(3000, -77);
  Records records(3000, shown, 5);
  for (auto& values : std::span(records.own).first(2800)) values[0] = std::nan("");
  CHECK(share_right(records, shown, 0.3) == 1);
}

}  // namespace clock_test
