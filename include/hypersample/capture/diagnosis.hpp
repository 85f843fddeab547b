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

namespace detail {

template <class S>
Error check_sample(const KeypointReader<S, dynamic, dynamic>& reader,
                   const KeypointSample& sample) {
  if (const Error error = reader.validate()) return error;
  if (!(sample.rate > 0)) return {"the frame rate is not positive"};
  for (const KeypointFrame& frame : sample.frames) {
    if (const Error error = reader.check(frame)) return error;
  }
  return {};
}

}  // namespace detail

/// The cameras may be in any unit. `names` are theirs, for the messages. If `layout` was not given
/// by the user, take it from `likeliest_layout`.
template <class S, std::ranges::range Cameras>
Diagnosis diagnose(const Cameras& cameras, const Skeleton<S>& skeleton,
                   const KeypointLayout& layout, const KeypointSample& sample,
                   std::span<const std::string> names = {}) {
  const detail::DiagnosisWording wording(names);
  const KeypointReader<S, dynamic, dynamic> reader(cameras, layout, {});
  const auto refuse = [&](Fault fault, const std::string& text,
                          const std::vector<int>& views = {}) {
    return Diagnosis{fault, text, views, std::vector<CameraCorrection>(reader.rig.size())};
  };
  if (const Error error = detail::check_sample(reader, sample)) {
    const std::string text(error.message);
    if (error.index < 0) return refuse(Fault::invalid_input, text);
    return refuse(Fault::invalid_input, wording.camera(error.index) + ": " + text, {error.index});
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
    return refuse(mistake.fault, wording.refusal(mistake), mistake.views);
  }
  Diagnosis result{.corrections = examination.corrections};
  for (int view = 0; view < reader.rig.size(); ++view) {
    const CameraCorrection& correction = result.corrections[view];
    if (correction.left_out) result.notes.push_back(wording.left_out(view));
    if (correction.offset != 0) result.notes.push_back(wording.offset(view, correction.offset));
  }
  if (!examination.rough.empty()) result.notes.push_back(wording.rough(examination.rough));
  return result;
}

}  // namespace hypersample
