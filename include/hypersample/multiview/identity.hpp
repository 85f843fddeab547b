// Where a person was and how they are built: what tells whether somebody who turns up is they.
// Keypoints carry no appearance. Odds are logarithms, of "the same person" against "a stranger".
#pragma once

#include <cmath>
#include <limits>

#include "hypersample/body/detail/size.hpp"

namespace hypersample {

/// Odds that settle it at once, either way. Others wait for more frames to measure the build.
inline constexpr double clear_odds = 3;

/// For somebody found `distance` metres from where a person was expected, `absence` seconds after
/// they were last seen.
inline double odds_by_place(double distance, double absence) {
  constexpr double room = 2.5;      // metres: the deviation of where a stranger turns up
  constexpr double anywhere = 0.6;  // the odds, after a long absence, of returning somewhere else
  const double wander = min(0.25 + 0.7 * absence, room);
  const double nearby = square(room / wander) * std::exp(-square(distance / wander) / 2);
  const bool reachable = distance < 1 + 4 * absence;
  return std::log(max(nearby, reachable ? anywhere * wander / room : 1e-9));
}

/// Where somebody was last seen, and where they were going.
template <class S>
struct Whereabouts {
  Vec3<S> place;  ///< the mean of the joints
  Vec3<S> velocity;
  double time = -std::numeric_limits<double>::infinity();
  S frames = 1;  ///< that their body is fitted to: the first, and each that follows on another

  void record(std::span<const Eigen::Vector3<S>> joints, double now) {
    Vec3<S> sum;
    for (const Eigen::Vector3<S>& joint : joints) sum += from_eigen(joint);
    const Vec3<S> move = (1 / static_cast<S>(joints.size())) * sum - place;
    const auto interval = static_cast<S>(now - time);
    if (interval > coast || !(norm(move) < fastest * interval)) {
      velocity = {};
    } else {
      ++frames;
      velocity += (1 - std::exp(-interval / smoothing)) * ((1 / interval) * move - velocity);
    }
    place += move;
    time = now;
  }

  /// How far they should have gone since.
  [[nodiscard]] Vec3<S> travel(double now) const {
    return min(static_cast<S>(now - time), coast) * velocity;
  }

  /// For somebody who turns up at `there`, on a body of this scale. One who does so just as the
  /// other vanishes is more likely a cut in the recording than a stranger.
  [[nodiscard]] double odds(const Vec3<S>& there, double now, S scale) const {
    constexpr double cut = 0.2;  // seconds after which that tells nothing
    const double absence = now - time;
    return max(
        odds_by_place(static_cast<double>(norm(place + travel(now) - there) / scale), absence),
        (clear_odds + 1) * (1 - absence / cut));
  }

  static constexpr S coast = S(0.6);      // seconds for which somebody unseen keeps going
  static constexpr S smoothing = S(0.1);  // seconds
  static constexpr S fastest = 12;        // m/s; anything faster is a restart
};

/// The mean lengths of somebody's long bones. Two adults differ little in size, and more in these.
/// `Landmarks` is the capacity for the body's landmarks.
template <class S, int Landmarks = dynamic>
class Build {
 public:
  /// Forgets every frame.
  void reset(const Skeleton<S>& skeleton) { bones_.assign(skeleton.landmark_count(), {}); }

  /// A frame's landmarks. `skeleton` lends its proportions, by which a length is known to be wild.
  void add(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud) {
    measure(skeleton, cloud,
            [](Bone& bone, S length) { bone = {bone.sum + length, bone.count + 1}; });
  }

  /// The same for a tracker's joints, whose lengths already sum up the frames before. Its fit
  /// starts from the generic body and heeds a frame less than a mean does.
  void update(const Skeleton<S>& skeleton, const LandmarkCloud<S>& joints) {
    measure(skeleton, joints, [](Bone& bone, S length) {
      bone.count += S(0.25);
      bone.sum = bone.count * length;
    });
  }

  /// The odds that this is the build of a skeleton that was fitted to so many frames. Nothing if no
  /// bone was measured.
  [[nodiscard]] std::optional<double> odds(const Skeleton<S>& skeleton, S frames = 100) const {
    return compare(skeleton, [&](int /*slot*/, S length) { return Bone{frames * length, frames}; });
  }

  /// The same of another build, by the bones that both have measured.
  [[nodiscard]] std::optional<double> odds(const Skeleton<S>& skeleton, const Build& other) const {
    if (other.bones_.empty()) return std::nullopt;
    return compare(skeleton, [&](int slot, S /*length*/) { return other.bones_[slot]; });
  }

 private:
  struct Bone {
    S sum = 0, count = 0;
  };

  template <class Take>
  void measure(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud, Take take) {
    if (bones_.empty()) reset(skeleton);
    const std::optional<S> size = rigid_size(skeleton, cloud);
    if (!size) return;
    each_bone(skeleton, [&](int slot, int k, int other, S usual) {
      const S length = norm(cloud[k] - cloud[other]);
      if (abs(length / (*size * usual) - 1) < S(0.3)) take(bones_[slot], length);
    });
  }

  template <class Other>
  [[nodiscard]] std::optional<double> compare(const Skeleton<S>& skeleton, Other other) const {
    // Deviations of each bone in metres, and of the logarithm of the size.
    Model same{.bone = S(0.005), .size = S(0.01)};
    Model stranger{.bone = S(0.02), .size = S(0.05)};
    if (bones_.empty()) return std::nullopt;
    each_bone(skeleton, [&](int slot, int k, int /*end*/, S length) {
      const Bone a = bones_[slot];
      const Bone b = other(slot, length);
      if (slot != k || a.count == 0 || b.count == 0) return;
      for (Model* model : {&same, &stranger}) {
        model->add(a.sum / a.count - b.sum / b.count, length, noise(a.count) + noise(b.count),
                   skeleton.scale);
      }
    });
    if (same.lengths == 0) return std::nullopt;
    // A detector can be wrong throughout, so no build is proof against a place.
    return max(static_cast<double>(same.log_density() - stranger.log_density()), -1.5 * clear_odds);
  }

  /// A Gaussian on the bones' differences: each has an error of its own, and all share the size.
  struct Model {
    S bone = 0, size = 0;
    S cost = 0, lengths = 0, mixed = 0;

    void add(S difference, S length, S noise, S scale) {
      const S variance = (square(bone) + noise) * square(scale);
      cost += square(difference) / variance + std::log(variance);
      lengths += square(size * length) / variance;
      mixed += size * length * difference / variance;
    }
    [[nodiscard]] S log_density() const {
      return (square(mixed) / (1 + lengths) - std::log(1 + lengths) - cost) / 2;
    }
  };

  /// The variance of the mean of so many lengths. A detector's errors last for about a dozen.
  static S noise(S count) { return square(S(0.022)) / (1 + count / 12); }

  /// Calls `visit(slot, k, other, length)` for the bones from a pivot, and those across the body.
  /// Left and right share a slot.
  template <class Visit>
  static void each_bone(const Skeleton<S>& skeleton, Visit visit) {
    each_rigid_pair(skeleton, [&](int k, int other, S length, bool to_pivot) {
      const int mirror = skeleton.landmarks[k].mirror;
      if ((to_pivot || other == mirror) && length > S(0.19) * skeleton.scale) {
        visit(std::max(k, mirror), k, other, length);
      }
    });
  }

  Storage<Bone, Landmarks> bones_;
};

}  // namespace hypersample
