// The detector's rounds of the search: a few postures at every heading, all of them at the best
// headings, then other limbs on the best poses.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "hypersample/pipeline/detail/detector/modes.hpp"
#include "hypersample/pipeline/detail/search/pose_search.hpp"
#include "hypersample/pipeline/detail/search/posture_mixture.hpp"

namespace hypersample {

struct PostureSearchOptions {
  int headings = 8;        ///< in the first round
  int first_postures = 6;  ///< at each of them
  int kept = 2;            ///< distinct headings that go on
  int limb_trials = 16;    ///< per limb and kept heading
  int iterations = 8;
  float widening = 8;  ///< of the first iteration
  float temper = 1;    ///< the exponent on the evidence, for errors that are not independent
  /// If positive, a solved trial is taken up from its pose and gets this many more. The others can
  /// then have few `iterations`, since the best of them are solved on.
  int resumed_iterations = 0;
  int finalists = kept;  ///< the headings that get other limbs
  int stride = 1;        ///< see `Stage`; the polish has none
};

/// Rounds that compare the evidence of single trials need a method that `MovesRoot`, and are left
/// out with any other.
template <Method TheMethod>
class DetectorRounds {
  using Kind = Round<float>::Kind;

 public:
  DetectorRounds(const PostureMixture& prior, const TheMethod& method, const AnyExecutor& executor)
      : search(prior, method, executor) {}

  /// The first round, from each of `centres`, at headings that start with `heading`.
  template <class Scorer>
  void begin(const Skeleton<float>& skeleton, const Scorer& scorer,
             std::span<const Vec3<float>> centres, float heading, Random random) {
    search.set.reserve(skeleton, most_trials());
    leaders_.reserve(most_trials());
    places_.reserve(std::max(options.kept, 2));
    search.prior().temper = options.temper;
    search.prior().resumes = resumes();
    places_.clear();
    for (const Vec3<float>& centre : centres) places_.push_back({centre, heading});
    const int postures = std::min(options.first_postures, search.prior().posture_count());
    search(skeleton, scorer, {.places = places_, .headings = options.headings, .trials = postures},
           solver(), random);
  }

  /// Every posture at the best headings so far, then other limbs on the best of those.
  template <class Scorer>
  void widen(const Skeleton<float>& skeleton, const Scorer& scorer, Random random) {
    const int postures = search.prior().posture_count();
    choose_places(skeleton, options.kept);
    search(skeleton, scorer, {.places = places_, .trials = postures}, solver(), random);
    if (resumes()) {
      choose_places(skeleton, options.kept);
      rank_at_each_place();
      search(skeleton, scorer, {.kind = Kind::again, .leaders = leaders_},
             resumed(options.iterations), Random());
    }
    if (options.finalists < options.kept) choose_places(skeleton, options.finalists);
    const int trials = MovesRoot<TheMethod> ? std::min(options.limb_trials, postures - 1) : 0;
    for (int pass = 0; trials > 0 && pass < search.prior().limb_count(); ++pass) {
      leaders_.clear();
      for (const Place<float>& place : places_) leaders_.push_back(best_facing(place.heading));
      search(
          skeleton, scorer,
          {.kind = Kind::limbs, .leaders = leaders_, .trials = trials, .pass = pass, .keeps = true},
          resumed(options.resumed_iterations), random.fork(pass));
    }
  }

  /// Gives the body the overall scale, within `reach` in its logarithm, at which the best trials
  /// fit best.
  template <class Scorer>
  void fit_scale(HumanBody& body, const Scorer& scorer, float reach) {
    if constexpr (MovesRoot<TheMethod>) {
      rank(8);
      const float first = body.skeleton().scale;
      const auto scale_at = [&](float step) { return first * std::exp(reach * (step - 3) / 3); };
      std::array<float, 7> fits{};
      for (float step = 0; float& fit : fits) {
        body.reset_shape(scale_at(step++));
        fit = options.temper * search.probe(body.skeleton(), scorer,
                                            {.kind = Kind::again, .leaders = leaders_},
                                            resumed(options.resumed_iterations));
      }
      normalise_log_weights(fits);
      float mean = 0;
      for (float step = 0; const float fit : fits) mean += std::exp(fit) * step++;
      body.reset_shape(scale_at(mean));
    }
  }

  /// Solves the leaders again around their own poses, which frees them from their postures.
  template <class Scorer>
  void polish(const Skeleton<float>& skeleton, const Scorer& scorer) {
    if (!MovesRoot<TheMethod>) return;
    rank_at_each_place();
    GaussNewtonOptions freed = solver();
    freed.iterations = options.iterations + options.resumed_iterations;
    freed.stride = 1;
    freed.widening = 2;
    freed.prior_weight = lone_prior_weight;
    search(skeleton, scorer, {.kind = Kind::freed, .leaders = leaders_}, freed, Random());
  }

  /// In any round, from two centres at most.
  [[nodiscard]] int most_trials() {
    const PostureMixture& prior = search.prior();
    return std::max(
        2 * options.headings * options.first_postures,
        options.kept * (prior.posture_count() + prior.limb_count() * options.limb_trials));
  }

  PostureSearchOptions options;
  PoseSearch<TheMethod, PostureMixture, dynamic, AnyExecutor> search;

 private:
  static constexpr float lone_prior_weight = 0.7F;  // of the joint priors, where no posture holds

  static bool nearby(float heading, float other) { return std::cos(heading - other) > 0.5F; }

  [[nodiscard]] bool resumes() const {
    return MovesRoot<TheMethod> && options.resumed_iterations > 0 &&
           HasGaussianJoints<typename decltype(search)::Sample>;
  }

  [[nodiscard]] GaussNewtonOptions solver() const {
    constexpr bool points = PointMass<typename TheMethod::template Density<RotationSpace<float>>>;
    return {.iterations = options.iterations + (resumes() ? 0 : options.resumed_iterations),
            .widening = options.widening,
            .prior_weight = points ? lone_prior_weight : 0.1F,
            .prediction_freedom = 8,
            .stride = options.stride};
  }

  /// For a round of trials that have been solved before.
  [[nodiscard]] GaussNewtonOptions resumed(int iterations) const {
    GaussNewtonOptions result = solver();
    if (resumes()) result.iterations = iterations;
    return result;
  }

  float heading_of(int sample) { return search.prior().heading_of(search.set.samples()[sample]); }

  /// Lists the heaviest samples in `leaders_`.
  void rank(int most) {
    leaders_.resize(search.set.size());
    std::iota(leaders_.begin(), leaders_.end(), 0);
    std::ranges::sort(leaders_, std::greater{},
                      [&](int k) { return search.set.samples()[k].log_weight; });
    leaders_.resize(std::min(most, search.set.size()));
  }

  /// Makes `places_` those of the heaviest samples that face different ways.
  void choose_places(const Skeleton<float>& skeleton, int most) {
    rank(search.set.size());
    keep_distinct(leaders_, most,
                  [&](int a, int b) { return nearby(heading_of(a), heading_of(b)); });
    places_.clear();
    for (const int k : leaders_) {
      places_.push_back(search.prior().place_of(skeleton, search.set.samples()[k]));
    }
  }

  /// Lists in `leaders_` the few heaviest samples near each place's heading, and the heaviest of
  /// all.
  void rank_at_each_place() {
    constexpr int few = 8;
    rank(search.set.size());
    auto last = leaders_.begin() + 1;
    for (const Place<float>& place : places_) {
      int count = nearby(heading_of(leaders_[0]), place.heading) ? 1 : 0;
      for (auto k = last; k != leaders_.end() && count < few; ++k) {
        if (!nearby(heading_of(*k), place.heading)) continue;
        std::rotate(last++, k, k + 1);
        ++count;
      }
    }
    leaders_.erase(last, leaders_.end());
  }

  /// The heaviest sample near that heading, or the heaviest of all if none is.
  int best_facing(float heading) {
    const auto samples = search.set.samples();
    int best = -1;
    for (int k = 0; k < search.set.size(); ++k) {
      const bool better = best < 0 || samples[k].log_weight > samples[best].log_weight;
      if (better && nearby(heading_of(k), heading)) best = k;
    }
    return best < 0 ? search.set.best() : best;
  }

  std::vector<int> leaders_;
  std::vector<Place<float>> places_;
};

}  // namespace hypersample
