// Recognises the human preset in a body of other capacities, such as one read from a file.
#pragma once

#include <algorithm>
#include <optional>

#include "hypersample/body/human.hpp"

namespace hypersample {

/// The preset with this body's shape and priors, if the two have the same generic form. Shape
/// parameters that it lacks, as one saved by version 0.1.0 does, are zero.
template <class S, BodySize Size>
std::optional<Body<S, human_size>> as_human(const Body<S, Size>& body) {
  Body<S, human_size> human = human_body<S>();
  const Skeleton<S> own = body.skeleton();
  const Skeleton<S> preset = human.skeleton();
  const auto same_site = [](const Site<S>& a, const Site<S>& b) {
    return a.part == b.part && norm(a.generic_position - b.generic_position) < S(1e-5) &&
           abs(a.generic_radius - b.generic_radius) < S(1e-5);
  };
  const auto same_capsule = [](const Capsule& a, const Capsule& b) {
    return a.start == b.start && a.end == b.end;
  };
  const auto same_landmark = [](const Landmark& a, const Landmark& b) {
    return a.name == b.name.view();
  };
  if (own.shape.size() > preset.shape.size() || own.parts.size() != preset.parts.size() ||
      std::ranges::any_of(own.parts, &Part<S>::slides) ||
      !std::ranges::equal(own.sites, preset.sites, same_site) ||
      !std::ranges::equal(own.capsules, preset.capsules, same_capsule) ||
      !std::ranges::equal(own.landmarks, preset.landmarks, same_landmark)) {
    return std::nullopt;
  }
  human.reshape([&](int k) { return k < std::ssize(own.shape) ? own.shape[k].value : S(0); });
  for (int part = 0; part < own.part_count(); ++part) human.set_prior(part, own.parts[part].prior);
  human.set_motion_prior(own.motion);
  human.set_fitted(body.fitted());
  return human;
}

}  // namespace hypersample
