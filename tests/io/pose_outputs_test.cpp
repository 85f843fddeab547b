#include "hypersample/io/pose_outputs.hpp"

#include <map>

#include "checks.hpp"
#include "hypersample/body/human.hpp"
#include "hypersample/capture/up_axis.hpp"
#include "hypersample/io/initial_pose.hpp"

namespace pose_outputs_test {

using test::gap;
using test::refusal;
using Point = hs::Vec3<double>;

const hs::Body<double>& person() {
  static const auto body = hs::human_body<double, hs::BodySize{}>();
  return body;
}

io::PoseRecord record_of(const hs::Pose<double>& pose, int frame, const io::World& world,
                         int who = 0) {
  const hs::Skeleton<double> skeleton = person().skeleton();
  hs::Estimate<double> estimate;
  estimate.status = hs::Status::tracked;
  estimate.time = frame / 50.0;
  estimate.pose = pose;
  hs::Kinematics<double> kinematics;
  const auto placed = kinematics.place(skeleton, pose);
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    estimate.joints.push_back(to_eigen(placed.landmark(k)));
    estimate.covariances.push_back(1e-4 * Eigen::Matrix3d::Identity());
  }
  return io::to_record(estimate, frame, world.metres_per_unit, who);
}

/// Somebody standing in `world`, with every joint turned by up to `bend` about each axis.
io::PoseRecord record(int frame, const io::World& world, double bend, int who = 0) {
  hs::Pose<double> pose{world.up + Point{0.1 * frame, 0.2 * who, 0}, {}};
  for (int part = 0; part < person().skeleton().part_count(); ++part) {
    const double phase = 7.0 * frame + 3 * part;
    pose.rotations.push_back(hs::from_chart(
        bend * Point{std::sin(phase), std::sin(2 * phase + 1), std::cos(5 * phase)}));
  }
  pose.rotations[0] = hs::turn_between(Point{0, 1, 0}, world.up) * pose.rotations[0];
  return record_of(pose, frame, world, who);
}

struct Run {
  test::TemporaryFolder folder;
  std::vector<io::Path> paths{folder / "a.csv", folder / "a.TRC", folder / "a.bvh",
                              folder / "a.c3d", folder / "a.angles.csv"};
  hs::Skeleton<double> skeleton = person().skeleton();

  [[nodiscard]] long files() const {
    return std::ranges::distance(std::filesystem::directory_iterator(folder.path()));
  }
};

template <class Value>
Value at(const std::string& bytes, std::size_t offset) {
  Value value{};
  std::copy_n(&bytes.at(offset), sizeof value, reinterpret_cast<char*>(&value));
  return value;
}

TEST_CASE_METHOD(Run, "every format holds the same joints, upright and to scale") {
  const io::World world{hs::world_axes.at(GENERATE(range(0, 6))).direction, GENERATE(1.0, 0.001)};
  const std::vector records{record(0, world, 0), record(1, world, 2), record(3, world, 2)};
  io::PoseOutputs outputs(paths, skeleton);
  for (const auto& each : records) outputs.write(each);
  CHECK(outputs.commit(world, 50, skeleton).size() == 5);
  const io::MarkerTable trc = io::read_trc(paths[1]);
  const hs::Motion bvh = io::read_bvh(paths[2]);
  std::string c3d;
  io::read_file(paths[3], c3d);
  REQUIRE((trc.rows.size() == 3 && bvh.frame_count() == 4 && at<std::uint16_t>(c3d, 8) == 4));
  CHECK((trc.fps == 50 && bvh.frame_time == 0.02 && at<float>(c3d, 20) == 50));
  const auto marker = [&](int frame, int k) {
    return at<std::array<float, 4>>(
        c3d, 512 * (at<std::uint16_t>(c3d, 16) - 1) + 16 * (frame * trc.names.size() + k));
  };
  double worst = 0;
  for (const io::PoseRecord& each : records) {
    const auto& joints = trc.rows[std::min(each.frame, 2)].joints;
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const Point p = joints[k].position;
      const auto [x, y, z, residual] = marker(each.frame, k);
      worst = std::max(
          {worst, std::abs(p.y - world.metres_per_unit * dot(world.up, each.joints[k].position)),
           gap(p, bvh.world(each.frame).at(bvh.find(trc.names[k])).position),
           gap(p, 0.001 * Point{y, z, x}), std::abs(double{residual})});
    }
  }
  CHECK(worst < 1e-5);
  CHECK((trc.rows[2].frame == 3 && marker(2, 0)[3] < 0));
  CHECK(gap(bvh.world(2).back().position, bvh.world(1).back().position) < 1e-9);

  for (const io::Path& path : std::span(paths).first(3)) {
    const auto joints = io::read_initial_pose(path, skeleton).in(world);
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      CHECK(gap(hs::from_eigen(joints[k]), world.metres_per_unit * records[0].joints[k].position) <
            1e-5);
    }
  }
}

TEST_CASE("from z up, x y z become Y Z X") {
  CHECK(gap(io::World{{0, 0, 1}}.turn() * Point{1, 2, 3}, {2, 3, 1}) < 1e-12);
  CHECK(gap(io::World{{0, 1, 0}}.turn() * Point{1, 2, 3}, {1, 2, 3}) < 1e-12);
}

TEST_CASE("Euler angles rebuild their rotation, in gimbal lock too") {
  const double middle = GENERATE(-90.0, -40.0, 89.9999, 90.0, 150.0);
  hs::AxisOrder order{0, 1, 2};
  const auto build = [&](const Eigen::Vector3d& angles) {
    Eigen::Quaterniond q = Eigen::Quaterniond::Identity();
    for (int i = 0; i < 3; ++i)
      q = q * Eigen::AngleAxisd(angles[i], Eigen::Vector3d::Unit(order[i]));
    return q;
  };
  do {
    const Eigen::Vector3d given = hs::one_degree * Eigen::Vector3d(200, middle, -70);
    const Eigen::Vector3d found =
        hs::continued(hs::euler_angles(hs::from_eigen(build(given)), order), given);
    CHECK(build(found).angularDistance(build(given)) < 1e-9);
    if (std::abs(middle) != 90) CHECK((found - given).norm() < 1e-6);
  } while (std::ranges::next_permutation(order).found);
}

/// A table's columns by title; an empty cell is NaN.
std::map<std::string, std::vector<double>> columns(const io::Path& path, std::string_view first) {
  io::detail::CsvReader csv(path);
  REQUIRE(
      csv.find_header([&](const auto& cells) { return cells.size() > 1 && cells[0] == first; }));
  const std::vector<std::string> titles(csv.cells().begin(), csv.cells().end());
  std::map<std::string, std::vector<double>> table;
  while (csv.next_row()) {
    for (std::size_t i = 0; i < titles.size(); ++i) {
      if (titles[i] != "status") table[titles[i]].push_back(csv.number(i));
    }
  }
  return table;
}

TEST_CASE_METHOD(Run, "angles are in degrees, and a heading goes round without a jump") {
  const io::World world{{0, 1, 0}};
  io::PoseOutputs outputs({&paths[4], 1}, skeleton);
  for (int frame = 0; frame < 9; ++frame) {
    io::PoseRecord bent = record(frame, world, 0);
    bent.rotations[0] = hs::turn_about(world.up, 1.0 * frame);
    bent.rotations[skeleton.find_part("RShin")] = hs::turn_about(Point{1, 0, 0}, 2.0);
    outputs.write(bent);
  }
  outputs.write(
      {{9, 0.18, 0, hs::Status::lost, std::vector<io::JointSample>(skeleton.landmarks.size())}});
  outputs.commit(world, 50, skeleton);
  auto table = columns(paths[4], "frame");
  CHECK(table["RKnee_flexion"].at(8) == Approx(114.592));
  CHECK(table["RKnee_flexion_sd"].at(8) == Approx(3).margin(2));
  CHECK(table["Pelvis_rotation"].at(8) == Approx(8 / hs::one_degree - 90));
  CHECK(std::isnan(table["RKnee_flexion"].at(9)));
}

TEST_CASE_METHOD(Run, "exports hold what was measured, under the input's numbers and times") {
  const io::World world{{0, 1, 0}, GENERATE(1.0, 0.001)};
  paths.push_back(folder / "a.mot");
  io::PoseOutputs outputs(paths, skeleton);
  outputs.number_from(100);
  for (int frame = 0; frame < 100; ++frame) {
    io::PoseRecord each = record(frame, world, 0.2);
    for (const hs::Landmark& landmark : skeleton.landmarks) {
      const bool foot =
          skeleton.parts[skeleton.sites[landmark.site].part].name.view().ends_with("Foot");
      const bool hidden = (landmark.name == "LWrist" && frame >= 20 && frame < 25) ||
                          (landmark.name == "RWrist" && frame >= 20 && frame < 40);
      each.evidence.push_back({foot || hidden ? 0 : 2});
    }
    if (frame < 10 || (frame >= 60 && frame < 70) || frame >= 90) each.status = hs::Status::lost;
    outputs.write(each);
  }
  outputs.commit(world, 50, skeleton);
  CHECK(files() == 6);

  const io::MarkerTable trc = io::read_trc(paths[1]);
  REQUIRE((trc.rows.size() == 70 && trc.names.size() == 21 && trc.find("LHeel") < 0));
  CHECK((trc.rows[0].frame == 110 && trc.rows[0].time == 2.2 && trc.rows[50].frame == 170));
  CHECK(trc.rows[12].joints[trc.find("LWrist")].known());
  CHECK(!trc.rows[12].joints[trc.find("RWrist")].known());
  CHECK_THAT(io::read_text(paths[1]), ContainsSubstring(trc.names.back() + "\t\t\t\n"));
  CHECK(io::read_pose_csv(paths[0]).rows[22].joints.back().known());
  CHECK(io::read_bvh(paths[2]).frame_count() == 80);

  std::string c3d;
  io::read_file(paths[3], c3d);
  CHECK(at<std::array<std::uint16_t, 4>>(c3d, 2) == std::array<std::uint16_t, 4>{21, 0, 111, 190});

  auto angles = columns(paths[4], "frame");
  CHECK((std::isfinite(angles["LElbow_flexion"].at(22)) &&
         std::isnan(angles["RElbow_flexion"].at(22))));
  CHECK(std::ranges::all_of(angles["LAnkle_dorsiflexion"], [](double x) { return std::isnan(x); }));

  auto mot = columns(paths[5], "time");
  REQUIRE((mot["time"].size() == 70 && !mot.contains("ankle_angle_l")));
  CHECK((mot["time"][0] == 2.2 && mot["time"][50] == 3.4));
  CHECK((std::isfinite(mot["elbow_flex_l"].at(12)) && std::isnan(mot["elbow_flex_r"].at(12))));
}

TEST_CASE_METHOD(Run, "a MOT file has OpenSim's signs on both sides, in a tilted world too") {
  const io::World world{normalised(Point{0.3, -1, 0.2}), 0.001, -2000};
  const std::string side = GENERATE("L", "R");
  const auto turn = [&](const Point& axis, double degrees) {
    const Point own = side == "L" ? axis : Point{axis.x, -axis.y, -axis.z};
    return hs::turn_about(own, degrees * hs::one_degree);
  };
  hs::Pose<double> pose{world.up, {}};
  pose.rotations.assign(skeleton.part_count(), {});
  pose.rotations[0] = inverse(world.turn()) * hs::turn_about(Point{0, 1, 0}, 120 * hs::one_degree);
  pose.rotations[skeleton.find_part(side + "Thigh")] =
      turn({-1, 0, 0}, 50) * turn({0, 0, 1}, 20) * turn({0, -1, 0}, 15);
  pose.rotations[skeleton.find_part(side + "Shin")] = turn({1, 0, 0}, 20);
  pose.rotations[skeleton.find_part(side + "Foot")] = turn({-1, 0, 0}, 15);
  pose.rotations[skeleton.find_part(side + "UpperArm")] = turn({0, 0, 1}, 60);
  pose.rotations[skeleton.find_part(side + "Forearm")] = turn({-std::sqrt(0.75), 0, 0.5}, 100);
  const io::Path path = folder / "a.mot";
  io::PoseOutputs outputs({&path, 1}, skeleton);
  outputs.write(record_of(pose, 0, world));
  outputs.commit(world, 50, skeleton);
  auto mot = columns(path, "time");
  const auto value = [&](const std::string& name) {
    return mot[name + (side == "L" ? "_l" : "_r")].at(0);
  };
  CHECK(mot["pelvis_rotation"].at(0) == Approx(30).margin(1));
  CHECK(mot["pelvis_ty"].at(0) == Approx(3.07).margin(0.02));
  CHECK(value("hip_flexion") == Approx(50).margin(2));
  CHECK(value("hip_adduction") == Approx(-20).margin(2));
  CHECK(value("hip_rotation") == Approx(15).margin(7));  // the model's knee twists as it bends
  CHECK(value("knee_angle") == Approx(20).margin(1));
  CHECK(value("ankle_angle") == Approx(15).margin(2));
  CHECK(value("arm_add") == Approx(-60).margin(1));
  CHECK(value("elbow_flex") == Approx(100).margin(1));
}

TEST_CASE_METHOD(Run, "several people share the CSV, and each has a BVH with their own bones") {
  auto giant = person();
  giant.reset_shape(2);
  io::PoseOutputs outputs(paths, skeleton);
  outputs.write(record(2, {}, 0, 5));
  outputs.write(record(0, {}, 0, 0));
  outputs.commit({}, 50, [&](int who) { return who == 5 ? giant.skeleton() : skeleton; });
  CHECK(files() == 8);
  CHECK(io::read_pose_csv(paths[0]).rows.size() == 2);
  CHECK(io::read_trc(folder / "a_person0.TRC").rows.size() == 1);
  const hs::Motion motion = io::read_bvh(folder / "a_person5.bvh");
  CHECK(motion.joints.at(motion.find("LKnee")).offset.y == Approx(-0.82));
}

TEST_CASE_METHOD(Run, "when one output fails, none appears") {
  const io::Path input = folder.write("a_person1.c3d", "kept");
  {
    io::PoseOutputs outputs(paths, skeleton, {input});
    for (const int who : {0, 1}) outputs.write(record(0, {}, 0, who));
    CHECK_THAT(refusal([&] { outputs.commit({}, 50, skeleton); }),
               ContainsSubstring("is an input"));
  }
  CHECK((files() == 1 && io::read_text(input) == "kept"));
}

TEST_CASE_METHOD(Run, "any skeleton's names stay names") {
  hs::Body<double> body(hs::Name("a {b}"));
  const int pivot = body.add_site(0, {0, 1, 0});
  body.add_landmark(hs::Name("=tail\ttip"),
                    body.add_site(body.add_part(hs::Name("a_{b}"), pivot), {0, 0, 2}));
  io::PoseOutputs outputs(paths, body.skeleton());
  outputs.write({{0, 0, 0, hs::Status::tracked, {{{0, 1, 2}}}}, {}, {{}, {}}});
  outputs.commit({{0, 1, 0}}, 50, body.skeleton());
  CHECK_THAT(io::read_text(paths[0]), ContainsSubstring(",'=tail"));
  CHECK(io::read_pose_csv(paths[0]).names.at(0) == "=tail\ttip");
  CHECK(io::read_trc(paths[1]).names.at(0) == "=tail_tip");
  const hs::Motion motion = io::read_bvh(paths[2]);
  CHECK(motion.joints[0].name != motion.joints[1].name);
  CHECK(gap(motion.world(0).at(motion.find("=tail_tip")).position, {0, 1, 2}) < 1e-9);
}

TEST_CASE("a C3D file past 65,535 frames counts them, and has no padding to take for more") {
  constexpr std::uint32_t frames = 70'001;
  io::MarkerTable table{{{"a"}, {}}, 60, 1};
  table.rows.assign(frames, {.joints = {{}}});
  table.rows.back().joints[0].position = {1, 2, 3};
  test::TemporaryFolder folder;
  io::OutputFile file(folder / "long.c3d");
  io::write_c3d(file, table);
  file.commit();
  std::string c3d;
  io::read_file(file.path(), c3d);
  const auto after = [&](std::string_view name) { return c3d.find(name) + name.size(); };
  CHECK(at<std::uint16_t>(c3d, 8) == 0xFFFF);
  CHECK(at<float>(c3d, after("LONG_FRAMES") + 4) == frames);
  CHECK(at<std::uint32_t>(c3d, after("ACTUAL_END_FIELD") + 5) == frames);
  CHECK(c3d.size() == 512 * (at<std::uint16_t>(c3d, 16) - 1) + 16 * frames);
  CHECK(at<std::array<float, 4>>(c3d, c3d.size() - 16) == std::array<float, 4>{3000, 1000, 2000});
}

TEST_CASE("the up axis is found, or left open when the evidence conflicts") {
  const Point up = hs::world_axes.at(GENERATE(range(0, 6))).direction;
  const Point side = hs::perpendicular(up);
  const auto find = [&](std::optional<Point> trunk, bool portrait) {
    hs::UpAxisFinder finder;
    for (const Point& place : {side, -side, cross(up, side)}) {
      finder.add_camera(hs::Camera<double>::looking_at(
          4.0 * place + 2.0 * up, {}, portrait ? cross(up, place) : up, 64, 48, 50));
    }
    if (trunk) {
      std::vector<Eigen::Vector3d> joints;
      for (const auto& joint : record(0, {*trunk}, 0.1).joints)
        joints.push_back(to_eigen(joint.position));
      finder.add_pose(person().skeleton(), joints);
    }
    return finder.axis() ? gap(finder.axis()->direction, up) == 0 ? "right" : "wrong"
                         : std::string("open");
  };
  CHECK(find(up, false) == "right");
  CHECK(find(up, true) == "right");
  CHECK(find({}, false) == "right");
  CHECK(find({}, true) == "open");
  CHECK(find(side, false) == "open");  // lying down
  CHECK(find(-up, false) == "open");   // on their hands
}

const std::string markers =
    "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"
    "60.0\t60.0\t900\t2\tmm\nFrame#\tTime\tA\t\t\tB\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n"
    "7\t0.1\t1.5\t2\t3\t\t\t\n8\t0.2\tNaN\tNaN\tNaN\t4\t5\t6\n";

TEST_CASE("TRC loads as it is really saved") {
  using test::replaced;
  const std::string text = GENERATE(
      as<std::string>{}, markers, replaced(markers, "\n", "\t \r\n"), replaced(markers, "\t", ","),
      replaced(replaced(markers, "\t", ";"), ".", ","), replaced(markers, "3\t\t\t", "3"),
      "Trial 1\n" + replaced(markers, "Units", "UNITS"));
  test::TemporaryFolder folder;
  const io::MarkerTable table = io::read_trc(folder.write("a.trc", text));
  REQUIRE((table.rows.size() == 2 && table.names == std::vector<std::string>{"A", "B"}));
  CHECK((table.fps == 60 && table.metres_per_unit == 0.001 && table.rows[1].frame == 8));
  CHECK(gap(table.rows[0].joints[0].position, {1.5, 2, 3}) == 0);
  CHECK(gap(table.rows[1].joints[1].position, {4, 5, 6}) == 0);
  CHECK((!table.rows[0].joints[1].known() && !table.rows[1].joints[0].known()));
}

TEST_CASE("a faulty TRC is refused") {
  test::check_faults(markers, io::read_trc,
                     {{"DataRate", "Rate", "not a TRC"},
                      {"mm", "yd", "not m, cm or mm"},
                      {"60.0", "0", "not positive"},
                      {"\t4\t5\t6\n", "", ":8: the row has 5 cells"},
                      {"\t6\n", "\n", ":8: the row has 7 cells"},
                      {"\t6\n", "\t6\t7\n", "the row has 9 cells"},
                      {"1.5", "x", "not a number"},
                      {"Frame#", "No", "expected the line"}});
}

TEST_CASE("other programs' TRC files load", "[data]") {
  SKIP_WITHOUT_SHARED();
  const auto [file, rows, names, unit, last] =
      GENERATE(table<std::string, std::size_t, std::size_t, double, double>(
          {{"opensim_blank_gaps", 464, 40, 0.001, 1552.7605},
           {"opensim_gait", 10, 41, 0.001, 637.73926},
           {"opensim_walk_free", 73, 41, 0.001, 594.04315},
           {"pose2sim", 100, 21, 1, -0.0595017}}));
  const auto table = io::read_trc(test::shared_path("data/formats/trc/" + file + ".trc"));
  REQUIRE((table.rows.size() == rows && table.names.size() == names));
  CHECK(table.metres_per_unit == unit);
  CHECK(table.rows.back().joints[0].position.x == Approx(last));
}

TEST_CASE("other programs' BVH files give a person's pose, and survive rewriting", "[data]") {
  SKIP_WITHOUT_SHARED();
  const hs::Skeleton<double> skeleton = person().skeleton();
  const test::TemporaryFolder folder;
  for (const io::Path& path :
       io::find_files(std::array{test::shared_path("data/formats/bvh")}, ".bvh")) {
    INFO(path);
    const auto pose = io::read_initial_pose(path, skeleton);
    const auto joint = [&](const char* name) { return pose.joints[skeleton.find_landmark(name)]; };
    CHECK((joint("LHip") - joint("LKnee")).norm() / pose.size == Approx(0.41).margin(0.1));
    CHECK((joint("RElbow") - joint("RShoulder")).norm() / pose.size == Approx(0.27).margin(0.08));
    const hs::Motion motion = io::read_bvh(path);
    io::OutputFile file(folder / "copy.bvh");
    io::write_bvh(file, motion);
    file.commit();
    const int last = motion.frame_count() - 1;
    CHECK(gap(io::read_bvh(file.path()).world(last).back().position,
              motion.world(last).back().position) < 1e-3);
  }
}

}  // namespace pose_outputs_test
