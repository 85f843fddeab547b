// OpenCV's images and cameras as the library's. It needs OpenCV's core module and nothing else of
// io/; link that yourself.
#pragma once

#include <opencv2/core.hpp>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/image_view.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample::io {

/// A view of a one-channel matrix, or of a region of one, without a copy. The matrix must outlive
/// it.
template <class Pixel = std::uint8_t>
  requires std::is_arithmetic_v<Pixel>
ImageView<Pixel> view_of(const cv::Mat& image) {
  if (image.empty()) return {};
  if (image.dims != 2 || image.type() != cv::traits::Type<Pixel>::value) {
    throw std::invalid_argument("the cv::Mat is not one channel of the view's pixel type");
  }
  return {image.ptr<Pixel>(), image.cols, image.rows, static_cast<std::ptrdiff_t>(image.step1())};
}

/// From the results of `cv::calibrateCamera` or `cv::solvePnP`, or their fisheye forms.
template <class S = float>
Camera<S> camera_of(cv::Size size, const cv::Matx33d& matrix, cv::InputArray distortion,
                    const cv::Vec3d& rotation, const cv::Vec3d& translation,
                    LensModel model = LensModel::pinhole) {
  const cv::Mat_<double> row = distortion.empty() ? cv::Mat() : distortion.getMat().reshape(1, 1);
  const std::span coefficients(reinterpret_cast<const double*>(row.data), row.total());
  const bool fisheye = model == LensModel::fisheye;
  for (std::size_t i = fisheye ? 4 : 14; i < coefficients.size(); ++i) {
    if (coefficients[i] != 0)
      throw std::invalid_argument("the lens has distortion terms that its model lacks");
  }
  const auto lens = Lens<double>::from_coefficients(coefficients, fisheye);
  const Vec3<double> turn{rotation[0], rotation[1], rotation[2]};
  const Quat<double> q = norm(turn) > 0 ? turn_about(normalised(turn), norm(turn)) : Quat<double>{};
  return Camera<double>::from_matrices(size.width, size.height,
                                       Eigen::Matrix3d(matrix.val).transpose(),
                                       to_eigen(q.matrix()), Eigen::Vector3d(translation.val), lens)
      .template cast<S>();
}

}  // namespace hypersample::io
