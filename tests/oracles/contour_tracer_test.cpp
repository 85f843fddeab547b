#include "hypersample/image/detail/contour_tracer.hpp"

#include <opencv2/imgproc.hpp>

#include "hypersample/math/random.hpp"
#include "test.hpp"

namespace contour_tracer_test {

struct OutlinePoint {
  cv::Point2f position, normal;
};

std::vector<OutlinePoint> outline(const cv::Mat1b& mask, const hs::ContourScales& scales = {},
                                  int count = 200, hs::PixelBox box = {-9, -9, 99999, 99999}) {
  std::vector<OutlinePoint> points;
  const hs::MaskView view{mask.data, mask.cols, mask.rows, static_cast<std::ptrdiff_t>(mask.step)};
  hs::ContourTracer()(view, box, scales, count, [&](hs::Vec2<float> p, hs::Vec2<float> n) {
    points.push_back({{p.x, p.y}, {n.x, n.y}});
  });
  return points;
}

/// Sets exactly the pixels whose centres are inside.
void draw_disc(cv::Mat1b& mask, cv::Point2f centre, float radius, std::uint8_t value = 1) {
  for (int y = 0; y < mask.rows; ++y) {
    for (int x = 0; x < mask.cols; ++x) {
      if (cv::norm(cv::Point2f(cv::Point(x, y)) - centre) < radius) mask(y, x) = value;
    }
  }
}

TEST_CASE("a ring's points lie on it without bias, and their normals leave the foreground") {
  const int size = GENERATE(200, 511, 513, 1100, 2500);
  CAPTURE(size);
  const auto length = static_cast<float>(size);
  const float pitch = std::ceil(length / hs::ContourTracer::max_cells);
  const cv::Point2f centre(0.503F * length, 0.487F * length);
  cv::Mat1b mask(size, size, std::uint8_t{0});
  draw_disc(mask, centre, 0.4F * length);
  draw_disc(mask, centre, 0.2F * length, 0);
  const auto points = outline(mask, {0, 0, 2 * pitch, 6 * pitch}, 240);
  REQUIRE(points.size() == 240);
  cv::Point2d shift;
  double growth = 0;
  int outer = 0;
  for (const auto& [position, normal] : points) {
    const double radius = cv::norm(position - centre);
    const double side = radius > 0.3 * size ? 1 : -1;
    const double miss = (radius - (0.3 + 0.1 * side) * size) / pitch;
    CHECK(std::abs(miss) < 0.5);
    CHECK(cv::norm(normal) == Approx(1));
    CHECK(side * normal.dot(position - centre) / radius > 0.98);
    shift += miss / radius * cv::Point2d(position - centre) / 240;
    growth += side * miss / 240;
    outer += side > 0 ? 1 : 0;
  }
  CHECK(cv::norm(shift) < 0.05);
  CHECK(std::abs(growth) < 0.05);
  CHECK(outer == Approx(160).margin(3));
}

TEST_CASE("points on random blobs lie on OpenCV's contours, and cover them") {
  hs::Random random(GENERATE(range(0, 20)));
  cv::Mat1b mask(240, 317, std::uint8_t{0});
  const auto anywhere = [&] { return cv::Point{30 + random.below(250), 30 + random.below(180)}; };
  for (int i = 0; i < 6; ++i) {
    const cv::Point start = anywhere();
    const cv::Point end = anywhere();
    cv::line(mask, start, end, 1 + random.below(255), 8 + random.below(20));
  }
  const auto points = outline(mask, {}, 4000);
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_LIST, cv::CHAIN_APPROX_NONE);
  const auto pixels = contours | std::views::join;
  const auto near = [](cv::Point2f a, cv::Point b) { return cv::norm(a - cv::Point2f(b)) < 1.2; };
  CHECK(std::ranges::all_of(points, [&](const OutlinePoint& point) {
    return std::ranges::any_of(pixels, [&](cv::Point p) { return near(point.position, p); });
  }));
  std::erase_if(contours, [](const auto& contour) { return cv::boundingRect(contour).height < 6; });
  for (const auto& contour : contours) {
    CHECK(std::ranges::all_of(contour, [&](cv::Point p) {
      return std::ranges::any_of(points, [&](const auto& own) { return near(own.position, p); });
    }));
  }
}

TEST_CASE("specks and small holes change nothing") {
  cv::Mat1b mask(200, 200, std::uint8_t{0});
  draw_disc(mask, {100, 100}, 60);
  const hs::ContourScales scales{.least_blob = 100, .least_hole = 50};
  const auto clean = outline(mask, scales);
  draw_disc(mask, {20, 20}, 5);
  draw_disc(mask, {90, 80}, 3.5F, 0);
  CHECK(std::ranges::equal(outline(mask, scales), clean, {}, &OutlinePoint::position,
                           &OutlinePoint::position));
  draw_disc(mask, {90, 80}, 5, 0);
  CHECK(std::ranges::any_of(outline(mask, scales), [](const OutlinePoint& point) {
    return cv::norm(point.position - cv::Point2f(90, 80)) < 6;
  }));
}

TEST_CASE("an outline cut by the image or the box has no points along the cut") {
  cv::Mat1b whole(300, 300, std::uint8_t{0});
  draw_disc(whole, {150, 150}, 80);
  const cv::Rect window = GENERATE(cv::Rect(140, 0, 160, 300), cv::Rect(0, 140, 300, 160),
                                   cv::Rect(3, 5, 157, 160), cv::Rect(85, 85, 131, 131));
  const auto boxed = outline(whole, {}, 200, {window.x, window.y, window.br().x, window.br().y});
  const auto strided = outline(whole(window));
  REQUIRE(boxed.size() > 20);
  REQUIRE(strided.size() == boxed.size());
  for (std::size_t i = 0; i < boxed.size(); ++i) {
    CHECK(cv::norm(boxed[i].position - cv::Point2f(150, 150)) == Approx(80).margin(0.6));
    CHECK(cv::norm(boxed[i].position - strided[i].position - cv::Point2f(window.tl())) < 1e-3);
  }
}

TEST_CASE("masks without an outline give no points") {
  CHECK(outline(cv::Mat1b()).empty());
  CHECK(outline(cv::Mat1b(90, 70, std::uint8_t{0})).empty());
  CHECK(outline(cv::Mat1b(90, 70, 255)).empty());
  CHECK(outline(cv::Mat1b(1, 1, 255)).empty());
  CHECK(outline(cv::Mat1b(1, 9000, 255)).empty());
  CHECK(outline(cv::Mat1b(90, 70, 255), {}, 200, {80, 0, 120, 50}).empty());
}

TEST_CASE("noise gives a bounded number of sound points, and when sparse hides no subject") {
  const int percent = GENERATE(2, 10, 30, 50, 70, 98);
  CAPTURE(percent);
  hs::Random random(percent);
  cv::Mat1b mask(480, 500);
  for (std::uint8_t& pixel : mask) pixel = random.below(100) < percent ? 255 : 0;
  const auto points = outline(mask, {}, 120);
  CHECK(points.size() <= 120);
  for (const auto& [position, normal] : points) {
    CHECK(cv::Rect2f(-0.5F, -0.5F, 500, 480).contains(position));
    CHECK(cv::norm(normal) == Approx(1));
  }
  if (percent > 10) return;
  draw_disc(mask, {250, 300}, 100);
  const auto subject = outline(mask, {100, 100, 2, 5}, 120);
  CHECK(subject.size() == 120);
  for (const OutlinePoint& point : subject) {
    CHECK(cv::norm(point.position - cv::Point2f(250, 300)) == Approx(100).margin(6));
  }
}

}  // namespace contour_tracer_test
