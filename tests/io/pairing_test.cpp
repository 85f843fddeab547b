#include "hypersample/io/detail/recording/pairing.hpp"

#include "checks.hpp"

namespace pairing_test {

using Names = std::vector<std::string>;
using Indices = std::vector<int>;

TEST_CASE("entries pair with cameras by name, else by order") {
  const auto [cameras, entries, expected, by_name] = GENERATE(table<Names, Names, Indices, bool>({
      {{"right", "left"}, {"Left", "Right"}, {1, 0}, true},
      {{"cam1", "cam10", "cam2"}, {"cam10_json", "cam1_json"}, {1, 0, -1}, true},
      {{"1", "2", "10"}, {"cam_10", "cam_2"}, {-1, 1, 0}, true},
      {{"cam_01", "cam_02"}, {"port_0", "port_1", "port_2"}, {1, 2}, true},
      {{"top", "cam2"}, {"day1_cam2DLC_resnet50", "day1_top.analysis"}, {1, 0}, true},
      {{"1", "2"}, {"take1_cam2", "take1_cam3"}, {0, 1}, false},
      {{"b", "c"}, {"a", "b", "c"}, {1, 2}, true},
      {{"c_1", "c_10", "c_2"}, {"view10", "view2", "view1"}, {2, 0, 1}, false},
      {{"right", "left"}, {"cam10", "cam2"}, {1, 0}, false},
      {{"22139", "21004"}, {"cam1", "cam2"}, {0, 1}, false},
      {{"cam0", "cam1"}, {"cam1", "cam2"}, {0, 1}, false},
  }));
  const io::Pairing pairing = io::pair_with_cameras(cameras, entries, "take");
  CHECK(pairing.entries == expected);
  CHECK(pairing.by_name == by_name);
}

TEST_CASE("entries that match neither way are refused with both lists") {
  CHECK_THAT(
      test::refusal([] { io::pair_with_cameras(Names{"a", "b", "c"}, Names{"a", "x"}, "take"); }),
      ContainsSubstring("take: ") && ContainsSubstring("(a, x)") && ContainsSubstring("(a, b, c)"));
}

TEST_CASE("folders expand to their files in natural order") {
  test::TemporaryFolder folder;
  for (const char* name : {"10.bvh", "9.BVH", "._9.bvh", "notes/index.txt"}) folder.write(name, "");
  CHECK(io::find_files(std::vector<io::Path>{"first", folder.path()}, ".bvh") ==
        std::vector<io::Path>{"first", folder / "9.BVH", folder / "10.bvh"});
  CHECK_THAT(test::refusal([&] { io::find_files(std::array{folder / "notes"}, ".bvh"); }),
             ContainsSubstring("notes: holds no .bvh files"));
}

}  // namespace pairing_test
