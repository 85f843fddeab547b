// A skeleton's parts, sites and landmarks as a value, in double precision.
#pragma once

#include <vector>

#include "hypersample/body/skeleton.hpp"

namespace hypersample::detail {

class SkeletonCopy {
 public:
  template <class S>
  explicit SkeletonCopy(const Skeleton<S>& skeleton)
      : landmarks_(skeleton.landmarks.begin(), skeleton.landmarks.end()) {
    for (const Part<S>& part : skeleton.parts) {
      parts_.push_back({part.name, part.parent, part.pivot, part.tip, part.mirror,
                        part.prior.template cast<double>(), part.slide});
    }
    for (const Site<S>& site : skeleton.sites) {
      sites_.push_back({site.part, cast<double>(site.position), 0, {}, 0, site.child});
    }
  }

  /// Without capsules or a shape.
  [[nodiscard]] Skeleton<double> view() const {
    return {parts_, sites_, landmarks_, {}, {}, {}, {}};
  }

 private:
  std::vector<Part<double>> parts_;
  std::vector<Site<double>> sites_;
  std::vector<Landmark> landmarks_;
};

}  // namespace hypersample::detail
