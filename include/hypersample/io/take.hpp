// A recording made ready for a tracker or a detector: its files opened, its conventions worked out
// and its keypoints diagnosed.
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
#include "hypersample/capture/size_in_masks.hpp"
#include "hypersample/capture/units.hpp"
#include "hypersample/capture/up_axis.hpp"
#include "hypersample/io/body_file.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/detail/body/learned.hpp"
#include "hypersample/io/detail/recording/damage_notice.hpp"
#include "hypersample/io/detail/recording/vertical.hpp"
#include "hypersample/io/foreground_source.hpp"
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

  /// `say` is given a line for each thing that is worked out, left out or corrected. Any
  /// `cameras` are the calibration, whose path then only stands for them in messages.
  explicit Take(
      TakeOptions options, Say say = [](const std::string& /*line*/) {},
      const Calibration& cameras = {})
      : options_(std::move(options)),
        say_(std::move(say)),
        recording_(cameras.empty() ? read_calibration(options_.calibration, unposed_) : cameras,
                   options_.folders, options_.fps),
        body_(options_.body.empty() ? human_body<float, BodySize{}>() : read_body(options_.body)),
        corrections_(recording_.views().size()) {
    for (const auto& name : unposed_) say_("camera " + name + " has no pose and is left out");
    recording_.keep_frames(options_.frames);
    for (const std::string& line : detail::split(recording_.description(), '\n')) say_(line);
    for (const auto& view : recording_.views()) up_finder_.add_camera(view.camera);
    find_fps();
    if (!options_.folders.keypoints.empty()) open_keypoints();
    if (learns_body_) learn_own_body();
    if (!options_.folders.masks.empty()) {
      masks_ = MaskSource(recording_, options_.threads);
    } else if (!options_.folders.backgrounds.empty() && !options_.stills) {
      masks_ = foreground_source(recording_, options_.threads);
    }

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
  /// NaN for stills that do not tell it.
  [[nodiscard]] double fps() const { return fps_; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] const Body<float>& body() const { return body_; }
  [[nodiscard]] std::vector<Camera<float>> cameras() const {
    return recording_.cameras<float>(scaling_.world);
  }
  [[nodiscard]] const KeypointLayout& layout() const { return layout_; }
  /// Empty without an initial pose.
  [[nodiscard]] const std::vector<Eigen::Vector3f>& initial_joints() const {
    return initial_joints_;
  }

  /// Synchronised. Both hold until the next call, and are quickest with rising frames.
  const KeypointFrame& keypoints(int frame) {
    if (!synchronised_) throw std::logic_error("the take has no keypoints");
    return frame < std::ssize(kept_) ? kept_[frame] : (*synchronised_)(frame);
  }
  /// Reads one frame after another into memory, for a caller that goes through them twice.
  const KeypointFrame& keep_next_keypoints() {
    return kept_.emplace_back(keypoints(static_cast<int>(kept_.size())));
  }
  /// What the conventions were worked out from.
  [[nodiscard]] const KeypointSample& sample() const { return sample_; }
  /// A camera that the keypoints show to be wrong, or out of step, has no mask.
  const std::vector<MaskView>& masks(int frame) {
    if (!masks_) throw std::logic_error("the take has neither masks nor backgrounds");
    frame_ = masks_->read(frame);
    damage_.notice(recording_, frame, frame_, say_);
    // A lone silhouette would draw the pose off at every other frame.
    using View = Recording::View;
    if (recording_.between_frames(options_.folders.masks.empty() ? &View::images : &View::masks,
                                  frame)) {
      std::ranges::fill(frame_, MaskView{});
    }
    for (std::size_t view = 0; view < frame_.size(); ++view) {
      if (corrections_[view].left_out || abs(corrections_[view].offset) > 0.5) frame_[view] = {};
    }
    return frame_;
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
      say_(joined("up axis, by the cameras: ", axis->name));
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
  using ReadKeypoints = std::function<const KeypointFrame&(int)>;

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

  void open_keypoints() {
    KeypointSource& source =
        keypoints_.emplace(recording_, options_.layout, KeypointSource::first_that_fits);
    learns_body_ = options_.body.empty() && !source.names().empty() &&
                   !detail::names_a_person(source.layout_for(body_.skeleton()), body_.skeleton());
    if (learns_body_) body_ = detail::formless_body(source.names(), recording_, options_);
    const Skeleton<float> skeleton = body_.skeleton();
    constexpr double usual_rate = 30;  // it only sets how far a time offset is looked for
    sample_ = sample_keypoints(recording_.frame_count(), std::isnan(fps_) ? usual_rate : fps_,
                               [&](int frame) -> auto& { return source.read(frame); });
    if (!options_.layout && source.names().empty()) {
      const int points = source.layout().size();
      const auto likeliest = likeliest_layout(skeleton, points, sample_);
      source.set_layout(likeliest ? *likeliest : layout_with(points, options_.folders.keypoints));
    }
    layout_ = source.layout_for(skeleton);
    say_(joined("keypoint layout: ", layout_.name));
    if (std::ranges::count_if(layout_.points,
                              [&](auto name) { return skeleton.find_landmark(name) >= 0; }) < 3) {
      constexpr std::string_view cause = "its points are not named as the body's landmarks";
      if (options_.stills) throw FileError(options_.folders.keypoints, cause);
      throw OptionNeeded(options_.folders.keypoints, cause, "body");
    }

    const Diagnosis diagnosis = diagnose(recording_.cameras<float>(), skeleton, layout_, sample_,
                                         recording_.camera_names());
    if (diagnosis.refused()) throw FileError(options_.folders.keypoints, diagnosis.refusal);
    for (const std::string& note : diagnosis.notes) say_(note);
    corrections_ = diagnosis.corrections;
    const ReadKeypoints read = [this, &source](int frame) -> const KeypointFrame& {
      const KeypointFrame* sampled = sample_.find(frame);
      return sampled != nullptr ? *sampled : source.read(frame);
    };
    synchronised_.emplace(read, recording_.frame_count(), corrections_, skeleton, layout_);
  }

  void learn_own_body() {
    const auto learned = learn_body(recording_.cameras<float>(), layout_, recording_.frame_count(),
                                    fps_, [&](int frame) -> auto& { return keypoints(frame); });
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
    const int frames = recording_.frame_count();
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
  Recording recording_;
  Body<float> body_;
  bool learns_body_ = false;
  std::vector<CameraCorrection> corrections_;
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
  std::optional<Synchronised<ReadKeypoints>> synchronised_;
  std::optional<detail::PixelSource<std::uint8_t>> masks_;
  std::vector<MaskView> frame_;
  detail::DamageNotice damage_;
};

}  // namespace hypersample::io
