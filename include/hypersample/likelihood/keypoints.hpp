// 2D keypoints from several cameras, with side swaps, outliers and other people in view.
#pragma once

#include <variant>

#include "hypersample/likelihood/detail/keypoint_scorer.hpp"
#include "hypersample/math/detail/scratch.hpp"
#include "hypersample/multiview/keypoint_reader.hpp"
#include "hypersample/multiview/person_finder.hpp"

namespace hypersample {

/// The observation is `Detections`. Given a `std::array` of cameras, it never touches the heap; it
/// then takes a body of up to `Landmarks` landmarks.
template <class S, int Views = dynamic, int Landmarks = Views == dynamic ? dynamic : 32>
class KeypointLikelihood {
 public:
  static constexpr int max_views = Views == dynamic ? 32 : Views;
  static constexpr bool lifts = Views == dynamic || Views == 1;
  using Scorer = KeypointScorer<S, max_views, lifts>;
  static constexpr Reach reach = Scorer::reach;

  template <std::ranges::range Cameras>
  KeypointLikelihood(const Cameras& cameras, const KeypointLayout& layout,
                     const KeypointOptions& options = {})
      : reader_(cameras, layout, options), views_(reader_.rig.size()), sighted_(views_.size()) {}

  template <class T>
  [[nodiscard]] KeypointLikelihood<T, Views, Landmarks> cast() const {
    KeypointLikelihood<T, Views, Landmarks> result{rig(), layout(), reader_.options};
    if constexpr (lifts) result.set_lifter(lone_viewer_.network);
    return result;
  }

  [[nodiscard]] Error validate() const {
    if (views_.size() > max_views) return {"there are more than 32 cameras"};
    return reader_.validate();
  }
  [[nodiscard]] static Error check_body(const Skeleton<S>& skeleton) {
    const bool fits = Landmarks == dynamic || skeleton.landmark_count() <= Landmarks;
    return fits ? Error{} : Error{"the body has more landmarks than the likelihood's capacity"};
  }
  [[nodiscard]] Error check(const Detections auto& detections) const {
    return reader_.check(detections);
  }

  /// In each view, binds the person nearest to the pose, if anyone is near; or the first person,
  /// if the pose is not known.
  Scorer bind(const Detections auto& detections, const PlacedPose<S>& pose) {
    reader_.attach(*pose.skeleton);
    reader_.weigh_scores(detections);
    const S scale = pose.skeleton->scale;
    S nearest = distant * scale;
    for (int v = 0; v < views_.size(); ++v) nearest = min(choose(detections, v, pose), nearest);
    // A view that is much further off than the others shows someone else.
    const S gate = min(S(0.25) * scale + 2 * nearest, S(0.7) * distant * scale);
    sighted_.clear();
    for (int v = 0; v < views_.size(); ++v) {
      View& view = views_[v];
      if (!(view.distance < gate)) view.chosen = -1;
      const Camera<S>& camera = reader_.rig[v];
      if (view.chosen >= 0) sighted_.push_back({camera.position(), view.person, v, &camera});
    }
    Scorer scorer{sighted_,
                  {static_cast<S>(reader_.options.freedom)},
                  static_cast<S>(reader_.options.swap_cost),
                  static_cast<S>(std::clamp(reader_.matched(), 1, whole_view))};
    if constexpr (lifts) {
      if (sighted_.size() == 1) scorer.lone = lone_viewer_(scorer, pose);
    }
    return scorer;
  }

  /// A tracker passes on its options' ground.
  void set_ground([[maybe_unused]] const Ground& ground) {
    if constexpr (lifts) lone_viewer_.ground = ground;
  }

  /// Replaces `human_lifter`, which gives the depths where one view sees a person, with a network
  /// that outlives the likelihood. An empty one leaves the depths to the body's prior.
  void set_lifter(const PackedNetwork& network)
    requires lifts
  {
    lone_viewer_.network = network;
  }

  /// Says that the last `bind` found the subject, so that the others in view are bystanders.
  void confirm() {
    for (View& view : views_) {
      if (view.chosen >= 0) view.bystanders = view.others;
    }
  }

  /// Says that the last `bind` found a stranger, who is a bystander from now on.
  void disown() {
    for (View& view : views_) {
      if (view.chosen < 0) continue;
      if (view.bystanders.full()) view.bystanders.resize(view.bystanders.size() - 1);
      view.bystanders.push_back(Bearing<S>::of(view.person));
    }
  }

  /// The midpoints of left and right of the person at `pose`, or of the main person if that is not
  /// known: see `PersonFinder::find`. Bystanders are followed from call to call and passed over.
  [[gnu::noinline]] std::span<const Eigen::Vector3<S>> locate(const Detections auto& detections,
                                                              const PlacedPose<S>& pose) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    reader_.attach(skeleton);
    auto&& finder = finder_.take();
    finder.begin(views_.size(), skeleton);
    if (pose.known()) bind(detections, pose);
    for (int v = 0; v < views_.size(); ++v) {
      View& view = views_[v];
      view.others.clear();
      for (int person = 0; person < reader_.people(detections, v); ++person) {
        if (pose.known() && person != view.chosen) continue;
        reader_.read(detections, v, person, spare_);
        const auto bearing = Bearing<S>::of(spare_);
        const bool bystander =
            !pose.known() && std::ranges::any_of(view.bystanders, [&](const Bearing<S>& other) {
              return bearing.resembles(other);
            });
        if (bystander && !view.others.full()) view.others.push_back(bearing);
        finder.add(skeleton, v, {reader_.rig[v].position(), spare_}, bearing, bystander);
      }
      if (!view.others.empty()) view.bystanders = view.others;
    }
    located_.resize(skeleton.landmark_count());
    if (!finder.find(skeleton, located_)) located_.clear();
    return located_;
  }

  [[nodiscard]] const Rig<S, Views>& rig() const { return reader_.rig; }
  Error move_cameras(const std::ranges::range auto& cameras) {
    return reader_.rig.move_to(cameras);
  }
  [[nodiscard]] const KeypointLayout& layout() const { return reader_.layout(); }

 private:
  using Finder = PersonFinder<S, Views, Landmarks>;
  using Person = Storage<Sighting<S>, Landmarks>;
  static constexpr int whole_view = 12;  // keypoints: as many as a person's limbs have
  static constexpr S distant = 1;        // metres; no keypoint counts as further from its landmark
  static constexpr S close = S(0.1);     // metres; someone nearer to the pose is no bystander

  struct View {
    Person person;
    int chosen = -1;
    S distance = 0;
    Storage<Bearing<S>, Finder::max_people> others, bystanders;
  };

  /// Keeps the view's nearest person, and returns their distance.
  S choose(const Detections auto& detections, int v, const PlacedPose<S>& pose) {
    View& view = views_[v];
    view.chosen = -1;
    view.distance = distant * pose.skeleton->scale;
    view.others.clear();
    view.person.resize(pose.skeleton->landmark_count());
    const auto landmark = [&](int k) { return pose.landmark(k); };
    for (int person = 0; person < reader_.people(detections, v); ++person) {
      reader_.read(detections, v, person, spare_);
      const S distance =
          pose.known() ? distance_to_pose<S>({reader_.rig[v].position(), spare_}, *pose.skeleton,
                                             landmark, distant * pose.skeleton->scale)
                       : 0;
      const bool first = view.chosen < 0;
      if (first || distance < view.distance) {
        std::swap(view.person, spare_);
        view.chosen = person;
        view.distance = distance;
      }
      if (!first && !view.others.full()) view.others.push_back(Bearing<S>::of(spare_));
    }
    if (view.chosen >= 0 && view.distance > close * pose.skeleton->scale &&
        follow_bystander(view)) {
      view.distance = distant * pose.skeleton->scale;
    }
    return view.distance;
  }

  /// Whether the view's nearest person, and nobody else, is where a bystander was.
  static bool follow_bystander(View& view) {
    if (view.bystanders.empty()) return false;
    const auto bearing = Bearing<S>::of(view.person);
    for (Bearing<S>& bystander : view.bystanders) {
      const auto is_there = [&](const Bearing<S>& person) { return person.resembles(bystander); };
      if (!is_there(bearing) || std::ranges::any_of(view.others, is_there)) continue;
      bystander = bearing;
      return true;
    }
    return false;
  }

  KeypointReader<S, Views, Landmarks> reader_;
  Storage<View, Views> views_;
  Storage<SightedView<S>, Views> sighted_;
  Person spare_;
  [[no_unique_address]] std::conditional_t<lifts, LoneViewer<S>, std::monostate> lone_viewer_;
  Scratch<Finder> finder_;
  Storage<Eigen::Vector3<S>, Landmarks> located_;
};

template <class Cameras, class... Rest>
KeypointLikelihood(const Cameras&, const KeypointLayout&, const Rest&...)
    -> KeypointLikelihood<CameraScalar<Cameras>, view_count<Cameras>>;

}  // namespace hypersample
