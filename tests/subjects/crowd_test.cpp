#include "hypersample/capture/crowd.hpp"

#include <functional>
#include <map>

#include "any_tracker.hpp"
#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace crowd_test {

using test::AnyTracker;
constexpr double rate = 25;

/// Somebody who treads at `place(time)` on the floor, and is seen by the views that `seen` allows.
struct Walker {
  std::function<hs::Vec2<double>(double)> place;
  std::function<bool(double, int)> seen = [](double /*time*/, int /*view*/) { return true; };
  float scale = 1;
};

auto standing(double x, double z) {
  return [=](double /*time*/) { return hs::Vec2<double>{x, z}; };
}
auto away(double from, double to) {
  return [=](double time, int /*view*/) { return time < from || time > to; };
}

class Scene {
 public:
  Scene(int views, std::vector<Walker> walkers, const hs::CrowdOptions& options = {})
      : cameras_(simulation::camera_ring(views, 1000, 480)),
        walkers_(std::move(walkers)),
        crowd(
            cameras_, hs::halpe26,
            [this] {
              return test::any_tracker(hs::human_body<float, hs::BodySize{}>(), cameras_,
                                       hs::halpe26);
            },
            options),
        numbers(walkers_.size()) {}

  void run(double seconds) {
    for (; frame_ < seconds * rate; ++frame_) {
      const double time = frame_ / rate;
      simulation::Keypoints detections(cameras_.size());
      std::vector<simulation::Joints> truth(walkers_.size());
      for (std::size_t i = 0; i < walkers_.size(); ++i) {
        const std::size_t w = (i + frame_) % walkers_.size();  // the order says nothing
        truth[w] = show(w, time, detections);
      }
      REQUIRE(!crowd.update(time, detections));
      for (const auto& person : crowd.retired()) retired.push_back(person.number);
      score(truth);
    }
  }

  /// The one number that a walker was tracked under, for at least so many frames.
  int number_of(int walker, int least_frames) {
    CAPTURE(walker);
    REQUIRE(numbers[walker].size() == 1);
    CHECK(numbers[walker].begin()->second >= least_frames);
    return numbers[walker].begin()->first;
  }

 private:
  simulation::Joints show(std::size_t w, double time, simulation::Keypoints& detections) const {
    auto body = simulation::random_body(hs::Random(w), 0.5F);
    const auto shape = body.skeleton().shape;
    body.reshape([&](int k) { return k == 0 ? std::log(walkers_[w].scale) : shape[k].value; });
    const hs::Skeleton<float> skeleton = body.skeleton();
    auto pose = simulation::walking_pose(skeleton, time + 1.3 * static_cast<double>(w));
    const auto [x, z] = hs::cast<float>(walkers_[w].place(time));
    pose.position = {x, pose.position.y, z};
    simulation::HumanKinematics kinematics;
    for (int v = 0; v < std::ssize(cameras_); ++v) {
      if (!walkers_[w].seen(time, v) || hidden(w, time, v)) continue;
      simulation::detect_person(cameras_[v], kinematics.place(skeleton, pose), hs::halpe26, {},
                                hs::Random(w).fork(frame_).fork(v), detections[v]);
    }
    return simulation::joints_of(body, pose);
  }

  [[nodiscard]] bool hidden(std::size_t w, double time, int view) const {
    const auto from_camera = [&](const Walker& walker) {
      const auto [x, z] = hs::cast<float>(walker.place(time));
      return hs::Vec3<float>{x, cameras_[view].position().y, z} - cameras_[view].position();
    };
    const hs::Vec3<float> own = from_camera(walkers_[w]);
    return std::ranges::any_of(walkers_, [&](const Walker& other) {
      const hs::Vec3<float> front = from_camera(other);
      return norm(front) < norm(own) - 0.1F && norm(cross(front, normalised(own))) < 0.15F;
    });
  }

  /// Everybody who is tracked in two views must be on one of the walkers.
  void score(const std::vector<simulation::Joints>& truth) {
    for (const auto& person : crowd.people()) {
      if (person.estimate.status != hs::Status::tracked) continue;
      if (hs::count_views(person.trace.picks) < 2) continue;
      const auto nearest = std::ranges::min_element(truth, {}, [&](const auto& joints) {
        simulation::JointError own;
        own.add_joints(person.estimate.joints, joints);
        return own.millimetres();
      });
      ++numbers[nearest - truth.begin()][person.number];
      error.add_joints(person.estimate.joints, *nearest);
    }
  }

  test::AnyCameras cameras_;
  std::vector<Walker> walkers_;
  int frame_ = 0;

 public:
  hs::Crowd<float, std::function<AnyTracker()>> crowd;
  std::vector<std::map<int, int>> numbers;  ///< per walker, the frames under each number
  std::vector<int> retired;
  simulation::JointError error;
};

TEST_CASE("people of one size keep their numbers through crossings") {
  const auto [people, views] = GENERATE(std::pair{2, 2}, std::pair{3, 3}, std::pair{8, 4});
  CAPTURE(people, views);
  // Lanes 45 cm apart, walked in opposite directions, so that neighbours brush past each other.
  std::vector<Walker> walkers(people);
  for (int w = 0; w < people; ++w) {
    const double lane = 0.45 * (w - (people - 1) / 2.0);
    const double reach = w % 2 == 0 ? 1.3 : -1.3;
    walkers[w].place = [=](double time) {
      return hs::Vec2<double>{reach * std::cos((1 + 0.05 * w) * time), lane};
    };
  }
  Scene scene(views, walkers);
  scene.run(6);
  CHECK(scene.crowd.count() == people);
  for (int w = 0; w < people; ++w) scene.number_of(w, 100);
  CHECK(scene.error.millimetres() < 30);
}

TEST_CASE("people whom one camera each sees make no ghost") {
  const auto only = [](int own) { return [=](double /*time*/, int view) { return view == own; }; };
  Scene scene(3, {{standing(0, 0)}, {standing(1, 0.6), only(0)}, {standing(0.6, -1), only(1)}});
  scene.run(4);
  CHECK(scene.crowd.count() == 1);
  CHECK(scene.number_of(0, 100) == 0);
}

TEST_CASE("one body that is detected twice is one person") {
  const auto cameras = simulation::camera_ring(3);
  const simulation::Take take;
  hs::Crowd crowd(cameras, hs::halpe26, std::function<AnyTracker()>([&] {
                    return test::any_tracker(hs::human_body<float, hs::BodySize{}>(), cameras,
                                             hs::halpe26);
                  }));
  for (int frame = 0; frame < 40; ++frame) {
    auto detections = take.keypoints(frame);
    const auto again = take.keypoints(frame + 1);
    for (int v = 0; v < 3; ++v) std::ranges::copy(again[v], std::back_inserter(detections[v]));
    REQUIRE(!crowd.update(take.time(frame), detections));
  }
  CHECK(crowd.count() == 1);

  CHECK(crowd.update(0, take.keypoints(0)));
  CHECK(crowd.update(1, simulation::Keypoints(2)));
  CHECK(crowd.update(1, simulation::Keypoints(3, {1, 2})));
  CHECK(!crowd.update(take.time(40), take.keypoints(40)));
  CHECK(crowd.people().front().estimate.status == hs::Status::tracked);
}

TEST_CASE("a crowd takes cameras in double, and keypoints as Eigen's matrices") {
  const simulation::Take take;
  hs::Crowd crowd(hs::Rig<double>(take.cameras()), hs::halpe26, std::function<AnyTracker()>([&] {
                    return test::any_tracker(hs::human_body<float, hs::BodySize{}>(),
                                             take.cameras(), hs::halpe26);
                  }));
  std::vector<Eigen::MatrixX3d> detections;
  for (const std::vector<float>& values : take.keypoints(0)) {
    detections.emplace_back(Eigen::Matrix3Xf::Map(values.data(), 3, 26).transpose().cast<double>());
  }
  REQUIRE(!crowd.update(0, detections));
  REQUIRE(crowd.count() == 1);
  simulation::JointError error;
  error.add(crowd.people().front().estimate, take.joints(0));
  CHECK(error.millimetres() < 30);
}

TEST_CASE("two people of one size return to their numbers by their places") {
  Scene scene(3, {{standing(-1, 0.5), away(1, 2.2)}, {standing(1, 0), away(1, 2)}});
  scene.run(3.5);
  CHECK(scene.number_of(0, 50) != scene.number_of(1, 50));
}

TEST_CASE("two people who have changed places return to their numbers by their builds") {
  const auto moves = [](double x) {
    return [=](double time) { return hs::Vec2<double>{time < 4 ? x : -x, 0.4}; };
  };
  Scene scene(3, {{moves(1), away(2, 7), 0.88F}, {moves(-1), away(2, 7), 1.06F}});
  scene.run(8.5);
  CHECK(scene.number_of(0, 75) != scene.number_of(1, 75));
}

TEST_CASE("a stranger gets a new number, and those long gone retire") {
  Scene scene(3, {{standing(1, 0), away(1, 99), 1.05F}, {standing(-1, 0), away(0, 3), 0.8F}},
              {.memory = 3});
  scene.run(3.9);
  CHECK(scene.retired.empty());
  scene.run(5);
  CHECK(scene.number_of(1, 40) == 1);
  CHECK(scene.retired == std::vector{0});
  CHECK(scene.crowd.people().size() == 1);
}

TEST_CASE("somebody who walks towards the only camera that sees them is not doubled") {
  const auto place = [](double time) {
    const double along = std::clamp(time - 1, 0.0, 2.0) - 1;
    return hs::Vec2<double>{along * std::sin(0.3), along * std::cos(0.3)};
  };
  Scene scene(3, {{place, [](double time, int v) { return v == 0 || time < 1 || time > 3; }}});
  scene.run(5);
  CHECK(scene.crowd.count() == 1);
  scene.number_of(0, 60);
}

}  // namespace crowd_test
