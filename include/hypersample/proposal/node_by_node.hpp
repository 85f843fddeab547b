// A proposal from a rule for updating one density.
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <utility>

#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/proposal/detail/nodes.hpp"

namespace hypersample {

/// `rule.update(density, log_likelihood, random)` moves a density to its posterior under
/// `log_likelihood(point)`, and returns the log of the likelihood's mean under the density as it
/// was. With a threaded executor it is called from several threads at once.
template <class Rule, class Density, class Space = typename Density::Space>
concept RuleFor = requires(const Rule& rule, Density& density, Random& random,
                           typename Space::Scalar (&log_likelihood)(const typename Space::Point&)) {
  { rule.update(density, log_likelihood, random) } -> std::convertible_to<typename Space::Scalar>;
};

/// Applies the rule to every node of every sample. The nodes' `Lane` is a scalar.
template <class Rule, class Nodes>
  requires RuleFor<Rule, typename Nodes::Density>
class NodeByNode {
 public:
  static constexpr int batch_size = 1;

  explicit NodeByNode(Rule rule = {}, Nodes nodes = {})
      : rule_(std::move(rule)), nodes_(std::move(nodes)) {}

  [[nodiscard]] Error validate() const { return hs::validate(rule_); }

  template <class Model>
  void prepare(const Model& model, int /*batches*/, int workers) {
    nodes_.prepare(model, workers);
  }

  template <class Model, class Scorer, class Sample>
    requires NodesFor<Nodes, Model, Scorer, Sample>
  void operator()(const Model& model, const Scorer& scorer, std::span<Sample> batch,
                  const Task& task) {
    using S = typename Sample::Scalar;
    using Point = typename Sample::Density::Space::Point;
    Sample& sample = batch.front();
    Random random = task.random.fork(task.batch);
    nodes_[task].walk(model, scorer, batch, [&](int node, const auto& score) {
      const auto log_likelihood = [&](const Point& point) -> S {
        return score(std::array<Point, 1>{point});
      };
      sample.log_weight += static_cast<S>(rule_.update(sample.parts[node], log_likelihood, random));
      // A point mass's children are placed on the value that was scored last.
      if constexpr (PointMass<typename Sample::Density>)
        log_likelihood(sample.parts[node].centre());
    });
  }

 private:
  Rule rule_;
  WorkerNodes<Nodes> nodes_;
};

}  // namespace hypersample
