// Groups the figures of one frame into people. It works on angles, so the calibration's unit does
// not matter.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "hypersample/multiview/agreement.hpp"

namespace hypersample {

/// Two views that agree seed a person, and each other view adds the figure that agrees best with
/// both. The person with the most agreement takes their figures first, so none serves two.
/// `People` is the capacity for the figures of one view.
template <class S, int Views = dynamic, int Landmarks = dynamic, int People = dynamic>
class Matcher {
 public:
  using TheFigure = Figure<S, Landmarks>;

  /// Somebody on whom at least two views agree.
  struct Match {
    int number = 0;    ///< in the order of finding
    S prominence = 0;  ///< how large and how whole, summed over the views
  };

  /// `slack` multiplies every tolerance, for figures that are rougher than a detector's keypoints.
  explicit Matcher(S slack) : slack_(slack) {}
  Matcher() = default;

  /// The misfit up to which the figures of two views, or of three, are of one person.
  static constexpr S tolerance(std::size_t views) {
    return views == 2 ? S(gross_misfit) : S(stray_misfit);
  }

  /// After this, no frame of up to so many people in each view allocates.
  void reserve(int views, int people, int landmarks) {
    views_.resize(views);
    for (auto& entries : views_) entries.resize(people);
    matches_.resize(views * people / 2);
    agreement_.reserve(landmarks);
  }

  void begin(int views) {
    views_.resize(views);
    for (auto& entries : views_) entries.clear();
    for (Group* own : {&trial_, &best_}) own->members.resize(views);
    lines_.resize(views);
  }
  /// The view's next figure, which must stay where it is. Null holds a place for nobody.
  void add(int view, const TheFigure* figure) { views_[view].push_back({figure}); }

  /// Everybody, the most prominent first.
  std::span<const Match> group() { return group(agreement_); }

  /// `measure(figures)` gives the `Agreement` of two figures or three.
  template <class Measure>
  std::span<const Match> group(Measure& measure) {
    matches_.clear();
    while (take_best(measure)) {
    }
    return matches_;
  }

  /// The place of the match's figure among those added to a view, or -1.
  [[nodiscard]] int pick(const Match& match, int view) const {
    for (int person = 0; person < views_[view].size(); ++person) {
      if (views_[view][person].owner == match.number) return person;
    }
    return -1;
  }

  /// Per landmark, the midpoint of it and its mirror image, or NaN.
  void locate(const Match& match, const Skeleton<S>& skeleton,
              std::span<Eigen::Vector3<S>> points) {
    each_midpoint(skeleton, [&](int slot, int k, int mirror) {
      lines_.clear();
      for (int view = 0; view < views_.size(); ++view) {
        const int person = pick(match, view);
        if (person < 0) continue;
        const SightLine<S> line = views_[view][person].figure->midpoint(slot);
        if (line.precision > 0) lines_.push_back(line);
      }
      std::span<SightLine<S>> lines = lines_;
      const auto meeting = triangulate(lines, slack_);
      points[k] = points[mirror] = meeting ? to_eigen(meeting->point) : unknown_point<S>();
    });
  }

 private:
  /// A figure that has been in a group of so many views seeds no other, which keeps the work linear
  /// in the views.
  static constexpr int settling_views = 4;

  struct Entry {
    const TheFigure* figure = nullptr;
    int owner = -1;
    bool settled = false;

    [[nodiscard]] bool free() const { return figure != nullptr && owner < 0; }
  };
  struct Group {
    Storage<Entry*, Views> members;
    S evidence = 0;
    S score = 0;  ///< the evidence, discounted by its misfit
  };

  template <class Measure>
  bool take_best(Measure& measure) {
    for (auto& entries : views_) {
      for (Entry& entry : entries) entry.settled = false;
    }
    best_.score = 0;
    for (int view = 0; view < views_.size(); ++view) {
      for (Entry& first : views_[view]) {
        for (int other = view + 1; other < views_.size() && first.free() && !first.settled;
             ++other) {
          grow(first, view, other, measure);
          if (trial_.score > best_.score) std::swap(trial_, best_);
        }
      }
    }
    if (best_.score == 0) return false;

    Match match{matches_.size(), 0};
    for (Entry* member : best_.members) {
      member->owner = match.number;
      match.prominence += member->figure->bearing.spread;
    }
    match.prominence *= best_.evidence / static_cast<S>(best_.members.size() - 1);
    matches_.push_back(match);
    for (Match* m = &matches_.back(); m != matches_.begin() && m[-1].prominence < m->prominence;
         --m) {
      std::swap(m[-1], *m);
    }
    return true;
  }

  /// The group that `first` seeds with its partner in the view `other`.
  template <class Measure>
  void grow(Entry& first, int view, int other, Measure& measure) {
    trial_.members.assign(1, &first);
    trial_.score = trial_.evidence = 0;
    if (!join(other, measure)) return;
    for (int further = 0; further < views_.size(); ++further) {
      if (further != view && further != other) join(further, measure);
    }
    if (trial_.members.size() < settling_views) return;
    for (Entry* member : trial_.members) member->settled = true;
  }

  /// Adds the view's figure that agrees best with the seed so far, if it agrees well enough.
  template <class Measure>
  bool join(int view, Measure& measure) {
    const int seeds = std::min(trial_.members.size(), 2);
    std::array<const TheFigure*, 3> figures{trial_.members[0]->figure,
                                            trial_.members[seeds - 1]->figure};
    const auto partner = Partner<S>::among(views_[view].size(), [&](int person) {
      figures[seeds] = views_[view][person].figure;
      return views_[view][person].free() ? measure(std::span(figures).first(seeds + 1))
                                         : Agreement<S>{};
    });
    if (partner.person < 0 || !(partner.misfit < slack_ * tolerance(seeds + 1))) return false;
    trial_.members.push_back(&views_[view][partner.person]);
    trial_.evidence += partner.evidence;
    trial_.score += partner.evidence / (1 + square(partner.misfit / S(clean_misfit)));
    return true;
  }

  S slack_ = 1;
  MidpointAgreement<S, Landmarks> agreement_;
  Storage<Storage<Entry, People>, Views> views_;
  Group trial_, best_;
  Storage<Match, Views == dynamic || People == dynamic ? dynamic : Views * People / 2> matches_;
  Storage<SightLine<S>, Views> lines_;
};

}  // namespace hypersample
