// The contract of what turns the value of a hyper-sample's node into a log-likelihood.
#pragma once

#include <span>
#include <utility>

#include "hypersample/density/density.hpp"
#include "hypersample/math/storage.hpp"
#include "hypersample/proposal/proposal.hpp"

namespace hypersample {

/// `ValueNodes` and `SkeletonNodes` are the models. One hyper-sample runs in each `Lane`.
///   prepare(model)                      sizes any workspace
///   walk(model, scorer, batch, update)  calls `update(node, score)` for every node, where `score`
///                                       takes an array of one value per lane and returns a `Lane`
template <class Nodes, class Model, class Scorer, class Sample>
concept NodesFor =
    std::same_as<typename Sample::Density, typename Nodes::Density> &&
    requires(Nodes& nodes, const Model& model, const Scorer& scorer, std::span<Sample> batch) {
      typename Nodes::Lane;
      nodes.prepare(model);
      nodes.walk(model, scorer, batch, [](int, const auto&) {});
    };

/// A copy of the nodes for each worker.
template <class Nodes>
class WorkerNodes {
 public:
  explicit WorkerNodes(Nodes nodes) : first_(std::move(nodes)) {}

  template <class Model>
  void prepare(const Model& model, int workers) {
    first_.prepare(model);
    if (others_.size() != workers - 1) others_.assign(workers - 1, first_);
  }
  Nodes& operator[](const Task& task) {
    return task.worker == 0 ? first_ : others_[task.worker - 1];
  }

 private:
  Nodes first_;
  Storage<Nodes> others_;
};

}  // namespace hypersample
