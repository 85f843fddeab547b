// One frame of a 2D detector's keypoints, in the forms that users hold it, and how far to trust it.
#pragma once

#include <concepts>
#include <ranges>

#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// One camera's keypoints, one person after another: an Eigen matrix with a row of x, y, score per
/// keypoint, in either storage order, or a flat range of the same numbers, as in OpenPose's files.
/// A keypoint is missing if its score is not positive or any of the three is not finite.
template <class T>
concept ViewKeypoints =
    (EigenDense<T> && std::floating_point<typename T::Scalar>) ||
    (std::ranges::contiguous_range<T> && std::floating_point<std::ranges::range_value_t<T>>);

/// One entry per camera.
template <class T>
concept Detections =
    std::ranges::random_access_range<T> && ViewKeypoints<std::ranges::range_value_t<T>>;

struct KeypointOptions {
  float deviation = 0.017F;  ///< metres at the joint, for a confident keypoint on a body of scale 1
  float confident = 0.8F;    ///< of the frame's top score; below it, the deviation grows
  float freedom = 6;         ///< of Student's t
  float swap_cost = 3;       ///< of taking left for right in one view, per group of landmarks

  [[nodiscard]] Error validate() const {
    const bool good = deviation > 0 && confident > 0 && freedom > 0 && swap_cost >= 0;
    return good ? Error{} : Error{"a keypoint option is out of range"};
  }
};

/// False for a matrix whose rows are not x, y, score. An Eigen vector is a flat range.
template <ViewKeypoints View>
bool has_keypoint_rows(const View& view) {
  if constexpr (EigenDense<View> && !EigenVector<View>) {
    return view.cols() == 3 || view.size() == 0;
  } else {
    return true;
  }
}

/// Three for each keypoint.
int value_count(const ViewKeypoints auto& view) {
  require(has_keypoint_rows(view), "a matrix of keypoints must have the columns x, y and score");
  return static_cast<int>(std::ranges::size(view));
}

/// Counting x, y, score of one keypoint, then of the next.
template <ViewKeypoints View>
auto value_at(const View& view, int index) {
  if constexpr (EigenVector<View>) {
    return view(index);
  } else if constexpr (EigenDense<View>) {
    return view(index / 3, index % 3);
  } else {
    return std::ranges::data(view)[index];
  }
}

}  // namespace hypersample
