// How far a tracker's output can be trusted.
#pragma once

#include <cstdint>
#include <string_view>

namespace hypersample {

enum class Status : std::uint8_t {
  tracked,    ///< The pose explains this frame's observations.
  predicted,  ///< The frame shows too little to be sure: the pose rests on other frames or priors.
  lost,       ///< There is no pose.
};

constexpr std::string_view to_string(Status status) {
  if (status == Status::tracked) return "tracked";
  return status == Status::predicted ? "predicted" : "lost";
}

}  // namespace hypersample
