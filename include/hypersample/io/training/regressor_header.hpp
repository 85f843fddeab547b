// Exports a regressor as a header of constants, for programs without files or a heap.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "hypersample/io/detail/text/cpp_writing.hpp"
#include "hypersample/pipeline/regressor.hpp"

namespace hypersample::io {

namespace detail {

template <class Value>
std::string literal(Value value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<Value, GpKernel>) {
    return value == GpKernel::rbf ? "GpKernel::rbf" : "GpKernel::matern32";
  } else if constexpr (std::is_integral_v<Value>) {
    return joined(value);
  } else {
    return float_literal(value);
  }
}

/// The arrays of `model`, then the view of them.
template <class Model>
std::string constant_view(std::string_view type, const std::string& name, const Model& model) {
  std::string arrays;
  std::string members;
  const auto define = [&]<class Field>(const char* field, const Field& value) {
    std::string initialiser = joined(name, '_', field);
    if constexpr (std::is_scalar_v<Field>) {
      initialiser = literal(value);
    } else {
      using Item = typename Field::value_type;
      arrays += constant_array(std::is_integral_v<Item> ? "int" : "float", initialiser, value,
                               literal<Item>, 6);
    }
    members += joined("\n    .", field, " = ", initialiser, ',');
  };
  Model::for_each_field(define, model);
  return arrays + constant(type, name, joined('{', members, "\n}"));
}

}  // namespace detail

/// A header that defines `NAME_mixture`, `NAME_dynamics` and `NAME_sizes` in namespace hypersample,
/// in single precision. `name` must be a C++ identifier.
inline std::string regressor_header(const std::string& name, const Regressor& model) {
  const std::string constants =
      detail::constant_view("GpExpertModel<float>", name + "_mixture", model.mixture) +
      detail::constant_view("PoseDynamics<float>", name + "_dynamics", model.dynamics) +
      detail::constant("RegressorSizes", name + "_sizes", joined(" = ", name, "_mixture.sizes()"));
  return detail::generated_header("regressor", "A mixture of experts and its dynamics.",
                                  "pipeline/pose_filter_dynamics.hpp", constants);
}

}  // namespace hypersample::io
