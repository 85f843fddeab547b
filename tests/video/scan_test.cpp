#include "hypersample/io/scan.hpp"

#include "hypersample/io/image.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/mask_source.hpp"
#include "hypersample/io/saved_keypoints.hpp"
#include "io/checks.hpp"
#include "oracle_network.hpp"

namespace scan_test {

/// Three cameras' images at 60 Hz, numbered from 100.
struct Shoot {
  explicit Shoot(int frames = 14) {
    for (int view = 0; view < 3; ++view) {
      const std::string name = io::joined("cam", view);
      cameras.push_back({name, stage.take.cameras()[view].cast<double>()});
      for (int frame = 0; frame < frames; ++frame) {
        io::write_file(file(view, frame), portable_pixmap(test::Stage::image(view, frame)));
      }
    }
    options.calibration = folder / "calibration.toml";
    options.folders.images = folder / "images";
    options.fps = 60;
    io::write_calibration(options.calibration, cameras);
  }

  static std::string portable_pixmap(const hs::BasicImage<hs::Rgb>& image) {
    std::string bytes = io::joined("P6 ", image.width, ' ', image.height, " 255\n");
    for (const hs::Rgb& pixel : image.pixels) bytes.append(pixel.begin(), pixel.end());
    return bytes;
  }
  [[nodiscard]] io::Path file(int view, int frame) const {
    return folder / "images" / io::joined("cam", view) / io::joined(100 + frame, ".ppm");
  }

  [[nodiscard]] io::Recording scan(const io::ScanOptions& settings = {.rate = 20}) const {
    io::TakeOptions take = options;
    io::scan_images(take, [&](int /*threads*/) { return test::OracleNetwork(stage); }, settings);
    return {cameras, take.folders, take.fps};
  }

  test::Stage stage{3, 60};
  test::TemporaryFolder folder;
  io::Calibration cameras;
  io::TakeOptions options;
};

std::vector<hs::KeypointFrame> keypoints_of(const io::Recording& recording) {
  io::KeypointSource source(recording, hs::coco17);
  std::vector<hs::KeypointFrame> frames(recording.frame_count());
  for (int frame = 0; auto& views : frames) views = source.read(frame++);
  return frames;
}

TEST_CASE("views take turns, and every frame of a take of any length gets keypoints") {
  const int frames = GENERATE(1, 2, 3, 4, 14);
  Shoot shoot(frames);
  if (GENERATE(false, true)) shoot.options.calibration.clear();
  std::vector<int> steps;
  const auto progress = [&](int done, int total) { steps.push_back(100 * done / total); };
  const auto found = keypoints_of(shoot.scan({.rate = 20, .progress = progress}));
  REQUIRE(std::ssize(found) == frames);
  for (int k = 0; k < 3 * frames; ++k)
    CHECK(shoot.stage.miss(k % 3, k / 3, found[k / 3][k % 3]) < 1);
  CHECK(shoot.stage.looks <= frames + 9);
  CHECK(std::ranges::is_sorted(steps));
  CHECK(std::ranges::count(steps, 100) == 1);
}

TEST_CASE("a mask between two looks is where the person then was") {
  Shoot shoot(8);
  shoot.stage.masks = true;
  const io::Recording recording = shoot.scan();
  io::MaskSource masks(recording);
  const auto overlap = [&](const hs::MaskView& mask, int view, int frame) {
    const simulation::Mask truth = shoot.stage.mask(view, frame);
    double both = 0;
    double either = 0;
    for (std::size_t k = 0; k < truth.pixels.size(); ++k) {
      both += (mask.data[k] & truth.pixels[k]) != 0 ? 1 : 0;
      either += (mask.data[k] | truth.pixels[k]) != 0 ? 1 : 0;
    }
    return both / either;
  };
  for (const int frame : {1, 2, 3, 6, 4}) {
    for (int view = 0; view < 3; ++view) {
      const hs::MaskView mask = masks.read(frame)[view];
      REQUIRE(!mask.empty());
      CHECK(overlap(mask, view, frame) > 0.9);
      CHECK(overlap(mask, view, frame) > overlap(mask, view, frame - 1));
      CHECK(overlap(mask, view, frame) > overlap(mask, view, frame + 1));
    }
  }
}

TEST_CASE_METHOD(Shoot, "nothing is filled in where nobody was seen, or over a long hole") {
  stage.blank = [](int view, int frame) { return view == 0 && frame == 6; };
  for (int frame = 3; frame < 11; ++frame) std::filesystem::remove(file(1, frame));
  std::filesystem::remove(file(2, 4));  // whose turn it is
  const auto found = keypoints_of(scan());
  for (int frame = 0; frame < 14; ++frame) {
    CAPTURE(frame);
    CHECK(found[frame][0].empty() == (frame > 3 && frame < 9));
    CHECK(found[frame][1].empty() == (frame >= 3 && frame < 11));
    CHECK(stage.miss(2, frame, found[frame][2]) < 1);
  }
}

TEST_CASE_METHOD(Shoot, "a camera that outlasts the others counts only if it does so for long") {
  const int shared = GENERATE(12, 6);
  for (int frame = shared; frame < 14; ++frame) {
    for (const int view : {0, 2}) std::filesystem::remove(file(view, frame));
  }
  const auto found = keypoints_of(scan());
  CHECK(stage.miss(1, shared - 1, found[shared - 1][1]) < 1);
  CHECK(found[shared][1].empty() == (shared == 12));
}

TEST_CASE_METHOD(Shoot, "a scan keeps to the frames asked for, and can look at each") {
  options.frames = {103, 109};
  const auto found = keypoints_of(scan({.rate = INFINITY}));
  CHECK(stage.looks == 3 * 7);
  for (int frame = 0; frame < 14; ++frame) {
    CHECK((stage.miss(1, frame, found[frame][1]) < 0.5F) == (frame >= 3 && frame < 9));
  }
}

TEST_CASE_METHOD(Shoot, "threads do not change a scan, and saved keypoints read back the same") {
  const io::Recording alone = scan();
  options.threads = 3;
  CHECK(keypoints_of(scan()) == keypoints_of(alone));

  io::save_keypoints(folder / "saved", *alone.folders().scanned);
  const io::Recording saved(cameras, {.keypoints = folder / "saved"});
  CHECK(saved.number(0) == 100);
  CHECK(keypoints_of(saved) == keypoints_of(alone));
  CHECK_THAT(test::refusal([&] { io::save_keypoints(folder / "saved", *alone.folders().scanned); }),
             ContainsSubstring("saved: is there already"));
}

TEST_CASE_METHOD(Shoot, "a scan names what it cannot use") {
  std::string said;
  stage.blank = [](int view, int /*frame*/) { return view == 2; };
  CHECK(scan({.say = [&](const std::string& line) { said += line; }}).views().size() == 3);
  CHECK_THAT(said, ContainsSubstring("nobody is found in") && ContainsSubstring("cam2"));

  const auto fault = [&] { return test::refusal([&] { return scan(); }); };
  stage.blank = [](int /*view*/, int /*frame*/) { return true; };
  CHECK_THAT(fault(), ContainsSubstring("finds nobody"));
  io::write_file(file(0, 0), portable_pixmap({2, 1, {{}, {}}}));
  CHECK_THAT(fault(), ContainsSubstring("100.ppm") && ContainsSubstring("calibrated for 256x256"));
  options.fps.reset();
  CHECK_THAT(fault(), ContainsSubstring("do not tell their rate"));
}

}  // namespace scan_test
