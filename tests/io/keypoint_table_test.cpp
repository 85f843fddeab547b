#include "checks.hpp"
#include "hypersample/io/coco.hpp"
#include "hypersample/io/deeplabcut.hpp"
#include "hypersample/io/detail/recording/point_names.hpp"
#include "hypersample/io/sleap.hpp"

namespace keypoint_table_test {

using test::replaced;
using Floats = std::vector<float>;
using Names = std::vector<std::string>;

Floats frame_of(const io::KeypointTable& table, int frame) {
  Floats values;
  table.copy_frame(frame, values);
  return values;
}

const std::string mice =
    "scorer,s,s,s,s,s,s,s,s,s\nindividuals,a,a,a,b,b,b,single,single,single\n"
    "bodyparts,nose,nose,nose,nose,nose,nose,lamp,lamp,lamp\n"
    "coords,x,y,likelihood,x,y,likelihood,x,y,likelihood\n"
    "4,1.5,2,0.5,3,4,0.25,9,9,1\n5,,,,5,6,1,9,9,1\n";

TEST_CASE("DeepLabCut CSV loads as it is really saved") {
  const std::string text =
      GENERATE(as<std::string>{}, mice, replaced(mice, "\n", "\r\n\r\n"), replaced(mice, ",", "\t"),
               replaced(replaced(mice, ",", ";"), ".", ","),
               "Day 3\n" + replaced(mice, "x,y", "X, Y"), replaced(mice, ",,,,", ",NaN,NaN,-1,"));
  test::TemporaryFolder folder;
  const io::KeypointTable table = io::read_deeplabcut(folder.write("a.csv", text));
  CHECK(table.names == Names{"nose"});
  CHECK(frame_of(table, 4) == Floats{1.5, 2, 0.5, 3, 4, 0.25});
  CHECK(frame_of(table, 5) == Floats{5, 6, 1});
  CHECK(frame_of(table, 6).empty());
}

TEST_CASE("DeepLabCut labels take their frames from the images' names") {
  test::TemporaryFolder folder;
  const auto table =
      io::read_deeplabcut(folder.write("a.csv",
                                       "scorer,,,s,s,s,s\nbodyparts,,,a,a,b,b\ncoords,,,x,y,x,"
                                       "y\nlabeled-data,video2,img020.png,,,1,2\n"));
  CHECK(frame_of(table, 20) == Floats{0, 0, 0, 1, 2, 1});
}

TEST_CASE("a faulty DeepLabCut CSV is refused") {
  test::check_faults(mice, io::read_deeplabcut,
                     {{mice, "a,b,c\n", "not DeepLabCut"},
                      {"coords", "cords", "expected the header row"},
                      {"\n5,", "\n4,", "two rows for frame 4"},
                      {"\n5,", "\n-5,", "not a whole number"},
                      {"\n5,", "\nimg.png,", "no frame number"},
                      {"1,9,9,1\n", "1", ":6: the row has 7 cells"},
                      {"coords,x,y", "coords,x,x", "two columns x"},
                      {"coords,x,y", "coords,x,z", "lacks its x or y"},
                      {"1.5", "\"a\nb\"", "\"a b\" in column 2 is not a number"},
                      {"\n5,", '\n' + std::string(30000, ','), "over 20000 columns"},
                      {"scorer", std::string(2000, '\n'), "not DeepLabCut"}});
}

TEST_CASE("Lightning Pose's column of sets is ignored, and no other surplus") {
  const std::string text =
      "scorer,s,s,s,set\nbodyparts,a,a,a,\ncoords,x,y,likelihood,\nlabeled-data/v/"
      "img07.png,1,2,0.5,train\n";
  test::TemporaryFolder folder;
  CHECK(frame_of(io::read_deeplabcut(folder.write("a.csv", text)), 7) == Floats{1, 2, 0.5});
  test::check_faults(
      text, io::read_deeplabcut,
      {{"train", "3,train", "the row has 6 cells"}, {"set", "", "the row has 5 cells"}});
}

TEST_CASE("SLEAP's CSV loads, in any order of columns") {
  const std::string flies =
      "track,frame_idx,instance.score,head.x,head.y,head.score,leg.L.score,leg.L.x,leg.L.y\n"
      "a,4,0.9,1.5,2,0.5,0.25,3,4\n,2,,5,6,,,,\nb,4,0.8,,,0,0.75,7,8\nb,3,,,,,,,\n";
  const std::string text =
      GENERATE_COPY(as<std::string>{}, flies,
                    replaced(replaced(flies, "track", ",track"), "\n", "\n0,") + "9,9,,,,,,,");
  test::TemporaryFolder folder;
  const io::KeypointTable table = io::read_sleap(folder.write("a.csv", text));
  CHECK(table.names == Names{"head", "leg.L"});
  CHECK(frame_of(table, 4) == Floats{1.5, 2, 0.5, 3, 4, 0.25, 0, 0, 0, 7, 8, 0.75});
  CHECK(frame_of(table, 2) == Floats{5, 6, 1, 0, 0, 0});
  CHECK(frame_of(table, 3).empty());
  test::check_faults(flies, io::read_sleap,
                     {{"frame_idx", "frame", "not SLEAP"},
                      {"head.y", "head.z", "lacks its x or y"},
                      {"track", "video_path", ":3: its rows are of several videos"},
                      {",7,8", "", ":4: the row has 7 cells"},
                      {"a,4", "a,4.5", "not a whole number"}});
}

const std::string detections =
    R"([{"image_id":"v2/7.jpg","keypoints":[1,2,0.5]},{"image_id":3,"keypoints":[NaN,1,1]},)"
    R"({"image_id":"v2/7.jpg","keypoints":[3,4,2]}])";

TEST_CASE("COCO results are gathered by frame") {
  test::TemporaryFolder folder;
  const auto table = io::read_coco_results(folder.write("a.json", detections));
  CHECK(frame_of(table, 7) == Floats{1, 2, 0.5, 3, 4, 2});
  CHECK(frame_of(table, 3) == Floats{0, 0, 0});
  const auto flagged =
      io::read_coco_results(folder.write("a.json", replaced(detections, "0.5", "0")));
  CHECK(frame_of(flagged, 7) == Floats{0, 0, 0, 3, 4, 1});
  test::check_faults(detections, io::read_coco_results,
                     {{detections, "{}", "not COCO"},
                      {"}]", "", "truncated"},
                      {":3,", ":-3,", "image_id"},
                      {":3,", ":\"b7.jpg\",", "same frame number"},
                      {":3,", ":\"b.jpg\",", "no frame number"},
                      {"3,4,2", "3,4,2,1,1,1", "another 2"},
                      {"keypoints", "bbox", "no \"keypoints\""},
                      {"NaN", std::string(2000, '[') + std::string(2000, ']'), "too deep"}});
}

TEST_CASE("a table's numbers convert as the C library converts them") {
  const Names cells{"0.1", "-12.5", "1e-3", "+7", ".5", "5.", " 3 ", "0.30000000000000004441"};
  test::TemporaryFolder folder;
  std::string row;
  for (const std::string& cell : cells) row += cell + ',';
  io::detail::CsvReader csv(folder.write("row.csv", row + "inf,1e999,0x10,1-2,"));
  REQUIRE(csv.next_row());
  for (std::size_t i = 0; i < cells.size(); ++i) CHECK(csv.number(i) == std::stod(cells[i]));
  for (std::size_t i = cells.size(); i < cells.size() + 4; ++i) {
    CHECK_THAT(test::refusal([&] { return csv.number(i); }), ContainsSubstring("is not a number"));
  }
}

TEST_CASE("names meet landmarks however they are spelled") {
  const Names landmarks{"LEar", "REar", "LBigToe", "Hip", "tail", "Tail"};
  CHECK(io::respelled(
            {"left_ear", "Ear R", "rig:BigToeLeft", "mid_hip", "Tail", "TAIL", "l ear", "paw"},
            landmarks) == Names{"LEar", "REar", "LBigToe", "Hip", "Tail", "tail", "l ear", "paw"});
}

TEST_CASE("a rig that is named after its bones meets a detector's joints, and its own names") {
  const Names rig{"rig:LeftShoulder", "rig:LeftArm", "rig:LeftForeArm", "rig:LeftUpLeg"};
  CHECK(io::respelled({"LShoulder", "LElbow", "LHip", "Nose"}, rig) ==
        Names{rig[1], rig[2], rig[3], "Nose"});
  CHECK(io::respelled({"LeftShoulder", "LeftArm", "LeftForeArm", "LeftUpLeg"}, rig) == rig);
}

TEST_CASE("other programs' keypoint tables load", "[data]") {
  SKIP_WITHOUT_SHARED();
  const auto [file, points, frame, x, score] =
      GENERATE(table<std::string, int, int, double, double>(
          {{"alphapose_coco17.json", 17, 1, 222.24205, 0.780557},
           {"cocoapi_results.json", 17, 136, 36, 1},
           {"dlc_hand_labels.csv", 5, 20, 191.642577, 1},
           {"eks_paw_predictions.csv", 2, 2, 37.336967, 0.998247}}));
  const io::Path path = test::shared_path("data/formats/keypoints/" + file);
  const auto table =
      file.ends_with("csv") ? io::read_deeplabcut(path) : io::read_coco_results(path);
  CHECK(table.points == points);
  CHECK(frame_of(table, frame).at(0) == Approx(x));
  CHECK(frame_of(table, frame).at(2) == Approx(score));
}

}  // namespace keypoint_table_test
