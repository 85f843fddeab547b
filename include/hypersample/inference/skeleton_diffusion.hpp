// The motion model of Daubney et al., section 5.1: the root is moved at random, and every part's
// density diffuses.
#pragma once

#include <algorithm>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/density/detail/as_gaussians.hpp"
#include "hypersample/inference/transition.hpp"

namespace hypersample {

/// Deviations are in units of those that the skeleton's priors give for the step's interval.
struct DiffusionOptions {
  double root_move = 1, root_turn = 1, part_turn = 1;
  /// rad per axis in `MotionPrior::interval`, added to every part's turn. The priors say how bodies
  /// move, but a filter must also search along the axes that hardly move.
  double least_turn = 0;
  double growth = 1;   ///< the power of the priors' growth with the interval
  int components = 2;  ///< that a mixture is kept at

  [[nodiscard]] Error validate() const {
    const bool good = root_move >= 0 && root_turn >= 0 && part_turn >= 0 && least_turn >= 0 &&
                      growth >= 0 &&
                      std::isfinite(root_move + root_turn + part_turn + least_turn + growth);
    if (!good) return {"a diffusion setting is negative or not finite"};
    return components > 0 ? Error{} : Error{"a mixture needs at least one component"};
  }
};

/// A motion for `Resampled`, over a `RootPose` and one rotation per part.
template <class S, BodySize Size = BodySize{}>
class SkeletonDiffusion {
 public:
  explicit SkeletonDiffusion(const DiffusionOptions& options = {}) : options_(options) {}

  /// Until the next call, roots move by `drift` metres and all deviations are `spread` times
  /// theirs.
  void steer(const Vec3<S>& drift, S spread) {
    drift_ = drift;
    spread_ = spread;
  }

  /// A first frame, whose interval is zero, gets the noise of `MotionPrior::interval`.
  void prepare(const Skeleton<S>& skeleton, const Step& step) {
    const S seconds = step.interval > 0 ? static_cast<S>(step.interval) : MotionPrior<S>::interval;
    const S scale = square(spread_) *
                    std::pow(skeleton.motion.growth(seconds), static_cast<S>(options_.growth));
    const auto variance = [scale](double deviation) {
      return scale * static_cast<S>(square(deviation));
    };
    move_ = sqrt(variance(options_.root_move) * skeleton.motion.step);
    // Equation 16 carries a joint's step through its parent's rotation. About the part's own axes,
    // where the chart is, that changes nothing.
    turns_.clear();
    for (const Part<S>& part : skeleton.parts) {
      const Sym3<S> noise = part.parent < 0 ? variance(options_.root_turn) * part.prior.step
                                            : variance(options_.part_turn) * part.prior.step +
                                                  Sym3<S>::isotropic(variance(options_.least_turn));
      turns_.push_back(Noise<Space>(to_eigen(min(widest / trace(noise), S(1)) * noise)));
    }
  }

  template <class Sample>
  void operator()(Sample& sample, Random& random) const {
    sample.root.position += drift_ + move_ * random.normal3<S>();
    sample.root.rotation = Space::retract(sample.root.rotation, turns_[0].draw(random));
    for (int node = 0; node < sample.parts.size(); ++node) {
      sample.parts[node].diffuse(turns_[node + 1], random);
      renew_components(sample.parts[node], options_.components, random);
    }
  }

 private:
  using Space = RotationSpace<S>;
  static constexpr S widest = 1;  // rad^2 in one step: sigma points must stay inside the chart

  DiffusionOptions options_;
  Vec3<S> drift_;
  S spread_ = 1, move_ = 0;
  Storage<Noise<Space>, Size.parts> turns_;
};

}  // namespace hypersample
