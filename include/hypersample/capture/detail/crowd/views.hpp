// One frame's detections as rays, with whom each belongs to.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "hypersample/multiview/keypoint_reader.hpp"
#include "hypersample/multiview/matcher.hpp"
#include "hypersample/multiview/sides.hpp"

namespace hypersample {

/// One position per landmark, NaN where unknown.
template <class S>
using Points = std::vector<Eigen::Vector3<S>>;

/// Per view, the index of one person's detection, or -1.
using Picks = std::vector<int>;

inline int count_views(const Picks& picks) {
  return static_cast<int>(std::ranges::count_if(picks, [](int pick) { return pick >= 0; }));
}

/// The mean distance between two sets of landmarks, whichever side is which.
template <class S>
S mean_distance(const Skeleton<S>& skeleton, const Points<S>& a, const Points<S>& b) {
  S sum = 0;
  S count = 0;
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    const int mirror = skeleton.landmarks[k].mirror < 0 ? k : skeleton.landmarks[k].mirror;
    const S distance = std::fmin((a[k] - b[k]).norm(), (a[k] - b[mirror]).norm());
    if (std::isnan(distance)) continue;
    sum += distance;
    ++count;
  }
  return count > 0 ? sum / count : std::numeric_limits<S>::infinity();
}

/// Somebody on whom at least two views agree.
template <class S>
struct Match {
  Picks picks;
  Points<S> points;
};

template <class S>
class CrowdViews {
 public:
  /// Of one view's detections, only the first so many are looked at.
  static constexpr int max_detections = 64;

  struct Detection : WholeFigure<S> {
    bool taken = false;
  };

  template <class Cameras>
  CrowdViews(const Cameras& cameras, const KeypointLayout& layout, const KeypointOptions& options)
      : reader(cameras, layout, options), views_(reader.rig.size()) {}

  void read(const Skeleton<S>& skeleton, const Detections auto& detections) {
    reader.attach(skeleton);
    for (int v = 0; v < size(); ++v) {
      views_[v].resize(std::min(reader.people(detections, v), max_detections));
      for (int i = 0; i < views_[v].size(); ++i) {
        reader.read(detections, v, i, views_[v][i].points);
        views_[v][i].origin = reader.rig[v].position();
        views_[v][i].taken = false;
      }
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(views_.size()); }
  Storage<Detection>& operator[](int view) { return views_[view]; }

  /// Groups the detections that nobody has taken into people, the most prominent first.
  std::vector<Match<S>> match(const Skeleton<S>& skeleton) {
    matcher_.begin(size());
    for (int v = 0; v < size(); ++v) {
      for (Detection& detection : views_[v]) {
        if (!detection.taken) detection.outline(skeleton, detection.origin, detection.points);
        matcher_.add(v, detection.taken ? nullptr : &detection);
      }
    }
    std::vector<Match<S>> matches;
    for (const auto& found : matcher_.group()) {
      Match<S> match{Picks(size()), Points<S>(skeleton.landmarks.size(), unknown_point<S>())};
      sides_.clear();
      for (int v = 0; v < size(); ++v) {
        const int pick = match.picks[v] = matcher_.pick(found, v);
        if (pick >= 0) sides_.add(skeleton.landmarks, views_[v][pick], v);
      }
      // A number is given for good, and two strangers' midpoints can meet where their limbs do not.
      if (place(match) < limb_misfit || count_views(match.picks) > 2) matches.push_back(match);
    }
    return matches;
  }

  KeypointReader<S, dynamic, dynamic> reader;

 private:
  static constexpr S limb_misfit = S(0.075);  // rays 6 cm apart on an adult

  /// Triangulates each side's landmarks, and returns their mean misfit, heeding the surest most.
  S place(Match<S>& match) const {
    std::vector<SightLine<S>> all;
    S sum = 0;
    S total = 0;
    for (int k = 0; k < std::ssize(match.points); ++k) {
      std::span<SightLine<S>> lines = sides_.append(k, all);
      if (lines.size() < 2) continue;
      const S weight = std::sqrt(min(lines[0].precision, lines[1].precision));
      const auto meeting = triangulate(lines);
      sum += weight * (meeting ? meeting->misfit : S(stray_misfit));
      total += weight;
      if (meeting) match.points[k] = to_eigen(meeting->point);
    }
    return sum / total;
  }

  std::vector<Storage<Detection>> views_;
  Matcher<S> matcher_;
  SidedLines<S> sides_;
};

}  // namespace hypersample
