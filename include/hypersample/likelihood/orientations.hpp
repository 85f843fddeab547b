// The orientations of some parts, as inertial sensors give them. They say nothing of where the body
// is, so they mostly serve beside cameras, in a `SumLikelihood`.
#pragma once

#include <cmath>
#include <ranges>
#include <span>

#include "hypersample/camera/camera.hpp"
#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

/// A sensor that is fixed to a part.
struct Imu {
  int part = 0;
  AnyQuat<float> mount{};  ///< takes the sensor's axes to the part's

  /// The sensor that reads `reading` in a known pose, such as one that the cameras have tracked.
  /// `world` is that of the options.
  template <class S, int Parts>
  static Imu worn(const Skeleton<S>& skeleton, const Pose<S, Parts>& pose, int part,
                  const AnyQuat<float>& reading, const AnyQuat<float>& world = {}) {
    require(part >= 0 && part < pose.rotations.size(), "the pose has no such part");
    Quat<S> rotation;
    for (int i = part; i >= 0; i = skeleton.parts[i].parent)
      rotation = pose.rotations[i] * rotation;
    return {part, normalised(inverse(cast<float>(rotation)) * world * reading)};
  }
};

struct OrientationOptions {
  /// Takes the sensors' frame of reference, whose z is vertical, to the calibration's world.
  AnyQuat<float> world{};
  float tilt = 0.05F;    ///< the deviation from the vertical, in radians; soft tissue counts too
  float heading = 0.1F;  ///< and about it, which gravity does not hold
  float freedom = 4;     ///< of Student's t

  [[nodiscard]] Error validate() const {
    const bool good = tilt > 0 && heading > 0 && freedom > 0 && abs(dot(world, world) - 1) < 1e-2F;
    return good ? Error{} : Error{"an orientation option is out of range"};
  }
};

/// The observation is a range with one rotation per sensor, from its axes to the frame of
/// reference: a `Quat`, or Eigen's quaternion or matrix. One that is NaN, or a quaternion of zeros,
/// is missing. Given a `std::array` of sensors, it never touches the heap.
template <class S, int Sensors = dynamic>
class OrientationLikelihood {
 public:
  static constexpr Reach reach = Reach::landmarks;

  /// Where a part's axes should point.
  struct Target {
    int part = 0;
    Mat3<S> axes;
  };

  struct Scorer {
    static constexpr Reach reach = Reach::landmarks;
    std::span<const Target> targets;
    Vec3<S> up;
    S tilt = 0, heading = 0;  ///< 1 / rad^2
    StudentLoss<S, 3> loss;

    template <class L>
    L operator()(const PlacedPart<L>& part) const {
      L sum = 0;
      for (const Target& target : targets) {
        if (target.part == part.index) sum -= loss.cost(miss(target, part.frame.axes).squared);
      }
      return sum;
    }

    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
      const S narrowing = 1 / square(stage.widening);
      const Sym3<L> information =
          hs::cast<L>(Sym3<S>::isotropic(tilt) + Sym3<S>::outer((heading - tilt) * up, up));
      L cost = 0;
      for (const Target& target : targets) {
        const auto [squared, slope] = miss(target, pose.frames[target.part].axes);
        const L weight = narrowing * loss.weight(narrowing * squared);
        sink(TurnTerm<L>{target.part, weight * information, weight * slope});
        cost += loss.cost(narrowing * squared);
      }
      return cost;
    }

    /// See `Keeper`.
    [[nodiscard]] Scorer kept(auto& keeper) const {
      return {keeper.copy(targets), up, tilt, heading, loss};
    }

   private:
    template <class L>
    struct Miss {
      L squared;      ///< deviations
      Vec3<L> slope;  ///< half the derivative of that, as the part turns
    };

    /// By chords, which need no trigonometry and grow all the way to half a turn. The axes' chords
    /// measure tilt and heading together, and the vertical's measures tilt alone.
    template <class L>
    [[nodiscard]] Miss<L> miss(const Target& target, const Mat3<L>& axes) const {
      const Mat3<L> wanted = hs::cast<L>(target.axes);
      const Mat3<L> off = axes - wanted;
      const Vec3<L> lean = off * hs::cast<L>(transposed(target.axes) * up);
      const L whole = heading / 2;
      const L extra = tilt - heading;
      return {whole * (dot(off.x, off.x) + dot(off.y, off.y) + dot(off.z, off.z)) +
                  extra * dot(lean, lean),
              whole * (cross(wanted.x, off.x) + cross(wanted.y, off.y) + cross(wanted.z, off.z)) +
                  extra * cross(hs::cast<L>(up), lean)};
    }
  };

  template <std::ranges::range Imus>
  explicit OrientationLikelihood(const Imus& imus, const OrientationOptions& options = {})
      : options_(options) {
    for (const Imu& imu : imus) imus_.push_back(imu);
    targets_.resize(imus_.size());
  }

  template <class T>
  [[nodiscard]] OrientationLikelihood<T, Sensors> cast() const {
    return OrientationLikelihood<T, Sensors>(imus_, options_);
  }

  [[nodiscard]] Error validate() const {
    for (int k = 0; k < imus_.size(); ++k) {
      const Quat<float>& mount = imus_[k].mount;
      if (!(abs(dot(mount, mount) - 1) < 1e-2F)) return {"a sensor's mount is not a rotation", k};
    }
    return options_.validate();
  }
  [[nodiscard]] Error check_body(const Skeleton<S>& skeleton) const {
    for (int k = 0; k < imus_.size(); ++k) {
      const int part = imus_[k].part;
      if (part < 0 || part >= skeleton.part_count()) {
        return {"a sensor is on a part that the body lacks", k};
      }
    }
    return {};
  }
  [[nodiscard]] Error check(const std::ranges::sized_range auto& readings) const {
    const bool complete = std::ssize(readings) == imus_.size();
    return complete ? Error{} : Error{"the frame lacks one rotation per sensor"};
  }

  Scorer bind(const std::ranges::sized_range auto& readings) {
    require(!check(readings), "the frame lacks one rotation per sensor");
    const Quat<S> world = normalised(hs::cast<S>(options_.world));
    targets_.clear();
    for (const Imu* imu = imus_.begin(); const auto& reading : readings) {
      const Quat<S> rotation = world * AnyQuat<S>(reading) * inverse(hs::cast<S>(imu->mount));
      if (std::isnormal(dot(rotation, rotation))) {
        targets_.push_back({imu->part, normalised(rotation).matrix()});
      }
      ++imu;
    }
    return {targets_,
            world * Vec3<S>{0, 0, 1},
            1 / square(static_cast<S>(options_.tilt)),
            1 / square(static_cast<S>(options_.heading)),
            {static_cast<S>(options_.freedom)}};
  }

 private:
  OrientationOptions options_;
  Storage<Imu, Sensors> imus_;
  Storage<Target, Sensors> targets_;
};

template <std::ranges::range Imus>
OrientationLikelihood(const Imus&, const OrientationOptions& = {})
    -> OrientationLikelihood<float, view_count<Imus>>;

}  // namespace hypersample
