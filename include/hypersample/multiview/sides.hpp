// Undoes a detector's swaps of left and right.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/multiview/figure.hpp"

namespace hypersample {

/// Per landmark, itself or, where its group fits much better with sides swapped, its mirror image.
/// `cost(k, other)` is that of taking `other` for landmark `k`, and NaN if either is missing.
template <class Cost>
void match_sides(std::span<const Landmark> landmarks, Cost cost, std::vector<int>& sources) {
  std::array<double, Skeleton<float>::max_groups> gain{};
  const auto sided = [&](int k) { return landmarks[k].mirror >= 0 && landmarks[k].group >= 0; };
  sources.resize(landmarks.size());
  for (int k = 0; k < std::ssize(landmarks); ++k) {
    if (!sided(k)) continue;
    const auto own = static_cast<double>(0.65F * cost(k, k) - cost(k, landmarks[k].mirror));
    if (std::isfinite(own)) gain[landmarks[k].group] += own;
  }
  for (int k = 0; k < std::ssize(landmarks); ++k) {
    sources[k] = sided(k) && gain[landmarks[k].group] > 0 ? landmarks[k].mirror : k;
  }
}

/// One person's lines of sight from several views, all with the sides of the first view added.
template <class S>
class SidedLines {
 public:
  void clear() { members_.clear(); }

  /// The figure must stay where it is.
  void add(std::span<const Landmark> landmarks, const WholeFigure<S>& figure, int view) {
    members_.resize(members_.size() + 1);
    Member& member = members_.back();
    member.figure = &figure;
    member.view = view;
    const WholeFigure<S>& first = *members_[0].figure;
    const auto off_plane = [&](int k, int other) {
      const Sighting<S>& a = first.points[k];
      const Sighting<S>& b = figure.points[other];
      const bool seen = a.precision > 0 && b.precision > 0;
      return seen ? abs(dot(cross(figure.origin - first.origin, a.direction), b.direction))
                  : S(NAN);
    };
    match_sides(landmarks, off_plane, member.sources);
  }

  /// Appends the lines to landmark `k`, and returns those.
  std::span<SightLine<S>> append(int k, std::vector<SightLine<S>>& lines) const {
    const std::size_t first = lines.size();
    for (const auto& [figure, view, sources] : members_) {
      const SightLine<S> line = figure->line(figure->points[sources[k]], view);
      if (line.precision > 0) lines.push_back(line);
    }
    return std::span(lines).subspan(first);
  }

 private:
  struct Member {
    const WholeFigure<S>* figure = nullptr;
    int view = 0;
    std::vector<int> sources;
  };

  Storage<Member> members_;
};

}  // namespace hypersample
