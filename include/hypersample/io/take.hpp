// A recording made ready for a tracker or a detector: its files opened, its conventions worked out
// and its cameras put right.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/body/scaling.hpp"
#include "hypersample/camera/ground.hpp"
#include "hypersample/capture/diagnosis.hpp"
#include "hypersample/capture/origin.hpp"
#include "hypersample/capture/size_in_masks.hpp"
#include "hypersample/capture/units.hpp"
#include "hypersample/capture/up_axis.hpp"
#include "hypersample/io/body_file.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/detail/body/learned.hpp"
#include "hypersample/io/detail/recording/mask_feed.hpp"
#include "hypersample/io/detail/recording/vertical.hpp"
#include "hypersample/io/initial_pose.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/mask_source.hpp"
#include "hypersample/io/take_options.hpp"

namespace hypersample::io {

/// The body, the cameras and the initial joints are in the tracker's unit: metres for a person,
/// while any other body is scaled to a person's size.
class Take {
 public:
  using Say = std::function<void(const std::string&)>;

  /// `say` is given a line for each thing that is worked out, left out or corrected.
  explicit Take(
      TakeOptions options, Say say = [](const std::string& /*line*/) {})
      : options_(std::move(options)),
        say_(std::move(say)),
        calibration_(options_.cameras.empty() ? read_calibration(options_.calibration, unposed_)
                                              : options_.cameras),
        recording_(calibration_, options_.folders, options_.fps),
        body_(options_.body.empty() ? human_body<float, BodySize{}>() : read_body(options_.body)) {
    for (const auto& name : unposed_) say_("camera " + name + " has no pose and is left out");
    recording_.keep_frames(options_.frames);
    for (const std::string& line : detail::split(recording_.description(), '\n')) say_(line);
    find_fps();
    move_origin();
    corrections_ = hypersample::detail::no_corrections(recording_.cameras());
    frame_count_ = recording_.frame_count();
    if (!options_.folders.keypoints.empty()) open_keypoints();
    if (learns_body_) learn_own_body();
    if (!options_.folders.masks.empty() ||
        (!options_.folders.backgrounds.empty() && !options_.stills)) {
      open_masks();
    }
    for (const auto& view : recording_.views()) up_finder_.add_camera(view.camera);

    std::optional<InitialPose<float>> initial;
    if (!options_.initial_pose.empty())
      initial = read_initial_pose(options_.initial_pose, body_.skeleton());
    scaling_ = find_scaling(initial);
    if (body_.fitted() && !scaling_.units_agree) {
      say_("the saved body is of another size or unit, so the body's bones are fitted anew");
    }
    body_ = scaling_.for_tracking(body_);
    if (!initial) return;
    initial_joints_ = initial->in({initial->upright ? up() : World{}.up, scaling_.world});
    for (Eigen::Vector3f& joint : initial_joints_)
      joint *= initial->upright ? static_cast<float>(scaling_.body) : 1;
  }
  Take(const Take&) = delete;
  Take& operator=(const Take&) = delete;

  [[nodiscard]] const Recording& recording() const { return recording_; }
  /// Of the timeline, on which every camera's frames are laid.
  [[nodiscard]] int frame_count() const { return frame_count_; }
  /// Per view: whether it is left out, what is corrected, and `remarks` that say so.
  [[nodiscard]] const std::vector<CameraCorrection>& corrections() const { return corrections_; }
  /// Where the cameras' origin is in the calibration. It is zero unless that is very far away.
  [[nodiscard]] const Vec3<double>& origin() const { return origin_; }
  /// Every camera that was given, in its frame and unit, with the corrected poses.
  [[nodiscard]] Calibration calibration() const {
    Calibration all = calibration_;
    for (const Recording::View& view : recording_.views())
      *std::ranges::find(all, view.name, &NamedCamera::name) = {
          view.name, with_origin(view.camera, -1.0 * origin_), view.sized};
    return all;
  }
  /// NaN for stills that do not tell it.
  [[nodiscard]] double fps() const { return fps_; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] const Body<float>& body() const { return body_; }
  /// One per view, corrected. Those that are left out are as given.
  [[nodiscard]] std::vector<Camera<float>> cameras() const {
    return recording_.cameras<float>(scaling_.world);
  }
  [[nodiscard]] const KeypointLayout& layout() const { return layout_; }
  /// Empty without an initial pose.
  [[nodiscard]] const std::vector<Eigen::Vector3f>& initial_joints() const {
    return initial_joints_;
  }

  /// Corrected. Both hold until the next call, and are quickest with rising frames.
  const KeypointFrame& keypoints(int frame) {
    if (!corrected_) throw std::logic_error("the take has no keypoints");
    return frame < std::ssize(kept_) ? kept_[frame] : (*corrected_)(frame);
  }
  /// The same, but a camera that is left out has its keypoints as filmed: to show, not to track.
  KeypointFrame all_keypoints(int frame) {
    KeypointFrame views = keypoints(frame);
    for (int view = 0; keypoints_ && view < std::ssize(views); ++view) {
      if (!corrections_[view].left_out || frame >= recording_.frame_count()) continue;
      const std::span<const float> filmed = keypoints_->read(view, frame);
      views[view].assign(filmed.begin(), filmed.end());
    }
    return views;
  }
  /// From now on, no keypoints are interpolated from a later instant's.
  void stay_online() {
    if (corrected_) corrected_->stay_online();
  }
  /// As `keypoints`, for a caller that goes through the frames from the first, and then again. It
  /// keeps the first 256 MB of them, unless they come from tables, which are in memory already.
  const KeypointFrame& keep_keypoints(int frame) {
    const KeypointFrame& views = keypoints(frame);
    const bool tables = static_cast<bool>(recording_.views().front().keypoints.table);
    if (tables || frame != std::ssize(kept_) || kept_bytes_ > 256 << 20) return views;
    for (const auto& view : views) kept_bytes_ += view.size() * sizeof(float);
    return kept_.emplace_back(views);
  }
  /// What the conventions were worked out from.
  [[nodiscard]] const KeypointSample& sample() const { return sample_; }
  const std::vector<MaskView>& masks(int frame) {
    if (!masks_) throw std::logic_error("the take has neither masks nor backgrounds");
    return masks_->read(frame);
  }
  /// Reads as `ImageSource` does, with the corrections.
  [[nodiscard]] detail::PixelSource<Rgb> images(int threads = 1) const {
    return detail::corrected_source(recording_,
                                    detail::view_readers<Rgb>(recording_, &Recording::View::images),
                                    corrections_, threads);
  }

  /// The floor is taken to pass through the origin, if it is clear which way is up. A start from
  /// masks alone needs to know that.
  [[nodiscard]] Ground ground() const {
    if (options_.up) return {cast<float>(*options_.up)};
    const auto axis = up_finder_.axis();
    const auto from_below = [&](const NamedCamera& view) {
      return looks_from_below(view.camera, axis.value().direction);
    };
    const bool clear = axis && std::ranges::none_of(recording_.views(), from_below);
    if (!keypoints_ && initial_joints_.empty()) {
      if (!clear) throw unclear_up();
      if (!std::exchange(said_up_, true)) say_(joined("up axis, by the cameras: ", axis->name));
    }
    return clear ? Ground{cast<float>(axis->direction)} : Ground{.level = std::nullopt};
  }

  /// A tracked pose, as evidence for `up`. A joint that was not seen is NaN.
  void see(std::span<const Eigen::Vector3f> joints, double time = 0) {
    up_finder_.add_pose(body_.skeleton(), joints, time);
  }

  /// Settles the vertical on the first call, from the cameras and the poses seen so far.
  Vec3<double> up() {
    if (!vertical_) vertical_ = detail::settled_vertical(up_finder_, options_.up, say_);
    if (!vertical_) throw unclear_up();
    if (!vertical_->level) options_.up = vertical_->up;
    return vertical_->up;
  }

  /// For `World::floor`: zero, unless `up` had to find a vertical that is none of the world's axes.
  [[nodiscard]] double floor() const {
    return vertical_.value_or(Floor{}).level.value_or(0) / scaling_.world;
  }

  /// The true length of the calibration's unit, if that is settled. Tracking does without it.
  [[nodiscard]] std::optional<double> unit() const { return unit_; }
  /// The same, or it throws.
  [[nodiscard]] double metres_per_unit() const {
    if (unit_) return *unit_;
    throw OptionNeeded(options_.calibration, "its unit is unclear, and so the subject's true size",
                       "metres_per_unit");
  }

 private:
  [[nodiscard]] OptionNeeded unclear_up() const {
    return {options_.calibration, "which way is up is unclear", "up"};
  }

  void find_fps() {
    const std::optional<double> fps = recording_.fps();
    if (!fps && options_.stills) return;
    if (!fps)
      throw OptionNeeded(recording_.paths().front(), "numbered frames do not tell their rate",
                         "fps");
    fps_ = *fps;
    if (!options_.fps) say_(joined("frames per second, by the videos: ", fps_));
  }

  void move_origin() {
    origin_ = near_origin(recording_.cameras());
    if (norm(origin_) == 0) return;
    if (options_.stills || !options_.initial_pose.empty())
      throw FileError(options_.calibration,
                      "its origin is too far from the cameras; move it near them");
    for (std::size_t view = 0; view < recording_.views().size(); ++view)
      recording_.set_camera(view, with_origin(recording_.views()[view].camera, origin_));
    const Vec3<long long> round = map(origin_, [](double place) { return std::llround(place); });
    say_(joined("the origin is far from the cameras; all but the pose CSV is relative to (",
                round.x, ", ", round.y, ", ", round.z, ')'));
  }

  /// Of the input in `folder`, whose views have so many `frames`.
  void adopt(const Diagnosis& diagnosis, const Path& folder, std::span<const int> frames) {
    if (diagnosis.refused()) throw FileError(folder, diagnosis.refusal);
    for (const std::string& note : diagnosis.notes) say_(note);
    corrections_ = diagnosis.corrections;
    for (std::size_t view = 0; view < corrections_.size(); ++view) {
      recording_.set_camera(view, corrections_[view].camera);
      if (!corrections_[view].clock().is_identity())
        frame_count_ = timeline_length(corrections_, frames);
    }
  }

  /// Keypoints tell more, so with them the masks are taken to share their faults.
  void open_masks() {
    detail::MaskFeed& feed = masks_.emplace(recording_, options_.threads, say_);
    if (!keypoints_ && !options_.stills) {
      const MaskFootage footage = feed.footage(fps_);
      adopt(diagnose(recording_.cameras(), footage,
                     {recording_.camera_names(), options_.keep_calibration}),
            std::max(options_.folders.masks, options_.folders.images), footage.frames);
    }
    feed.correct(corrections_);
  }

  /// A few names in common, among many on both sides, are chance.
  void check_names(const Skeleton<float>& skeleton) const {
    const auto met = std::ranges::count_if(
        layout_.points, [&](auto name) { return skeleton.find_landmark(name) >= 0; });
    if (met >= 8 || (met >= 3 && 2 * met > std::min(layout_.size(), skeleton.landmark_count())))
      return;
    const std::string cause =
        joined("its points are not named as the body's landmarks",
               met > 0 ? joined(", but for ", met, " of ", layout_.size()) : "");
    if (options_.stills) throw FileError(options_.folders.keypoints, cause);
    throw OptionNeeded(options_.folders.keypoints, cause, "body");
  }

  void open_keypoints() {
    // The trackers would say so too, but only after the diagnosis.
    if (recording_.views().size() > 32)
      throw FileError(options_.calibration, "there are more than 32 cameras");
    KeypointSource& source =
        keypoints_.emplace(recording_, options_.layout, KeypointSource::first_that_fits);
    learns_body_ = options_.body.empty() && !source.names().empty() &&
                   !detail::names_a_person(source.layout_for(body_.skeleton()), body_.skeleton());
    if (learns_body_) body_ = detail::formless_body(source.names(), recording_, options_);
    const Skeleton<float> skeleton = body_.skeleton();
    constexpr double usual_rate = 30;  // it only sets how far a time offset is looked for
    const KeypointFootage footage =
        detail::keypoint_footage(recording_, source, std::isnan(fps_) ? usual_rate : fps_);
    sample_ = sample_keypoints(footage);
    layout_ = detail::settle_layout(source, options_, skeleton, sample_);
    say_(joined("keypoint layout: ", layout_.name));
    check_names(skeleton);

    adopt(diagnose(recording_.cameras(), skeleton, layout_, footage,
                   {recording_.camera_names(), options_.keep_calibration}),
          options_.folders.keypoints, footage.frames);
    corrected_.emplace(footage, corrections_, skeleton, layout_);
  }

  void learn_own_body() {
    const auto learned = learn_body(recording_.cameras<float>(), layout_, frame_count_, fps_,
                                    [&](int frame) -> auto& { return keypoints(frame); });
    if (!learned) throw FileError(options_.folders.keypoints, learned.error().message);
    body_ = *learned;
    say_(detail::learned_note(body_.skeleton(), layout_));
  }

  Scaling find_scaling(const std::optional<InitialPose<float>>& initial) {
    if (learns_body_) return scaling_for(body_, 1);
    if (options_.metres_per_unit && options_.body.empty()) return {1, *options_.metres_per_unit};
    const std::optional<float> size = measure(initial);
    // Masks only tell a person's rough size, which settles the unit and no more.
    if (size && !options_.body.empty() && (keypoints_ || initial)) {
      const Scaling scaling = scaling_for(body_, *size);
      if (!unit_ && scaling.units_agree && is_in_metres(options_.body, body_))
        unit_ = scaling.world / scaling.body;
      return scaling;
    }
    LengthUnit unit{{}, options_.metres_per_unit.value_or(1)};
    if (size && !options_.metres_per_unit) {
      unit = unit_for(*size);
      say_(joined("unit, by the person's size: ",
                  unit.name.empty() ? "none of m, cm or mm" : unit.name));
    } else if (!options_.metres_per_unit) {
      auto found = initial ? initial->unit_in_view(recording_.cameras(), up()) : std::nullopt;
      if (recording_.views().size() == 1 || options_.stills)
        found = unit_by_distance(recording_.views()[0].camera);
      if (!found)
        throw OptionNeeded(options_.calibration, "its unit is unclear", "metres_per_unit");
      unit = *found;
      say_(joined("unit, by where the cameras are: ", unit.name));
    }
    if (!unit.name.empty()) unit_ = unit.metres;
    return options_.body.empty() ? Scaling{1, unit.metres} : scaling_for(body_, 1 / unit.metres);
  }

  /// The subject's size relative to the body, in the calibration's unit, if the input can tell.
  std::optional<float> measure(const std::optional<InitialPose<float>>& initial) {
    if (initial && !initial->upright) return initial->size;
    if (recording_.views().size() < 2 || (!keypoints_ && (initial || !masks_))) return std::nullopt;
    const auto cameras = recording_.cameras<float>();
    const int frames = frame_count_;
    const std::optional<float> size =
        keypoints_
            ? subject_size(body_.skeleton(), {cameras, layout_}, frames,
                           [&](int frame) -> auto& { return keypoints(frame); })
            : size_in_masks(cameras, frames, [&](int frame) -> auto& { return masks(frame); });
    if (size || (options_.stills && !keypoints_)) return size;
    throw FileError(recording_.paths().front(),
                    "no two cameras agree on a subject in any frame; check the calibration, and "
                    "which entry belongs to which camera");
  }

  TakeOptions options_;
  Say say_;
  std::vector<std::string> unposed_;
  Calibration calibration_;
  Recording recording_;
  Body<float> body_;
  bool learns_body_ = false;
  mutable bool said_up_ = false;
  std::vector<CameraCorrection> corrections_;
  int frame_count_ = 0;
  Vec3<double> origin_;
  double fps_ = unknown;
  Scaling scaling_;
  std::optional<double> unit_ = options_.metres_per_unit;
  std::optional<Floor> vertical_;
  UpAxisFinder up_finder_;
  std::vector<Eigen::Vector3f> initial_joints_;
  std::optional<KeypointSource> keypoints_;
  KeypointLayout layout_;
  KeypointSample sample_;
  std::vector<KeypointFrame> kept_;
  std::size_t kept_bytes_ = 0;
  std::optional<CorrectedKeypoints> corrected_;
  std::optional<detail::MaskFeed> masks_;
};

}  // namespace hypersample::io
