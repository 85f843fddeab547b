// Exports a learned prior, or the detector's pose mixtures, as a header of constants.
#pragma once

#include <cctype>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/body/postures.hpp"
#include "hypersample/io/detail/text/cpp_writing.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/learn/prior.hpp"

namespace hypersample::io {

/// Defines `NAME_joint_priors` and `NAME_motion_prior` in namespace hypersample, for
/// `Body::set_priors`. `name` must be a C++ identifier.
inline void write_prior_header(const Path& path, const std::string& name,
                               const Skeleton<double>& skeleton, const LearnedPrior& prior) {
  const detail::Initialiser of{[](double value) {
    std::string text;
    append_number(text, abs(value) < 1e-9 ? 0 : value, std::chars_format::general, 7);
    return text;
  }};
  const auto joint = [&](const JointPrior<double>& own) {
    std::string part(skeleton.parts[&own - prior.joints.data()].name.view());
    std::erase_if(part, [](unsigned char c) { return std::isalnum(c) == 0; });
    constexpr std::string_view next = ",\n     ";
    return joined('{', of(own.mean), ",  // ", part, next.substr(1), of(own.covariance), next,
                  of(own.lower), ", ", of(own.upper), next, of(own.step), '}');
  };
  const std::string constants =
      detail::constant("MotionPrior<double>", name + "_motion_prior",
                       of.list({prior.motion.step, prior.motion.exponent})) +
      detail::constant_array("JointPrior<double>", name + "_joint_priors", prior.joints, joint);
  write_file(path, detail::generated_header("prior", "Per part: mean, covariance, limits, step.",
                                            "body/prior.hpp", constants));
}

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
