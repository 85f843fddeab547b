// The two sampling proposals. Each picks points from a node's density, weighs them by the
// likelihood and refits the density (Daubney et al., equations 14 and 23); they differ only in the
// points.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "hypersample/density/detail/unscented.hpp"
#include "hypersample/math/storage.hpp"
#include "hypersample/proposal/detail/nodes.hpp"

namespace hypersample {

struct SamplingOptions {
  int draws = 32;          ///< per component, for `Stochastic`
  double kept_spread = 0;  ///< the share of the old covariance in the refit, against collapse

  [[nodiscard]] Error validate() const {
    if (draws < 1) return {"a stochastic proposal needs at least one draw"};
    const bool is_share = kept_spread >= 0 && kept_spread <= 1;
    return is_share ? Error{} : Error{"the kept spread is not from 0 to 1"};
  }
};

/// A rule for equally weighted points of a standard normal: `next` is given the last point.
struct SigmaPoints {
  static constexpr int count(int dimension, int /*draws*/) { return 2 * dimension + 1; }

  template <class S, int Dimension>
  static void next(Eigen::Vector<S, Dimension>& point, int index, Random& /*random*/) {
    point = sigma_point<S, Dimension>(index, count(Dimension, 0));
  }
};

/// In opposite pairs, so that a flat likelihood leaves the mean where it is.
struct RandomPoints {
  static constexpr int count(int /*dimension*/, int draws) { return draws; }

  template <class S, int Dimension>
  static void next(Eigen::Vector<S, Dimension>& point, int index, Random& random) {
    if (index % 2 == 0) {
      point = standard_normal<S, Dimension>(random);
    } else {
      point = -point;
    }
  }
};

/// See `NodesFor`. A density that is not made of Gaussians gives the points by its own `draw`.
template <class Points, class Nodes>
class SampledProposal {
 public:
  using Density = typename Nodes::Density;
  static constexpr int batch_size = lane_count<typename Nodes::Lane>;

  explicit SampledProposal(const SamplingOptions& options = {}, Nodes nodes = {})
      : options_(options), nodes_(std::move(nodes)) {}

  [[nodiscard]] Error validate() const { return options_.validate(); }

  template <class Model>
  void prepare(const Model& model, int /*batches*/, int workers) {
    nodes_.prepare(model, workers);
    if constexpr (!MadeOfGaussians<Density> && !PointMass<Density>) drawn_.resize(workers);
  }

  template <class Model, class Scorer, class Sample>
    requires NodesFor<Nodes, Model, Scorer, Sample>
  void operator()(const Model& model, const Scorer& scorer, std::span<Sample> batch,
                  const Task& task) {
    PerLane<Random> streams;
    for (int lane = 0; lane < batch_size; ++lane) {
      streams[lane] = task.random.fork(task.batch * batch_size + lane);
    }
    nodes_[task].walk(model, scorer, batch, [&](int node, const auto& score) {
      if constexpr (PointMass<Density>) {
        weigh(batch, node, score);
      } else if constexpr (MadeOfGaussians<Density>) {
        update(batch, node, score, streams);
      } else {
        draw_and_refit(batch, node, score, streams, drawn_[task.worker]);
      }
    });
  }

 private:
  using Space = typename Density::Space;
  using S = typename Space::Scalar;
  template <class T>
  using PerLane = std::array<T, batch_size>;

  using Drawn = PerLane<Storage<WeightedPoint<Space>>>;

  template <class Sample, class Score>
  void draw_and_refit(std::span<Sample> batch, int node, const Score& score,
                      PerLane<Random>& streams, Drawn& drawn) const {
    const int used = static_cast<int>(batch.size());
    for (auto& points : drawn) points.clear();
    PerLane<typename Space::Point> values;
    values.fill(Space::origin());
    for (int i = 0; i < options_.draws; ++i) {
      for (int lane = 0; lane < used; ++lane) {
        values[lane] = batch[lane].parts[node].draw(streams[lane]);
      }
      const auto scores = score(values);
      for (int lane = 0; lane < used; ++lane) {
        drawn[lane].push_back({values[lane], get_lane(scores, lane)});
      }
    }
    for (int lane = 0; lane < used; ++lane) {
      Density& density = batch[lane].parts[node];
      const Noise<Space> kept(static_cast<S>(options_.kept_spread) * density.moments().covariance);
      batch[lane].log_weight +=
          normalise_log_weights(drawn[lane], &WeightedPoint<Space>::log_weight) -
          std::log(static_cast<S>(options_.draws));
      density.refit(drawn[lane]);
      if (options_.kept_spread > 0) density.diffuse(kept, streams[lane]);
    }
  }

  /// A point mass has drawn its value already, when it diffused.
  template <class Sample, class Score>
  static void weigh(std::span<Sample> batch, int node, const Score& score) {
    const int used = static_cast<int>(batch.size());
    PerLane<typename Space::Point> values;
    for (int lane = 0; lane < batch_size; ++lane) {
      values[lane] = batch[std::min(lane, used - 1)].parts[node].centre();
    }
    const auto scores = score(values);
    for (int lane = 0; lane < used; ++lane) batch[lane].log_weight += get_lane(scores, lane);
  }

  template <class Sample, class Score>
  void update(std::span<Sample> batch, int node, const Score& score,
              PerLane<Random>& streams) const {
    int components = 0;
    for (const Sample& sample : batch) {
      components = std::max(components, sample.parts[node].component_count());
    }
    for (int k = 0; k < components; ++k) {
      PerLane<Gaussian<Space>*> gaussians{};
      for (std::size_t lane = 0; lane < batch.size(); ++lane) {
        Density& density = batch[lane].parts[node];
        if (k < density.component_count()) gaussians[lane] = &density.component(k);
      }
      const PerLane<S> evidence = refit(gaussians, score, streams);
      // Reweighing one component at a time needs no storage; the normalisers multiply up to
      // equation 23's factor.
      for (std::size_t lane = 0; lane < batch.size(); ++lane) {
        if (gaussians[lane] == nullptr) continue;
        batch[lane].log_weight += batch[lane].parts[node].reweigh(
            [&](int other) { return other == k ? evidence[lane] : S(0); });
      }
    }
  }

  /// Returns the log of each Gaussian's mean likelihood. A null Gaussian is an idle lane.
  template <class Score>
  PerLane<S> refit(const PerLane<Gaussian<Space>*>& gaussians, const Score& score,
                   PerLane<Random>& streams) const {
    PerLane<FactorOf<Space>> factors;
    PerLane<MomentSum<Space>> sums;
    PerLane<Tangent<Space>> standard;
    PerLane<Tangent<Space>> offsets;
    PerLane<typename Space::Point> values;
    values.fill(Space::origin());
    standard.fill(Tangent<Space>::Zero());
    const auto each_lane = [&](const auto& function) {
      for (int lane = 0; lane < batch_size; ++lane) {
        if (gaussians[lane] != nullptr) function(lane, *gaussians[lane]);
      }
    };

    each_lane([&](int lane, const Gaussian<Space>& gaussian) {
      factors[lane] = FactorOf<Space>(gaussian.covariance);
      sums[lane] = MomentSum<Space>(gaussian.mean);
    });
    const int count = Points::count(Space::dimension, options_.draws);
    for (int i = 0; i < count; ++i) {
      each_lane([&](int lane, const Gaussian<Space>& gaussian) {
        Points::next(standard[lane], i, streams[lane]);
        offsets[lane] = factors[lane].colour(standard[lane]);
        values[lane] = Space::retract(gaussian.mean, offsets[lane]);
      });
      const auto scores = score(values);
      each_lane([&](int lane, const Gaussian<Space>& /*gaussian*/) {
        sums[lane].add_tangent(offsets[lane], sums[lane].weight_of(get_lane(scores, lane)));
      });
    }

    PerLane<S> evidence{};
    const auto kept = static_cast<S>(options_.kept_spread);
    each_lane([&](int lane, Gaussian<Space>& gaussian) {
      evidence[lane] = sums[lane].log_total() - std::log(static_cast<S>(count));
      if (sums[lane].empty()) return;
      const Gaussian<Space> fit = sums[lane].moments();
      gaussian.mean = fit.mean;
      gaussian.covariance = kept * gaussian.covariance + (1 - kept) * fit.covariance;
    });
    return evidence;
  }

  SamplingOptions options_;
  WorkerNodes<Nodes> nodes_;
  Storage<Drawn> drawn_;  // per worker
};

/// Sigma points of a point mass would all be that point.
template <class Nodes>
concept NodesWithSpread = MadeOfGaussians<typename Nodes::Density>;

/// 2 D + 1 points per component (section 5.2.2).
template <NodesWithSpread Nodes>
using SigmaPoint = SampledProposal<SigmaPoints, Nodes>;
/// Random points (section 4.1), the same number from every component.
template <class Nodes>
using Stochastic = SampledProposal<RandomPoints, Nodes>;

}  // namespace hypersample
