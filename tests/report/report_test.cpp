#include "hypersample/io/report.hpp"

#include "hypersample/io/overlay_video.hpp"
#include "hypersample/io/video.hpp"
#include "programs.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace report_test {

namespace io = hypersample::io;
using io::detail::json;
using io::detail::json_list;

hs::Estimate<float> estimate_of(const simulation::Take& take, int frame) {
  hs::Estimate<float> estimate;
  estimate.status = hs::Status::tracked;
  const Eigen::Matrix3f covariance{{4, 1, -3}, {1, 1, 0}, {-3, 0, 9}};
  for (const Eigen::Vector3f& joint : take.joints(frame)) {
    estimate.joints.push_back(joint);
    estimate.covariances.push_back(1e-4F * covariance);
  }
  return estimate;
}

/// Runs `checks` after the page's own script. Gives "passed", or what failed.
std::string in_browser(test::TemporaryFolder& folder, const std::string& checks) {
  const auto page = folder.write("probe.html", io::read_text(folder / "report.html") + R"(<script>
    let verdict = "passed";
    const check = (good, what) => { if (!good) throw what; };
    const near = (a, b, limit) => a.length === b.length &&
      a.flat().every((x, i) => Math.abs(x - b.flat()[i]) < limit);
    try {)" + checks + R"(} catch (error) { verdict = error; }
    document.documentElement.textContent = `[[${verdict}]]`;</script>)");
  std::vector<std::string> words{"chromium",
                                 "--headless",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--window-size=1280,800",
                                 "--dump-dom",
                                 "--user-data-dir=" + (folder / "profile").string(),
                                 "file://" + page.string()};
  if (::geteuid() == 0) words.emplace_back("--no-sandbox");
  std::string text = test::run_program(words).output;
  const std::size_t start = text.find("[[");
  if (start == std::string::npos) return text;
  return text.substr(start + 2, text.find("]]") - start - 2);
}

void save(const io::Path& path, const io::Scene& scene, const io::Observations& observations) {
  io::OutputFile file(path);
  io::write_report(file, scene, observations);
  file.commit();
}

TEST_CASE("a stick figure is a tree that follows the limbs") {
  const auto body = hs::human_body();
  const auto skeleton = body.skeleton();
  const auto bones = io::stick_figure(skeleton);
  CHECK(std::ssize(bones) == skeleton.landmark_count() - 1);
  using enum io::Bone::Side;
  for (const auto& [from, to, side] : {std::tuple{"LElbow", "LWrist", left},
                                       {"RHip", "RKnee", right},
                                       {"Hip", "MidShoulder", middle}}) {
    const auto bone = std::ranges::find(bones, skeleton.find_landmark(to), &io::Bone::to);
    REQUIRE(bone != bones.end());
    CHECK(bone->from == skeleton.find_landmark(from));
    CHECK(bone->side == side);
  }
}

TEST_CASE("rivals differ from the estimate and from each other, and have weight") {
  struct Tracker {
    simulation::Take take;
    std::vector<hs::JointSample<float, hs::human_size>> samples;
    [[nodiscard]] auto skeleton() const { return take.body().skeleton(); }
    [[nodiscard]] auto hypotheses() const { return std::span(samples); }
  } tracker;
  for (const auto& [shift, weight] : {std::pair{0.0F, 0.5F},
                                      {0.01F, 0.1F},
                                      {0.3F, 0.2F},
                                      {0.31F, 0.1F},
                                      {-1, 0.09F},
                                      {2, 0.01F}}) {
    auto pose = tracker.take.pose(0);
    pose.position.x += shift;
    hs::write_pose(pose, 0.01F, 0.01F, tracker.samples.emplace_back());
    tracker.samples.back().log_weight = std::log(weight);
  }
  hs::Estimate<float, hs::human_size> estimate;
  estimate.assign(estimate_of(tracker.take, 0));
  const auto found = io::rivals(tracker, estimate, {.temper = 1});
  REQUIRE(found.size() == 2);
  CHECK(found[0].weight == Approx(0.3));
  CHECK(found[1].weight == Approx(0.09));
  CHECK(found[1].joints[3].x() == Approx(estimate.joints[3].x() - 1));
}

TEST_CASE("a browser reads a ten-minute take back, with names as text", "[browser]") {
  constexpr int frames = 36'000;
  constexpr int probe = 35'840;
  const simulation::Take take;
  auto cameras = take.cameras();
  cameras[0].lens = {hs::LensModel::tilted,
                     {-0.2F, 0.1F, 0.01F, -0.02F, 0.03F, 0.1F, 0.02F, 0.01F},
                     {0.1F, -0.05F, -0.08F, 0.03F, 0.1F, -0.15F}};
  cameras[0].skew = 3;
  cameras[1].lens = {hs::LensModel::fisheye, {0.1F, -0.05F, 0.02F, 0.01F}};
  io::Scene scene(take.body().skeleton(), cameras, 60);
  const std::string name = "</script><!--<b id=bold>\"\\ &amp; é";
  scene.title = scene.camera_names[1] = scene.landmarks[2] = name;
  scene.diagnosis = {name};
  io::Observations observations(cameras);
  auto estimate = estimate_of(take, 0);
  const auto keypoints = take.keypoints(0);
  for (int frame = 0; frame < frames; ++frame) {
    estimate.status = frame == 20'001 ? hs::Status::lost : hs::Status::tracked;
    scene.add(frame, estimate);
    observations.add(frame, keypoints);
  }
  scene.add(probe, estimate_of(take, 50), 7);
  scene.add(probe, {{0.2F, take.joints(60)}}, 7);
  const auto masks = take.masks(0);
  observations.add(probe, std::vector<hs::MaskView>(masks.begin(), masks.end()));
  test::TemporaryFolder folder;
  save(folder / "report.html", scene, observations);
  CHECK(std::filesystem::file_size(folder / "report.html") < 26'000'000);
  if (!test::installed("chromium")) return;

  const auto points = [&](int frame) {
    return json_list(take.joints(frame),
                     [](auto p) { return json(std::array{p.x(), p.y(), p.z()}); });
  };
  const std::string pixels = json_list(cameras, [&](const auto& camera) {
    const Eigen::Vector2f pixel = camera.project(take.joints(50)[9]);
    return json(std::array{pixel.x(), pixel.y()});
  });
  std::string seen;
  io::for_each_keypoint(keypoints[2], [&](auto p) { seen += json(std::array{p.x, p.y}) + ','; });
  CHECK(in_browser(folder, "const frame = " + std::to_string(probe) + ", joints = " + points(50) +
                               ", rival = " + points(60) + ", pixels = " + pixels + ", seen = [" +
                               seen + R"(];
    const name = "<\/script><\!--<b id=bold>\"\\ &amp; \u00e9", second = people[1];
    for (const shown of [byId("title"), panels[1].caption, byId("joint")[2], byId("diagnosis")])
      check(shown.textContent.startsWith(name) && !byId("bold"), "names");
    check(second.number === 7 && near(second.joints(frame), joints, 1e-4), "joints");
    check(near(second.covariance(frame, 5).map(row => scaled(row, 1e4)),
               [[4, 1, -3], [1, 1, 0], [-3, 0, 9]], 0.4), "covariance");
    check(near(second.rivals(frame)[0].joints, rival, 1e-4), "rival");
    check(near(data.cameras.map(camera => toPixel(camera, joints[9])), pixels, 0.01), "lenses");
    check(near(observed(frame, 2, 0), seen, 0.02), "keypoints");
    check(observed(frame, 2, 1).length > 100, "outline");
    check(plotColumns(1000, curves()[0]).length < 1000, "decimation");
    const shows = (canvas, colour, rows = canvas.height) => new Uint32Array(canvas.getContext("2d")
      .getImageData(0, 0, canvas.width, rows).data.buffer)
      .includes(parseInt("ff" + colour.match(/\w\w/g).reverse().join(""), 16));
    check(shows(byId("timeline"), statusColours[lost], 5), "one lost frame on the timeline");
    byId("scrub").value = frame;
    byId("scrub").dispatchEvent(new Event("input"));
    drawFrame();
    check(byId("clock").textContent === "597.33 s, frame 35840, tracked", "scrubbing");
    for (const canvas of [byId("space"), ...panels.map(panel => panel.canvas)])
      check(shows(canvas, "#ffffff"), "a figure in each view");
    const before = byId("space").toDataURL();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true}));
    drawFrame();
    check(byId("space").toDataURL() !== before, "orbiting");
    seek(20001);
    drawFrame();
    check(byId("clock").textContent.endsWith("away"), "a frame without the person");
  )") == "passed");
}

TEST_CASE("the video shows each camera's figure over its image") {
  const simulation::Take take({.width = 1281, .height = 721});
  io::Scene scene(take.body().skeleton(), take.cameras(), 25);
  scene.add(1, estimate_of(take, 0));
  const io::ColourImage red{1281, 721, std::vector<io::Rgb>(1281UL * 721, {120, 0, 0})};
  const std::vector<hs::ImageView<io::Rgb>> images{red.view(), {}, red.view()};
  test::TemporaryFolder folder;
  const io::Path path = folder / "-a $b; c.mp4";
  io::OverlayVideo(path, scene).write(0);
  CHECK(std::filesystem::is_empty(folder.path()));

  io::OverlayVideo video(path, scene);
  for (int frame = 0; frame < 3; ++frame) video.write(frame, {.images = images});
  video.finish().commit();
  const io::VideoInfo info = io::probe_video(path);
  CHECK(info.frame_count == 3);
  CHECK(info.fps == 25);
  io::ColourImage image;
  REQUIRE(io::VideoReader(path).read(1, image));
  REQUIRE((image.width == 1920 && image.height == 1080));
  const int knee = take.body().skeleton().find_landmark("LKnee");
  for (int view = 0; view < 3; ++view) {
    const Eigen::Vector2i corner(view % 2 * 960, view / 2 * 540);
    const Eigen::Vector2i at =
        corner + (0.75F * take.cameras()[view].project(take.joints(0)[knee])).cast<int>();
    CHECK(image.view()(at.x(), at.y())[1] > 100);
    CHECK(image.view()(corner.x() + 900, corner.y() + 500)[0] ==
          Approx(view == 1 ? 22 : 120).margin(8));
  }
}

}  // namespace report_test
