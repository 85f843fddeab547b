#include "hypersample/image/everybody.hpp"

#include <Eigen/Geometry>

#include "test.hpp"

namespace everybody_test {

/// A person is a bar of one level of red on black, 200 pixels tall.
struct Street {
  static constexpr float side = 300;
  hs::BasicImage<hs::Rgb> image{400, 300, std::vector<hs::Rgb>(120'000)};

  void add(int middle, int half_width, std::uint8_t red) {
    for (int y = 50; y < 250; ++y) {
      std::fill_n(&image.pixels[y * image.width + middle - half_width], 2 * half_width,
                  hs::Rgb{red, 0, 0});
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
  static std::vector<hs::Region> find_people(const hs::ImageView<hs::Rgb>& /*image*/,
                                             const hs::Region& /*part*/) {
    return {};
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

  std::vector<hs::Vec3<float>> points;
  std::vector<float> logits;
};

/// Where each is across the image, to the nearest ten pixels.
template <class Suspects>
std::vector<int> places(const Street& street, Suspects suspects, float least_score = 0.5F) {
  BarNetwork network;
  std::vector<int> found;
  float before = 1;
  for (const hs::Sight& sight :
       hs::find_everybody(network, street.image.view(), suspects, least_score)) {
    found.push_back(10 * static_cast<int>(std::lround(sight.region.centre.x / 10)));
    CHECK(sight.presence <= std::exchange(before, sight.presence));
    CHECK(sight.presence >= least_score);
  }
  return found;
}

auto always(const std::vector<hs::Suspect>& suspects) {
  return [suspects](const hs::ImageView<hs::Rgb>& /*image*/) { return suspects; };
}

TEST_CASE_METHOD(Street, "somebody beside a more prominent person is found too, and each once") {
  add(150, 20, 250);
  add(240, 20, 170);
  CHECK(places(*this, always({suspect(245), suspect(155), suspect(145), suspect(340)})) ==
        std::vector{150, 240});
}

TEST_CASE_METHOD(Street, "a faint person needs a second opinion, or a lower threshold") {
  add(200, 20, 110);
  CHECK(places(*this, always({suspect(200, 1)})) == std::vector{200});
  CHECK(places(*this, always({suspect(200, -1.2F)})).empty());
  CHECK(places(*this, always({suspect(200, -1.2F)}), 0.3F) == std::vector{200});
}

TEST_CASE_METHOD(Street, "in a crowd the search goes on where the found are painted out") {
  add(60, 20, 250);
  add(290, 12, 170);
  add(250, 20, 220);
  const auto scan = [](const hs::ImageView<hs::Rgb>& rest) {
    if (rest(60, 150)[0] > 0 || rest(250, 150)[0] > 100)
      return std::vector{suspect(60), suspect(250)};
    return std::vector{suspect(290)};
  };
  CHECK(places(*this, scan) == std::vector{60, 250, 290});
}

}  // namespace everybody_test
