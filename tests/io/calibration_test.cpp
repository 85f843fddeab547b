#include "hypersample/io/calibration.hpp"

#include "checks.hpp"

namespace calibration_test {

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
       {"[metadata]", "[a" + replaced(std::string(3000, '.'), ".", ".a") + ']', "2000 dots"},
       {"error", std::string(5'000'000, 'e'), "larger than 4 MB"},
       {rig, "[metadata]\n", "there are no cameras"}});
}

TEST_CASE("Caliscope's nested cameras load, but not those switched off") {
  test::TemporaryFolder folder;
  const std::string text = replaced(
      replaced(replaced(rig, "[zeta]", "[cameras.0]"), "[alpha]", "[cameras.1]\nignore = true"),
      "[0, 0, 1.5707963267948966]", "[[0, -1, 0], [1, 0, 0], [0, 0, 1]]");
  const io::Calibration cameras = io::read_calibration(folder.write("rig.toml", text));
  REQUIRE(cameras.size() == 1);
  CHECK(gap(cameras[0].camera.to_camera(hs::Vec3<double>{1, 0, 0}), {1, 3, 3}) < 1e-12);
}

TEST_CASE("EasyMocap's pair loads from either file or their folder") {
  const auto matrix = [](const std::string& key, const std::string& data) {
    return key + ": !!opencv-matrix\n  dt: d\n  data: [ " + data + " ]\n";
  };
  const std::string head = "%YAML:1.0\n---\nnames:\n  - \"01\"\n";
  const std::string inner = head +
                            matrix("K_01", "5.0e+02, 0., 320., 0., 510.,\n    240., 0., 0., 1.") +
                            matrix("dist_01", "0.1, 0., 0., 0., 0.");
  const std::string outer =
      matrix("R_01", "0., 0., 1.5707963267948966") + matrix("T_01", "1., 2., 3.");
  test::TemporaryFolder folder;
  folder.write("intri.yml", GENERATE_COPY(as<std::string>{}, inner, replaced(inner, "\n", "\r\n")));
  folder.write("extri.yml", head + outer);
  for (const char* name : {"", "intri.yml", "extri.yml"}) {
    const auto [own_name, camera, sized] = io::read_calibration(folder / name).at(0);
    CHECK((own_name == "01" && !sized && camera.width == 640 && camera.lens.distortion[0] == 0.1));
    CHECK(gap(camera.to_camera(hs::Vec3<double>{1, 0, 0}), {1, 3, 3}) < 1e-12);
  }
  CHECK(io::read_calibration(folder.write("both.yml", inner + outer + "H_01: 50\nW_01: 70\n"))
            .at(0)
            .camera.width == 70);
  test::check_faults(inner + outer, [](const io::Path& file) { io::read_easymocap(file, file); },
                     {{"T_01", "T_02", "T_01 is missing"},
                      {"2., 3.", "2.", "has 2 numbers"},
                      {"3. ]", "3.", "not valid YAML"},
                      {"names", "n", "names"},
                      {"510.", "[1]", "other than a number"},
                      {"510.", std::string(5000, '['), "not valid YAML"},
                      {inner + outer, "a", "no keys"}});
}

TEST_CASE("projection matrices split into the same cameras, at any scale and sign") {
  const std::string one = "0 -1000 -640 -2920\n1020 0 -480 -3480\n0 0 -2 -6\n";  // of -2 K [R t]
  const std::string two = one + "\nCamera 2\n" + one;
  test::TemporaryFolder folder;
  const std::string text =
      GENERATE_COPY(as<std::string>{}, two, replaced(two, " ", ", "),
                    replaced(replaced(two, " ", ",0;"), "\n", "\r"),
                    "# P\n" + replaced(one, "\n", " ") + '\n' + replaced(one, "\n", "\t"));
  const io::Calibration cameras = io::read_calibration(folder.write("rig.txt", text));
  REQUIRE(cameras.size() == 2);
  const hs::Camera<double>& camera = cameras[1].camera;
  CHECK((cameras[1].name == "cam2" && camera.focal.x == Approx(500) && camera.height == 480));
  CHECK(gap(camera.to_camera(hs::Vec3<double>{1, 0, 0}), {1, 1, 3}) < 1e-12);
  folder.write("each/left.txt", one);
  CHECK(io::read_calibration(folder / "each").at(0).name == "left");
  test::check_faults(one, [](const io::Path& file) { io::read_projection_matrices({&file, 1}); },
                     {{"0 0 -2 -6\n", "", "3 rows"},
                      {" -3480", "", ":2: expected 4"},
                      {"1020", "1o20", ":2: expected 4"},
                      {"0 0 -2", "0 0 0", "singular"}});
}

TEST_CASE("other programs' calibrations load", "[data]") {
  SKIP_WITHOUT_SHARED();
  const auto [file, count, name, height, focal, depth] =
      GENERATE(table<std::string, int, std::string, int, double, double>(
          {{"caliscope_camera_array.toml", 4, "1", 720, 760.33056, 0.848698},
           {"easymocap", 6, "3", 1080, 1280.309, 4.698435},
           {"anipose_fly.toml", 3, "Cam-B", 632, 37108.39, 137.5267},
           {"pose2sim_qualisys.toml", 4, "cam_02", 1920, 1673.73, 3.06755},
           {"pose2sim_scene.toml", 4, "int_cam02_img", 1920, 1675.71, 3.20449}}));
  const auto cameras = io::read_calibration(test::shared_path("data/formats/calibration/" + file));
  REQUIRE(std::ssize(cameras) == count);
  CHECK(cameras[1].name == name);
  CHECK(cameras[1].camera.height == height);
  CHECK(cameras[1].camera.focal.x == Approx(focal));
  CHECK(cameras[1].camera.translation.z == Approx(depth));
}

}  // namespace calibration_test
