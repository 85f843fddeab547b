// Exports the network of one camera's depths as a header of constants.
#pragma once

#include <string>
#include <vector>

#include "hypersample/io/detail/text/cpp_writing.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/math/detail/packed_network.hpp"

namespace hypersample::io {

/// The header defines `hypersample::NAME_lifter`; `name` must be a C++ identifier.
inline void write_lifter_header(const Path& path, const std::string& name,
                                const PackedNetwork& network) {
  const auto unit = [](const PackedUnit& own) {
    return detail::braced({detail::float_literal(own.scale), detail::float_literal(own.bias),
                           joined("{R\"(", own.weights, ")\", ", own.weights.size(), '}')});
  };
  std::string constants;
  std::vector<std::string> layers;
  for (const auto& layer : network.layers) {
    layers.push_back(joined(name, "_lifter_layer_", layers.size()));
    constants += detail::constant_array("PackedUnit", layers.back(), layer, unit);
  }
  constants += detail::constant_array("std::span<const PackedUnit>", name + "_lifter_layers",
                                      layers, std::identity{});
  constants +=
      detail::constant("PackedNetwork", name + "_lifter", joined('{', name, "_lifter_layers}"));
  write_file(path, detail::generated_header("lifter", "A line per unit: scale, bias, weights.",
                                            "math/detail/packed_network.hpp", constants));
}

}  // namespace hypersample::io
