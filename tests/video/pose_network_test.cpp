#include "hypersample/image/pose_network.hpp"

#include "oracle_network.hpp"
#include "test.hpp"

namespace pose_network_test {

using Vec = hs::Vec2<float>;

float gap(const Vec& a, const Vec& b) { return std::hypot(a.x - b.x, a.y - b.y); }

hs::Region random_region(hs::Random& random) {
  const hs::Vec3<float> place = random.in_cube<float>();
  const hs::Vec3<float> turn = random.in_cube<float>();
  return hs::Region::along({128 + 10 * place.x, 128 + 10 * place.y}, 100 + 20 * place.z,
                           {turn.x, turn.y});
}

TEST_CASE("a crop's pixels come from where its region says") {
  const auto image = test::Stage::image(0, 0);
  hs::BasicImage<hs::Rgb> crop;
  hs::cut_out(image.view(), {{19.5F, 39.5F}, 8}, 8, crop);
  CHECK(crop.view()(0, 0) == hs::Rgb{16, 36, 0});
  hs::cut_out(image.view(), {{19.5F, 39.5F}, 8, {1, 0}}, 8, crop);  // its top is to the right
  CHECK(crop.view()(0, 0) == hs::Rgb{23, 36, 0});
  hs::cut_out(image.view(), {{-50, 400}, 8}, 8, crop);
  CHECK(crop.view()(3, 3) == hs::Rgb{0, 255, 0});

  hs::Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const hs::Region region = random_region(random);
    hs::cut_out(image.view(), region, 32, crop);
    const hs::Rgb pixel = crop.view()(trial, 31 - trial);
    const Vec place{(static_cast<float>(trial) + 0.5F) / 32,
                    (31.5F - static_cast<float>(trial)) / 32};
    CHECK(gap(region.to_pixel(place), hs::cast<float>(hs::Vec2<int>{pixel[0], pixel[1]})) < 0.75F);
    CHECK(gap(region.from_pixel(region.to_pixel(place)), place) < 1e-5F);
  }
}

TEST_CASE("a soft mask of a turned crop draws the disc that the crop showed") {
  hs::Random random(2);
  for (int trial = 0; trial < 10; ++trial) {
    const hs::Region region = random_region(random);
    const Vec centre = region.to_pixel({0.4F, 0.55F});
    const auto depth = [&](const Vec& pixel) { return 20 - gap(pixel, centre); };
    std::vector<float> logits;
    for (int k = 0; k < 64 * 64; ++k) {
      const Vec cell = hs::cast<float>(hs::Vec2<int>{k % 64, k / 64});
      logits.push_back(depth(region.to_pixel((1.0F / 64) * (cell + Vec{0.5F, 0.5F}))));
    }
    hs::BasicImage<std::uint8_t> mask;
    const int width = trial % 2 == 0 ? 256 : 128;  // which cuts the disc
    hs::SoftMask::of({logits.data(), 64, 64}, region).draw(width, 200, mask);
    int wrong = 0;
    for (int k = 0; k < width * 200; ++k) {
      const float inside = depth(hs::cast<float>(hs::Vec2<int>{k % width, k / width}));
      wrong += std::abs(inside) > 0.2F && (inside > 0) != (mask.pixels[k] != 0) ? 1 : 0;
    }
    CHECK(wrong == 0);
  }
  const std::vector<float> nobody{-1, NAN, -9, 0};
  CHECK(hs::SoftMask::of({nobody.data(), 2, 2}, {{5, 5}, 10}).empty());
}

/// Has its points in a row, and their heatmaps' peaks a little to the right.
struct Peaks {
  static hs::KeypointLayout layout() { return hs::coco17; }
  static int crop_size() { return 16; }

  hs::NetworkOutput operator()(const hs::ImageView<hs::Rgb>& /*crop*/) {
    values.assign(std::size_t{17} * 32 * 32, -20);
    for (int k = 0; k < 17; ++k) {
      float* heatmap = &values[std::size_t{32} * 32 * k];
      heatmap[32 * (8 + k) + 17] = heatmap[32 * (8 + k) + 18] = k == 0 ? -1 : 3;
      heatmaps[k] = {heatmap, 32, 32};
      points[k] = {k == 1 ? across : 0.5F, static_cast<float>(8 + k) / 32, 1};
    }
    return {presence, points, {}, heatmaps};
  }

  float presence = 1, across = 0.5F;
  std::vector<float> values{};
  std::array<hs::ImageView<float>, 17> heatmaps{};
  std::array<hs::Vec3<float>, 17> points{};
};

TEST_CASE("a heatmap's clear peak gives a point its place, and any peak its score") {
  const auto image = test::Stage::image(0, 0);
  Peaks network;
  const hs::Sight sight = hs::look_at(network, image.view(), {{100, 100}, 64});
  REQUIRE(sight.keypoints.size() == 51);
  CHECK(sight.keypoints[0] == Approx(100));
  CHECK(sight.keypoints[2] == Approx(0.269).margin(1e-3));
  CHECK(sight.keypoints[3] == Approx(103));
  CHECK(sight.keypoints[4] == Approx(86));
  CHECK(sight.keypoints[5] == Approx(0.953).margin(1e-3));
  CHECK(sight.mask.empty());
}

TEST_CASE("what a network cannot have seen is left out") {
  const auto image = test::Stage::image(0, 0);
  const float bad = GENERATE(NAN, INFINITY, -9.0F);
  Peaks network{.across = bad};
  const hs::Sight sight = hs::look_at(network, image.view(), {{100, 100}, 64});
  if (!sight.empty()) CHECK(std::ranges::count(std::span(sight.keypoints).subspan(3, 3), 0) == 3);
  CHECK(std::ranges::all_of(sight.keypoints, [](float value) { return std::isfinite(value); }));
  CHECK(hs::look_at(network, image.view(), {{100, 100}, bad}).empty());
  CHECK(hs::look_at(network, image.view(), {{900, 100}, 64}).empty());
  CHECK(hs::look_at(network, {}, {{100, 100}, 64}).empty());
  network = {.presence = NAN};
  CHECK(hs::look_at(network, image.view(), {{100, 100}, 64}).empty());
}

TEST_CASE("a network without a detector is shown parts that cover the image") {
  const std::vector<hs::Rgb> pixels(std::size_t{90} * 160);
  Peaks network;
  const auto parts = hs::propose_people(network, {pixels.data(), 90, 160}, 1);
  for (const Vec corner : {Vec{0, 0}, Vec{89, 0}, Vec{0, 159}, Vec{89, 159}, Vec{45, 80}}) {
    CHECK(std::ranges::any_of(parts, [&](const hs::Region& part) {
      const Vec place = part.from_pixel(corner);
      return part.side == 80 && std::max(std::abs(place.x - 0.5F), std::abs(place.y - 0.5F)) < 0.5F;
    }));
  }
}

}  // namespace pose_network_test
