#include "hypersample/io/image.hpp"

#include "checks.hpp"

namespace {

using Bytes = std::vector<std::uint8_t>;
constexpr int width = 40, height = 30;

/// A disc on a background; each has one value per channel.
Bytes disc(const Bytes& inside, const Bytes& outside) {
  Bytes samples;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Bytes& pixel = std::hypot(x - 17, y - 12) < 9 ? inside : outside;
      samples.insert(samples.end(), pixel.begin(), pixel.end());
    }
  }
  return samples;
}

/// `name` has the extension png, bmp, jpg or pgm.
io::Path save(test::TemporaryFolder& folder, const std::string& name, const Bytes& samples) {
  io::Path file = folder / name;
  const int channels = static_cast<int>(samples.size()) / (width * height);
  const std::uint8_t* data = samples.data();
  if (name.ends_with("png")) stbi_write_png(file.c_str(), width, height, channels, data, 0);
  if (name.ends_with("bmp")) stbi_write_bmp(file.c_str(), width, height, channels, data);
  if (name.ends_with("jpg")) stbi_write_jpg(file.c_str(), width, height, channels, data, 60);
  if (name.ends_with("pgm")) {
    folder.write(name, (channels == 1 ? "P5 40 30 255\n" : "P5 40 30 65535\n") +
                           std::string(samples.begin(), samples.end()));
  }
  return file;
}

Bytes mask_of(const io::Path& file) {
  io::Image mask;
  io::read_mask(file, mask);
  CHECK((mask.view().width == width && mask.view().height == height));
  return mask.pixels;
}

TEST_CASE("every way to store a mask gives the same silhouette") {
  const auto [name, inside, outside] = GENERATE(table<std::string, Bytes, Bytes>({
      {"binary.png", {255}, {0}},
      {"ones.png", {1}, {0}},
      {"soft.png", {200}, {40}},
      {"blue.png", {0, 0, 128}, {0, 0, 0}},
      {"opaque.png", {255, 255, 255, 255}, {0, 0, 0, 255}},
      {"cut_out.png", {0, 0, 0, 255}, {90, 200, 90, 0}},
      {"grey_cut_out.png", {0, 255}, {255, 0}},
      {"binary.bmp", {255}, {0}},
      {"noisy.jpg", {255}, {0}},
      {"binary.pgm", {255}, {0}},
      {"sixteen_bit_ones.pgm", {0, 1}, {0, 0}},
  }));
  CAPTURE(name);
  test::TemporaryFolder folder;
  CHECK(mask_of(save(folder, name, disc(inside, outside))) == disc({255}, {0}));
}

TEST_CASE("an empty scene has no foreground") {
  test::TemporaryFolder folder;
  CHECK(mask_of(save(folder, "black.png", disc({0}, {0}))) == disc({0}, {0}));
  CHECK(mask_of(save(folder, "noise.jpg", disc({6}, {0}))) == disc({0}, {0}));
}

TEST_CASE("a written PNG reads back, from a view with padded rows too") {
  test::TemporaryFolder folder;
  const Bytes pixels = disc({255}, {0});
  io::write_png(folder / "left.png", {pixels.data(), 20, height, width});
  io::Image left;
  io::read_mask(folder / "left.png", left);
  REQUIRE((left.width == 20 && left.height == height));
  for (int y = 0; y < height; ++y) {
    CHECK(std::ranges::equal(std::span(left.view().row(y), 20), std::span(&pixels[y * width], 20)));
  }
}

TEST_CASE("a truncated image is refused in every format") {
  const std::string name = GENERATE("cut.png", "cut.bmp", "cut.jpg", "cut.pgm");
  const double kept = GENERATE(0.01, 0.5, 0.8, 0.9);
  test::TemporaryFolder folder;
  const io::Path file = save(folder, name, disc({255}, {0}));
  const auto size = static_cast<double>(std::filesystem::file_size(file));
  std::filesystem::resize_file(file, 1 + static_cast<std::size_t>(kept * size));
  CHECK_THAT(test::refusal([&] { mask_of(file); }),
             ContainsSubstring(name + ": the file is truncated"));
}

TEST_CASE("real masks have the area that OpenCV finds", "[data]") {
  SKIP_WITHOUT_SHARED();
  io::Image mask;
  io::read_mask(test::shared_path("data/takes/crane/masks/cam01/000000.png"), mask);
  CHECK(std::ranges::count(mask.pixels, 255) == 90751);
  io::read_mask(test::shared_path("data/takes/one_frame/masks/cam01/image0000.bmp"), mask);
  CHECK(std::ranges::count(mask.pixels, 255) == 19616);
}

}  // namespace
