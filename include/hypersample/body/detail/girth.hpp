// A stouter body of the same bones.
#pragma once

#include "hypersample/body/body.hpp"

namespace hypersample {

/// Makes the trunk and the limbs of a human body thicker by `share` of their generic radii.
template <class S, BodySize Size>
void thicken(Body<S, Size>& body, S share) {
  const Skeleton<S> skeleton = body.skeleton();
  const auto keeps_size = [&](int part) {
    return skeleton.parts[part].name == "Head" ||
           skeleton.parts[part].name.view().ends_with("Foot");
  };
  body.reshape([&](int k) {
    for (const ShapeMode<S>& mode : skeleton.modes) {
      const Site<S>& site = skeleton.sites[mode.site];
      if (mode.parameter != k || !(mode.radius > 0) || keeps_size(site.part)) continue;
      return skeleton.shape[k].value + share * site.generic_radius / mode.radius;
    }
    return skeleton.shape[k].value;
  });
}

}  // namespace hypersample
