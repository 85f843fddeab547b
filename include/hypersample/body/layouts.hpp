// The orders in which 2D detectors list their keypoints.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace hypersample {

/// Keypoints meet a body's landmarks by name; one that the body lacks is ignored. The names must
/// outlive the layout.
struct KeypointLayout {
  std::string_view name;
  std::span<const std::string_view> points;

  [[nodiscard]] constexpr int size() const { return static_cast<int>(points.size()); }
  /// The place of the keypoint of that name, or -1.
  [[nodiscard]] constexpr int find(std::string_view point) const {
    const auto found = std::ranges::find(points, point);
    return found == points.end() ? -1 : static_cast<int>(found - points.begin());
  }
};

namespace detail {
inline constexpr auto halpe26_points = std::to_array<std::string_view>(
    {"Nose",    "LEye",      "REye",      "LEar",   "REar", "LShoulder", "RShoulder",
     "LElbow",  "RElbow",    "LWrist",    "RWrist", "LHip", "RHip",      "LKnee",
     "RKnee",   "LAnkle",    "RAnkle",    "Head",   "Neck", "Hip",       "LBigToe",
     "RBigToe", "LSmallToe", "RSmallToe", "LHeel",  "RHeel"});
// OpenPose's Neck in these two is the middle of the shoulders, not the base of the neck.
inline constexpr auto coco18_points = std::to_array<std::string_view>(
    {"Nose", "MidShoulder", "RShoulder", "RElbow", "RWrist", "LShoulder", "LElbow", "LWrist",
     "RHip", "RKnee", "RAnkle", "LHip", "LKnee", "LAnkle", "REye", "LEye", "REar", "LEar"});
inline constexpr auto body25_points = std::to_array<std::string_view>(
    {"Nose",   "MidShoulder", "RShoulder", "RElbow", "RWrist", "LShoulder", "LElbow",
     "LWrist", "Hip",         "RHip",      "RKnee",  "RAnkle", "LHip",      "LKnee",
     "LAnkle", "REye",        "LEye",      "REar",   "LEar",   "LBigToe",   "LSmallToe",
     "LHeel",  "RBigToe",     "RSmallToe", "RHeel"});
inline constexpr auto body25b_points = std::to_array<std::string_view>(
    {"Nose",   "LEye",    "REye",      "LEar",   "REar", "LShoulder", "RShoulder",
     "LElbow", "RElbow",  "LWrist",    "RWrist", "LHip", "RHip",      "LKnee",
     "RKnee",  "LAnkle",  "RAnkle",    "Neck",   "Head", "LBigToe",   "LSmallToe",
     "LHeel",  "RBigToe", "RSmallToe", "RHeel"});
}  // namespace detail

inline constexpr KeypointLayout coco17{"coco17", std::span(detail::halpe26_points).first(17)};
inline constexpr KeypointLayout coco18{"coco18", detail::coco18_points};
inline constexpr KeypointLayout body25{"body25", detail::body25_points};
inline constexpr KeypointLayout body25b{"body25b", detail::body25b_points};
inline constexpr KeypointLayout halpe26{"halpe26", detail::halpe26_points};

inline constexpr std::array keypoint_layouts{coco17, coco18, body25, body25b, halpe26};

}  // namespace hypersample
