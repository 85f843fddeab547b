// The groups of benchmarks. Each is a translation unit of its own, since trackers compile slowly.
#pragma once

#include <vector>

#include "footage.hpp"
#include "hypersample/likelihood/benchmark.hpp"
#include "simulation/joint_error.hpp"

namespace bench {

/// Adds rows. The footage outlives the run.
using Group = void (*)(const Footage&);

/// Those that the program is linked with.
inline std::vector<Group>& groups() {
  static std::vector<Group> all;
  return all;
}
inline bool add_group(Group group) {
  groups().push_back(group);
  return true;
}

inline void report_error(benchmark::State& state, const simulation::JointError& error) {
  state.counters["error_mm"] = error.millimetres();
  state.counters["lost"] = error.lost_frames();
}

}  // namespace bench
