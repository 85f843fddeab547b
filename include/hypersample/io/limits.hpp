// What the readers refuse, well above real use.
#pragma once

#include <cstddef>

namespace hypersample::io::limits {

inline constexpr std::size_t file_bytes = 2'000'000'000;  ///< of any file but a video
inline constexpr std::size_t calibration_bytes = 4'000'000;
inline constexpr std::size_t cameras = 1000;
inline constexpr std::size_t image_pixels = 1 << 27;
inline constexpr std::size_t frames = 100'000'000;
inline constexpr std::size_t points = 2000;     ///< keypoints, markers or joints of one subject
inline constexpr std::size_t people = 1000;     ///< in one keypoint table's header
inline constexpr std::size_t columns = 20'000;  ///< of a table
inline constexpr std::size_t title_lines = 1000;
/// Positions or keypoints that one file expands to: ten hours of 80 joints at 60 Hz.
inline constexpr std::size_t samples = 200'000'000;

}  // namespace hypersample::io::limits
