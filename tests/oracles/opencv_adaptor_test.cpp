#include <opencv2/calib3d.hpp>

#include "hypersample/io/opencv.hpp"
#include "test.hpp"

TEST_CASE("a region of a cv::Mat is viewed in place") {
  cv::Mat image(20, 30, CV_32F);
  cv::randu(image, 0, 1);
  const cv::Mat region = image(cv::Rect(3, 4, 10, 7));
  const auto view = hs::io::view_of<float>(region);
  CHECK(cv::Size(view.width, view.height) == region.size());
  CHECK(&view(9, 6) == &image.at<float>(10, 12));
  CHECK(hs::io::view_of(cv::Mat()).empty());
  CHECK_THROWS_AS(hs::io::view_of(image), std::invalid_argument);
  CHECK_THROWS_AS(hs::io::view_of(cv::Mat(2, 2, CV_8UC3)), std::invalid_argument);
}

TEST_CASE("an adapted camera projects as OpenCV does") {
  const cv::Matx33d matrix(800, 0, 310, 0, 790, 250, 0, 0, 1);
  const cv::Vec3d rotation = GENERATE(cv::Vec3d(0.3, -0.2, 0.5), cv::Vec3d(0, 0, 0));
  const cv::Vec3d translation(0.1, -0.2, 3);
  const auto distortion =
      GENERATE(std::vector<float>{}, std::vector<float>{-0.2F, 0.1F, 0.01F, 0.02F, 0.03F},
               std::vector<float>(14, 0.05F));
  std::vector<cv::Point2d> expected;
  cv::projectPoints(std::vector<cv::Point3d>{{0.5, -0.4, 0.2}}, rotation, translation, matrix,
                    distortion, expected);
  const auto camera =
      hs::io::camera_of<double>({640, 480}, matrix, distortion, rotation, translation);
  const Eigen::Vector2d pixel = camera.project(Eigen::Vector3d(0.5, -0.4, 0.2));
  CHECK(cv::norm(cv::Point2d(pixel.x(), pixel.y()) - expected[0]) < 1e-8);
  CHECK_THROWS_AS(
      hs::io::camera_of({640, 480}, matrix, std::vector<double>(15, 0.1), rotation, translation),
      std::invalid_argument);
}
