#include "hypersample/io/pose_csv.hpp"

#include <cstdio>

#include "checks.hpp"
#include "hypersample/math/random.hpp"

namespace pose_csv_test {

using test::gap;
using test::replaced;

const std::string start =
    "frame,LHip_x,LHip_y,LHip_z,Head_x,Head_y,Head_z\n"
    "0,1.5,-2.25,3,,,\n"
    "4,1,2,3,4,5,6e-1\n";

TEST_CASE("the pose CSV leaves unknown values empty, quotes names and reads back") {
  test::TemporaryFolder folder;
  const std::vector<std::string> names{"LHip", "a,\"b\""};
  io::PoseCsvWriter writer(folder / "pose.csv", names);
  writer.write({0, 0, 0, hs::Status::predicted, {{{1.5, -12345.678, 0}, 0.02}, {{1, 2, 3}}}});
  writer.write({9, 36000.015, 2, hs::Status::lost, {{}, {{1, io::unknown, 3}, 0.5}}});
  CHECK(!std::filesystem::exists(folder / "pose.csv"));
  writer.commit();
  CHECK(io::read_text(folder / "pose.csv") ==
        R"(frame,time,person,status,LHip_x,LHip_y,LHip_z,LHip_sd,)"
        R"("a,""b""_x","a,""b""_y","a,""b""_z","a,""b""_sd")"
        "\n0,0,0,predicted,1.5,-12345.678,0,0.02,1,2,3,\n9,36000.015,2,lost,,,,,,,,\n");

  const io::PoseTable table = io::read_pose_csv(folder / "pose.csv");
  CHECK(table.names == names);
  REQUIRE(table.rows.size() == 2);
  CHECK(table.rows[0].status == hs::Status::predicted);
  CHECK(table.rows[0].joints[0].position.y == -12345.678);
  CHECK(table.rows[0].joints[0].sd == 0.02);
  const io::PoseRow& last = table.rows[1];
  CHECK((last.frame == 9 && last.time == 36000.015 && last.person == 2));
  CHECK(!last.joints[0].known());
}

TEST_CASE("a pose table gives the same joints however it is saved") {
  const std::string text =
      GENERATE(as<std::string>{}, start, replaced(start, "\n", "\r\n"), replaced(start, "\n", "\r"),
               "\xEF\xBB\xBF" + start, replaced(start, ",", "\t"), replaced(start, ",", " , "),
               replaced(start, "\n", ",,\n"), replaced(replaced(start, ",", ";"), ".", ","),
               "Start of \"take 3\n\n" + start, replaced(start, "\n", "\n,,,,,,\n\n# a note\n"),
               replaced(start, "LHip_y", "\"lhip_Y\""), replaced(start, ",,,", ",nan,NaN,NA"),
               replaced(start, "\n4,", "\n4.0,"), start.substr(0, start.size() - 1));
  CAPTURE(text);
  test::TemporaryFolder folder;
  const io::PoseTable table = io::read_pose_csv(folder.write("start.csv", text));
  REQUIRE(table.names.size() == 2);
  REQUIRE(table.rows.size() == 2);
  CHECK(table.find("head") == 1);
  CHECK(table.find("RHip") == -1);
  CHECK(gap(table.rows[0].joints[0].position, {1.5, -2.25, 3}) == 0);
  CHECK(!table.rows[0].joints[1].known());
  CHECK(table.rows[1].frame == 4);
  CHECK(gap(table.rows[1].joints[1].position, {4, 5, 0.6}) == 0);
}

TEST_CASE("a faulty pose table is refused") {
  test::check_faults(start, io::read_pose_csv,
                     {{"_x", "", "no header row"},
                      {"Head_z", "Neck_z", "no column \"Head_z\""},
                      {"Head", "lhip", "two columns"},
                      {",5,6e-1\n", "", ":3: the row has 5 cells, but the header has 7"},
                      {"6e-1", "0,6", "the row has 8 cells"},
                      {"6e-1", "\"6,000\"", "\"6,000\" in column 7 is not a number"},
                      {"6e-1", "\"6", "a quote is not closed"},
                      {"\n4,", "\n4.5,", "frame \"4.5\" is not a whole number"},
                      {"frame", "status", "status \"0\" is not"},
                      {start.substr(start.find('\n')), "\n", "no rows"}});
}

TEST_CASE("a real truth table loads", "[data]") {
  SKIP_WITHOUT_SHARED();
  const auto table = io::read_pose_csv(test::shared_path("data/takes/crane/truth.csv"));
  CHECK(table.names.size() == 15);
  REQUIRE(table.rows.size() == 100);
  CHECK(table.rows.back().frame == 99);
  CHECK(gap(table.rows[0].joints.at(table.find("RShoulder")).position, {1.16, 1.47, -0.255}) == 0);
}

TEST_CASE("numbers are written as printf writes them") {
  hs::Random random(1);
  const int digits = GENERATE(3, 4, 8, 11);
  std::vector<double> values{0, 1, -10, 0.001, 0.0001, 0.99999999999999, 99999999.9, 1e300};
  for (int i = 0; i < 500; ++i)
    values.push_back(random.normal<double>() * std::pow(10, i % 20 - 7));
  std::array<char, 64> expected{};
  for (const double value : values) {
    std::string text;
    hs::io::detail::append_significant(text, value, digits);
    REQUIRE(std::snprintf(expected.data(), expected.size(), "%.*g", digits, value) > 0);
    REQUIRE(text == expected.data());
    if (std::abs(value) < 0.001 || std::abs(value) > 100) continue;
    hs::io::detail::append_fixed(text.erase(), value, digits);
    REQUIRE(std::snprintf(expected.data(), expected.size(), "%.*f", digits, value) > 0);
    REQUIRE(text == expected.data());
  }
  std::string zero;
  hs::io::detail::append_fixed(zero, -1e-13, digits);
  CHECK(zero == "0." + std::string(digits, '0'));
}

}  // namespace pose_csv_test
