// Hands a TensorFlow Lite graph to XNNPACK. It knows the operators that BlazePose has.
#pragma once

#include <pthreadpool.h>
#include <xnnpack.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

#include "hypersample/io/detail/network/tflite.hpp"
#include "hypersample/io/text.hpp"

namespace hypersample::io::detail {

inline void check(xnn_status status) {
  if (status == xnn_status_success) return;
  throw std::runtime_error(joined("XNNPACK failed with status ", static_cast<int>(status)));
}

class XnnpackGraph {
 public:
  /// `pool` may be null, and must otherwise outlive the graph.
  XnnpackGraph(const TfliteModel& model, pthreadpool_t pool) {
    check(xnn_initialize(nullptr));
    xnn_subgraph_t subgraph = nullptr;
    check(xnn_create_subgraph(model.tensor_count(), 0, &subgraph));
    const std::unique_ptr<xnn_subgraph, decltype(&xnn_delete_subgraph)> owner(subgraph,
                                                                              xnn_delete_subgraph);
    Builder builder{model, subgraph};
    const std::vector<TfliteOperator> operators = model.operators();
    input_.resize(model.size(model.input()) + spare);
    builder.expose(model.input(), input_.data(), XNN_VALUE_FLAG_EXTERNAL_INPUT);
    for (const int tensor : model.outputs()) {
      float* place = outputs_.emplace_back(model.size(tensor) + spare).data();
      // An output that joins others end to end has them written there.
      const auto source = std::ranges::find(operators, tensor, &TfliteOperator::output);
      const bool joins = source->code == TfliteCode::concatenation;
      for (const int piece : joins ? source->inputs : std::span(&tensor, 1)) {
        builder.expose(piece, place, XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
        place += model.size(piece);
      }
    }
    for (const TfliteOperator& one : operators) check(builder.define(one));
    xnn_runtime_t runtime = nullptr;
    check(xnn_create_runtime_v2(subgraph, pool, XNN_FLAG_YIELD_WORKERS, &runtime));
    runtime_.reset(runtime);
    check(xnn_setup_runtime(runtime, builder.exposed.size(), builder.exposed.data()));
  }

  float* input() { return input_.data(); }
  void run() { check(xnn_invoke_runtime(runtime_.get())); }
  [[nodiscard]] const float* output(int index) const { return outputs_[index].data(); }

 private:
  static constexpr std::size_t spare = XNN_EXTRA_BYTES / sizeof(float);  // that kernels may read

  struct Builder {
    const TfliteModel& model;
    xnn_subgraph_t subgraph;
    std::map<int, std::uint32_t> ids{};
    std::map<int, int> sources{};  // of a tensor of weights, the one that the file stores
    std::vector<std::vector<float>> weights{};  // which a runtime copies as it is made
    std::vector<xnn_external_value> exposed{};

    void declare(int tensor, const float* values, std::uint32_t external, std::uint32_t flags) {
      const std::vector<std::size_t> shape = model.shape(tensor);
      check(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, shape.size(), shape.data(), values,
                                    external, flags, &ids[tensor]));
    }

    void expose(int tensor, float* place, std::uint32_t flags) {
      declare(tensor, nullptr, tensor, flags);
      exposed.push_back({ids[tensor], place});
    }

    std::uint32_t id(int tensor) {
      if (ids.contains(tensor)) return ids[tensor];
      const float* values = nullptr;
      if (sources.contains(tensor)) {
        values = weights.emplace_back(model.weights(sources[tensor])).data();
      }
      declare(tensor, values, XNN_INVALID_VALUE_ID, 0);
      return ids[tensor];
    }

    xnn_status define(const TfliteOperator& one) {
      const int first = one.inputs[0];
      if (one.code == TfliteCode::concatenation) return xnn_status_success;
      if (one.code == TfliteCode::dequantise || one.code == TfliteCode::densify) {
        const int stored = sources.contains(first) ? sources[first] : first;
        sources[one.output] = stored;
        return xnn_status_success;
      }
      const std::uint32_t in = id(first);
      const std::uint32_t out = id(one.output);
      const std::vector<std::size_t> shape = model.shape(one.output);
      const auto option = [&](int field) { return one.options.number<std::uint32_t>(field); };
      // The fused activation: none, ReLU (1) or ReLU6 (3).
      const auto low = [&](int field) { return byte(one, field) == 0 ? -INFINITY : 0; };
      const auto high = [&](int field) { return byte(one, field) == 3 ? 6 : INFINITY; };
      const auto padding = [&] { return byte(one, 0) == 0 ? XNN_FLAG_TENSORFLOW_SAME_PADDING : 0; };
      const auto filter = [&](int axis) {
        return static_cast<std::uint32_t>(model.shape(one.inputs[1])[axis]);
      };
      switch (one.code) {
        case TfliteCode::add:
          return xnn_define_add2(subgraph, low(0), high(0), in, id(one.inputs[1]), out, 0);
        case TfliteCode::convolution:
          return xnn_define_convolution_2d(
              subgraph, 0, 0, 0, 0, filter(1), filter(2), option(2), option(1), 1, 1, 1, filter(3),
              filter(0), low(3), high(3), in, id(one.inputs[1]), id(one.inputs[2]), out, padding());
        case TfliteCode::depthwise_convolution:
          return xnn_define_depthwise_convolution_2d(
              subgraph, 0, 0, 0, 0, filter(1), filter(2), option(2), option(1), 1, 1, option(3),
              filter(3) / option(3), low(4), high(4), in, id(one.inputs[1]), id(one.inputs[2]), out,
              padding());
        case TfliteCode::depth_to_space:
          return xnn_define_depth_to_space(subgraph, in, out, option(0), 0);
        case TfliteCode::logistic:
          return xnn_define_sigmoid(subgraph, in, out, 0);
        case TfliteCode::max_pool:
          return xnn_define_max_pooling_2d(subgraph, 0, 0, 0, 0, option(4), option(3), option(2),
                                           option(1), 1, 1, low(5), high(5), in, out, padding());
        case TfliteCode::reshape:
          return xnn_define_static_reshape(subgraph, shape.size(), shape.data(), in, out, 0);
        case TfliteCode::resize_bilinear:  // with pixels' centres at a half, as XNNPACK's default
          return xnn_define_static_resize_bilinear_2d(subgraph, shape[1], shape[2], in, out, 0);
        case TfliteCode::pad:
          return pad(model.stored<int>(one.inputs[1]), in, out);
        default:
          return xnn_status_unsupported_parameter;
      }
    }

    static int byte(const TfliteOperator& one, int field) {
      return one.options.number<std::uint8_t>(field);
    }

    [[nodiscard]] xnn_status pad(const std::vector<int>& pairs, std::uint32_t in,
                                 std::uint32_t out) const {
      std::vector<std::size_t> before;
      std::vector<std::size_t> after;
      for (std::size_t k = 0; k < pairs.size(); ++k)
        (k % 2 == 0 ? before : after).push_back(pairs[k]);
      return xnn_define_static_constant_pad(subgraph, before.data(), after.data(), 0, in, out, 0);
    }
  };

  std::vector<float> input_;
  std::vector<std::vector<float>> outputs_;
  std::unique_ptr<xnn_runtime, decltype(&xnn_delete_runtime)> runtime_{nullptr, xnn_delete_runtime};
};

}  // namespace hypersample::io::detail
