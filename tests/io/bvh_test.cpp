#include "hypersample/io/bvh.hpp"
#include "checks.hpp"

namespace bvh_test {

using test::gap;
using test::replaced;

const std::string arm = R"(HIERARCHY
ROOT Base
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Upper Arm
  {
    OFFSET 0 2 0
    CHANNELS 6 Xrotation Zrotation Yrotation Zposition Yposition Xposition
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .04
0 0 0 0 0 0 0 0 0 0 2 0
1 2 3 90 90 0 90 90 0 0 5 0
)";

TEST_CASE("BVH channels apply in each joint's own order, however the file is saved") {
  const std::string text = GENERATE(
      as<std::string>{}, arm, replaced(arm, "\n", "\r\n"), replaced(arm, "\n", "\r"),
      replaced(arm, "\n", " \n\n"), "\xEF\xBB\xBF" + arm, "Take 3\n" + arm,
      replaced(arm, "rotation", "ROTATION"), replaced(arm, "Base\n{", "Base{"),
      replaced(arm, ".", ","), replaced(arm, " 90", "\t+9e1"), arm.substr(0, arm.size() - 1));
  test::TemporaryFolder folder;
  const hs::Motion motion = io::read_bvh(folder.write("arm.bvh", text));
  REQUIRE(motion.joints.size() == 3);
  REQUIRE(motion.frame_count() == 2);
  CHECK(motion.frame_time == 0.04);
  CHECK(motion.find("Base") == 0);
  CHECK(motion.find("Upper Arm_End") == 2);
  CHECK(motion.find("Leg") == -1);
  CHECK(motion.joints[2].parent == 1);
  CHECK(motion.joints[2].end_site);
  CHECK(gap(motion.world(0)[2].position, {1, 2, 0}) < 1e-12);
  // The base takes x to y, y to z and z to x; the arm takes x to z.
  const auto world = motion.world(1);
  CHECK(gap(world[1].position, {1, 2, 8}) < 1e-12);
  CHECK(gap(world[1].rotation * hs::Vec3<double>{1, 0, 0}, {1, 0, 0}) < 1e-12);
  CHECK(gap(world[2].position, {2, 2, 8}) < 1e-12);
}

TEST_CASE("half angles agree with the C library") {
  double worst = 0;
  for (int step = -3000; step < 3000; ++step) {
    double sine = 0;
    double cosine = 0;
    io::detail::half_turn(0.37 * step, sine, cosine);
    const double half = 0.37 * step * std::numbers::pi / 360;
    worst = std::max({worst, std::abs(sine - std::sin(half)), std::abs(cosine - std::cos(half))});
  }
  CHECK(worst < 1e-14);
}

TEST_CASE("a faulty BVH file is refused") {
  test::check_faults(arm, io::read_bvh,
                     {{"HIERARCHY", "", "not a BVH file"},
                      {"Frames: 2", "Frames: 3", "truncated: the header gives 3 frames"},
                      {"Frames: 2", "Frames: 99999999999999", "truncated"},
                      {"Frames: 2", "Frames: 1", "there are 2"},
                      {"Frames: 2", "Frames: -2", "expected a frame count"},
                      {" 5 0\n", "", ":20: the row is truncated"},
                      {" 5 0\n", " 5 0 1\n", "more values than the 12 channels"},
                      {" 5 0\n", " nan 0\n", "expected a number, found \"nan\""},
                      {".04", "0", "frame time is not positive"},
                      {"Yposition", "Wposition", "found \"Wposition\""},
                      {"}\nMOTION", "MOTION", "expected }"}});
}

TEST_CASE("a BVH file cut anywhere is refused") {
  test::TemporaryFolder folder;
  for (std::size_t size = 0; size + 1 < arm.size(); ++size) {
    CHECK_THROWS_AS(io::read_bvh(folder.write("cut.bvh", arm.substr(0, size))), io::FileError);
  }
}

TEST_CASE("BVH files of seven exporters load", "[data]") {
  SKIP_WITHOUT_SHARED();
  // The last End Site in the last frame, by forward kinematics with SciPy's rotations.
  const auto [name, joints, frames, tip] = GENERATE(table<std::string, int, int, hs::Vec3<double>>(
      {{"blender_walk01", 24, 101, {45.7111, 85.0873, 543.766}},
       {"brekel_kinect", 62, 120, {-33.3011, 142.3205, -225.6726}},
       {"cgspeed_daz_10_03", 57, 363, {84.1446, 10.3287, 66.0837}},
       {"cgspeed_motionbuilder_05_20", 38, 1096, {0.1316, 13.095, -19.6317}},
       {"makehuman_walk1", 91, 14, {-1.2315, -1.6814, -8.9395}},
       {"mixamo_rig_freebvh", 70, 69, {-9.5849, 0.1513, -13.3711}},
       {"pymo_walk", 30, 1064, {-1.7285, 2.4963, -168.4775}}}));
  const hs::Motion motion = io::read_bvh(test::shared_path("data/formats/bvh/" + name + ".bvh"));
  CHECK(std::ssize(motion.joints) == joints);
  REQUIRE(motion.frame_count() == frames);
  CHECK(gap(motion.world(frames - 1).back().position, tip) < 1e-4);
}

}  // namespace bvh_test
