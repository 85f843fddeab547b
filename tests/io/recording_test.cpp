#include "checks.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/mask_source.hpp"
#include "programs.hpp"

namespace recording_test {

using test::refusal;

/// Three 8x6 cameras a, b and c, and a folder to fill.
struct Take {
  test::TemporaryFolder folder;
  io::Calibration cameras{{"a", small()}, {"b", small()}, {"c", small()}};

  static hs::Camera<double> small() {
    return hs::Camera<double>::looking_at({0, -3, 0}, {}, {0, 0, 1}, 8, 6, 10);
  }
  /// One person, all of whose values are `value`.
  void keypoints(const std::string& name, float value = 1, int points = 17) const {
    io::write_openpose(folder / "keypoints" / name, std::vector(3 * points, value), points);
  }
  void mask(const std::string& name, int columns = 8) const {
    const std::vector<std::uint8_t> pixels(6 * columns, 255);
    io::write_png(folder / "masks" / name, {pixels.data(), columns, 6});
  }
  [[nodiscard]] io::Recording with_keypoints() const {
    return {cameras, {.keypoints = folder / "keypoints"}};
  }
  /// Why the keypoints cannot be read to the end.
  [[nodiscard]] std::string fault(std::optional<hs::KeypointLayout> layout = {}) const {
    return refusal([&] {
      const io::Recording recording = with_keypoints();
      io::KeypointSource source(recording, layout);
      for (int frame = 0; frame < recording.frame_count(); ++frame) source.read(frame);
    });
  }
};

TEST_CASE_METHOD(Take, "frames align by number across gaps and unequal counts") {
  keypoints("a/take2_8_keypoints.json", 8);
  keypoints("a/take2_9_keypoints.json", 9);
  keypoints("a/take2_11_keypoints.json", 11);
  keypoints("c/c.0009.JSON", 9);
  keypoints("c/c.0010.json", 10, 0);
  for (const char* stray : {"a/._take2_8_keypoints.json", "a/notes3.txt", "a/settings.json",
                            ".cache/1.json", "plots/1.png", "1.json"}) {
    folder.write(io::Path("keypoints") / stray, "unrelated");
  }
  const io::Recording recording = with_keypoints();
  REQUIRE(recording.views().size() == 2);
  CHECK(recording.views()[1].name == "c");
  CHECK(recording.cameras<float>(1000)[1].translation.z == 3000);
  CHECK_THAT(recording.description(), ContainsSubstring("camera b has no frames") &&
                                          ContainsSubstring("(by name), 3 files numbered 8 to 11"));
  io::KeypointSource source(recording);
  CHECK(source.layout().name == "coco17");
  std::vector<float> firsts;
  for (int frame = 0; frame < recording.frame_count(); ++frame) {
    for (const auto& view : source.read(frame)) firsts.push_back(view.empty() ? 0 : view.front());
  }
  CHECK(firsts == std::vector<float>{8, 0, 9, 9, 0, 0, 11, 0});
}

TEST_CASE_METHOD(Take, "keypoints and masks share their views and frames") {
  keypoints("a/5.json");
  mask("b/4.png");
  mask("b/5.png");
  mask("c/5.png");
  const io::Recording recording(cameras, {folder / "keypoints", folder / "masks"});
  REQUIRE(recording.frame_count() == 2);
  io::MaskSource masks(recording, GENERATE(1, 2, 8));
  const auto seen = [&](int frame) {
    std::string views;
    for (const hs::MaskView& view : masks.read(frame)) views += view.empty() ? '-' : 'x';
    return views;
  };
  CHECK(seen(1) == "-xx");
  CHECK(seen(0) == "-x-");
  io::KeypointSource source(recording);
  CHECK(source.read(0)[0].empty());
  CHECK(source.read(1)[0].size() == 51);
}

TEST_CASE_METHOD(Take, "a mask of another size is refused") {
  mask("a/0.png");
  mask("b/0.png", 4);
  const io::Recording recording(cameras, {.masks = folder / "masks"});
  io::MaskSource masks(recording, GENERATE(1, 2));
  CHECK_THAT(refusal([&] { masks.read(0); }),
             ContainsSubstring("b/0.png: the image is 4x6, but camera b is calibrated for 8x6"));
}

TEST_CASE_METHOD(Take, "a mask whose size was rounded the other way is fitted") {
  mask("a/0.png", 7);
  mask("b/0.png", 9);
  const io::Recording recording(cameras, {.masks = folder / "masks"});
  io::MaskSource masks(recording);
  for (const hs::MaskView& view : masks.read(0)) CHECK((view.width == 8 && view(7, 5) == 255));
}

TEST_CASE_METHOD(Take, "HDF5 gets the way to convert it, unless that has been done") {
  folder.write("keypoints/a_dlc.h5", "\x89HDF");
  folder.write("keypoints/b/labels.slp", "\x89HDF");
  CHECK_THAT(fault(), ContainsSubstring("a_dlc.h5: HDF5") && ContainsSubstring("to_csv"));
  folder.write("keypoints/a_dlc.csv", "bodyparts,a,a\ncoords,x,y\n3,1,2\n");
  CHECK_THAT(fault(), ContainsSubstring("labels.slp: HDF5") && ContainsSubstring("sleap-convert"));
  folder.write("keypoints/b.analysis.csv", "frame_idx,a.x,a.y\n3,1,2\n");
  CHECK(with_keypoints().views().size() == 2);
}

TEST_CASE_METHOD(Take, "an inconsistent recording is refused") {
  const auto [name, points, cause] = GENERATE(table<std::string, int, std::string>({
      {"a/00.json", 17, "same frame number"},
      {"a/1.json", 18, "a/1.json: has 18 points per person"},
      {"a/1700000000000.json", 17, "too far apart"},
      {"a/99999999999999999999.json", 17, "too large"},
      {"b/100.json", 17, "start after"},
      {"x/0.json", 17, "do not match"},
  }));
  keypoints("a/0.json");
  keypoints(name, 1, points);
  CHECK_THAT(fault(), ContainsSubstring(cause));
}

TEST_CASE_METHOD(Take, "a recording with nothing to track is refused") {
  CHECK_THAT(fault(), ContainsSubstring("keypoints: cannot be read as a folder"));
  keypoints("0.json");
  CHECK_THAT(fault(), ContainsSubstring("a folder in it for each camera"));
  keypoints("a/0.json", 1, 0);
  CHECK_THAT(fault(), ContainsSubstring("nobody"));
  folder.write("keypoints/a/1.json", R"({"people": [)");
  CHECK_THAT(fault(), ContainsSubstring("a/1.json: the file is truncated"));
}

TEST_CASE_METHOD(Take, "a layout is never guessed") {
  keypoints("a/0.json", 1, 25);
  CHECK_THAT(fault(), ContainsSubstring("give layout") && ContainsSubstring("body25b"));
  CHECK_THAT(fault(hs::halpe26), ContainsSubstring("halpe26, has 26"));
  CHECK(fault(hs::body25b) == "nothing was refused");
  keypoints("a/0.json", 1, 5);
  CHECK_THAT(fault(), ContainsSubstring("fits no layout"));
}

TEST_CASE_METHOD(Take, "tables of named points line up, whatever their order") {
  folder.write("keypoints/a.csv",
               "bodyparts,left_ear,left_ear,tail,tail\ncoords,x,y,x,y\n3,1,2,3,4\n");
  folder.write("keypoints/b/x.csv", "bodyparts,Tail,Tail\ncoords,x,y\n3,5,6\n4,7,8\n");
  const io::Recording recording = with_keypoints();
  io::KeypointSource source(recording);
  CHECK(recording.frame_count() == 2);
  CHECK(source.layout().points[0] == "left_ear");
  CHECK(source.read(0) == io::KeypointSource::Frame{{1, 2, 1, 3, 4, 1}, {0, 0, 0, 5, 6, 1}});
  const std::array landmarks{hs::Landmark{hs::Name("LEar")}};
  hs::Skeleton<float> skeleton;
  skeleton.landmarks = landmarks;
  CHECK(source.layout_for(skeleton).points[0] == "LEar");
  folder.write("keypoints/c.json", R"([{"image_id": 3, "keypoints": [1, 2, 1]}])");
  CHECK_THAT(fault(), ContainsSubstring("c.json: does not name its points"));
}

TEST_CASE_METHOD(Take, "images come from folders, videos and single files, in any order",
                 "[ffmpeg]") {
  if (!test::installed("ffmpeg")) return;
  for (std::uint8_t frame = 0; frame < 3; ++frame) {
    std::vector pixels(48, io::Rgb{});
    pixels[frame] = {200, 10, frame};
    io::write_png(folder / "images/a" / (std::to_string(frame) + ".png"), {pixels.data(), 8, 6});
  }
  // A name that would be an option or a protocol if ffmpeg got it bare.
  cameras[1].name = "-y pipe:1 $(b)";
  const io::Path video = folder / "images" / (cameras[1].name + ".avi");
  REQUIRE(test::run_program({"ffmpeg", "-framerate", "30000/1001", "-i", folder / "images/a/%d.png",
                             "-c:v", "rawvideo", "-pix_fmt", "bgr24", video})
              .succeeded);
  std::filesystem::copy(folder / "images/a/2.png", folder / "images/c.png");
  cameras[1].sized = false;
  cameras[1].camera.width = 1;
  const io::Path all = folder / "images";
  const io::Recording recording(cameras, {.masks = all, .images = all, .backgrounds = all});
  CHECK((recording.frame_count() == 3 && recording.background_count() == 3));
  CHECK(recording.fps().value_or(0) == Approx(29.97));
  io::ImageSource images(recording, 2);
  io::MaskSource masks(recording);
  for (const int frame : {0, 2, 1, 0}) {
    for (const int view : {0, 1}) {
      CHECK(images.read(frame)[view](frame, 0) ==
            io::Rgb{200, 10, static_cast<std::uint8_t>(frame)});
      const hs::MaskView mask = masks.read(frame)[view];
      CHECK((mask(frame, 0) == 255 && mask(frame + 1, 0) == 0));
    }
  }
  CHECK(images.read(1)[2].empty());
  CHECK(io::BackgroundSource(recording).read(0)[2](2, 0)[0] == 200);
  io::Image grey;
  io::read_image(folder / "images/a/0.png", grey);
  CHECK(grey.pixels[0] == 66);

  std::filesystem::resize_file(video, std::filesystem::file_size(video) - 120);
  CHECK_THAT(refusal([&] { io::probe_video(video); }), ContainsSubstring("truncated"));
  folder.write(video, "ffconcat version 1.0\nfile c.png\n");
  CHECK_THAT(refusal([&] { io::probe_video(video); }), ContainsSubstring("not a video"));
}

TEST_CASE("real videos give every frame, at their rate", "[data]") {
  SKIP_WITHOUT_SHARED();
  const auto [name, fps] = GENERATE(table<std::string, double>({{"balance", 60}, {"seated", 50}}));
  const io::Path take = test::shared_path("data/takes/" + name);
  const io::Path path = take / "videos" / (fps == 60 ? "cam01.mp4" : "cam01.avi");
  const io::VideoInfo info = io::probe_video(path);
  CHECK(info.fps.value_or(0) == Approx(fps).epsilon(0.002));
  CHECK(info.times.back() * fps == Approx(info.frame_count - 1));
  io::VideoReader reader(path, info);
  io::Image image;
  for (int frame = 0; frame < info.frame_count; ++frame) REQUIRE(reader.read(frame, image));
}

TEST_CASE("a real recording whose folders differ from its cameras' names opens", "[data]") {
  SKIP_WITHOUT_SHARED();
  const io::Path take = test::shared_path("data/takes/balance");
  const io::Recording recording(io::read_calibration(take / "calibration.toml"),
                                {.keypoints = take / "keypoints"});
  REQUIRE(recording.views().size() == 4);
  CHECK(recording.frame_count() == 100);
  CHECK(recording.file(recording.views()[2].keypoints, 7) ==
        take / "keypoints/cam3_json/cam03.0007.json");
  io::KeypointSource source(recording, hs::body25b);
  for (const auto& view : source.read(99)) CHECK((!view.empty() && view.size() % 75 == 0));
}

}  // namespace recording_test
