// Calibrates cameras from the keypoints of a person who moves about before them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "hypersample/capture/detail/calibration/growth.hpp"
#include "hypersample/capture/detail/calibration/stage.hpp"
#include "hypersample/capture/detail/calibration/stature.hpp"
#include "hypersample/capture/diagnosis.hpp"

namespace hypersample {

struct CalibrationOptions {
  double height = human_height;  ///< metres, of the person who moves most
  bool known_lenses = false;     ///< if not, only the cameras' sizes count
};

struct CalibratedCamera {
  int view = 0;           ///< its place among those given
  Camera<double> camera;  ///< in metres, with the floor at z = 0 and +z up
  Clock clock{};          ///< against the frames of one of the cameras, as a rule the first
  /// Root mean square errors against the person: in radians, in metres, and as a share of the
  /// focal length.
  double turn_deviation = 0, shift_deviation = 0, focal_deviation = 0;
  double miss = 0;  ///< the keypoints' median residual, in metres at the person
};

struct SelfCalibration {
  /// In the footage's order. A camera whose people fit no other's is left out.
  std::vector<CalibratedCamera> cameras{};
  Error error{};            ///< why there are none, and what to record instead; its index is a view
  bool sees_floor = false;  ///< if not, the floor is where a standing person's would be
};

namespace detail::calibration {

inline SelfCalibration conclude(const RigFit& rig, double height, double frame_rate) {
  // Real detectors also err by the side from which they see a person, which the fit cannot tell.
  constexpr double margin = 1.5;
  // A lens's centre is taken as the image's, and this share of its width off would pass for a turn.
  constexpr double off_centre = 0.015;
  // The preset stands in shoes, and people state their height with or without.
  constexpr double half_a_sole = 0.01;
  const PlacedView first =
      std::ranges::min(rig.views, {}, [](const PlacedView& view) { return view.reel->view; });
  const double size = measure_size(rig);
  const double scale = height / (human_height - half_a_sole) / size;
  FloorFinder finder;
  for (const PlacedView& view : rig.views) finder.add_camera(view.camera);
  std::vector<TimedPose> poses;
  poses.reserve(rig.result.points.size());
  for (int m = 0; const auto& points : rig.result.points)
    poses.push_back({rig.bundle.moments[m++].time, points});
  const Stage stage(finder, poses, first.camera, size);
  SelfCalibration result{.sees_floor = stage.sees_floor};
  for (int i = 0; const PlacedView& view : rig.views) {
    const Camera<double> camera = stage.place(view.camera, scale);
    const LinearClock clock = view.clock.after(first.clock.inverse());
    const AdjustedCamera& found = rig.result.cameras[i];
    const double focal = rig.result.covariance_of(i++)(CameraValue::focal, CameraValue::focal);
    const double aim = view.reel->known_lens ? 0 : off_centre * camera.width / camera.focal.x;
    result.cameras.push_back({view.reel->view,
                              camera,
                              {frame_rate * clock.offset, clock.rate},
                              std::hypot(margin * found.turn_deviation, aim),
                              margin * scale * found.shift_deviation,
                              margin * std::sqrt(focal),
                              scale * found.miss});
  }
  sort_by(result.cameras, &CalibratedCamera::view);
  return result;
}

/// One view gives a person's distance to a few percent, by their size, and so a rough floor.
inline SelfCalibration place_alone(const Reel& reel, double height) {
  constexpr double foot_noise = 0.15;  // legs
  constexpr double usual_tilt = 0.06;  // rad: what is left of the vertical's error
  const std::vector<TimedPose> poses =
      reel.lanes.empty() ? std::vector<TimedPose>() : poses_of(reel.lanes[0]);
  if (poses.empty())
    return {.error = {"it shows nobody's head and shoulders, or trunk, for three frames"}};
  FloorFinder finder(foot_noise);
  finder.add_camera(reel.lens);
  const Stage stage(finder, poses, reel.lens, 1);
  const Camera<double> camera = stage.place(reel.lens, height / human_height);
  return {.cameras = {{.camera = camera,
                       .turn_deviation = usual_tilt,
                       .shift_deviation = usual_tilt * norm(camera.translation),
                       .focal_deviation = reel.known_lens ? 0 : focal_spread}},
          .sees_floor = stage.sees_floor};
}

/// With the cameras on the lesser side of the mirror.
inline Error find_mirrored(std::span<const PlacedView> views) {
  const auto mirrored = [](const PlacedView& view) {
    return view.reel->reading == Reading::mirrored;
  };
  const auto count = std::ranges::count_if(views, mirrored);
  if (count == 0) return {};
  const auto odd =
      2 * count > std::ssize(views) ? views.begin() : std::ranges::find_if(views, mirrored);
  return {
      "it and another camera see mirror images of each other: flip the mirrored video, as a "
      "phone's front camera records it, and detect its keypoints again",
      odd->reel->view};
}

struct Attempt {
  SelfCalibration result;
  bool strays = false;  ///< some camera does not keep to a linear clock
};

inline Attempt calibrate_from(Reels reels, double height, double frame_rate) {
  constexpr double loosest_turn = 8 * std::numbers::pi / 180;
  constexpr Error too_still{
      "nobody moves enough to calibrate from: record one person who walks about the whole space "
      "for 20 seconds, turning and swinging their arms, in full view of the cameras"};
  constexpr Error unrelated{
      "no two cameras show the same movement: check that they are of one take and start within a "
      "minute, and record one person who walks about for 20 seconds, in full view of the cameras"};
  if (reels.size() == 1) return {place_alone(reels(0), height)};
  int lively = 0;
  for (int view = 0; view < reels.size(); ++view)
    lively += reels(view).film.shows_movement() ? 1 : 0;
  if (lively == 0) return {{.error = too_still}};
  RigFit rig{RigGrowth(reels).grow()};
  if (rig.views.size() < 2) return {{.error = unrelated}};
  if (const Error error = find_mirrored(rig.views)) return {{.error = error}};
  polish(rig);
  SelfCalibration result = conclude(rig, height, frame_rate);
  std::erase_if(result.cameras, [](const CalibratedCamera& found) {
    return !(found.turn_deviation < loosest_turn) || found.camera.validate();
  });
  if (result.cameras.size() < 2) return {{.error = too_still}};
  bool strays = false;
  for (int view = 0; view < std::ssize(rig.views); ++view) strays |= rig.strays_in_time(view);
  return {result, strays};
}

/// The fit's clocks are linear, so frames that a camera has lost bend its pose a little. The
/// cameras are good enough to find such breaks by, and `fit(footage)` is then given footage without
/// them.
inline SelfCalibration mend_breaks(SelfCalibration first, const KeypointLayout& layout,
                                   const KeypointFootage& footage, auto fit) {
  std::vector<Camera<double>> cameras(footage.frames.size(), first.cameras[0].camera);
  std::vector<int> views;
  for (const CalibratedCamera& own : first.cameras)
    cameras[views.emplace_back(own.view)] = own.camera;
  Scene scene = keypoint_scene(cameras, calibrating_body.skeleton(), layout, footage);
  set_clocks(scene, views);
  if (std::ranges::all_of(views, [&](int view) { return scene.clock(view).skips.empty(); }))
    return first;
  KeypointFootage whole{footage.rate, std::vector(cameras.size(), scene.instants()),
                        [&](int view, int at) { return scene.at(view, at, scene.clock(view)); }};
  whole.taken = [&](int view, int at) {
    return scene.at(view, at, scene.clock(view)).empty() ? std::nullopt : std::optional(1.0 * at);
  };
  SelfCalibration second = fit(whole).result;
  if (second.cameras.size() < first.cameras.size()) return first;
  for (CalibratedCamera& own : second.cameras) own.clock = scene.clock(own.view);
  return second;
}

inline Error check(std::span<const Camera<double>> cameras, const KeypointLayout& layout,
                   const KeypointFootage& footage, const CalibrationOptions& options) {
  constexpr std::size_t most_views = 32;
  if (cameras.empty()) return {"there is no camera"};
  if (cameras.size() > most_views) return {"calibrating from a person takes 32 cameras at most"};
  if (footage.frames.size() != cameras.size() || !footage.read)
    return {"the footage is not of as many cameras as are given"};
  if (!(footage.rate > 0 && footage.rate < 1e6)) return {"the frame rate is not a positive number"};
  if (!(options.height > 0 && std::isfinite(options.height)))
    return {"the height is not a positive number"};
  if (std::ranges::any_of(std::span(view_points).first(2),
                          [&](auto name) { return layout.find(name) < 0; })) {
    return {"the keypoints are not a person's, and only a person can be calibrated from"};
  }
  for (int view = 0; const Camera<double>& camera : cameras) {
    if (const Error error = first_lens(camera, options.known_lenses).validate())
      return {error.message, view};
    ++view;
  }
  return {};
}

}  // namespace detail::calibration

/// The cameras' poses are ignored. They may start a minute apart, differ in rate and lose frames.
/// It uses 150 seconds at most, where people move most. A single camera gets only its tilt and its
/// height above the floor.
inline SelfCalibration calibrate(std::span<const Camera<double>> cameras,
                                 const KeypointLayout& layout, const KeypointFootage& footage,
                                 const CalibrationOptions& options = {}) {
  namespace steps = detail::calibration;
  if (const Error error = steps::check(cameras, layout, footage, options)) return {.error = error};
  const steps::SketchReader reader(layout);
  const auto fit = [&](const KeypointFootage& own) {
    return steps::calibrate_from({cameras, options.known_lenses, own, reader}, options.height,
                                 footage.rate);
  };
  steps::Attempt best;
  KeypointFootage best_stretch;
  for (const double start : steps::stretch_starts(footage, reader)) {
    const KeypointFootage stretch = steps::stretch_of(footage, start);
    steps::Attempt own = fit(stretch);
    const std::size_t placed = own.result.cameras.size();
    if (best.result.cameras.empty() || placed > best.result.cameras.size())
      best = std::move(own), best_stretch = stretch;
    if (placed == cameras.size()) break;
  }
  return best.strays ? steps::mend_breaks(best.result, layout, best_stretch, fit) : best.result;
}

}  // namespace hypersample
