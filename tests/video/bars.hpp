// Images in which people are red bars, and a pose network that reads them.
#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "hypersample/image/everybody.hpp"

namespace test {

/// A person is a bar of one level of red on black, 200 pixels tall.
struct Street {
  static constexpr float side = 300;
  hs::BasicImage<hs::Rgb> image{400, 300, std::vector<hs::Rgb>(120'000)};

  void add(int middle, int half_width, std::uint8_t red, std::uint8_t blue = 0) {
    for (int y = 50; y < 250; ++y) {
      std::fill_n(&image.pixels[y * image.width + middle - half_width], 2 * half_width,
                  hs::Rgb{red, 0, blue});
    }
  }
  static hs::Suspect suspect(float middle, float log_odds = 0) {
    return {{{middle, 150}, side}, log_odds};
  }
};

/// It reads the reddest bar that it is shown, wherever that is, and as clearly as that is red.
struct BarNetwork {
  static hs::KeypointLayout layout() { return hs::coco17; }
  static int crop_size() { return 64; }
  [[nodiscard]] std::vector<hs::Region> find_people(const hs::ImageView<hs::Rgb>& /*image*/,
                                                    const hs::Region& /*part*/) const {
    return places;
  }

  hs::NetworkOutput operator()(const hs::ImageView<hs::Rgb>& crop) {
    const auto red = [](const hs::Rgb& pixel) { return pixel[1] == 0 ? pixel[0] : 0; };
    const std::span pixels(crop.data, std::size_t{64} * 64);
    const int reddest = red(std::ranges::max(pixels, {}, red));
    Eigen::AlignedBox2f box;
    logits.clear();
    for (int k = 0; const hs::Rgb& pixel : pixels) {
      logits.push_back(red(pixel) > reddest - 20 ? 4 : -4);
      if (logits.back() > 0) box.extend((Eigen::Vector2i(k % 64, k / 64).cast<float>()) / 64);
      ++k;
    }
    points.clear();
    for (const std::string_view name : hs::coco17.points) {
      const float down = name.ends_with("Hip") ? 0.5F : name.ends_with("Shoulder") ? 0.2F : 0.95F;
      points.push_back({box.center().x() + 0.5F / 64, box.min().y() + down * box.sizes().y(),
                        static_cast<float>(reddest) / 400});
    }
    return {reddest > 0 ? 0.9F : 0, points, {logits.data(), 64, 64}};
  }

  std::vector<hs::Region> places;  ///< that its detector gives
  std::vector<hs::Vec3<float>> points;
  std::vector<float> logits;
};

}  // namespace test
