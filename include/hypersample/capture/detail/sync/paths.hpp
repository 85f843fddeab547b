// One subject's landmarks in 3D through a sample, with the lines of sight that gave them.
#pragma once

#include <optional>
#include <vector>

#include "hypersample/capture/detail/diagnosis/agreement.hpp"
#include "hypersample/capture/synchronised.hpp"

namespace hypersample::detail {

template <class S>
class SampledPaths {
 public:
  struct Point {
    std::optional<Meeting<S>> meeting;
    int first = 0, count = 0;  ///< its lines
  };

  /// The first two of `members` choose the subject, and the sides that the others take.
  SampledPaths(std::vector<SampledView<S>>& views, std::span<const int> members,
               std::span<const Landmark> landmarks)
      : members_(members),
        landmarks_(landmarks),
        group_(group_of(views, members)),
        misfits_(views.size()) {
    const int frames = views[0].sample().size();
    points_.resize(frames * landmarks.size());
    lines_.reserve(points_.size() * members.size());
    for (int index = 0; index < frames; ++index) {
      if (!choose(index)) continue;
      settle_sides();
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
  static constexpr S tolerance = S(0.2);  // the misfit above which a view shows someone else

  /// Stays with the last frame's subject while the second view shows them.
  bool choose(int index) {
    chosen_.assign(group_.size(), nullptr);
    S least = tolerance;
    for (const Figure<S>& figure : group_[0]->people(index)) {
      const auto match = referee_.extend(group_, std::array{&figure}, index);
      const S misfit = match.misfit * (figure.bearing.resembles(last_bearing_) ? S(0.3) : 1);
      if (match.misfit >= tolerance || misfit >= least) continue;
      least = misfit;
      chosen_[0] = &figure;
      chosen_[1] = match.figure;
    }
    if (chosen_[0] == nullptr) return false;
    last_bearing_ = chosen_[0]->bearing;
    for (std::size_t v = 2; v < group_.size(); ++v) {
      const auto match = referee_.extend(std::array{group_[0], group_[1], group_[v]},
                                         std::span(chosen_).first(2), index);
      if (match.misfit < tolerance) chosen_[v] = match.figure;
    }
    return true;
  }

  /// The first view keeps to its last frame's sides, and the others' are relative to its labels.
  void settle_sides() {
    sides_.resize(group_.size());
    last_.resize(landmarks_.size());
    const auto& points = chosen_[0]->points;
    const auto moved = [&](int k, int other) {
      const bool seen = last_[k].precision > 0 && points[other].precision > 0;
      return seen ? norm(last_[k].direction - points[other].direction) : S(NAN);
    };
    match_sides(landmarks_, moved, sides_[0]);
    for (std::size_t k = 0; k < last_.size(); ++k) last_[k] = points[sides_[0][k]];
    for (std::size_t v = 1; v < group_.size(); ++v) {
      if (chosen_[v] == nullptr) continue;
      const Vec3<S> baseline = group_[v]->origin - group_[0]->origin;
      const auto off_plane = [&](int k, int other) {
        const Sighting<S>& point = chosen_[v]->points[other];
        const bool seen = points[k].precision > 0 && point.precision > 0;
        return seen ? abs(dot(cross(baseline, points[k].direction), point.direction)) : S(NAN);
      };
      match_sides(landmarks_, off_plane, sides_[v]);
    }
  }

  /// Drops the furthest line until the rest meet.
  void meet(int k, Point& point) {
    constexpr S limit = S(0.15);
    const auto record = [&](int view, S misfit) {
      misfits_[view] = misfits_[view] + Vec2<double>{static_cast<double>(misfit), 1};
    };
    point.first = static_cast<int>(lines_.size());
    for (std::size_t v = 0; v < group_.size(); ++v) {
      if (chosen_[v] == nullptr) continue;
      const Sighting<S>& seen = chosen_[v]->points[v == 0 ? sides_[0][k] : sides_[v][sides_[0][k]]];
      if (seen.precision == 0) continue;
      lines_.push_back({group_[v]->origin, seen.direction, chosen_[v]->bearing.spread, members_[v],
                        seen.precision});
    }
    while ((point.count = static_cast<int>(lines_.size()) - point.first) >= 2) {
      const Meeting<S> meeting(lines(point));
      const auto miss = [&](const SightLine<S>& line) {
        const Vec3<S> across = line.across(meeting.point - line.origin);
        return dot(across, across);
      };
      const auto furthest =
          std::ranges::max_element(lines_.begin() + point.first, lines_.end(), {}, miss);
      if (meeting.misfit < limit && miss(*furthest) < square(limit * meeting.size)) {
        point.meeting = meeting;
        for (const SightLine<S>& line : lines(point)) record(line.view, meeting.misfit);
        return;
      }
      record(furthest->view, limit);
      if (point.count == 2)
        record(lines_[point.first].view + lines_.back().view - furthest->view, limit);
      lines_.erase(furthest);
    }
  }

  std::span<const int> members_;
  std::span<const Landmark> landmarks_;
  ViewGroup<S> group_;
  std::vector<Vec2<double>> misfits_;  // sums and counts
  Referee<S> referee_;
  std::vector<const Figure<S>*> chosen_;
  std::vector<std::vector<int>> sides_;
  std::vector<Sighting<S>> last_;
  Bearing<S> last_bearing_;
  std::vector<Point> points_;
  std::vector<SightLine<S>> lines_;
};

}  // namespace hypersample::detail
