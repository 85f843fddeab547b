#include "hypersample/io/calibration.hpp"

#include "checks.hpp"

namespace {

using test::gap;
using test::replaced;

const std::string rig = R"([zeta]
name = "left"
size = [640, 480.0]
matrix = [[500, 0.5, 320], [0, 510, 240], [0, 0, 1]]
distortions = [0.1, 0.2, 0.3, 0.4, 0.5]
rotation = [0, 0, 1.5707963267948966]
translation = [1, 2, 3]

[metadata]
error = 0.3

[alpha]
size = [1280, 720]
matrix = [[300, 0, 640], [0, 300, 360], [0, 0, 1]]
distortions = [[0.01, 0.02, 0.03, 0.04]]
rotation = [[0], [0], [0]]
translation = [0, 0, 4]
fisheye = true
)";

TEST_CASE("cameras load in the file's order") {
  const std::string text =
      GENERATE(as<std::string>{}, rig, replaced(rig, "\n", "\r\n"), "\xEF\xBB\xBF" + rig);
  test::TemporaryFolder folder;
  const io::Calibration cameras = io::read_calibration(folder.write("rig.toml", text));
  REQUIRE(cameras.size() == 2);
  CHECK(cameras[0].name == "left");
  CHECK(cameras[1].name == "alpha");
  const hs::Camera<double>& left = cameras[0].camera;
  CHECK((left.width == 640 && left.height == 480));
  CHECK((left.focal.x == 500 && left.focal.y == 510 && left.skew == 0.5));
  CHECK((left.principal.x == 320 && left.principal.y == 240));
  CHECK(left.lens.model == hs::LensModel::pinhole);
  CHECK(left.lens.distortion == std::array<double, 8>{0.1, 0.2, 0.3, 0.4, 0.5});
  CHECK(gap(left.to_camera(hs::Vec3<double>{1, 0, 0}), {1, 3, 3}) < 1e-12);
  CHECK(cameras[1].camera.lens.model == hs::LensModel::fisheye);
  CHECK(cameras[1].camera.lens.distortion == std::array<double, 8>{0.01, 0.02, 0.03, 0.04});
}

TEST_CASE("a written calibration reads back the same") {
  test::TemporaryFolder folder;
  io::Calibration cameras = io::read_calibration(folder.write("rig.toml", rig));
  cameras.push_back({"a \"half\" turn.é", cameras[0].camera});
  cameras[2].camera.rotation = {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}};
  cameras[2].camera.lens.distortion[7] = 1e-7;
  io::write_calibration(folder / "copy.toml", cameras);
  const io::Calibration copy = io::read_calibration(folder / "copy.toml");
  REQUIRE(copy.size() == 3);
  for (std::size_t i = 0; i < copy.size(); ++i) {
    CHECK(copy[i].name == cameras[i].name);
    CHECK(copy[i].camera.height == cameras[i].camera.height);
    CHECK(copy[i].camera.lens.distortion == cameras[i].camera.lens.distortion);
    const Eigen::Vector3d point(0.3, -0.7, 1.1);
    CHECK((copy[i].camera.project(point) - cameras[i].camera.project(point)).norm() < 1e-8);
  }
  // Anipose rejects an array that mixes integers with floats.
  CHECK_THAT(io::read_text(folder / "copy.toml"), ContainsSubstring("[ 0.0, 0.0, 1.0 ]"));
}

TEST_CASE("a faulty calibration is refused") {
  test::check_faults(
      rig, io::read_calibration,
      {{"4]\nfisheye = true\n", "", ":17: not valid TOML"},
       {"translation = [1, 2, 3]", "", "camera \"zeta\": translation is missing"},
       {"matrix = [[300", "matrx = [[300", "camera \"alpha\": matrix is missing"},
       {"[1, 2, 3]", "[1, 2]", "translation has 2 numbers"},
       {"[1, 2, 3]", "[1, 2, nan]", "translation holds something other than a number"},
       {"[1, 2, 3]", "[1, 2, \"3\"]", "translation holds something other than a number"},
       {"[1, 2, 3]", "1", "translation is not an array"},
       {"0.04]", "0.04, 0.05]", "distortions has 5 numbers (allowed: 4)"},
       {"[0, 0, 1]]", "[320, 240, 1]]", "matrix is not"},
       {"[[500", "[[-500", "focal length is not positive"},
       {"480.0", "480.5", "whole pixels"},
       {"true", "\"true\"", "neither true nor false"},
       {"\"left\"", "\"alpha\"", "also named \"alpha\""},
       {rig, "[metadata]\n", "there are no cameras"}});
}

TEST_CASE("calibrations of Pose2Sim and Anipose load", "[data]") {
  SKIP_WITHOUT_SHARED();
  const auto [file, count, name, height, focal, depth] =
      GENERATE(table<std::string, int, std::string, int, double, double>(
          {{"anipose_fly", 3, "Cam-B", 632, 37108.39, 137.5267},
           {"pose2sim_qualisys", 4, "cam_02", 1920, 1673.73, 3.06755},
           {"pose2sim_scene", 4, "int_cam02_img", 1920, 1675.71, 3.20449}}));
  const auto cameras =
      io::read_calibration(test::shared_path("data/formats/calibration/" + file + ".toml"));
  REQUIRE(std::ssize(cameras) == count);
  CHECK(cameras[1].name == name);
  CHECK(cameras[1].camera.height == height);
  CHECK(cameras[1].camera.focal.x == Approx(focal));
  CHECK(cameras[1].camera.translation.z == Approx(depth));
}

}  // namespace
