#include "hypersample/io/openpose.hpp"

#include "checks.hpp"

namespace openpose_test {

const std::string couple = R"({"version": 1.3, "people": [
  {"person_id": [-1], "pose_keypoints_2d": [1, 2.5, 0.5, 3, 4, 1], "face_keypoints_2d": [9, 9, 9]},
  {"pose_keypoints_2d": [5, 6, 0.25, 0, 0, 0]}]})";
const std::vector<float> couple_points{1, 2.5, 0.5, 3, 4, 1, 5, 6, 0.25, 0, 0, 0};

TEST_CASE("people's keypoints are concatenated") {
  using test::replaced;
  const std::string text = GENERATE(
      as<std::string>{}, couple, "\xEF\xBB\xBF" + couple, replaced(couple, "\n", "\r\n"),
      replaced(couple, "0, 0, 0", "NaN, NaN, 0.1"), replaced(couple, "0, 0, 0", "7, 7, null"),
      replaced(couple, "}]}", R"(}, {}, {"pose_keypoints_2d": []}]})"),
      replaced(couple, "pose_keypoints_2d", "pose_keypoints"));
  test::TemporaryFolder folder;
  std::vector<float> points{7, 7, 7};
  CHECK(io::read_openpose(folder.write("0.json", text), points) == 2);
  CHECK(points == couple_points);
}

TEST_CASE("written keypoints read back exactly") {
  test::TemporaryFolder folder;
  std::vector<float> points;
  const std::vector<float> awkward{1e-7F, -1234.5677F, 0.1F};
  io::write_openpose(folder / "0.json", awkward, 1);
  CHECK(io::read_openpose(folder / "0.json", points) == 1);
  CHECK(points == awkward);
  io::write_openpose(folder / "0.json", couple_points, 2);
  CHECK(io::read_openpose(folder / "0.json", points) == 2);
  CHECK(points == couple_points);
  io::write_openpose(folder / "0.json", {}, 26);
  CHECK(io::read_openpose(folder / "0.json", points) == 0);
  CHECK(points.empty());
}

TEST_CASE("faulty keypoints are refused") {
  std::vector<float> points;
  test::check_faults(couple, [&](const io::Path& file) { io::read_openpose(file, points); },
                     {{"0]}]}", "", "truncated"},
                      {"people", "persons", "not OpenPose JSON"},
                      {"pose_", "hand_", "no \"pose_keypoints_2d\""},
                      {"0, 0, 0", "0, 0", "5 values"},
                      {", 0, 0, 0", "", "one person has 2 points and another 1"},
                      {"2.5", "\"2.5\"", "holds \"2.5\""},
                      {"2.5", "1e300", "not a coordinate"}});
}

TEST_CASE("keypoints of OpenPose and Pose2Sim load", "[data]") {
  SKIP_WITHOUT_SHARED();
  const auto [name, people, count, first, last] =
      GENERATE(table<std::string, int, int, double, double>(
          {{"openpose_body25_hands", 1, 25, 328.099, 0.569238},
           {"openpose_coco18", 1, 18, 360, 0.718487},
           {"pose2sim_body25b", 2, 25, 505.232, 0},
           {"pose2sim_halpe26", 1, 26, 574, 0.84172},
           {"shelf_body25", 2, 25, 659.679, 0.244927}}));
  std::vector<float> points;
  CHECK(io::read_openpose(test::shared_path("data/formats/keypoints/" + name + ".json"), points) ==
        count);
  REQUIRE(std::ssize(points) == 3 * count * people);
  CHECK(points.front() == Approx(first));
  CHECK(points.back() == Approx(last));
}

}  // namespace openpose_test
