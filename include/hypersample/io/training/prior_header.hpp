// Exports a learned prior as a header of constants.
#pragma once

#include <cctype>
#include <string>
#include <string_view>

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

}  // namespace hypersample::io
