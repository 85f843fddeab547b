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
  cameras[0].camera.lens = {hs::LensModel::tilted, {0.1}, {0.01, 0.02, 0.03, 0.04, 0.05, 0.06}};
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
      rig, [](const io::Path& file) { io::read_calibration(file); },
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
       {"480.0", "4e9", "over a million pixels"},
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

TEST_CASE("cameras without a pose and tables of pairs are no obstacle") {
  test::TemporaryFolder folder;
  const std::string text =
      replaced(rig, "480.0", "479.6") +
      "[stereo_1_2]\nrotation = [0, 0, 0]\ntranslation = [1, 0, 0]\n"
      "[cam_3]\nsize = [8, 6]\nmatrix = [[9, 0, 4], [0, 9, 3], [0, 0, 1]]\n"
      "[cam_4]\nmatrix = \"null\"\nrotation = \"null\"\ntranslation = \"null\"\n";
  std::vector<std::string> left_out;
  const io::Calibration cameras = io::read_calibration(folder.write("rig.toml", text), left_out);
  CHECK((cameras.size() == 2 && cameras[0].camera.height == 480));
  CHECK(left_out == std::vector<std::string>{"cam_3", "cam_4"});
  folder.write("rig.toml", text.substr(text.find("[cam_3]")));
  CHECK_THAT(test::refusal([&] { io::read_calibration(folder / "rig.toml"); }),
             ContainsSubstring("cam_3"));
}

TEST_CASE("a Qualisys system's video cameras load") {
  const std::string video =
      R"(<camera active="1" serial="20" model="Miqus Video" video_resolution="540p">
<fov_video left="100" top="0" right="1919" bottom="1079"/>
<transform x="0" y="-3000" z="1000" r11="1" r12="0" r13="0" r21="0" r22="0" r23="1" r31="0" r32="-1" r33="0"/>
<intrinsic focalLengthU="128000" focalLengthV="128000" centerPointU="64000" centerPointV="32000"
 radialDistortion1="0.1" radialDistortion2="0" radialDistortion3="0" tangentalDistortion1="0" tangentalDistortion2="0"/>
</camera>)";
  const std::string text = "<calibration><cameras>" + video + replaced(video, "\"20", "\"3") +
                           R"(<camera serial="7" model="Miqus M3"/>)"
                           R"(<camera serial="8" model="Miqus Video" calibrated="false"/>)"
                           "</cameras></calibration>";
  test::TemporaryFolder folder;
  std::vector<std::string> left_out;
  const auto cameras = io::read_calibration(folder.write("day.QCA.txt", text), left_out);
  CHECK(io::listed(cameras, &io::NamedCamera::name) + '/' + io::listed(left_out) == "3, 20/8");
  CHECK(cameras[0].camera.width == 910);
  // A tenth of the distance to the right and twice that upwards, with a gain of 1 + 0.1 * 0.05.
  const Eigen::Vector2d pixel = cameras[0].camera.project(Eigen::Vector3d(300, 0, 1600));
  CHECK((pixel - Eigen::Vector2d(450 + 100.5, 250 - 201)).norm() < 1e-9);
  test::check_faults(text, [](const io::Path& file) { io::read_qualisys(file); },
                     {{"</cameras></calibration>", "", "not valid XML"},
                      {"r23", "r", "camera \"3\": transform r23 is missing"},
                      {"64000", "wide", "centerPointU is not a number"},
                      {"<cameras>", replaced(std::string(20'000, '.'), ".", "<a>"), "tags"},
                      {"cameras", "lamps", "there are no cameras"}});
}

TEST_CASE("a Qualisys file gives the cameras that Pose2Sim makes of it", "[data]") {
  SKIP_WITHOUT_SHARED();
  const io::Path folder = test::shared_path("data/formats/calibration");
  const auto cameras = io::read_calibration(folder / "qualisys.qca.txt");
  const auto converted = io::read_calibration(folder / "pose2sim_qualisys.toml");
  REQUIRE(cameras.size() == converted.size());
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    hs::Camera<double> camera = cameras[i].camera.cast<double>(0.001);
    for (double& k : camera.lens.distortion) k /= 64;
    const Eigen::Vector3d point(-0.5, 0.3, 1.4);
    CHECK((camera.project(point) - converted[i].camera.project(point)).norm() < 1e-3);
    CHECK(camera.width == converted[i].camera.width);
  }
}

TEST_CASE("EasyMocap's pair loads from either file or their folder") {
  const auto matrix = [](const std::string& key, const std::string& data) {
    return key + ": !!opencv-matrix\n  dt: d\n  data: [ " + data + " ]\n";
  };
  const std::string head = "%YAML:1.0\n---\nnames:\n  - \"01\"\n";
  const std::string inner = head + "  - \"spare\"\n" +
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
