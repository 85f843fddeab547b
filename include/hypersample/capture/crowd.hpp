// Several people from keypoints: a tracker each, fed only that person's detections.
#pragma once

#include <list>
#include <type_traits>
#include <utility>

#include "hypersample/capture/detail/crowd/roster.hpp"
#include "hypersample/pipeline/status.hpp"

namespace hypersample {

struct CrowdOptions {
  /// Seconds for which only two of three or more views must agree on somebody before they count.
  double probation = 0.2;
  double memory = 60;    ///< seconds for which a lost person may return under their number
  int most_absent = 16;  ///< lost people remembered at once; the longest gone retire first
  KeypointOptions keypoints{};

  [[nodiscard]] Error validate() const {
    if (!(probation >= 0 && memory >= 0 && most_absent >= 0)) return {"a crowd option is negative"};
    return keypoints.validate();
  }
};

/// `make()` gives a new person's tracker, which starts by itself. It needs `skeleton()`, and
/// `update(time, Frame)` returning an `Estimate`. From a person's first frame to their retirement,
/// their tracker is updated once in every frame, with no detections while they are away. The first
/// tracker is nobody's: it is tried on one blank frame, and what it refuses the crowd refuses.
/// The crowd decides who is who, and says so to a tracker that has `assume_alone()`.
template <class S, class Make>
class Crowd {
 public:
  using Frame = std::vector<std::vector<S>>;
  using Tracker = std::invoke_result_t<Make&>;
  using Output = std::remove_cvref_t<decltype(std::declval<Tracker&>().update(
      0.0, std::declval<const Frame&>()))>;

  struct Person {
    explicit Person(Make& make) : tracker(make()) {
      if constexpr (requires { tracker.assume_alone(); }) tracker.assume_alone();
    }

    int number = 0;  ///< from 0, in order of appearance; never given to another
    Tracker tracker;
    Output estimate;  ///< of the last frame: `lost` while the person is away
    Trace<S> trace;
  };

  template <std::ranges::range Cameras>
  Crowd(const Cameras& cameras, const KeypointLayout& layout, Make make,
        const CrowdOptions& options = {})
      : make_(std::move(make)),
        model_(make_()),
        options_(options),
        views_(cameras, layout, options.keypoints),
        roster_(options.probation),
        own_(views_.size(), std::vector<S>(3 * layout.size())),
        tracker_error_(model_.update(0, std::as_const(own_)).error) {}

  /// `time` is in seconds and must rise. A refused frame changes nothing.
  Error update(double time, const Detections auto& detections) {
    if (const Error error = check(time, detections)) return error;
    time_ = time;
    retired_.clear();
    const Skeleton<S> generic = model_.skeleton();
    views_.read(generic, detections);
    roster_.claims.members.clear();
    for (Person& person : people_) {
      person.trace.skeleton = person.tracker.skeleton();
      person.trace.posed = person.estimate.status != Status::lost;
      roster_.claims.members.push_back(&person.trace);
    }
    const std::vector<Picks> arrivals = roster_.assign(generic, views_, time);
    for (Person& person : people_) feed(person, detections);
    for (const Picks& picks : arrivals) {
      Person& person = people_.emplace_back(make_);
      person.trace.picks = picks;
      feed(person, detections);
      if (!person.trace.points.empty()) {
        person.number = count_++;
      } else {
        people_.pop_back();
      }
    }
    retire();
    return {};
  }

  /// Everybody present or remembered, by rising number. A person stays at one address.
  [[nodiscard]] const std::list<Person>& people() const { return people_; }
  std::list<Person>& people() { return people_; }
  /// Those whom the last update gave up for good. The next update destroys whoever is left here.
  std::list<Person>& retired() { return retired_; }
  /// How many numbers have been given out.
  [[nodiscard]] int count() const { return count_; }

 private:
  [[nodiscard]] Error check(double time, const Detections auto& detections) const {
    if (const Error error = options_.validate()) return error;
    if (const Error error = views_.reader.validate()) return error;
    if (views_.size() < 2) return {"telling people apart needs at least two cameras"};
    if (tracker_error_) return tracker_error_;
    if (!std::isfinite(time) || time <= time_) return {"the time is not after the last frame's"};
    return views_.reader.check(detections);
  }

  void feed(Person& person, const Detections auto& detections) {
    const int length = 3 * views_.reader.layout().size();
    for (int v = 0; v < views_.size(); ++v) {
      own_[v].clear();
      if (person.trace.picks[v] < 0) continue;
      const int first = length * person.trace.picks[v];
      for (int i = first; i < first + length; ++i) {
        own_[v].push_back(static_cast<S>(value_at(detections[v], i)));
      }
    }
    person.estimate = person.tracker.update(time_, std::as_const(own_));
    // Part of a person, or one view, may not be `tracked`, yet tells where they are.
    const auto& fit = person.estimate.support;
    if (person.estimate.status == Status::tracked ||
        (person.estimate.status == Status::predicted && 2 * fit.explained > fit.observed)) {
      person.trace.see(person.estimate.joints, time_);
    }
    if (person.estimate.status != Status::predicted) person.trace.adrift = false;
  }

  void retire() {
    const auto lost = [](const Person& person) { return person.estimate.status == Status::lost; };
    for (auto absent = std::ranges::count_if(people_, lost); absent > 0; --absent) {
      const auto oldest = std::ranges::min_element(people_, {}, [&](const Person& person) {
        return lost(person) ? person.trace.time : time_;
      });
      if (absent <= options_.most_absent && time_ - oldest->trace.time <= options_.memory) return;
      retired_.splice(retired_.end(), people_, oldest);
    }
  }

  Make make_;
  Tracker model_;  // it sees nobody, and so lends the generic body
  CrowdOptions options_;
  CrowdViews<S> views_;
  CrowdRoster<S> roster_;
  Frame own_;
  Error tracker_error_;
  std::list<Person> people_, retired_;
  double time_ = -std::numeric_limits<double>::infinity();
  int count_ = 0;
};

template <class Cameras, class Make, class... Rest>
Crowd(const Cameras&, const KeypointLayout&, Make, const Rest&...)
    -> Crowd<typename decltype(std::declval<Make&>()().skeleton())::Scalar, Make>;

}  // namespace hypersample
