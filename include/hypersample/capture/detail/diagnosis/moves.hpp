// Finds cameras that were knocked during the take, and turns their views back.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/detail/diagnosis/refit.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample::detail {

/// The probes after which some camera's residuals change abruptly and stay so. A camera that is off
/// throughout changes them too as the subject moves, but slowly.
inline std::vector<int> find_steps(const Survey& survey) {
  constexpr int reach = 8;
  constexpr int least = 3;
  const auto count = static_cast<int>(survey.instants.size());
  std::vector<double> strengths(count);
  for (const std::vector<ViewResidual>& row : survey.rows) {
    std::vector<int> places;
    std::vector<Eigen::Vector4d> values;
    for (int i = 0; i < count; ++i) {
      if (std::isnan(row[i].misfit)) continue;
      places.push_back(i);
      const auto [x, y, z] = row[i].shift;
      values.emplace_back(x, y, z, 3 * std::min(row[i].misfit, gross_misfit));
    }
    for (int cut = least; cut + least <= std::ssize(values); ++cut) {
      const auto before = std::span(values).first(cut).last(std::min(cut, reach));
      const auto after =
          std::span(values).subspan(cut).first(std::min<std::size_t>(values.size() - cut, reach));
      double scatter = 0;
      const auto mean = [&](std::span<const Eigen::Vector4d> side) {
        Eigen::Vector4d sum = Eigen::Vector4d::Zero();
        for (const Eigen::Vector4d& value : side) sum += value / side.size();
        for (const Eigen::Vector4d& value : side)
          scatter += (value - sum).norm() / (2.0 * static_cast<double>(side.size()));
        return sum;
      };
      const double step = (mean(before) - mean(after)).norm();
      if (step > 0.7 * least_error && step > 1.5 * scatter)
        strengths[places[cut - 1]] = std::max(step / scatter, strengths[places[cut - 1]]);
    }
  }
  std::vector<int> steps;
  for (int i = 0; i < count; ++i) {
    const auto nearby =
        std::span(strengths).first(std::min(i + least + 1, count)).subspan(std::max(i - least, 0));
    if (strengths[i] > 0 && &*std::ranges::max_element(nearby) == &strengths[i]) steps.push_back(i);
  }
  return steps;
}

/// A few frames in which everything in one camera's image jumps.
struct Jolt {
  /// The sharpest between two instants, if any stands out from the subject's own motion.
  static std::optional<Jolt> find(Scene& scene, int view, int from, int to) {
    const Clock& clock = scene.clock(view);
    const auto first = static_cast<int>(clock.frame_at(from).value_or(from)) - 2;
    const auto last = static_cast<int>(clock.frame_at(to).value_or(to)) + 2;
    if (last - first > 8 * scene.rate() + 8) return std::nullopt;
    std::vector<Jolt> flows;
    Outlines now = scene.people(view, first, {});
    for (int frame = first; frame < last; ++frame) {
      Outlines next = scene.people(view, frame + 1, {});
      if (!now.empty() && !next.empty())
        flows.push_back({frame + 1, frame + 1, now[0].bearing, flow(now[0], next)});
      now = std::move(next);
    }
    std::vector<double> sizes;  // of each flow's excess over the usual
    for (int i = 0; i < std::ssize(flows); ++i) {
      const int reach = std::max(static_cast<int>(scene.rate() / 6), 2);
      const auto around = std::span(flows)
                              .first(std::min<std::size_t>(i + reach + 1, flows.size()))
                              .subspan(std::max(i - reach, 0));
      sizes.push_back(norm(flows[i].shift - middle_flow(around)) / double{flows[i].bearing.spread});
    }
    if (sizes.size() < 5) return std::nullopt;
    const auto peak = std::ranges::max_element(sizes) - sizes.begin();
    auto begin = peak;
    auto end = peak + 1;
    while (begin > 1 && sizes[begin - 1] > 0.3 * sizes[peak]) --begin;
    while (end + 1 < std::ssize(sizes) && sizes[end] > 0.3 * sizes[peak]) ++end;
    if (begin == 0 || end == std::ssize(sizes)) return std::nullopt;
    Jolt jolt{flows[begin].first, flows[end - 1].first, flows[begin].bearing, {}};
    const Vec3<double> own_motion = 0.5 * (flows[begin - 1].shift + flows[end].shift);
    for (auto i = begin; i < end; ++i) jolt.shift += flows[i].shift - own_motion;
    const double sharpest = sizes[peak];
    const bool clear = sharpest > 4 * quantile(sizes) && jolt.size() > 0.7 * least_error;
    return clear ? std::optional(jolt) : std::nullopt;
  }

  [[nodiscard]] double size() const { return norm(shift) / double{bearing.spread}; }

  int first = 0, settled = 0;  ///< the camera's first frame that has moved, and that has stopped
  Bearing<float> bearing;      ///< of the subject, before
  Vec3<double> shift;          ///< of that bearing

 private:
  static Vec3<double> middle_flow(std::span<const Jolt> flows) {
    return map(Vec3<int>{0, 1, 2}, [&](int axis) {
      std::vector<double> values;
      for (const Jolt& own : flows) values.push_back(to_eigen(own.shift)[axis]);
      return quantile(values);
    });
  }

  static Vec3<double> flow(const Outline& person, const Outlines& next) {
    const Outline& same = *std::ranges::min_element(next, {}, [&](const Outline& other) {
      return norm(other.bearing.direction - person.bearing.direction) +
             3 * abs(other.bearing.spread - person.bearing.spread);
    });
    std::vector<Jolt> points;
    for (int k = 0; k < 2 * Outline::slots; ++k) {
      if (person[k].precision > 0 && same[k].precision > 0)
        points.push_back({0, 0, {}, cast<double>(same[k].direction - person[k].direction)});
    }
    return points.empty() ? Vec3<double>{} : middle_flow(points);
  }
};

struct Move {
  int view = 0, frame = 0;  ///< the camera's own
  Mat3<double> turn;
  bool sharp = false;  ///< its image jumped, so it is known which camera it was
};

class MoveJudge {
 public:
  MoveJudge(Scene& scene, const Survey& whole) : scene_(&scene), whole_(&whole) {}

  std::vector<Move> run() {
    const std::vector<int> steps = find_steps(*whole_);
    for (int start = 0; const int step : steps) {
      if (judge(start, step)) start = instant(step + 2);
    }
    for (const int view : scene_->views()) choose_calibrated(view);
    return moves_;
  }

 private:
  static constexpr int side = 16;  // probes

  [[nodiscard]] int instant(int probe) const {
    return whole_->instants[std::clamp<std::ptrdiff_t>(probe, 0, std::ssize(whole_->instants) - 1)];
  }
  [[nodiscard]] std::vector<RigProbe> probes(int first, int last, int doubted) const {
    std::vector<int> instants(std::max(last - first + 1, 0));
    std::iota(instants.begin(), instants.end(), first);
    return probes_at(*scene_, spaced(instants, side), doubted);
  }

  [[nodiscard]] std::pair<Health, Health> sides(int view, int step) const {
    const std::span row = whole_->rows[view];
    return {Health(row.first(step + 1).last(std::min(step + 1, side / 2))),
            Health(row.subspan(step + 1).first(
                std::min<std::size_t>(row.size() - step - 1, side / 2)))};
  }

  /// A camera's turn on either side of a step, and what that gains over one turn for both.
  struct Split {
    int view = 0;
    std::optional<Jolt> jolt;
    Mat3<double> turn;
    double before = 0, after = 0, level = HUGE_VAL, gain = 0;
    bool later_is_worse = true;
  };

  [[nodiscard]] Split split(int view, const std::optional<Jolt>& jolt, int start, int step) const {
    const Clock& clock = scene_->clock(view);
    const auto end = static_cast<int>(jolt ? clock.instant_of(jolt->first - 1) : instant(step));
    const auto next =
        static_cast<int>(jolt ? std::ceil(clock.instant_of(jolt->settled)) : instant(step + 1));
    std::vector<RigProbe> first = probes(std::max(instant(step - side), start), end, view);
    const std::vector<RigProbe> second = probes(next, instant(step + side), view);
    const Refit before(*scene_, view, first, false);
    const Refit after(*scene_, view, second, false);
    const auto given = cameras_of(*scene_);
    const bool worse = Survey(second, given).level() > Survey(first, given).level();
    first.insert(first.end(), second.begin(), second.end());
    const double level = (before.survey.level() + after.survey.level()) / 2;
    return {view,
            jolt,
            before.cameras[view].rotation * transposed(after.cameras[view].rotation),
            before.survey.health(view).misfit,
            after.survey.health(view).misfit,
            level,
            Refit(*scene_, view, first, false).survey.level() - level,
            worse};
  }

  /// The camera whose image jumps, or else, if the step is `plain`, those whose residuals change
  /// most.
  [[nodiscard]] Split likeliest(int start, int step, bool plain) const {
    std::vector<int> views = scene_->views();
    std::vector<std::optional<Jolt>> jolts(scene_->size());
    for (const int view : views)
      jolts[view] = Jolt::find(*scene_, view, instant(step - 3), instant(step + 4));
    const auto size = [&](int view) { return jolts[view] ? jolts[view]->size() : 0; };
    sort_by(views, [&](int view) { return -size(view); });
    if (size(views[0]) > 2 * size(views[1])) return split(views[0], jolts[views[0]], start, step);
    if (!plain) return {};
    sort_by(views, [&](int view) {
      const auto [before, after] = sides(view, step);
      return -norm(before.shift - after.shift) - std::abs(before.misfit - after.misfit);
    });
    Split best;
    for (const int view : std::span(views).first(std::min<std::size_t>(views.size(), 3))) {
      if (const Split own = split(view, {}, start, step); own.level < best.level) best = own;
    }
    return best;
  }

  /// The most that any camera's usual misfit differs across a step, as a ratio.
  [[nodiscard]] double contrast(int step) const {
    double most = 1;
    for (const int view : scene_->views()) {
      const auto [before, after] = sides(view, step);
      if (before.shown > 0 && after.shown > 0)
        most = std::max({before.overall / after.overall, after.overall / before.overall, most});
    }
    return most;
  }

  bool judge(int start, int step) {
    const double change = contrast(step);
    if (change < 1.25) return false;
    Split move = likeliest(start, step, change > 1.8);
    const bool pair = scene_->views().size() == 2;
    if (!(move.gain > (move.jolt ? 0.08 : 0.25))) return false;
    const auto [early, late] = sides(move.view, step);
    const double worse_side = std::max(early.overall, late.overall);
    if (!move.jolt && (std::min(move.before, move.after) > clean_misfit ||
                       worse_side < (pair ? rough_misfit : clean_misfit)))
      return false;
    CameraCorrection own = scene_->correction(move.view);
    if (move.jolt && pair) {
      // Two cameras hardly see a pan, but the jump measures it.
      const Vec3<double> before = cast<double>(move.jolt->bearing.direction);
      const Vec3<double> after = own.camera.rotation * normalised(before + move.jolt->shift);
      move.turn =
          turn_between(move.turn * after, own.camera.rotation * before).matrix() * move.turn;
    }
    const auto frame = [&](int probe) {
      return static_cast<int>(own.clock().frame_at(instant(probe)).value_or(instant(probe)));
    };
    const int first = move.jolt ? move.jolt->first : frame(step) + 1;
    const int settled = move.jolt ? move.jolt->settled : frame(step + 1);
    if (own.stretches.empty()) own.stretches.push_back({0, Mat3<double>::identity()});
    if (first <= own.stretches.back().first) return false;
    // A turn does not make up for a camera that was carried elsewhere.
    const auto fails = [&](double misfit, double other, bool worse) {
      return misfit > std::max(clean_misfit, 1.5 * other) || (pair && !move.jolt && worse);
    };
    own.stretches.back().left_out |= fails(move.before, move.after, !move.later_is_worse);
    const Mat3<double> turn =
        move.turn * own.stretches.back().turn.value_or(Mat3<double>::identity());
    if (settled > first) own.stretches.push_back({first, turn, true});
    own.stretches.push_back({settled, turn, fails(move.after, move.before, move.later_is_worse)});
    scene_->correct(move.view, own);
    moves_.push_back({move.view, first, move.turn, move.jolt.has_value()});
    return true;
  }

  /// The turns are relative so far. The calibration is of the stretch that suits the others best.
  void choose_calibrated(int view) {
    const CameraCorrection relative = scene_->correction(view);
    const std::vector<int> instants = whole_->instants_of(view, 32);
    CameraCorrection best = relative;
    double least = HUGE_VAL;
    for (const CameraStretch& base : relative.stretches) {
      if (base.left_out || !base.turn) continue;
      CameraCorrection own = relative;
      for (CameraStretch& stretch : own.stretches) {
        if (stretch.turn) stretch.turn = transposed(*base.turn) * *stretch.turn;
        if (stretch.first == base.first) stretch.turn.reset();
      }
      scene_->correct(view, own);
      const double level = Survey(probes_at(*scene_, instants, view), cameras_of(*scene_)).level();
      if (level < least) best = own;
      least = std::min(level, least);
    }
    scene_->correct(view, best);
  }

  Scene* scene_;
  const Survey* whole_;
  std::vector<Move> moves_;
};

}  // namespace hypersample::detail
