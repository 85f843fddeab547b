// Solves the experts, and lays them out as a fitted model.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <span>
#include <vector>

#include "hypersample/learn/detail/gp/expert.hpp"
#include "hypersample/learn/detail/gp/gate.hpp"

namespace hypersample {

inline GpExpertModel<double, OwnedArray> pack_mixture(const GpData& data,
                                                      const FeatureMetric& metric,
                                                      std::span<const ExpertSupport> supports,
                                                      const Gate& gate,
                                                      const AnyExecutor& executor = AnyExecutor()) {
  std::vector<SolvedExpert> experts(supports.size());
  executor.for_each(experts.size(), [&](int k) { experts[k] = SolvedExpert(data, supports[k]); });

  const auto append = [](std::vector<double>& array, const auto& values) {
    array.insert(array.end(), values.data(), values.data() + values.size());
  };
  GpExpertModel<double, OwnedArray> model;
  model.inputs = static_cast<int>(data.inputs.rows());
  model.outputs = static_cast<int>(data.outputs.rows());
  model.groups = static_cast<int>(gate.weights.rows() - std::ssize(supports));
  model.kernel = data.kernel;
  model.square_root = metric.square_root;
  model.group = gate.group;
  append(model.centre, metric.centre);
  append(model.gate, gate.weights);
  for (std::size_t k = 0; k < experts.size(); ++k) {
    const SolvedExpert expert = std::move(experts[k]);
    const int size = static_cast<int>(expert.points.cols());
    model.size.push_back(size);
    model.noise.push_back(supports[k].parameters.noise);
    append(model.scales, supports[k].parameters.scales);
    append(model.means, expert.mean);
    append(model.amplitudes, expert.amplitudes);
    append(model.points, dense::transposed(expert.points));
    for (int i = 0; i < size; ++i)
      model.points.push_back(dense::dot(expert.points.col(i), expert.points.col(i)));
    append(model.weights, expert.weights);
    constexpr int height = GpExpertModel<double>::strip;
    for (int row = 0; row < size; row += height) {
      const int end = std::min(row + height, size);
      Eigen::MatrixXd strip = dense::zeros(height, end);
      dense::add_scaled(strip.block(0, 0, end - row, end), 1,
                        expert.whitener.block(row, 0, end - row, end));
      append(model.whiteners, strip);
    }
  }
  return model;
}

}  // namespace hypersample
