// Checks a recording's keypoints against its calibration before anything is tracked.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/capture/detail/diagnosis/layout.hpp"
#include "hypersample/capture/detail/diagnosis/verdict.hpp"
#include "hypersample/capture/synchronised.hpp"
#include "hypersample/multiview/keypoint_reader.hpp"

namespace hypersample {
namespace detail {

/// Refuses what shows without comparing cameras.
template <class S, std::ranges::range Cameras>
Diagnosis check_sample(const Cameras& cameras, const Skeleton<S>& skeleton,
                       const KeypointLayout& layout, const KeypointSample& sample,
                       std::span<const std::string> names) {
  const KeypointReader<S, dynamic, dynamic> reader(cameras, layout, {});
  const auto refuse = [&](Fault fault, const std::string& text,
                          const std::vector<int>& views = {}) {
    return Diagnosis{fault, text, views, std::vector<CameraCorrection>(reader.rig.size())};
  };
  Error error = reader.validate();
  if (!error && !(sample.rate > 0)) error = {"the frame rate is not positive"};
  for (int index = 0; !error && index < sample.size(); ++index)
    error = reader.check(sample.frames[index]);
  if (error) {
    const std::string text(error.message);
    if (error.index < 0) return refuse(Fault::invalid_input, text);
    return refuse(Fault::invalid_input, name_cameras({&error.index, 1}, names) + ": " + text,
                  {error.index});
  }
  if (std::ranges::none_of(sample.frames, [](auto& frame) { return occupied_views(frame) > 0; }))
    return refuse(Fault::nobody, "there is nobody in any frame");
  const std::string doubt = layout_doubt(skeleton, layout, sample);
  return refuse(doubt.empty() ? Fault::none : Fault::wrong_layout, doubt);
}

template <class S, std::ranges::range Cameras>
Scene keypoint_scene(const Cameras& cameras, const Skeleton<S>& skeleton,
                     const KeypointLayout& layout, const KeypointFootage& footage) {
  Scene scene({footage, no_corrections(cameras), skeleton, layout}, false);
  if (skeleton.find_landmark("Nose") >= 0 && skeleton.find_landmark("LAnkle") >= 0) {
    Kinematics<S> kinematics;
    const PlacedPose<S> pose = kinematics.place(skeleton, Pose<S>::typical(skeleton));
    scene.set_typical(
        [&](int k) { return pose.landmark(skeleton.find_landmark(layout.points[k])); },
        usual_spread * static_cast<double>(skeleton.scale));
  }
  return scene;
}

}  // namespace detail

/// Judges every camera over the whole take, and finds what puts it right: give the corrections to
/// `CorrectedKeypoints`, and track with their cameras. The cameras may be in any unit. If `layout`
/// was not given by the user, take it from `likeliest_layout`.
template <class S, std::ranges::range Cameras>
Diagnosis diagnose(const Cameras& cameras, const Skeleton<S>& skeleton,
                   const KeypointLayout& layout, const KeypointFootage& footage,
                   const DiagnosisOptions& options = {}) {
  Diagnosis checked =
      detail::check_sample(cameras, skeleton, layout, sample_keypoints(footage), options.names);
  if (checked.refused()) return checked;
  return detail::judge(detail::keypoint_scene(cameras, skeleton, layout, footage), options);
}

/// The same of a sample alone, such as a stream's first seconds. It keeps the calibration.
template <class S, std::ranges::range Cameras>
Diagnosis diagnose(const Cameras& cameras, const Skeleton<S>& skeleton,
                   const KeypointLayout& layout, const KeypointSample& sample,
                   std::span<const std::string> names = {}) {
  Diagnosis checked = detail::check_sample(cameras, skeleton, layout, sample, names);
  if (checked.refused()) return checked;
  const auto read = [&](int view, int frame) {
    const KeypointFrame* found = sample.find(frame);
    return found != nullptr ? std::span((*found)[view]) : std::span<const float>();
  };
  const std::vector frames(checked.corrections.size(), sample.numbers.back() + 1);
  return detail::judge(
      detail::keypoint_scene(cameras, skeleton, layout, {sample.rate, frames, read}),
      {names, true});
}

}  // namespace hypersample
