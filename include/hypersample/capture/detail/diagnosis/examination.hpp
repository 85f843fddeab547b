// The order in which a rig is examined: mistakes, time offsets, and then cameras to leave out.
#pragma once

#include <algorithm>
#include <vector>

#include "hypersample/capture/detail/diagnosis/handedness.hpp"
#include "hypersample/capture/detail/diagnosis/rig.hpp"
#include "hypersample/capture/detail/sync/offsets.hpp"
#include "hypersample/capture/synchronised.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::detail {

/// Finds a mistake, or else the corrections.
template <class S>
class RigExamination {
 public:
  /// `handed` says that the skeleton's typical pose tells its left from its right.
  RigExamination(std::vector<SampledView<S>> views, const Skeleton<S>& skeleton, bool handed)
      : corrections(views.size()), views_(std::move(views)), skeleton_(&skeleton), handed_(handed) {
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
    if (consensus.holds() && consensus.misfit > rough_misfit) rough = consensus.core;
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
  std::vector<int> rough;  ///< the best views, if even they hardly agree

 private:
  Mistake explain(const Consensus& consensus) {
    const bool doubted = !consensus.holds() || !consensus.suspects.empty();
    const std::vector<int>& suspects = consensus.suspects.empty() ? members_ : consensus.suspects;
    Mistake mistake;
    if (doubted || consensus.worst > clean_misfit) mistake = search(consensus).try_usual();
    if (members_.size() == 2 && consensus.holds()) mistake = reconsider_exchange(mistake);
    const std::vector<int> pair = coincident(views_, suspects);
    if (pair.empty()) return mistake;
    // Inverted, cameras that face the origin all fall near one place, but not with one translation.
    const Vec3<S>& translation = views_[pair[0]].camera().translation;
    const bool apart =
        norm(translation - views_[pair[1]].camera().translation) > norm(translation) / 200;
    if (mistake.fault == Fault::camera_to_world && apart) return mistake;
    // Rays from one place always pass close to each other, so a small misfit counts.
    const bool differ = consensus.worst > 0.75 * clean_misfit && !lacks_parallax(views_, pair);
    return doubted || differ ? Mistake{Fault::no_baseline, 0, pair} : mistake;
  }

  /// Among more than four views, suspects are tried against the core alone.
  MistakeSearch<S> search(const Consensus& consensus) {
    if (consensus.core.size() == 2) return {views_, {consensus.core}, consensus.core};
    if (members_.size() <= 4 || consensus.suspects.empty()) {
      return {views_, ring_groups(members_), members_};
    }
    std::vector groups(consensus.suspects.size(), consensus.core);
    for (std::size_t i = 0; i < groups.size(); ++i) groups[i][2] = consensus.suspects[i];
    return {views_, groups, consensus.suspects};
  }

  /// Two cameras can be exchanged and yet agree; then the body's handedness has the last word.
  Mistake reconsider_exchange(Mistake mistake) {
    if (mistake.fault == Fault::none)
      mistake = MistakeSearch(views_, {members_}, members_).try_exchanges();
    if (!handed_) return mistake;
    if (fit_as_mirror_image(*skeleton_, views_[members_[0]], views_[members_[1]])) {
      return {Fault::exchanged, 0, members_, {members_[1], members_[0]}};
    }
    const bool cleared = mistake.fault == Fault::exchanged &&
                         reflected_share(*skeleton_, group_of(views_, members_)) < 0.3;
    return cleared ? Mistake{} : mistake;
  }

  Mistake last_resort() {
    for (SampledView<S>& view : views_) view.lag = 0;
    const Mistake mistake = MistakeSearch(views_, ring_groups(members_), members_).try_any_size();
    return mistake.fault != Fault::none ? mistake : Mistake{Fault::disagreement, 0, members_};
  }

  /// True if any view is shifted.
  bool synchronise(const Consensus& consensus, std::vector<int> order) {
    sort_by(order, [&](int v) { return std::ranges::count(consensus.core, v) == 0; });
    const std::vector<double> offsets = find_offsets(views_, order, skeleton_->landmarks);
    for (std::size_t v = 0; v < offsets.size(); ++v) corrections[v].offset = offsets[v];
    return std::ranges::any_of(views_, &SampledView<S>::lag);
  }

  std::vector<SampledView<S>> views_;
  const Skeleton<S>* skeleton_;
  bool handed_;
  std::vector<int> members_;  // the views that show somebody and are not left out
};

}  // namespace hypersample::detail
