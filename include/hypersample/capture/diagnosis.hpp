// Checks a recording's keypoints against its calibration before anything is tracked.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hypersample/capture/diagnosis_layout.hpp"
#include "hypersample/capture/diagnosis_messages.hpp"
#include "hypersample/capture/diagnosis_rig.hpp"
#include "hypersample/capture/synchronisation.hpp"

namespace hypersample {

struct Diagnosis {
  Fault fault = Fault::none;
  std::string refusal{};                        ///< the likely cause and its remedy, if refused
  std::vector<int> concerned{};                 ///< the cameras that the refusal is about
  std::vector<CameraCorrection> corrections{};  ///< one per camera, for `Synchronised`
  std::vector<std::string> notes{};             ///< a line for each correction

  [[nodiscard]] bool refused() const { return fault != Fault::none; }
};

namespace detail {

/// Finds a mistake, or else the corrections.
template <class S>
class RigExamination {
 public:
  RigExamination(std::vector<SampledView<S>> views, std::span<const Landmark> landmarks)
      : corrections(views.size()), views_(std::move(views)), landmarks_(landmarks) {
    for (int view = 0; view < std::ssize(views_); ++view) {
      for (int index = 0; index < views_[view].sample().size(); ++index) {
        if (views_[view].people(index).empty()) continue;
        members_.push_back(view);
        break;
      }
    }
  }

  Mistake run() {
    if (members_.size() < 2) return {};
    if (lacks_parallax(views_, members_)) return {Fault::no_baseline, 0, members_};
    Consensus consensus = find_consensus(views_, members_);
    if (consensus.core.empty()) return {};
    // A time offset can reconcile wrong cameras a little, so mistakes are looked for without any.
    if (Mistake mistake = explain(consensus); mistake.fault != Fault::none) return mistake;
    if (synchronise(consensus, members_)) consensus = find_consensus(views_, members_);
    if (!consensus.holds()) {
      const int odd = members_.size() == 3 ? odd_one_out(views_, members_) : -1;
      if (odd < 0) return last_resort();
      consensus.suspects = {odd};
    }
    if (consensus.suspects.empty()) return {};
    for (const int view : consensus.suspects) {
      corrections[view].left_out = true;
      std::erase(members_, view);
      std::erase(consensus.core, view);
    }
    synchronise(consensus, members_);
    return {};
  }

  std::vector<CameraCorrection> corrections;

 private:
  Mistake explain(const Consensus& consensus) {
    const bool doubted = !consensus.holds() || !consensus.suspects.empty();
    const std::vector<int>& suspects = consensus.suspects.empty() ? members_ : consensus.suspects;
    if (const auto pair = coincident(views_, suspects); doubted && !pair.empty()) {
      return {Fault::no_baseline, 0, pair};
    }
    // Two cameras can be wrong and yet nearly agree.
    if (!doubted && consensus.core.size() > 2 && consensus.worst < clean_misfit) return {};
    std::vector<std::vector<int>> groups;
    if (consensus.core.size() == 2)
      return MistakeSearch(views_, {consensus.core}, suspects).try_usual();
    if (members_.size() > 4) {
      for (const int view : consensus.suspects) {
        groups.push_back({consensus.core[0], consensus.core[1], view});
      }
    }
    if (groups.empty()) return MistakeSearch(views_, ring_groups(members_), members_).try_usual();
    return MistakeSearch(views_, groups, suspects).try_usual();
  }

  Mistake last_resort() {
    for (SampledView<S>& view : views_) view.lag = 0;
    const Mistake mistake = MistakeSearch(views_, ring_groups(members_), members_).try_any_size();
    return mistake.fault != Fault::none ? mistake : Mistake{Fault::disagreement, 0, members_};
  }

  /// True if any view is shifted.
  bool synchronise(const Consensus& consensus, std::vector<int> order) {
    std::ranges::stable_partition(order,
                                  [&](int v) { return std::ranges::count(consensus.core, v); });
    const std::vector<double> offsets = find_offsets(views_, order, landmarks_);
    for (std::size_t v = 0; v < offsets.size(); ++v) corrections[v].offset = offsets[v];
    return std::ranges::any_of(views_, [](const SampledView<S>& view) { return view.lag != 0; });
  }

  std::vector<SampledView<S>> views_;
  std::span<const Landmark> landmarks_;
  std::vector<int> members_;  // the views that show somebody and are not left out
};

template <class S>
Error check_sample(const KeypointReader<S, dynamic, dynamic>& reader,
                   const KeypointSample& sample) {
  if (const Error error = reader.rig.validate()) return error;
  if (reader.layout().size() == 0) return {"the keypoint layout is empty"};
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
  detail::RigExamination<S> examination(std::move(views), skeleton.landmarks);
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
  return result;
}

}  // namespace hypersample
