#include <opencv2/imgcodecs.hpp>

#include "hypersample/io/image.hpp"
#include "test.hpp"

namespace exif_test {

using namespace std::string_literals;

/// A directory of two tags, of which the second is the orientation.
std::string tags(char code, bool big_endian) {
  return big_endian ? "MM\0*\0\0\0\10\0\2\1\0\0\3\0\0\0\1\0\7\0\0\1\22\0\3\0\0\0\1\0"s + code +
                          "\0\0\0\0\0\0"s
                    : "II*\0\10\0\0\0\2\0\0\1\3\0\1\0\0\0\7\0\0\0\22\1\3\0\1\0\0\0"s + code +
                          "\0\0\0\0\0\0\0"s;
}

std::string word(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string tagged(const cv::Mat& image, bool jpeg, const std::string& tiff) {
  std::vector<std::uint8_t> encoded;
  REQUIRE(cv::imencode(jpeg ? ".jpg" : ".png", image, encoded));
  std::string file(encoded.begin(), encoded.end());
  const auto size = static_cast<std::uint32_t>(tiff.size());
  if (jpeg) return file.insert(20, "\xFF\xE1" + word(size + 8).substr(2) + "Exif\0\0"s + tiff);
  const std::string chunk = "eXIf" + tiff;
  return file.insert(33,
                     word(size) + chunk + word(libdeflate_crc32(0, chunk.data(), chunk.size())));
}

TEST_CASE("images and masks are turned as OpenCV turns them") {
  const auto code = static_cast<char>(GENERATE(range(0, 10)));
  const bool jpeg = GENERATE(true, false);
  const bool big_endian = GENERATE(true, false);
  CAPTURE(int{code}, jpeg, big_endian);
  cv::Mat stored(70, 90, CV_8U);
  cv::RNG(1).fill(stored, cv::RNG::UNIFORM, 0, 2);
  test::TemporaryFolder folder;
  const auto path = folder.write("image", tagged(255 * stored, jpeg, tags(code, big_endian)));
  const cv::Mat expected = cv::imread(path, cv::IMREAD_GRAYSCALE) > 127;
  hs::io::Image mask;
  hs::io::ColourImage image;
  hs::io::read_mask(path, mask);
  hs::io::read_image(path, image);
  CHECK((mask.width == expected.cols && image.width == expected.cols));
  CHECK(std::ranges::equal(mask.pixels, std::span(expected.data, expected.total())));
  CHECK(std::ranges::equal(image.pixels, mask.pixels, {},
                           [](const hs::Rgb& pixel) { return pixel[2] > 127 ? 255 : 0; }));
}

TEST_CASE("tags that are cut short are not read past their end") {
  const std::string file =
      tagged(cv::Mat::zeros(8, 8, CV_8U), GENERATE(true, false), tags(6, true));
  const std::size_t needed = file.find("MM") + 32;
  for (std::size_t size = 0; size < file.size(); ++size) {
    CHECK(hs::io::detail::exif_orientation(file.substr(0, size)).upright() == (size < needed));
  }
}

}  // namespace exif_test
