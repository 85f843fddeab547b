// One subject's landmarks in 3D through a sample, with the lines of sight that gave them.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "hypersample/capture/detail/diagnosis/agreement.hpp"
#include "hypersample/multiview/matcher.hpp"
#include "hypersample/multiview/sides.hpp"

namespace hypersample::detail {

template <class S>
class SampledPaths {
 public:
  struct Point {
    std::optional<Meeting<S>> meeting;
    int first = 0, count = 0;  ///< its lines
  };

  /// The subject is somebody whom the first of `members` shows, and has that view's sides.
  SampledPaths(std::vector<SampledView<S>>& views, std::span<const int> members,
               std::span<const Landmark> landmarks)
      : landmarks_(landmarks), misfits_(views.size()) {
    const int frames = views[0].sample().size();
    points_.resize(frames * landmarks.size());
    lines_.reserve(points_.size() * members.size());
    for (int index = 0; index < frames; ++index) {
      if (!choose(views, members, index)) continue;
      for (int k = 0; k < std::ssize(landmarks); ++k)
        meet(k, points_[index * landmarks.size() + k]);
    }
  }

  [[nodiscard]] const Point& at(int index, int k) const {
    return points_[index * landmarks_.size() + k];
  }
  [[nodiscard]] std::span<const SightLine<S>> lines(const Point& point) const {
    return std::span(lines_).subspan(point.first, point.count);
  }

  /// Per view, the mean misfit of its keypoints, whichever were dropped. A whole stride's lag lines
  /// up a walker's middle, but not the limbs.
  [[nodiscard]] double misfit(int view) const {
    return (misfits_[view].x + worst_misfit) / (misfits_[view].y + 1);
  }

 private:
  /// Stays with the last frame's subject while they are there, and with that frame's sides.
  bool choose(std::vector<SampledView<S>>& views, std::span<const int> members, int index) {
    const auto count = static_cast<int>(members.size());
    const auto people = [&](int v) { return views[members[v]].people(index); };
    matcher_.begin(count);
    for (int v = 0; v < count; ++v) {
      for (const auto& figure : people(v)) matcher_.add(v, figure.outside ? nullptr : &figure);
    }
    const auto matches = matcher_.group();
    const auto subject = std::ranges::max_element(matches, {}, [&](const auto& match) {
      const int person = matcher_.pick(match, 0);
      return person < 0 ? 0 : people(0)[person].bearing.resembles(last_.bearing) ? 2 : 1;
    });
    if (subject == matches.end() || matcher_.pick(*subject, 0) < 0) return false;
    subject_.clear();
    for (int v = 0; v < count; ++v) {
      const int person = matcher_.pick(*subject, v);
      if (person >= 0) subject_.add(landmarks_, people(v)[person], members[v]);
    }
    follow(people(0)[matcher_.pick(*subject, 0)]);
    return true;
  }

  void follow(const WholeFigure<S>& figure) {
    last_.bearing = figure.bearing;
    last_.points.resize(static_cast<int>(landmarks_.size()));
    const auto moved = [&](int k, int other) {
      const Sighting<S>& point = figure.points[other];
      const bool seen = last_.points[k].precision > 0 && point.precision > 0;
      return seen ? norm(last_.points[k].direction - point.direction) : S(NAN);
    };
    match_sides(landmarks_, moved, sides_);
    for (int k = 0; k < last_.points.size(); ++k) last_.points[k] = figure.points[sides_[k]];
  }

  void meet(int k, Point& point) {
    point.first = static_cast<int>(lines_.size());
    const std::span<SightLine<S>> all = subject_.append(sides_[k], lines_);
    if (all.size() < 2) return;
    std::span<SightLine<S>> kept = all;
    point.meeting = triangulate(kept);
    point.count = static_cast<int>(kept.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const S misfit = point.meeting && i < kept.size() ? point.meeting->misfit : S(stray_misfit);
      misfits_[all[i].view] = misfits_[all[i].view] + Vec2<double>{static_cast<double>(misfit), 1};
    }
  }

  std::span<const Landmark> landmarks_;
  std::vector<Vec2<double>> misfits_;  // sums and counts
  Matcher<S> matcher_{2};              // views that are out of step disagree most where it shows
  SidedLines<S> subject_;
  std::vector<int> sides_;
  WholeFigure<S> last_;
  std::vector<Point> points_;
  std::vector<SightLine<S>> lines_;
};

}  // namespace hypersample::detail
