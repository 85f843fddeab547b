// The orders in which 2D detectors list their keypoints.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace hypersample {

/// Keypoints meet a body's landmarks by name; one that the body lacks, or that has no name, is
/// ignored. The names must outlive the layout.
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
inline constexpr auto coco23_points = std::to_array<std::string_view>(
    {"Nose",   "LEye",    "REye",      "LEar",  "REar",    "LShoulder", "RShoulder", "LElbow",
     "RElbow", "LWrist",  "RWrist",    "LHip",  "RHip",    "LKnee",     "RKnee",     "LAnkle",
     "RAnkle", "LBigToe", "LSmallToe", "LHeel", "RBigToe", "RSmallToe", "RHeel"});
// Without a name: the corners of the eyes and the mouth, and three fingers of each hand.
inline constexpr auto blazepose33_points = std::to_array<std::string_view>(
    {"Nose",   "",       "LEye",      "",          "",        "REye",   "",       "LEar",   "REar",
     "",       "",       "LShoulder", "RShoulder", "LElbow",  "RElbow", "LWrist", "RWrist", "",
     "",       "",       "",          "",          "",        "LHip",   "RHip",   "LKnee",  "RKnee",
     "LAnkle", "RAnkle", "LHeel",     "RHeel",     "LBigToe", "RBigToe"});
// Without a name in these two: a point of the spine that no landmark stands for.
inline constexpr auto h36m17_points = std::to_array<std::string_view>(
    {"Hip", "RHip", "RKnee", "RAnkle", "LHip", "LKnee", "LAnkle", "", "Neck", "Nose", "Head",
     "LShoulder", "LElbow", "LWrist", "RShoulder", "RElbow", "RWrist"});
inline constexpr auto mpi15_points = std::to_array<std::string_view>(
    {"Head", "Neck", "RShoulder", "RElbow", "RWrist", "LShoulder", "LElbow", "LWrist", "RHip",
     "RKnee", "RAnkle", "LHip", "LKnee", "LAnkle", ""});
inline constexpr auto mpii16_points = std::to_array<std::string_view>(
    {"RAnkle", "RKnee", "RHip", "LHip", "LKnee", "LAnkle", "Hip", "MidShoulder", "Neck", "Head",
     "RWrist", "RElbow", "RShoulder", "LShoulder", "LElbow", "LWrist"});

/// A body's points, followed by those of the face and the hands, which have no names.
template <std::size_t Count, const auto& BodyPoints>
inline constexpr auto whole_body_points = [] {
  std::array<std::string_view, Count> points{};
  std::ranges::copy(BodyPoints, points.begin());
  return points;
}();
}  // namespace detail

inline constexpr KeypointLayout coco17{"coco17", std::span(detail::halpe26_points).first(17)};
inline constexpr KeypointLayout coco18{"coco18", detail::coco18_points};
inline constexpr KeypointLayout body25{"body25", detail::body25_points};
inline constexpr KeypointLayout body25b{"body25b", detail::body25b_points};
inline constexpr KeypointLayout halpe26{"halpe26", detail::halpe26_points};
inline constexpr KeypointLayout mpi15{"mpi15", detail::mpi15_points};  ///< OpenPose's order of MPII
inline constexpr KeypointLayout mpii16{"mpii16", detail::mpii16_points};
inline constexpr KeypointLayout h36m17{"h36m17", detail::h36m17_points};
inline constexpr KeypointLayout coco23{"coco23", detail::coco23_points};
inline constexpr KeypointLayout blazepose33{"blazepose33", detail::blazepose33_points};
inline constexpr KeypointLayout halpe68{"halpe68",
                                        detail::whole_body_points<68, detail::halpe26_points>};
inline constexpr KeypointLayout coco133{"coco133",
                                        detail::whole_body_points<133, detail::coco23_points>};
inline constexpr KeypointLayout body135{"body135",
                                        detail::whole_body_points<135, detail::body25b_points>};
inline constexpr KeypointLayout halpe136{"halpe136",
                                         detail::whole_body_points<136, detail::halpe26_points>};

inline constexpr std::array keypoint_layouts{coco17,  coco18,  body25,  body25b, halpe26,
                                             mpi15,   mpii16,  h36m17,  coco23,  blazepose33,
                                             halpe68, coco133, body135, halpe136};

}  // namespace hypersample
