#include "hypersample/image/background.hpp"
#include "hypersample/likelihood/detail/silhouette/floor_shadows.hpp"
#include "hypersample/math/random.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace background_test {

constexpr int width = 67;
constexpr int height = 40;

/// A green floor with a white stripe, under `light(x, y)`, with a person of `colour` if given.
template <class Light>
std::vector<hs::Rgb> scene(hs::Random& random, Light light, std::optional<hs::Rgb> colour = {}) {
  std::vector<hs::Rgb> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const bool person = colour && x >= 10 && x < 25 && y >= 5 && y < 30;
      hs::Rgb pixel = person       ? *colour
                      : y % 13 < 3 ? hs::Rgb{200, 200, 200}
                                   : hs::Rgb{40, 140, 110};
      for (auto& channel : pixel) {
        const float value = light(x, y) * static_cast<float>(channel) + 2 * random.normal<float>();
        channel = static_cast<std::uint8_t>(std::clamp(value, 0.F, 255.F));
      }
      pixels.push_back(pixel);
    }
  }
  return pixels;
}

TEST_CASE("background subtraction keeps a person, and drops their shadow and the noise") {
  hs::Random random(1);
  hs::Background background;
  for (int frame = GENERATE(1, 5); frame > 0; --frame) {
    REQUIRE_FALSE(
        background.learn({scene(random, [](int, int) { return 1.F; }).data(), width, height}));
  }
  const hs::Rgb colour =
      GENERATE(hs::Rgb{20, 20, 25}, hs::Rgb{190, 130, 100}, hs::Rgb{50, 60, 160});
  const auto image =
      scene(random, [](int x, int y) { return x >= 25 && y > 20 ? 0.7F : 1.04F; }, colour);
  const auto mask = background.subtract({image.data(), width, height});
  REQUIRE(mask);
  int wrong = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int depth =
          std::min({x - 10, 24 - x, y - 5, 29 - y});  // the vote may nibble at depth 0
      if (depth != 0 && ((*mask)(x, y) != 0) != (depth > 0)) ++wrong;
    }
  }
  CHECK(wrong == 0);

  CHECK_FALSE(background.subtract({image.data(), width - 1, height}));
  CHECK(background.learn({image.data(), width, height - 1}));
  CHECK(background.subtract({})->empty());
  CHECK_FALSE(hs::Background().subtract({image.data(), width, height}));
}

TEST_CASE("a small, faint change in one channel is found wherever it is in a still scene") {
  const std::vector<hs::Rgb> empty(std::size_t{width} * height, {40, 140, 110});
  hs::Background background;
  REQUIRE_FALSE(background.learn({empty.data(), width, height}));
  for (int x = 1; x + 1 < width; ++x) {
    std::vector<hs::Rgb> image = empty;
    for (int i = 0; i < 9; ++i) image[(9 + i / 3) * width + x - 1 + i % 3][0] += 14;
    const hs::MaskView mask = *background.subtract({image.data(), width, height});
    CAPTURE(x);
    CHECK(mask(x, 10) != 0);
    CHECK(mask(x, 13) == 0);
  }
}

TEST_CASE("a patch on the floor is a shadow, and the same patch in the air is not") {
  const hs::Rig<float> rig(simulation::Take().cameras());
  const float level = GENERATE(0.F, 0.8F);
  const hs::Vec3<float> centre{0.3F, level, -0.2F};
  std::vector<std::vector<std::uint8_t>> pixels;
  std::vector<hs::MaskView> masks;
  for (const hs::Camera<float>& camera : rig) {
    auto& own = pixels.emplace_back(camera.width * camera.height);
    const auto at = hs::cast<int>(camera.project(centre));
    for (int i = 0; i < 49; ++i) own[(at.y + i / 7 - 3) * camera.width + at.x + i % 7 - 3] = 1;
    masks.push_back({own.data(), camera.width, camera.height});
  }
  for (int view = 0; view < rig.size(); ++view) {
    const hs::Vec3<float> origin = rig[view].position();
    CHECK(is_shadow(hs::Ground{.up = {0, 1, 0}}, rig, masks, view, origin, centre - origin) ==
          (level == 0));
  }
}

}  // namespace background_test
