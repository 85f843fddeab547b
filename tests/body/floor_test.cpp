#include "hypersample/capture/up_axis.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace floor_test {

using Point = hs::Vec3<double>;
using Turn = hs::Quat<double>;
constexpr double degree = std::numbers::pi / 180;

/// The simulated walk, which has y up, in a world that is `size * (turn * point) + shift`.
struct Scene {
  Turn turn{};
  double size = 1;
  Point shift{};
  Turn lean{};       // of the person alone
  double slope = 0;  // of the ground, along x
  bool walks = true;

  [[nodiscard]] Point up() const { return turn * Point{0, 1, 0}; }

  template <class Finder>
  void add_poses(Finder& finder) const {
    const simulation::Take take({.rate = 10, .shape_spread = 0});
    hs::Random random(3);
    for (int frame = 0; frame < 50; ++frame) {
      const int shown = walks ? frame : 0;
      const double rise = slope * take.pose(shown).position.x;
      std::vector<Eigen::Vector3d> joints;
      for (const Eigen::Vector3f& joint : take.joints(shown)) {
        const Point own = lean * hs::AnyVec3<double>(joint) + Point{0, rise, 0};
        joints.push_back(to_eigen(size * (turn * (own + 0.01 * random.normal3<double>())) + shift));
      }
      finder.add_pose(take.body().skeleton(), joints, take.time(frame));
    }
  }

  [[nodiscard]] std::optional<hs::Floor> vertical() const {
    hs::UpAxisFinder finder;
    for (const auto& camera : simulation::camera_ring(3, 64, 48)) {
      hs::Camera<double> moved = camera.cast<double>();
      moved.rotation = moved.rotation * inverse(turn).matrix();
      finder.add_camera(moved);
    }
    add_poses(finder);
    return finder.vertical();
  }
};

double tilt(const std::optional<hs::Floor>& floor, const Point& up) {
  return floor ? std::atan2(norm(cross(floor->up, up)), dot(floor->up, up)) / degree : 180;
}

TEST_CASE("the floor is found from joints alone, in any frame and unit") {
  hs::Random random(GENERATE(range(0, 6)));
  const Scene scene{hs::from_chart(2.0 * random.normal3<double>()), GENERATE(1.0, 1000.0),
                    1e6 * random.normal3<double>()};
  hs::FloorFinder finder;
  CHECK(!finder.floor());
  scene.add_poses(finder);
  const hs::Floor floor = finder.floor().value_or(hs::Floor{});
  CHECK(tilt(floor, scene.up()) < 1);
  CHECK(std::abs(floor.level.value_or(1e9) - dot(floor.up, scene.shift)) < 0.03 * scene.size);
}

TEST_CASE("a tilted world is set upright, as is a camera's frame") {
  const Turn turn = hs::turn_about(normalised(Point{1, 0, 2}), GENERATE(10, 22, 45, 120) * degree);
  const Turn camera = hs::AnyQuat<double>(to_eigen(simulation::camera_ring(3, 64, 48)[0].rotation));
  const bool walks = GENERATE(true, false);
  for (const Scene& scene : {Scene{.turn = turn}, Scene{.turn = camera, .walks = walks}}) {
    CHECK(tilt(scene.vertical(), scene.up()) < 2);
  }
}

TEST_CASE("a ramp, stairs or a leaning person do not tilt a world that has a vertical axis") {
  const Turn leaning = hs::turn_about(Point{1, 0, 0}, 20 * degree);
  for (const Scene& scene : {Scene{}, Scene{.slope = 0.1}, Scene{.slope = 0.6},
                             Scene{.lean = leaning, .walks = false}}) {
    const hs::Floor floor = scene.vertical().value_or(hs::Floor{});
    CHECK((floor.up.y == 1 && !floor.level));
  }
}

TEST_CASE("two level cameras outweigh somebody who stoops and whose legs are not seen") {
  const simulation::Take take({.cameras = 2});
  const hs::Skeleton<float> skeleton = take.body().skeleton();
  const double heading = GENERATE(range(0, 8)) * 45 * degree;
  const Turn stoop = hs::turn_about(Point{std::cos(heading), 0, std::sin(heading)}, 40 * degree);
  hs::FloorFinder finder;
  for (const auto& camera : take.cameras()) finder.add_camera(camera);
  std::vector<Eigen::Vector3d> joints;
  for (const Eigen::Vector3f& joint : take.joints(0))
    joints.push_back(to_eigen(stoop * hs::AnyVec3<double>(joint)));
  joints[skeleton.find_landmark("LAnkle")].setConstant(NAN);
  finder.add_pose(skeleton, joints, 0);
  CHECK(tilt(finder.floor(), {0, 1, 0}) < 2);
}

TEST_CASE("somebody who lies down is not stood up") {
  const Scene scene{.lean = hs::turn_about(Point{1, 0, 0}, 90 * degree), .walks = false};
  CHECK(!scene.vertical());
}

}  // namespace floor_test
