// Checks a recording's keypoints against its calibration before anything is tracked.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hypersample/capture/detail/diagnosis/examination.hpp"
#include "hypersample/capture/detail/diagnosis/layout.hpp"
#include "hypersample/capture/detail/diagnosis/messages.hpp"

namespace hypersample {

struct Diagnosis {
  Fault fault = Fault::none;
  std::string refusal{};                        ///< the likely cause and its remedy, if refused
  std::vector<int> concerned{};                 ///< the cameras that the refusal is about
  std::vector<CameraCorrection> corrections{};  ///< one per camera, for `Synchronised`
  std::vector<std::string> notes{};             ///< a line for each correction or doubt

  [[nodiscard]] bool refused() const { return fault != Fault::none; }
};

/// The cameras may be in any unit. `names` are theirs, for the messages. If `layout` was not given
/// by the user, take it from `likeliest_layout`.
template <class S, std::ranges::range Cameras>
Diagnosis diagnose(const Cameras& cameras, const Skeleton<S>& skeleton,
                   const KeypointLayout& layout, const KeypointSample& sample,
                   std::span<const std::string> names = {}) {
  const auto camera = [&](int view) { return detail::name_cameras({&view, 1}, names); };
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
    return refuse(Fault::invalid_input, camera(error.index) + ": " + text, {error.index});
  }
  if (std::ranges::none_of(sample.frames, [](auto& frame) { return occupied_views(frame) > 0; })) {
    return refuse(Fault::nobody, "there is nobody in any frame");
  }
  const bool known = std::ranges::count(keypoint_layouts, layout.name, &KeypointLayout::name) > 0;
  const auto likeliest = known ? likeliest_layout(skeleton, layout.size(), sample) : std::nullopt;
  if (likeliest && likeliest->name != layout.name) {
    return refuse(Fault::wrong_layout,
                  "the keypoints are not in the layout " + std::string(layout.name) +
                      ": the body's proportions fit the layout " + std::string(likeliest->name));
  }

  std::vector<detail::SampledView<S>> views;
  views.reserve(reader.rig.size());
  for (int v = 0; v < reader.rig.size(); ++v) {
    views.emplace_back(sample, v, reader.rig[v], skeleton, layout);
  }
  detail::RigExamination<S> examination(std::move(views), skeleton, known);
  const detail::Mistake mistake = examination.run();
  if (mistake.fault != Fault::none) {
    return refuse(mistake.fault, detail::refusal(mistake, names), mistake.views);
  }
  Diagnosis result{.corrections = examination.corrections};
  for (int view = 0; view < reader.rig.size(); ++view) {
    const CameraCorrection& correction = result.corrections[view];
    if (correction.left_out) {
      result.notes.push_back(camera(view) + " disagrees with the others and is left out: it is " +
                             "miscalibrated, or its keypoints are mostly wrong");
    }
    if (correction.offset != 0)
      result.notes.push_back(camera(view) + detail::offset_note(correction.offset));
  }
  if (!examination.rough.empty()) {
    result.notes.push_back(detail::name_cameras(examination.rough, names) +
                           " agree only roughly, which limits the accuracy; check the calibration");
  }
  return result;
}

}  // namespace hypersample
