#include "hypersample/capture/crowd.hpp"

#include <functional>
#include <map>
#include <set>

#include "any_tracker.hpp"
#include "hypersample/capture/diagnosis.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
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

auto crowd_of(const test::AnyCameras& cameras, const test::AnyCameras& trackers_cameras,
              const hs::KeypointLayout& trackers_layout) {
  const std::function<AnyTracker()> make = [=] {
    return test::any_tracker(hs::human_body<float, hs::BodySize{}>(), trackers_cameras,
                             trackers_layout);
  };
  return hs::Crowd(cameras, hs::halpe26, make);
}

/// A tracker that takes on whoever it is given. A real one may need a second frame to start.
struct Willing {
  [[nodiscard]] auto skeleton() const { return body.skeleton(); }
  static AnyTracker::Output update(double /*time*/, const simulation::Keypoints& /*frame*/) {
    AnyTracker::Output estimate;
    estimate.status = hs::Status::tracked;
    estimate.joints.assign(hs::human_size.landmarks, Eigen::Vector3f::Zero());
    return estimate;
  }

  simulation::HumanBody body = hs::human_body();
};

/// One frame of up to four people on a circle. The last view also shows a bystander. Sides are
/// often swapped, and each view lists its people in an order of its own.
struct Gathering {
  Gathering(int views, hs::Random random)
      : cameras(simulation::camera_ring(views, 1000, 480)), frame(views) {
    const int count = 1 + random.below(4);
    picks.assign(count, hs::Picks(views, -1));
    const float turn = 6.28F * random.uniform<float>();
    for (int person = 0; person <= count; ++person) {
      const auto body = simulation::random_body(random.fork(person), 1);
      auto pose = simulation::walking_pose(body.skeleton(), 20 * random.uniform<double>());
      const float angle = turn + 1.25F * static_cast<float>(person);
      const float radius = 0.7F + 0.6F * random.uniform<float>();
      pose.position = {radius * std::cos(angle), pose.position.y, radius * std::sin(angle)};
      joints.push_back(simulation::joints_of(body, pose));
      simulation::HumanKinematics kinematics;
      const auto skeleton = body.skeleton();
      for (int v = person < count ? 0 : views - 1; v < views; ++v) {
        std::vector<float> seen;
        simulation::detect_person(cameras[v], kinematics.place(skeleton, pose), hs::halpe26,
                                  {.swap_chance = 0.2F}, random.fork(person).fork(v), seen);
        const int place = random.below(static_cast<int>(frame[v].size() / seen.size()) + 1);
        frame[v].insert(frame[v].begin() + place * std::ssize(seen), seen.begin(), seen.end());
        for (hs::Picks& other : picks) other[v] += other[v] >= place ? 1 : 0;
        if (person < count) picks[person][v] = place;
      }
    }
  }

  /// The picks of the person whose joints lie nearest to `points`, which may be NaN.
  [[nodiscard]] hs::Picks nearest(const hs::Points<float>& points) const {
    const auto body = hs::human_body();
    const auto found = std::ranges::min_element(joints, {}, [&](const simulation::Joints& own) {
      return hs::mean_distance(body.skeleton(), points, own);
    });
    return picks.at(found - joints.begin());
  }

  [[nodiscard]] std::vector<hs::Picks> detected() const {
    hs::KeypointCue cue(cameras, hs::halpe26);
    std::vector<std::pair<int, int>> places;  // of the cue's members: view and person
    for (int v = 0; v < std::ssize(frame); ++v) {
      for (int i = 0; i < std::ssize(frame[v]) / (3 * hs::halpe26.size()); ++i)
        places.emplace_back(v, i);
    }
    std::vector<hs::Picks> people;
    for (const hs::Candidate& candidate : cue.find(frame, {})) {
      if (candidate.viewpoint) continue;
      hs::Picks& own = people.emplace_back(frame.size(), -1);
      for (const int member : candidate.members) own[places[member].first] = places[member].second;
    }
    return people;
  }

  [[nodiscard]] std::vector<hs::Picks> in_crowd() const {
    hs::Crowd crowd(
        cameras, hs::halpe26, [] { return Willing{}; }, hs::CrowdOptions{.probation = 0});
    REQUIRE(!crowd.update(0, frame));
    std::vector<hs::Picks> people;
    for (const auto& person : crowd.people()) people.push_back(person.trace.picks);
    return people;
  }

  /// With the calibration in another unit.
  [[nodiscard]] hs::Picks located(float unit) const {
    test::AnyCameras scaled;
    for (const auto& camera : cameras) scaled.push_back(camera.cast<float>(unit));
    hs::KeypointLikelihood likelihood(scaled, hs::halpe26);
    const auto body = hs::human_body();
    const auto skeleton = body.skeleton();
    hs::Points<float> points;
    for (const auto& point : likelihood.locate(frame, {&skeleton, {}, {}}))
      points.emplace_back(point / unit);
    REQUIRE(!points.empty());
    return nearest(points);
  }

  /// Of the one person by whom the cameras are judged.
  [[nodiscard]] hs::Picks diagnosed() const {
    const auto body = hs::human_body();
    const auto read = [&](int view, int /*frame*/) -> auto& { return frame[view]; };
    hs::detail::Scene scene = hs::detail::keypoint_scene(
        cameras, body.skeleton(), hs::halpe26, {rate, std::vector(frame.size(), 1), read});
    hs::Picks own(frame.size(), -1);
    for (const auto& member : hs::detail::RigProbe(scene, 0, 0).members) {
      const auto ray = std::ranges::max(member.rays, {}, &hs::Sighting<double>::precision);
      const auto pixel = hs::cast<float>(scene.camera(member.view).to_pixel(ray.direction));
      const std::vector<float>& seen = frame[member.view];
      for (int i = 0; i < std::ssize(seen); i += 3) {
        if (std::hypot(pixel.x - seen[i], pixel.y - seen[i + 1]) < 0.02F)
          own[member.view] = i / (3 * hs::halpe26.size());
      }
    }
    return own;
  }

  test::AnyCameras cameras;
  simulation::Keypoints frame;
  std::vector<simulation::Joints> joints;  ///< the bystander's last
  std::vector<hs::Picks> picks;            ///< of everybody else
};

TEST_CASE("the tracker, the crowd, the detector and the diagnosis find the same people") {
  const int views = GENERATE(2, 3, 5);
  const int seed = GENERATE(range(0, 20));
  CAPTURE(views, seed);
  const Gathering gathering(views, hs::Random(seed).fork(views));
  const std::vector<hs::Picks> people = gathering.detected();
  REQUIRE(std::set(people.begin(), people.end()) ==
          std::set(gathering.picks.begin(), gathering.picks.end()));
  CHECK(gathering.in_crowd() == people);
  CHECK(gathering.located(1) == people[0]);
  CHECK(gathering.located(1000) == people[0]);
  CHECK(std::ranges::count(people, gathering.diagnosed()) == 1);
}

TEST_CASE("a detector's faint guesses at hidden limbs do not keep views from agreeing") {
  hs::Random random(GENERATE(range(0, 10)));
  Gathering gathering(3, random);
  for (std::vector<float>& view : gathering.frame) {
    for (std::size_t i = 0; i < view.size(); i += 3) {
      const std::string_view name = hs::halpe26.points[i / 3 % hs::halpe26.size()];
      const auto is = [&](std::string_view joint) { return name.ends_with(joint); };
      if (!std::ranges::any_of(std::array{"Elbow", "Wrist", "Knee", "Ankle", "Toe", "Heel"}, is))
        continue;
      view[i] += 30 * random.normal<float>();
      view[i + 1] += 30 * random.normal<float>();
      view[i + 2] = 0.15F;
    }
  }
  CHECK(std::ranges::is_permutation(gathering.in_crowd(), gathering.picks));
}

TEST_CASE("a crowd refuses what its trackers would, before anybody is in view") {
  const simulation::Take take;
  const test::AnyCameras& cameras = take.cameras();
  auto few_cameras = crowd_of(cameras, {cameras[0], cameras[1]}, hs::halpe26);
  auto other_layout = crowd_of(cameras, cameras, hs::coco17);
  for (auto* crowd : {&few_cameras, &other_layout}) {
    const hs::Error error = crowd->update(0, simulation::Keypoints(3));
    CHECK(error);
    // The same time is not refused as too early, for the first call changed nothing.
    CHECK(crowd->update(0, take.keypoints(0)).message == error.message);
    CHECK(crowd->people().empty());
  }
}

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
  auto crowd = crowd_of(cameras, cameras, hs::halpe26);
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
