// Makes a bundle's moments of the trails of cameras that are roughly placed and timed.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/calibration/lags.hpp"
#include "hypersample/capture/detail/calibration/reels.hpp"
#include "hypersample/multiview/matcher.hpp"
#include "hypersample/multiview/sides.hpp"

namespace hypersample::detail::calibration {

struct PlacedView {
  const Reel* reel = nullptr;
  Camera<double> camera;
  LinearClock clock;     ///< the film's, given the rig's
  double closeness = 1;  ///< to the others, when it joined them
  bool steady = false;   ///< its clock has the rig's rate, which is held
  bool in_step = false;  ///< and the rig's reading too

  [[nodiscard]] const Film& film() const { return reel->film; }
};

/// Instants of the rig's clock that a view shares with another, thicker where people move in it.
struct Instants {
  std::vector<double> times;
  double seconds = 0;  ///< that they stand for

  Instants(std::span<const PlacedView> views, int view, int count) {
    constexpr int bins = 600;
    const Film& film = views[view].film();
    const double width = (film.last - film.first) / bins;
    const LinearClock to_rig = views[view].clock.inverse();
    std::vector<double> sums{0};
    for (int bin = 0; bin < bins; ++bin) {
      const double time = to_rig(film.first + (bin + 0.5) * width);
      const auto sees = [&](const PlacedView& other) {
        return &other != &views[view] && speed(other.film(), other.clock(time), false) > 0;
      };
      const double own =
          std::ranges::any_of(views, sees) ? speed(film, views[view].clock(time), true) : 0;
      sums.push_back(sums.back() + own);
      seconds += own > 0 ? width * to_rig.rate : 0;
    }
    for (int i = 0; i < count && seconds > 0; ++i) {
      const double share = sums.back() * (i + 0.5) / count;
      const auto end = std::ranges::lower_bound(sums, share);
      const double bin =
          static_cast<double>(end - sums.begin()) - (*end - share) / (*end - end[-1]);
      times.push_back(to_rig(film.first + bin * width));
    }
  }

 private:
  // Of the most active trail at that time, and a little for anybody at all.
  static double speed(const Film& film, double time, bool measured) {
    for (const Trail& trail : film.trails) {
      if (time < trail.times.front() || time > trail.times.back()) continue;
      return 0.15 + (measured ? trail.speed(std::ranges::lower_bound(trail.times, time) -
                                            trail.times.begin())
                              : 0);
    }
    return 0;
  }
};

class Gathering {
 public:
  /// A view's trail, and its sketch at the instant.
  struct Member {
    int view = 0, trail = 0;
    Sketch sketch;
  };

  /// `slack` multiplies the tolerance for rays that miss each other.
  Gathering(std::span<const PlacedView> views, float slack) : views_(views), matcher_(slack) {}

  /// Adds a moment for everybody on whom two views agree.
  void add_everybody(double time) {
    std::vector<std::vector<Member>> members(views_.size());
    std::vector<std::vector<WholeFigure<float>>> figures(views_.size());
    matcher_.begin(static_cast<int>(views_.size()));
    for (int view = 0; view < std::ssize(views_); ++view) {
      for (int t = 0; const Trail& trail : views_[view].film().trails) {
        if (const auto sketch = trail.at(views_[view].clock(time))) {
          figures[view].push_back(figure(members[view].emplace_back(Member{view, t, *sketch})));
        }
        ++t;
      }
      for (const WholeFigure<float>& own : figures[view]) matcher_.add(view, &own);
    }
    for (const auto& match : matcher_.group()) {
      std::vector<Member> group;
      std::vector<WholeFigure<float>> sided;
      for (int view = 0; view < std::ssize(views_); ++view) {
        const int pick = matcher_.pick(match, view);
        if (pick < 0) continue;
        settle_sides(group.emplace_back(members[view][pick]), figures[view][pick], sided);
      }
      add(time, group);
    }
  }

  void add(double time, std::span<const Member> group) {
    Moment& moment = moments_.emplace_back(Moment{time, identify(group), {}});
    moment.glimpses.resize(views_.size() * sketch_points);
    for (const auto& [view, trail, sketch] : group) {
      const PlacedView& own = views_[view];
      std::ranges::copy(own.film().trails[trail].glimpses(sketch, own.clock(time), own.clock.rate),
                        moment.glimpses.begin() + static_cast<long>(view) * sketch_points);
    }
  }

  /// Those of the people whose trails are most active, and so are numbered first.
  [[nodiscard]] std::vector<Moment> take(std::size_t most) {
    constexpr int most_people = 12;
    std::vector<int> order(activity_.size());
    std::iota(order.begin(), order.end(), 0);
    sort_by(order, [&](int person) { return -activity_[person]; });
    for (Moment& moment : moments_) {
      moment.person = static_cast<int>(std::ranges::find(order, moment.person) - order.begin());
    }
    std::erase_if(moments_, [](const Moment& moment) { return moment.person >= most_people; });
    return thinned(moments_, most);
  }

 private:
  [[nodiscard]] WholeFigure<float> figure(const Member& member) const {
    const Camera<double>& camera = views_[member.view].camera;
    WholeFigure<float> result;
    result.points.resize(sketch_points);
    for (int k = 0; k < sketch_points; ++k) {
      if (member.sketch.weights[k] == 0) continue;
      const PixelRay<double> ray = camera.ray(cast<double>(member.sketch.pixels[k]));
      if (ray.valid) result.points[k] = {cast<float>(ray.direction), member.sketch.weights[k]};
    }
    result.outline(calibrating_body.skeleton(), cast<float>(camera.position()), result.points);
    return result;
  }

  // Against the views before it. Only a clear gain swaps, as the trails are steady already.
  void settle_sides(Member& member, const WholeFigure<float>& own,
                    std::vector<WholeFigure<float>>& others) const {
    constexpr float noise = 0.015F;  // metres
    const auto off_plane = [&](int k, int source) {
      float sum = 0;
      for (const WholeFigure<float>& other : others) {
        const Vec3<float> base = own.origin - other.origin;
        const Vec3<float> across = cross(other.points[k].direction, own.points[source].direction);
        const bool seen = other.points[k].precision > 0 && own.points[k].precision > 0 &&
                          own.points[other_side(k)].precision > 0;
        if (seen) sum += noise + abs(dot(base, across)) / std::max(norm(across), 0.1F);
      }
      return sum;
    };
    std::vector<int> sources;
    match_sides(calibrating_body.skeleton().landmarks, off_plane, sources);
    const Sketch given = member.sketch;
    WholeFigure<float>& sided = others.emplace_back(own);
    for (int k = 0; k < sketch_points; ++k) {
      member.sketch.pixels[k] = given.pixels[sources[k]];
      member.sketch.weights[k] = given.weights[sources[k]];
      sided.points[k] = own.points[sources[k]];
    }
  }

  // The person that most of the trails were last taken for, or else a new one.
  int identify(std::span<const Member> group) {
    std::vector<int> votes(activity_.size());
    for (const Member& member : group) {
      const auto known = people_.find({member.view, member.trail});
      if (known != people_.end()) ++votes[known->second];
    }
    auto person = static_cast<int>(std::ranges::max_element(votes) - votes.begin());
    if (votes.empty() || votes[person] == 0) {
      person = static_cast<int>(activity_.size());
      activity_.push_back(0);
    }
    for (const Member& member : group) {
      people_[{member.view, member.trail}] = person;
      const Trail& trail = views_[member.view].film().trails[member.trail];
      activity_[person] += trail.activity / (trail.times.back() - trail.times.front());
    }
    return person;
  }

  std::span<const PlacedView> views_;
  Matcher<float> matcher_;
  std::map<std::pair<int, int>, int> people_;  // by view and trail
  std::vector<double> activity_;               // per person
  std::vector<Moment> moments_;
};

}  // namespace hypersample::detail::calibration
