// Which parts of a skeleton each node of a hyper-sample turns.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "hypersample/body/skeleton.hpp"

namespace hypersample {

/// The model for densities over `LimbSpace<S, Joints>`: node k turns the parts `chains[k]`, each
/// the child of the one before. A shorter limb ends in -1s. A part in no limb keeps its prior's
/// mean relative to its parent.
template <class S, int Joints>
struct Limbs {
  Skeleton<S> skeleton;
  std::span<const std::array<int, Joints>> chains;

  [[nodiscard]] Error validate() const {
    for (int node = 0; node < static_cast<int>(chains.size()); ++node) {
      const auto& chain = chains[node];
      for (int j = 0; j < Joints; ++j) {
        const int part = chain[j];
        if (j > 0 && part == -1) continue;
        if (part < 1 || part >= skeleton.part_count()) return {"a limb names no such part", node};
        if (j > 0 && skeleton.parts[part].parent != chain[j - 1]) {
          return {"a limb's parts are not a chain", node};
        }
        if (node_of(*this, part) != node) return {"a part is in two limbs", node};
      }
    }
    return {};
  }
};

template <class S>
const Skeleton<S>& skeleton_of(const Skeleton<S>& skeleton) {
  return skeleton;  // NOLINT(*-const-ref-from-parameter): placed parts point at the caller's own
}
template <class S, int Joints>
const Skeleton<S>& skeleton_of(const Limbs<S, Joints>& limbs) {
  return limbs.skeleton;
}

template <class S>
std::array<int, 1> parts_of(const Skeleton<S>& /*skeleton*/, int node) {
  return {node + 1};
}
template <class S, int Joints>
std::array<int, Joints> parts_of(const Limbs<S, Joints>& limbs, int node) {
  return limbs.chains[node];
}

/// The node that turns `part`, or -1.
template <class S>
int node_of(const Skeleton<S>& /*skeleton*/, int part) {
  return part - 1;
}
template <class S, int Joints>
int node_of(const Limbs<S, Joints>& limbs, int part) {
  const auto found = std::ranges::find_if(
      limbs.chains, [part](const auto& chain) { return std::ranges::count(chain, part) > 0; });
  return found == limbs.chains.end() ? -1 : static_cast<int>(found - limbs.chains.begin());
}

/// The rotation that a node's value gives to the `joint`th of its parts.
template <class S>
Quat<S> rotation_of(const Quat<S>& value, int /*joint*/) {
  return value;
}
template <class S, std::size_t Joints>
Quat<S> rotation_of(const std::array<Quat<S>, Joints>& value, int joint) {
  return value[joint];
}

}  // namespace hypersample
