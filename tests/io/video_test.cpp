#include "checks.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/mask_source.hpp"
#include "hypersample/math/random.hpp"
#include "programs.hpp"

namespace video_test {

using test::refusal;

/// Videos whose pictures tell their own time: in that of n / 60 s, 2 (n + 1) pixels of a row are
/// lit.
struct Studio {
  static constexpr int width = 128, height = 32, frames = 60;
  test::TemporaryFolder folder;

  explicit Studio(io::Rgb lit = {255, 255, 255}) {
    std::string bytes;
    for (int i = 0; i < frames * width * height; ++i) {
      const bool on = i / width % height < 16 && i % width < 2 * (i / width / height + 1);
      for (const std::uint8_t value : lit) bytes += static_cast<char>(on ? value : 0);
    }
    folder.write("source.rgb", bytes);
    std::filesystem::create_directories(folder / "videos");
  }

  static int moment(const hs::MaskView& mask) {
    if (mask.empty()) return -1;
    return static_cast<int>(std::count(mask.row(8), mask.row(8) + width, 255) + 1) / 2 - 1;
  }

  /// Of the pictures for which `keep`, an expression in n, holds.
  io::Path film(const std::string& name, const std::string& options,
                const std::string& keep = "1") const {
    std::vector<std::string> words =
        io::detail::split("ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s 128x32 -r 60 -i", ' ');
    words.insert(words.end(),
                 {folder / "source.rgb", "-vf", "select='" + keep + "'", "-threads", "1"});
    // FFmpeg 5.1 renamed the option, and 9 dropped the old name.
    static const bool renamed =
        test::run_program({"ffmpeg", "-h", "long"}).output.find("-fps_mode") != std::string::npos;
    words.insert(words.end(), {renamed ? "-fps_mode" : "-vsync", "vfr"});
    for (const std::string& word : io::detail::split(options, ' ')) words.push_back(word);
    io::Path path = folder / "videos" / name;
    words.push_back(path);
    const test::Run run = test::run_program(words);
    CAPTURE(run.output);
    REQUIRE(run.succeeded);
    return path;
  }

  [[nodiscard]] io::Recording recording(std::optional<double> fps = {},
                                        const io::Path& keypoints = {}) const {
    const auto camera =
        hs::Camera<double>::looking_at({0, -3, 0}, {}, {0, 0, 1}, width, height, 99);
    return {{{"a", camera}, {"b", camera}, {"c", camera}}, {keypoints, folder / "videos"}, fps};
  }
};

const std::string h264 = "-c:v libx264 -pix_fmt yuv420p -g 12 -x264-params b-adapt=0:scenecut=0";

TEST_CASE("a hole shifts nothing, in any container and order of reading", "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  const auto [name, options] = GENERATE(table<std::string, std::string>({
      {"a.mp4", h264},
      {"a.mkv", h264 + ":open-gop=1"},
      {"a.mts", h264 + " -f mpegts"},
      {"a.avi", "-c:v mjpeg -q:v 2"},
      {"a.mov", "-c:v qtrle"},
      {"a.mkv", "-c:v ffv1 -pix_fmt yuv422p10le"},
  }));
  CAPTURE(name, options);
  const Studio studio;
  studio.film(name, options, "not(between(n,20,34))");
  const io::Recording recording = studio.recording();
  CHECK(recording.fps().value_or(0) == Approx(60).epsilon(1e-3));
  CHECK_THAT(recording.description(), ContainsSubstring("(15 missing between them)"));
  REQUIRE(recording.frame_count() == 60);
  io::MaskSource masks(recording);
  for (int i = 0; i < 120; ++i) {
    const int frame = i < 60 ? i : i * 37 % 60;
    const bool hole = frame >= 20 && frame <= 34;
    CHECK(Studio::moment(masks.read(frame)[0]) == (hole ? -1 : frame));
    CHECK(recording.time(recording.views()[0].masks, frame).value_or(-1) ==
          Approx(hole ? -1 : frame / 60.0).margin(1e-3));
  }
}

TEST_CASE("frames come in order from files that do not give the order", "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  const auto [name, options] =
      GENERATE(table<std::string, std::string>({{"a.avi", h264},
                                                {"a.avi", "-c:v mpeg4 -bf 2 -q:v 2"},
                                                {"a.mpg", "-c:v mpeg2video -bf 2 -q:v 2"}}));
  CAPTURE(name, options);
  const Studio studio;
  studio.film(name, options);
  const io::Recording recording = studio.recording();
  REQUIRE(recording.frame_count() == 60);
  io::MaskSource masks(recording);
  for (int i = 0; i < 70; ++i) {
    const int frame = i < 60 ? i : i * 37 % 60;
    CHECK(Studio::moment(masks.read(frame)[0]) == frame);
  }
}

TEST_CASE("videos of different rates line up by time, and their keypoints with them", "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  const Studio studio;
  studio.film("a.mp4", h264);
  studio.film("b.mp4", h264, "not(mod(n,2))");
  studio.film("c.mp4", h264, "not(mod(n,4))");
  for (int own = 0; own < 15; ++own) {
    io::write_openpose(studio.folder / io::joined("points/c/", own, ".json"),
                       std::vector(51, static_cast<float>(4 * own + 1)), 17);
  }
  for (const int step : {2, 1}) {
    const io::Recording recording =
        studio.recording(step == 1 ? std::optional(60.0) : std::nullopt, studio.folder / "points");
    CHECK(recording.fps() == 60 / step);
    io::MaskSource masks(recording);
    io::KeypointSource keypoints(recording);
    for (int n = 0; n < 60; n += step) {
      for (const int view : {0, 1, 2}) {
        CHECK(Studio::moment(masks.read(n / step)[view]) == (n % (1 << view) == 0 ? n : -1));
      }
      CHECK(recording.between_frames(&io::Recording::View::masks, n / step) ==
            (n % 2 == 1 && n < 59));
      CHECK(keypoints.read(n / step)[2] ==
            std::vector(n % 4 == 0 ? 51 : 0, static_cast<float>(n + 1)));
    }
  }
}

TEST_CASE("a given rate stretches slow motion, and drops no frame", "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  const Studio studio;
  studio.film("a.mp4", h264, "not(eq(n,5))");
  const io::Recording recording = studio.recording(240);
  CHECK(recording.frame_count() == 60);
  CHECK(recording.time(recording.views()[0].masks, 48).value_or(0) == Approx(0.2));
  CHECK(Studio::moment(io::MaskSource(recording).read(48)[0]) == 48);
}

TEST_CASE("damage costs the frames that it spoils, and shifts no other", "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  const Studio studio;
  const bool avi = GENERATE(false, true);
  const io::Path path = avi ? studio.film("a.avi", "-c:v mpeg4 -g 12 -q:v 2")
                            : studio.film("a.mp4", h264 + " -movflags +faststart");
  std::string bytes;
  io::read_file(path, bytes);
  // From the start of an AVI chunk: zeros at the end of a frame may decode without a fault.
  std::fill_n(&bytes[avi ? bytes.find("00dc", bytes.rfind("idx1") - 1500) : bytes.size() - 700],
              100, '\0');
  io::write_file(path, bytes);
  const io::Recording recording = studio.recording();
  io::MaskSource masks(recording);
  int lost = 0;
  for (int frame = 0; frame < 60; ++frame) {
    const int moment = Studio::moment(masks.read(frame)[0]);
    CHECK((moment == frame || moment == -1));
    lost += moment == -1 ? 1 : 0;
  }
  CHECK((lost > 0 && lost <= 24));
  CHECK(Studio::moment(masks.read(59)[0]) == 59);
}

TEST_CASE("a truncated video is refused", "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  const Studio studio;
  for (const io::Path& path : {studio.film("a.mp4", h264 + " -movflags +faststart"),
                               studio.film("b.mp4", h264), studio.film("c.mkv", "-c:v ffv1")}) {
    std::filesystem::resize_file(path, std::filesystem::file_size(path) * 3 / 5);
    CHECK_THAT(refusal([&] { io::probe_video(path); }),
               ContainsSubstring(path.string()) && ContainsSubstring("truncated"));
  }
}

TEST_CASE("pixels are those that FFmpeg's program shows, however the phone was held", "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  const Studio studio({30, 60, 220});
  const io::Path path = studio.film("a.mp4", h264 + " -colorspace bt709", "eq(n,20)");
  std::string bytes;
  io::read_file(path, bytes);
  for (const auto& matrix :
       {std::array{1, 0, 0, 1}, {0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}}) {
    // The track's header holds the matrix, as big-endian numbers with 16 binary places.
    for (int i = 0; i < 4; ++i) {
      char* entry = &bytes[bytes.find("tkhd") + 44 + 4 * (i + i / 2)];
      entry[0] = static_cast<char>(matrix[i] < 0 ? -1 : 0);
      entry[1] = static_cast<char>(matrix[i]);
    }
    io::write_file(path, bytes);
    const io::Path shown = studio.folder / "shown.png";
    REQUIRE(test::run_program({"ffmpeg", "-y", "-i", path, shown}).succeeded);
    io::ColourImage expected;
    io::ColourImage image;
    io::read_image(shown, expected);
    io::VideoReader reader(path);
    REQUIRE(reader.read(0, image));
    CHECK((image.width == expected.width && io::probe_video(path).width == expected.width));
    const auto near = [](const io::Rgb& a, const io::Rgb& b) {
      return std::ranges::equal(a, b, [](int x, int y) { return std::abs(x - y) <= 3; });
    };
    CHECK(std::ranges::equal(image.pixels, expected.pixels, near));
    io::Image mask;
    io::Image expected_mask;
    io::read_mask(shown, expected_mask);
    CHECK((reader.read_mask(0, mask) && mask.pixels == expected_mask.pixels));
  }
}

TEST_CASE("the usual rate is found through rounding, jitter and holes") {
  const double rate = GENERATE(24.0, 30000 / 1001.0, 60.0, 240.0);
  const double jitter = GENERATE(0.0, 0.1);
  hs::Random random(7);
  std::vector<double> times;
  for (int n = 0; n < 3000; ++n) {
    if (n % 97 == 50 || (n > 1000 && n < 1060)) continue;
    times.push_back(std::round((n + jitter * random.uniform<double>()) / rate * 1000) / 1000);
  }
  const std::array wrong{1000.0, 0.0};
  CHECK(io::detail::usual_rate(times, 0.001, wrong).value_or(0) == Approx(rate).epsilon(1e-4));
  if (jitter == 0) CHECK(io::detail::usual_rate(times, 0.001, wrong) == rate);
}

}  // namespace video_test
