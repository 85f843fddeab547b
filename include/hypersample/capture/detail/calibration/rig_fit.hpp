// A rig of placed views, and one round of adjusting it to their trails.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/body/detail/size.hpp"
#include "hypersample/capture/adjustment.hpp"
#include "hypersample/capture/detail/calibration/gathering.hpp"

namespace hypersample::detail::calibration {

inline std::vector<BundleBone> human_bones() {
  std::vector<BundleBone> bones;
  each_rigid_pair(calibrating_body.skeleton(), [&](int k, int other, float length, bool to_pivot) {
    const bool limb = to_pivot && length > 0.22F;
    if (limb || length > 0.19F)
      bones.push_back({other, k, length, limb ? 0.015 : 0.02, limb ? 0.06 : 0.15});
  });
  for (BundleBone& bone : bones) {
    const auto twin = std::ranges::find_if(bones, [&](const BundleBone& other) {
      return &other != &bone && other.from == other_side(bone.from) &&
             other.to == other_side(bone.to);
    });
    if (twin != bones.end()) bone.twin = static_cast<int>(twin - bones.begin());
  }
  return bones;
}

/// The world has the first view's pose and clock, and a scale that makes person 0 of usual size.
struct RigFit {
  std::vector<PlacedView> views;
  Bundle bundle{};
  Adjustment result{};
  double middle = 0;  ///< the rig's time that is 0 in the bundle

  /// Moments at `count` instants in all, from the views from `first` on.
  [[nodiscard]] std::vector<Moment> gather(int first, int count, float slack) const {
    std::vector<double> times;
    for (int view = first; view < std::ssize(views); ++view) {
      const Instants own(views, view, count);
      times.insert(times.end(), own.times.begin(), own.times.end());
    }
    std::ranges::sort(times);
    Gathering gathering(views, slack);
    for (const double time : thinned(times, count)) gathering.add_everybody(time);
    return gathering.take(2L * count);
  }

  /// The views before `first_free` are held.
  void adjust_to(std::vector<Moment> moments, int first_free, int iterations) {
    middle = 0;
    for (const Moment& moment : moments)
      middle += moment.time / static_cast<double>(moments.size());
    for (Moment& moment : moments) moment.time -= middle;
    bundle = {{}, sketch_points, std::move(moments), human_bones()};
    for (int view = 0; view < std::ssize(views); ++view) {
      bundle.cameras.push_back(view < first_free ? BundleCamera{views[view].camera, {}}
                                                 : freed(view));
    }
    result = adjust(bundle, {.iterations = iterations});
    for (int view = 0; view < std::ssize(views); ++view) {
      const AdjustedCamera& found = result.cameras[view];
      views[view].camera = found.camera;
      views[view].clock =
          views[view].clock.after({found.offset - found.drift * middle, 1 + found.drift});
    }
  }

  /// Person 0's, against the usual.
  [[nodiscard]] double size() const {
    double sum = 0;
    double total = 0;
    for (int b = 0; b < std::ssize(bundle.bones) && result.lengths.rows() > 0; ++b) {
      const BundleBone& bone = bundle.bones[b];
      sum += std::log(result.lengths(0, b) / bone.length) / square(bone.spread);
      total += 1 / square(bone.spread);
    }
    return total > 0 ? std::exp(sum / total) : 1;
  }

  /// Scales the rig about its first view, to make person 0 of usual size. `result` stays as it is.
  void rescale() {
    const Vec3<double> origin = views[0].camera.position();
    const double factor = 1 / size();
    for (PlacedView& view : views) {
      view.camera.translation =
          -(view.camera.rotation * (origin + factor * (view.camera.position() - origin)));
    }
  }

  /// Per moment, how closely a view agrees with the others: from 0, as if by chance, to about 1.
  [[nodiscard]] std::vector<double> closeness(int view) const {
    constexpr double tolerance = 0.04;  // metres
    const BundleState state{result.cameras, {}, result.points};
    std::vector<Vec2<double>> sums(bundle.moments.size());
    each_miss(bundle, state, pixel_sizes(state) / size(),
              [&](int moment, int own, double, double miss) {
                if (own == view)
                  sums[moment] = sums[moment] + Vec2<double>{1 / (1 + square(miss / tolerance)), 1};
              });
    std::vector<double> values;
    values.reserve(sums.size());
    for (const auto& [sum, count] : sums) values.push_back(std::pow(sum / (count + 0.5), 4));
    return values;
  }

  /// Whether the view's keypoints run ahead or behind for a part of the take, as when it has lost
  /// frames: the misses along their velocities are a lag.
  [[nodiscard]] bool strays_in_time(int view) const {
    constexpr double harmless_lag = 0.012;  // seconds
    constexpr double wild_miss = 0.1;       // metres
    const AdjustedCamera& own = result.cameras[view];
    const Eigen::MatrixXd sizes = pixel_sizes({result.cameras, {}, result.points});
    std::array<Vec2<double>, 8> parts{};
    for (int m = 0; m < std::ssize(bundle.moments); ++m) {
      Vec2<double>& sums = parts[m * parts.size() / bundle.moments.size()];
      for (int k = 0; k < sketch_points; ++k) {
        const Glimpse& glimpse = bundle.moments[m].glimpses[view * sketch_points + k];
        if (!is_known(result.points[m][k])) continue;
        const Vec2<double> miss =
            sizes(view, m) * pixel_miss(own, own.camera.project(result.points[m][k]), glimpse,
                                        bundle.moments[m].time);
        const Vec2<double> velocity = sizes(view, m) * glimpse.velocity;
        const double weight = glimpse.weight / (square(wild_miss) + dot(miss, miss));
        if (weight > 0)
          sums = sums + weight * Vec2<double>{dot(miss, velocity), dot(velocity, velocity)};
      }
    }
    return std::ranges::any_of(parts,
                               [](auto sums) { return abs(sums.x) > harmless_lag * sums.y; });
  }

 private:
  [[nodiscard]] BundleCamera freed(int view) const {
    BundleCamera free{views[view].camera, {}};
    if (view > 0) free.freedom = {.turn = 1, .shift = 5};
    if (view > 0 && !views[view].in_step) free.freedom.offset = 0.2;
    if (view > 0 && !views[view].steady) free.freedom.drift = 0.002;
    if (!views[view].reel->known_lens) {
      free.freedom.focal = focal_spread;
      free.freedom.distortion = 0.15;
      free.usual_focal = usual_focal(free.camera);
    }
    return free;
  }
};

/// A rate or an offset that the motion cannot tell from the first view's is taken to be the same.
inline void hold_clocks_in_step(RigFit& rig) {
  for (int i = 0; PlacedView & view : rig.views) {
    const Eigen::VectorXd variances = rig.result.covariance_of(i++).diagonal();
    const double offset = view.clock(rig.middle) - rig.middle;
    view.steady = square(view.clock.rate - 1) <= 9 * variances[CameraValue::drift];
    view.in_step = view.steady && square(offset) <= 9 * variances[CameraValue::offset];
    if (view.steady) view.clock = {view.in_step ? 0 : offset};
  }
}

/// An adjustment moves a clock along the keypoints' velocities, so they are sampled again until
/// the clocks rest.
inline void polish(RigFit& rig) {
  const int instants = rig.views.size() > 8 ? 80 : 150;
  for (int round = 0; round < 8; ++round) {
    rig.adjust_to(rig.gather(0, instants / 3, 1.5F), 0, 6);
    const auto rests = [&](const AdjustedCamera& found) {
      return abs(found.offset) + abs(found.drift * rig.bundle.moments[0].time) < 0.003;
    };
    if (rig.bundle.moments.empty() || std::ranges::all_of(rig.result.cameras, rests)) break;
  }
  hold_clocks_in_step(rig);
  rig.adjust_to(rig.gather(0, instants, 1), 0, 15);
}

}  // namespace hypersample::detail::calibration
