// Exports the detector's pose mixtures as a constant header.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "hypersample/body/postures.hpp"
#include "hypersample/io/detail/text/cpp_writing.hpp"
#include "hypersample/io/output_file.hpp"

namespace hypersample::io {

namespace detail {

template <int Rotations>
std::string constant_clusters(const std::string& name,
                              std::span<const RotationCluster<Rotations>> clusters) {
  const Initialiser of{[](double value) { return float_literal(std::round(1e4 * value) / 1e4); }};
  const auto rotation = [&](const auto& own) {
    const auto& [mean, covariance] = own;
    return braced({of(mean), of(covariance)});
  };
  const auto cluster = [&](const RotationCluster<Rotations>& own) {
    return braced({of.number(own.log_weight), joined("{{", listed(own.rotations, rotation), "}}")});
  };
  return constant_array(joined("RotationCluster<", Rotations, '>'), name, clusters, cluster);
}

}  // namespace detail

/// The header defines `hypersample::NAME_postures`; `name` must be a C++ identifier.
inline void write_postures_header(const Path& path, const std::string& name,
                                  const Postures& postures) {
  const std::string bodies = name + "_body_postures";
  std::string constants = detail::constant_clusters(bodies, postures.bodies);
  std::vector<std::string> limbs;
  for (const auto& limb : postures.limbs) {
    limbs.push_back(joined(name, "_limb_postures_", limbs.size()));
    constants += detail::constant_clusters(limbs.back(), limb);
  }
  constants += detail::constant("Postures", name + "_postures",
                                joined('{', bodies, ", {", listed(limbs), "}}"));
  write_file(
      path,
      detail::generated_header(
          "postures",
          "A line per component: its log weight, then\n// each rotation's mean and covariance.",
          "body/postures.hpp", constants));
}

}  // namespace hypersample::io
