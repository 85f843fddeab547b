// The detector's joint refinement. A hyper-sample is a heading and one component of the mixture
// over whole poses, perhaps with limbs from other components; a Gauss-Newton solve gives its
// posterior and its evidence. Rounds go from a few components at every heading, through all of
// them at the best headings, to other limbs on the best poses.
#pragma once

#include <vector>

#include "hypersample/body/human_postures.hpp"
#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/pipeline/detail/detector/modes.hpp"
#include "hypersample/proposal/gauss_newton.hpp"

namespace hypersample {

struct PostureSearchOptions {
  int headings = 8;        ///< in the first round
  int first_postures = 6;  ///< at each of them
  int kept = 2;            ///< distinct headings that go on
  int limb_trials = 16;    ///< per limb and kept heading
  int iterations = 8;
  float widening = 8;  ///< of the first iteration
  float temper = 1;    ///< the exponent on the evidence, for errors that are not independent
};

/// A solved hyper-sample.
struct PostureTrial {
  std::array<int, 5> sources{};  ///< the component of the trunk, then of each arm and leg
  Vec3<float> centre;            ///< of the body's surface
  float heading = 0;
  HumanPose pose;
  float log_weight = 0;
};

class PostureSearch {
 public:
  PostureSearch(const Ground& ground, const Postures& postures, const AnyExecutor& executor)
      : ground_(ground), postures_(postures.bodies), set_({}, Solver(), {}, executor) {}

  /// The first round, from each of `centres`, at headings that start with `heading`.
  template <class Scorer>
  void begin(const Skeleton<float>& skeleton, const Scorer& scorer,
             std::span<const Vec3<float>> centres, float heading) {
    trials_.clear();
    trials_.reserve(most_trials());
    spare_.reserve(most_trials());
    leaders_.reserve(options.kept);
    for (const Vec3<float>& centre : centres) {
      for (int turn = 0; turn < options.headings; ++turn) {
        add_whole(options.first_postures, centre, heading + bin_angle(turn, options.headings));
      }
    }
    solve(skeleton, scorer);
  }

  /// Every component at the best headings so far, then other limbs on the best of those.
  template <class Scorer>
  void widen(const Skeleton<float>& skeleton, const Scorer& scorer, Random random) {
    rank();
    keep_distinct(trials_, options.kept,
                  [](auto& a, auto& b) { return near(b.heading, a.heading); });
    leaders_ = trials_;
    spare_.clear();
    for (const PostureTrial& start : leaders_) {
      trials_.clear();
      add_whole(static_cast<int>(postures_.size()), start.centre, start.heading);
      solve(skeleton, scorer);
      for (int limb = 4; limb > 0; --limb) vary_limb(skeleton, scorer, limb, start.heading, random);
      spare_.insert(spare_.end(), trials_.begin(), trials_.end());
    }
    trials_.swap(spare_);
  }

  /// Gives the body the overall scale, within `reach` in its logarithm, at which the best trials
  /// fit best.
  template <class Scorer>
  void fit_scale(HumanBody& body, const Scorer& scorer, float reach) {
    rank();
    trials_.swap(spare_);
    const auto tried = std::span(spare_).first(std::min<std::size_t>(8, spare_.size()));
    const float first = body.skeleton().scale;
    std::array<float, 7> fits{};
    const auto scale_at = [&](float step) { return first * std::exp(reach * (step - 3) / 3); };
    for (std::size_t step = 0; step < fits.size(); ++step) {
      body.reset_shape(scale_at(static_cast<float>(step)));
      trials_.assign(tried.begin(), tried.end());
      solve(body.skeleton(), scorer);
      fits[step] = options.temper * best().log_weight;
    }
    trials_.swap(spare_);
    normalise_log_weights(fits);
    float mean = 0;
    for (float step = 0; const float fit : fits) mean += std::exp(fit) * step++;
    body.reset_shape(scale_at(mean));
  }

  /// Solves the leaders again around their own poses, which frees them from their components.
  template <class Scorer>
  void polish(const Skeleton<float>& skeleton, const Scorer& scorer) {
    rank();
    trials_.resize(std::min<std::size_t>(trials_.size(), 32));
    solve(skeleton, scorer, 0, true);
  }

  /// In any round, from two centres at most.
  [[nodiscard]] std::size_t most_trials() const {
    return std::max(2 * options.headings * options.first_postures,
                    options.kept * (static_cast<int>(postures_.size()) + 4 * options.limb_trials));
  }
  [[nodiscard]] std::span<const PostureTrial> trials() const { return trials_; }
  [[nodiscard]] const PostureTrial& best() const {
    return *std::ranges::max_element(trials_, {}, &PostureTrial::log_weight);
  }

  PostureSearchOptions options;

 private:
  using Sample = JointSample<float, human_size>;
  using Solver = GaussNewton<NativeLanes<float>, human_size>;
  /// Which of a trial's sources each part follows.
  static constexpr std::array<int, human_size.parts> groups{0, 0, 0, 0, 1, 2, 1,
                                                            2, 3, 4, 3, 4, 3, 4};

  static bool near(float heading, float other) { return std::cos(heading - other) > 0.5F; }

  void rank() { std::ranges::sort(trials_, std::greater{}, &PostureTrial::log_weight); }

  void add_whole(int count, const Vec3<float>& centre, float heading) {
    for (int k = 0; k < std::min(count, static_cast<int>(postures_.size())); ++k) {
      trials_.push_back({{k, k, k, k, k}, centre, heading, {}, 0});
    }
  }

  template <class Scorer>
  void vary_limb(const Skeleton<float>& skeleton, const Scorer& scorer, int limb, float heading,
                 Random& random) {
    PostureTrial trial = *std::ranges::max_element(trials_, {}, [&](const PostureTrial& t) {
      return std::pair(near(t.heading, heading), t.log_weight);
    });
    const int count = static_cast<int>(postures_.size());
    const int trials = std::min(options.limb_trials, count - 1);
    const int own = trial.sources[limb];
    const std::size_t first = trials_.size();
    // Half are the mixture's most varied components, and half are any of the rest.
    const int offset = random.below(count);
    for (int k = 0; k < trials; ++k) {
      const int varied = trials / 2;
      const int source = k < varied ? k : varied + (offset + k) % (count - varied);
      trial.sources[limb] = source == own ? count - 1 : source;
      trials_.push_back(trial);
    }
    solve(skeleton, scorer, first);
  }

  [[nodiscard]] float log_prior(const PostureTrial& trial) const {
    constexpr float foreign_limb = 0.2F;  // the chance of another component than the trunk's
    float sum = postures_[trial.sources[0]].log_weight;
    for (const int source : trial.sources) {
      if (source == trial.sources[0]) continue;
      sum += std::log(foreign_limb) + postures_[source].log_weight;
    }
    return sum;
  }

  /// Weighs each capsule by the area that it shows.
  Vec3<float> centre_of(const Skeleton<float>& skeleton, const HumanPose& pose) {
    const PlacedPose<float> placed = kinematics_.place(skeleton, pose);
    Vec3<float> sum;
    float total = 0;
    for (const Capsule& capsule : skeleton.capsules) {
      const Vec3<float>& start = placed.sites[capsule.start];
      const Vec3<float>& end = placed.sites[capsule.end];
      const float area = skeleton.sites[capsule.start].radius * norm(end - start);
      sum += (area / 2) * (start + end);
      total += area;
    }
    return (1 / total) * sum;
  }

  void write(const Skeleton<float>& skeleton, PostureTrial& trial, bool resume, Sample& sample) {
    const auto spread = [&](int part) -> const RotationSpread& {
      return postures_[trial.sources[groups[part]]].rotations[part];
    };
    if (!resume) {
      trial.pose.position = {};
      trial.pose.rotations.resize(human_size.parts);
      for (int part = 0; part < human_size.parts; ++part)
        trial.pose.rotations[part] = spread(part).mean;
      trial.pose.rotations[0] = ground_.facing(trial.heading) * spread(0).mean;
      trial.pose.position = trial.centre - centre_of(skeleton, trial.pose);
    }
    write_pose(trial.pose, 1.0F, 0.0F, sample);
    for (int part = 0; part < human_size.parts; ++part) {
      rotation_of(sample, part).covariance = to_eigen(spread(part).covariance);
    }
    const Vec3<float> turn = 0.6F * (inverse(trial.pose.rotations[0]) * ground_.up);
    sample.root.rotation.covariance =
        to_eigen(spread(0).covariance + Sym3<float>::outer(turn, turn));
    sample.log_weight = 0;
  }

  /// Solves the trials from `first` on.
  template <class Scorer>
  void solve(const Skeleton<float>& skeleton, const Scorer& scorer, std::size_t first = 0,
             bool resume = false) {
    const std::span<PostureTrial> trials = std::span(trials_).subspan(first);
    if (trials.empty()) return;
    set_.reset(static_cast<int>(trials.size()));
    for (int k = 0; k < set_.size(); ++k) write(skeleton, trials[k], resume, set_.samples()[k]);
    set_.proposal().options = {.iterations = options.iterations,
                               .widening = resume ? 2 : options.widening,
                               .prior_weight = resume ? 0.7F : 0.1F,
                               .prediction_freedom = 8};
    const float total = set_.step(skeleton, scorer, Step{});
    for (int k = 0; k < set_.size(); ++k) {
      PostureTrial& trial = trials[k];
      read_pose(set_.samples()[k], trial.pose);
      trial.log_weight =
          set_.samples()[k].log_weight + total + (resume ? 0 : log_prior(trial) / options.temper);
      trial.centre = centre_of(skeleton, trial.pose);
      trial.heading = heading_about_y(inverse(ground_.facing(0)) * trial.pose.rotations[0]);
    }
  }

  Ground ground_;
  std::span<const Posture> postures_;
  HyperSampleSet<Sample, KeepSamples, Solver, BoundElsewhere, dynamic, AnyExecutor> set_;
  Kinematics<float, human_size> kinematics_;
  std::vector<PostureTrial> trials_, spare_, leaders_;
};

}  // namespace hypersample
