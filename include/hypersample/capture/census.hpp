// Who is in a take, with hindsight: each person's detections, and which of them is the subject.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "hypersample/capture/detail/crowd/trace.hpp"
#include "hypersample/capture/keypoint_sample.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample {

/// Tells by counting detections, which costs next to nothing, whether a take needs a `Census`.
class Company {
 public:
  Company(int layout_size, double rate) : stride_(3 * layout_size), least_frames_(0.2 * rate) {}

  void add(const KeypointFrame& frame) {
    int views = 0;
    int people = 0;
    for (const std::vector<float>& values : frame) {
      const int before = people;
      for (std::size_t i = 2; i < values.size(); i += 3) {
        if (!(values[i] > 0)) continue;
        ++people;
        i += stride_ - 3 - (i - 2) % stride_;
      }
      views += people > before ? 1 : 0;
    }
    const int needed = frame.size() > 1 ? 2 : 1;
    shared_ = people > views && people >= 2 * needed ? shared_ + 1 : 0;
    together = together || shared_ >= least_frames_;
    if (views < needed) {
      absent_ += absent_ >= 0 ? 1 : 0;
    } else {
      interrupted = interrupted || absent_ >= least_frames_;
      absent_ = 0;
    }
  }

  bool together = false;     ///< for a while, there may have been two people at once
  bool interrupted = false;  ///< somebody left, and somebody came

 private:
  std::size_t stride_;
  double least_frames_;
  int shared_ = 0, absent_ = -1;  // frames in a row; nobody is absent before they have come
};

/// Follows a `Crowd` that has no memory, so that each of its people is one unbroken visit. The
/// visits are then joined into people, by their whole builds and knowing who was there at once.
class Census {
 public:
  struct Visit {
    int begin = 0;            ///< a frame
    std::vector<int> picks;   ///< per frame from `begin`, and per view
    int first = 0, last = 0;  ///< the first and the last frame in which two views show them
    int frames = 0;           ///< how many of those there are
    Vec3<float> entry, sum;   ///< of their places
    Whereabouts<float> exit;
    /// How much they are seen, and move while they are: what marks a take's subject.
    double presence = 0;
    Build<float> build;
    Points<float> mark;  ///< the joints at the last multiple of `stride`
    float speed = 0;
  };

  struct Person {
    std::vector<Visit> visits;  ///< in order

    [[nodiscard]] int frames() const { return sum<int>(&Visit::frames); }
    [[nodiscard]] double presence() const { return sum<double>(&Visit::presence); }
    [[nodiscard]] Vec3<float> mean_place() const {
      return (1 / static_cast<float>(frames())) * sum<Vec3<float>>(&Visit::sum);
    }

    /// Whether a fitted body could be theirs.
    [[nodiscard]] bool suits(const Skeleton<float>& skeleton) const {
      return std::ranges::max_element(visits, {}, &Visit::frames)
                 ->build.odds(skeleton)
                 .value_or(1) > 0;
    }

    /// Leaves only their own detections in a frame. `stride` numbers make one.
    void isolate(int frame, const KeypointFrame& all, int stride, KeypointFrame& own) const {
      const auto next = std::ranges::upper_bound(visits, frame, {}, &Visit::begin);
      own.resize(all.size());
      for (std::size_t view = 0; view < all.size(); ++view) {
        own[view].clear();
        if (next == visits.begin()) continue;
        const std::vector<int>& picks = next[-1].picks;
        const std::size_t index = (frame - next[-1].begin) * all.size() + view;
        if (index >= picks.size() || picks[index] < 0) continue;
        const auto values =
            std::span(all[view]).subspan(std::size_t{1} * picks[index] * stride, stride);
        own[view].assign(values.begin(), values.end());
      }
    }

   private:
    template <class T>
    [[nodiscard]] T sum(T Visit::* member) const {
      T total{};
      for (const Visit& visit : visits) total += visit.*member;
      return total;
    }
  };

  /// `generic` is the body that the crowd's trackers start from, and must outlive the census.
  Census(const Skeleton<float>& generic, double rate) : generic_(generic), rate_(rate) {}

  /// Takes each of the crowd's people after each update.
  template <class CrowdPerson>
  void add(int frame, const CrowdPerson& person) {
    const Trace<float>& trace = person.trace;
    if (person.number == std::ssize(visits_)) {
      Visit& visit = visits_.emplace_back();
      visit.begin = visit.first = frame;
      visit.entry = trace.place;
      visit.mark = trace.points;
    }
    Visit& visit = visits_[person.number];
    visit.picks.insert(visit.picks.end(), trace.picks.begin(), trace.picks.end());
    // Over so many frames a detector's jitter does not pass for motion.
    const int stride = static_cast<int>(std::ceil(0.3 * rate_));
    if ((frame - visit.begin) % stride == 0) {
      visit.speed =
          mean_distance(generic_, trace.points, visit.mark) * static_cast<float>(rate_ / stride);
      visit.mark = trace.points;
    }
    if (!trace.firm()) return;
    visit.last = frame;
    ++visit.frames;
    visit.sum += trace.place;
    visit.exit = trace;
    // A bone that two views do not show keeps its generic length, which tells nothing.
    Points<float> seen = trace.points;
    for (int k = 0; k < generic_.landmark_count(); ++k) {
      if (person.estimate.evidence[k].views < 2) seen[k] = unknown_point<float>();
    }
    visit.build.update(generic_, {seen});
    // To walk about counts three times as much as to stand.
    visit.presence += count_views(trace.picks) * (1 + 2 * std::min(double{visit.speed}, 1.0));
  }

  /// Everybody, by falling presence: the first is the main person.
  [[nodiscard]] std::vector<Person> people() && {
    // Two strangers' rays can meet for a moment.
    int longest = 0;
    for (const Visit& visit : visits_) longest = std::max(visit.frames, longest);
    const double least = std::min(0.2 * rate_, 0.5 * longest);
    std::erase_if(visits_, [&](const Visit& visit) { return visit.frames <= least; });

    const std::vector<std::vector<int>> groups = join();
    std::vector<Person> people;
    for (const std::vector<int>& group : groups) {
      if (!group.empty()) people.emplace_back();
      for (const int visit : group) people.back().visits.push_back(std::move(visits_[visit]));
    }
    sort_by(people, [](const Person& person) { return -person.presence(); });
    return people;
  }

 private:
  /// Groups the visits, the likeliest pairs first, as long as no two of a group rule it out.
  [[nodiscard]] std::vector<std::vector<int>> join() const {
    const int count = static_cast<int>(visits_.size());
    std::vector<std::tuple<double, int, int>> pairs;
    std::vector<std::vector<int>> groups;
    std::vector<int> group_of;
    for (int b = 0; b < count; ++b) {
      groups.push_back({b});
      group_of.push_back(b);
      for (int a = 0; a < b; ++a) {
        const double odds = by_place(visits_[a], visits_[b]) + by_build(visits_[a], visits_[b]);
        if (odds > 0) pairs.emplace_back(odds, a, b);
      }
    }
    std::ranges::sort(pairs, std::greater{});
    for (const auto& [odds, a, b] : pairs) {
      std::vector<int>& kept = groups[group_of[a]];
      std::vector<int>& other = groups[group_of[b]];
      if (&kept == &other || !compatible(kept, other)) continue;
      for (const int visit : other) group_of[visit] = group_of[a];
      kept.insert(kept.end(), other.begin(), other.end());
      std::ranges::sort(kept);
      other.clear();
    }
    return groups;
  }

  [[nodiscard]] bool compatible(const std::vector<int>& some,
                                const std::vector<int>& others) const {
    for (const int one : some) {
      for (const int other : others) {
        const Visit& a = visits_[std::min(one, other)];
        const Visit& b = visits_[std::max(one, other)];
        if (b.first <= a.last || by_build(a, b) < -clear_odds) return false;
      }
    }
    return true;
  }

  [[nodiscard]] double by_place(const Visit& a, const Visit& b) const {
    return a.exit.odds(b.entry, std::max(b.first, a.last) / rate_, generic_.scale);
  }
  [[nodiscard]] double by_build(const Visit& a, const Visit& b) const {
    return b.build.odds(generic_, a.build).value_or(1);
  }

  Skeleton<float> generic_;
  double rate_;
  std::vector<Visit> visits_;  // by the crowd's numbers
};

}  // namespace hypersample
