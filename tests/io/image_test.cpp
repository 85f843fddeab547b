#include "hypersample/io/image.hpp"

#include "checks.hpp"
#include "hypersample/io/detail/recording/mask_memory.hpp"
#include "hypersample/math/random.hpp"

namespace image_test {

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

TEST_CASE("kept masks come back as they were, until there is no room") {
  hs::Random random(1);
  io::detail::MaskMemory memory(4000);
  std::vector<io::Image> masks(1);  // a frame without a mask
  for (int frame = 0; !memory.full(); ++frame) {
    memory.keep(frame, masks.back());
    io::Image& next = masks.emplace_back(io::Image{1 + random.below(30), 5, {}});
    const int density = random.below(5);  // from empty to full
    for (int i = 0; i < 5 * next.width; ++i)
      next.pixels.push_back(random.below(4) < density ? 255 : 0);
  }
  const auto last = static_cast<int>(masks.size()) - 1;
  REQUIRE(last > 10);
  memory.keep(last, masks.back());
  io::Image found = masks.back();
  CHECK_FALSE(memory.recall(last, found));
  for (int frame = 0; frame < last; ++frame) {
    REQUIRE(memory.recall(frame, found));
    CHECK((found.width == masks[frame].width && found.pixels == masks[frame].pixels));
  }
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

TEST_CASE("a PNG decodes to its samples with every filter, through flat runs and noise") {
  const int channels = GENERATE(1, 2, 3, 4);
  const int filter = GENERATE(-1, 0, 1, 2, 3, 4);  // the first lets each row choose
  constexpr int wide = 203, tall = 40;
  hs::Random random(channels);
  Bytes samples(std::size_t{wide} * tall * channels);
  for (int patch = 0; patch < 24; ++patch) {
    const std::array corners{random.below(wide), random.below(wide), random.below(tall)};
    const int grey = random.below(256);
    for (int y = corners[2]; y < std::min(corners[2] + 6, tall); ++y) {
      for (int i = corners[0] * channels; i < corners[1] * channels; ++i) {
        const std::array kinds{grey, grey, grey + i % channels, random.below(256)};
        samples[y * wide * channels + i] = static_cast<std::uint8_t>(kinds[patch % 4]);
      }
    }
  }
  test::TemporaryFolder folder;
  const io::Path file = folder / "patches.png";
  stbi_write_force_png_filter = filter;
  stbi_write_png(file.c_str(), wide, tall, channels, samples.data(), 0);
  stbi_write_force_png_filter = -1;
  std::string bytes;
  io::read_file(file, bytes);
  const auto image = io::detail::decode_png(file, bytes, 0);
  REQUIRE((image.data != nullptr && image.channels == channels && image.height == tall));
  Bytes found;
  for (int y = 0; y < tall; ++y) std::copy_n(image.row(y), wide * channels, back_inserter(found));
  CHECK(found == samples);

  bytes[bytes.size() / 2] ^= 1;
  CHECK_THAT(test::refusal([&] { io::detail::decode_png(file, bytes, 0); }),
             ContainsSubstring("patches.png: the PNG image is damaged"));
}

TEST_CASE("a JPEG has its colours, also with the stray bytes that cameras leave") {
  test::TemporaryFolder folder;
  std::string bytes;
  io::read_file(save(folder, "clean.jpg", disc({200, 90, 30}, {20, 20, 20})), bytes);
  bytes.insert(bytes.find("\xFF\xC0"), GENERATE(0, 2), '\0');
  io::ColourImage image;
  io::read_image(folder.write("disc.jpg", bytes), image);
  const auto [red, green, blue] = image.view()(17, 12);
  CHECK(std::abs(red - 200) + std::abs(green - 90) + std::abs(blue - 30) < 40);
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

}  // namespace image_test
