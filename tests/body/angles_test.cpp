#include "hypersample/pipeline/angles.hpp"

#include "hypersample/body/body_plan.hpp"
#include "hypersample/body/detail/joint_kinds.hpp"
#include "hypersample/body/human.hpp"
#include "hypersample/math/random.hpp"
#include "test.hpp"

namespace angles_test {

using Point = hs::Vec3<double>;
using Body = hs::Body<double>;
using Turn = Eigen::Quaterniond;

hs::Pose<double> at_rest(const Body& body) {
  hs::Pose<double> pose;
  pose.rotations.assign(body.skeleton().part_count(), {});
  return pose;
}

hs::Estimate<double> estimate_of(const Body& body, const hs::Pose<double>& pose, double size = 1) {
  const hs::Skeleton<double> skeleton = body.skeleton();
  hs::Estimate<double> estimate;
  estimate.status = hs::Status::tracked;
  estimate.pose = pose;
  hs::Kinematics<double> kinematics;
  const auto placed = kinematics.place(skeleton, pose);
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    estimate.joints.push_back(to_eigen(size * placed.landmark(k)));
    estimate.covariances.push_back(hs::square(0.005 * size) * Eigen::Matrix3d::Identity());
    estimate.evidence.push_back({.views = 2});
  }
  return estimate;
}

/// Poses a person as the ISB describes it: a right side has X ahead, Y up and Z to the right, and
/// a left side is its mirror image.
struct Person {
  Body body{hs::human_body<double, hs::BodySize{}>()};
  hs::Skeleton<double> skeleton = body.skeleton();
  hs::Pose<double> pose = at_rest(body);
  hs::JointAngles angles{skeleton, {0, 1, 0}};
  std::string side = "R";

  [[nodiscard]] Turn about(char axis, double degrees) const {
    const double mirror = side == "L" ? -1 : 1;
    const Eigen::Vector3d own(axis == 'Z' ? -1 : 0, axis == 'Y' ? mirror : 0,
                              axis == 'X' ? mirror : 0);
    return Turn(Eigen::AngleAxisd(degrees * hs::one_degree, own));
  }
  void set(const std::string& part, const Turn& turn) {
    pose.rotations[skeleton.find_part(side + part)] = turn;
  }
  /// The preset's upper arm has its axes turned against the elbow's.
  void set_arm(const Turn& humerus, double elbow) {
    set("UpperArm", humerus * about('Y', 30));
    set("Forearm", about('Y', -30) * about('Z', elbow) * about('Y', 30));
  }
  [[nodiscard]] double degrees(const std::string& name) const {
    return angles[side + name].value / hs::one_degree;
  }
};

TEST_CASE_METHOD(Person, "a limb's angles are the ISB's, alike on both sides, over their range") {
  side = GENERATE("L", "R");
  hs::Random random(5);
  const auto within = [&](double low, double high) {
    return low + (high - low) * random.uniform<double>();
  };
  for (int trial = 0; trial < 20; ++trial) {
    const Point hip{within(-40, 150), within(-70, 40), within(-50, 50)};
    const Point ankle{within(-60, 40), within(-30, 40), within(-30, 30)};
    const double knee = within(-10, 160);
    const double plane = within(-90, 150);
    const double elevation = within(15, 170);
    const double axial = within(-100, 100) - plane;
    const double elbow = within(20, 155);
    set("Thigh", about('Z', hip.x) * about('X', hip.y) * about('Y', hip.z));
    set("Shin", about('Z', -knee) * about('X', 4));
    set("Foot", about('Z', ankle.x) * about('X', ankle.y) * about('Y', ankle.z));
    set_arm(about('Y', plane) * about('X', -elevation) * about('Y', axial), elbow);
    angles.measure(estimate_of(body, pose));
    for (const auto& [name, expected] :
         std::initializer_list<std::pair<const char*, double>>{{"Hip_flexion", hip.x},
                                                               {"Hip_adduction", hip.y},
                                                               {"Hip_rotation", hip.z},
                                                               {"Knee_flexion", knee},
                                                               {"Knee_adduction", 4},
                                                               {"Ankle_dorsiflexion", ankle.x},
                                                               {"Ankle_inversion", ankle.y},
                                                               {"Ankle_rotation", ankle.z},
                                                               {"Shoulder_elevation_plane", plane},
                                                               {"Shoulder_elevation", elevation},
                                                               {"Shoulder_rotation", plane + axial},
                                                               {"Elbow_flexion", elbow}}) {
      INFO(name);
      CHECK(degrees(name) == Approx(expected).margin(0.05));
    }
  }
}

TEST_CASE_METHOD(Person, "an arm that rises ahead or sideways does nothing else") {
  side = GENERATE("L", "R");
  const double rise = GENERATE(-40, 0, 45, 90, 122, 170);
  const bool ahead = GENERATE(true, false);
  set_arm(ahead ? about('Z', rise) : about('X', -rise), 90);
  angles.measure(estimate_of(body, pose));
  CHECK(degrees("Shoulder_flexion") == Approx(ahead ? rise : 0).margin(0.05));
  CHECK(degrees("Shoulder_abduction") == Approx(ahead ? 0 : rise).margin(0.05));
  CHECK(degrees("Shoulder_rotation") == Approx(0).margin(0.05));
}

TEST_CASE_METHOD(Person, "the pelvis and the spine read the same whichever way somebody faces") {
  const double heading = GENERATE(-170, -90, 0, 90);
  const Point up = normalised(Point{1, -2, 3});
  pose.rotations[0] = to_eigen(inverse(hs::upright_turn(up))) * about('Y', heading + 90) *
                      about('X', 7) * about('Z', -100);
  pose.rotations[skeleton.find_part("Abdomen")] = about('Z', -30) * about('X', 10);
  pose.rotations[skeleton.find_part("Chest")] = about('Y', 20);
  angles = hs::JointAngles(skeleton, up);
  angles.measure(estimate_of(body, pose));
  side = "";
  const Point pelvis{degrees("Pelvis_rotation"), degrees("Pelvis_obliquity"),
                     degrees("Pelvis_tilt")};
  const Point trunk{degrees("Trunk_flexion"), degrees("Trunk_lateral_bending"),
                    degrees("Trunk_rotation")};
  CHECK(norm(pelvis - Point{heading, 7, 100}) + norm(trunk - Point{30, 10, 20}) < 1e-6);
}

TEST_CASE_METHOD(Person, "an angle that nothing shows is unknown") {
  set_arm({1, 0, 0, 0}, 0);
  hs::Estimate<double> estimate = estimate_of(body, pose);
  for (const char* name : {"LBigToe", "LSmallToe", "LHeel", "LWrist"}) {
    estimate.evidence[skeleton.find_landmark(name)].views = 0;
  }
  std::string unknown;
  for (const hs::JointAngle& angle : angles.measure(estimate)) {
    if (!angle.known()) unknown += angle.name + ' ';
  }
  CHECK(unknown ==
        "LHip_rotation LAnkle_dorsiflexion LAnkle_inversion LAnkle_rotation LShoulder_rotation "
        "LShoulder_elevation_plane LElbow_flexion RShoulder_rotation RShoulder_elevation_plane ");
  estimate.status = hs::Status::lost;
  CHECK(std::ranges::none_of(angles.measure(estimate), &hs::JointAngle::known));
}

TEST_CASE("a hinge is one angle about its own axis, as sure as its lever makes it") {
  const Point axis =
      normalised(GENERATE(Point{0, 0, 1}, Point{0, -1, 0}, Point{-1, 1, 0}, Point{1, 2, -1}));
  const double turn = GENERATE(-60, 20, 160, 250) * hs::one_degree;
  const double size = GENERATE(1.0, 1000.0);
  hs::BodyPlan plan;
  plan.parts = {{hs::Name("Base"), -1, {}, {}},
                {hs::Name("Turret"), 0, {}, hs::hinge_joint(axis, {-1.2, 4.6})},
                {hs::Name("Tool"), 1, 0.1 * axis, hs::fixed_joint()}};
  plan.landmarks = {{hs::Name("a"), 0, {10, 0, 0}},
                    {hs::Name("b"), 0, {0, 10, 0}},
                    {hs::Name("c"), 0, {-10, -10, 0}},
                    {hs::Name("tip"), 1, 0.1 * hs::perpendicular(axis)}};
  const Body robot = hs::make_body<double>(plan);
  hs::Pose<double> pose = at_rest(robot);
  pose.rotations[1] = hs::turn_about(axis, turn);
  hs::Estimate<double> estimate = estimate_of(robot, pose, size);
  for (int k = 0; k < 3; ++k) estimate.covariances[k] *= 1e-4;
  hs::JointAngles angles(robot.skeleton());
  REQUIRE(angles.measure(estimate).size() == 4);
  CHECK(angles["Turret_angle"].value == Approx(turn));
  CHECK(angles["Turret_angle"].deviation == Approx(std::sqrt(1.5) * 0.005 / 0.1).epsilon(0.02));
}

TEST_CASE("a slide is one length along its own axis") {
  const hs::SlidingJoint rail{{0, -1, 0}, 0, 0.9};
  hs::BodyPlan plan;
  plan.parts = {{hs::Name("Base"), -1, {}, {}},
                {hs::Name("Cart"), 0, {}, rail.prior(), rail.slide()}};
  plan.landmarks = {{hs::Name("a"), 0, {1, 0, 0}},
                    {hs::Name("b"), 0, {0, 1, 0}},
                    {hs::Name("c"), 0, {0, 0, 1}},
                    {hs::Name("hook"), 1, {}}};
  const Body gantry = hs::make_body<double>(plan);
  hs::Pose<double> pose = at_rest(gantry);
  pose.rotations[1] = hs::from_chart((0.7 / rail.slide()) * rail.axis);
  hs::Estimate<double> estimate = estimate_of(gantry, pose);
  for (int k = 0; k < 3; ++k) estimate.covariances[k] *= 1e-4;
  hs::JointAngles angles(gantry.skeleton());
  angles.measure(estimate);
  CHECK(angles["Cart_travel"].value == Approx(-estimate.joints[3].y()));
  CHECK(angles["Cart_travel"].deviation == Approx(std::sqrt(1.5) * 0.005).epsilon(0.02));
}

}  // namespace angles_test
