// Corrects the cameras that are clearly off, and leaves out those that cannot be corrected.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "hypersample/capture/detail/diagnosis/refit.hpp"

namespace hypersample::detail {

class PoseJudge {
 public:
  /// `whole` tells when each camera can be compared.
  PoseJudge(Scene& scene, const Survey& whole) : errors(scene.size()), scene_(&scene) {
    for (const int view : scene.views()) {
      const std::vector<int> own = whole.instants_of(view, 32);
      if (4 * std::ranges::count_if(instants_,
                                    [&](int instant) {
                                      return !own.empty() && instant >= own.front() &&
                                             instant <= own.back();
                                    }) <
          3 * std::ssize(own))
        instants_.insert(instants_.end(), own.begin(), own.end());
    }
  }

  /// True if anything changed. Two cameras cannot tell which of them is off, nor by how much.
  bool run() {
    const auto count = static_cast<int>(scene_->views().size());
    int round = 0;
    for (; round < count && scene_->views().size() > 2; ++round) {
      probes_ = probes_at(*scene_, instants_);
      const Survey survey(probes_, cameras_of(*scene_));
      std::vector<int> suspects = scene_->views();
      std::erase_if(suspects, [&](int view) { return !survey.health(view).doubtful(); });
      sort_by(suspects, [&](int view) {
        return -survey.health(view).misfit - norm(survey.health(view).shift);
      });
      if (suspects.empty()) break;
      if (survey.health(suspects[0]).strays()) {
        if (!rescue(suspects, survey)) break;
      } else if (!correct(suspects, survey) && !leave_out(suspects, survey)) {
        break;
      }
    }
    return round > 0;
  }

  std::vector<double> errors;  ///< of each corrected camera, as in `Refit`
  std::vector<int> rivals;     ///< cameras of which one is off, if it is not clear which
  double rivals_error = 0;

 private:
  static constexpr std::size_t most_suspects = 4;
  static constexpr int least_probes = 8;

  /// The rest must stay a reference for those that are changed.
  [[nodiscard]] bool may_change(int view) const {
    const std::vector<int> views = scene_->views();
    const auto changed =
        std::ranges::count_if(views, [&](int other) { return other == view || errors[other] > 0; });
    return 2 * changed <= std::ssize(views);
  }

  void adopt(const Refit& refit) {
    errors[refit.view] = std::max(refit.error, errors[refit.view]);
    scene_->change(refit.view,
                   [&](CameraCorrection& own) { own.camera = refit.cameras[refit.view]; });
  }

  /// The suspects that are worth fitting to all probes, by a fit to a few.
  [[nodiscard]] std::vector<int> shortlist(std::span<const int> suspects, bool shifting) const {
    std::vector<RigProbe> few;
    for (std::size_t i = 0; i < probes_.size(); i += probes_.size() < 24 ? 1 : 3)
      few.push_back(probes_[i]);
    const double given = Survey(few, cameras_of(*scene_)).level();
    std::vector<std::pair<double, int>> gains;
    for (const int view : suspects.first(std::min(suspects.size(), most_suspects))) {
      const Refit refit(*scene_, view, few, shifting);
      if (refit.error > least_error / 2) gains.emplace_back(given - refit.survey.level(), view);
    }
    std::vector<int> views;
    for (const auto& [gain, view] : gains) {
      if (gain > std::max(0.6 * std::ranges::max(gains).first, 0.0)) views.push_back(view);
    }
    return views;
  }

  /// The best turn of each suspect, or the best move if that explains clearly more.
  [[nodiscard]] std::vector<Refit> refits(std::span<const int> suspects,
                                          const Survey& given) const {
    std::vector<Refit> best;
    for (const bool shifting : {false, true}) {
      std::vector<Refit> own;
      for (const int view : shortlist(suspects, shifting))
        own.emplace_back(*scene_, view, probes_, shifting);
      sort_by(own, [](const Refit& refit) { return refit.survey.level(); });
      const auto gain = [&](const Refit& refit) { return given.level() - refit.survey.level(); };
      const double price = 0.4 / static_cast<double>(scene_->views().size());
      if (best.empty() ||
          (!own.empty() && gain(own[0]) > std::max(1.25 * gain(best[0]), gain(best[0]) + price)))
        best = std::move(own);
      // The few points of a silhouette cannot tell a shift from a turn.
      if (scene_->silhouettes ||
          (!best.empty() && best[0].survey.health(best[0].view).misfit < 0.6 * clean_misfit))
        break;
    }
    return best;
  }

  bool correct(std::vector<int> suspects, const Survey& given) {
    // A few cameras share each other's errors, so any may be the one.
    const bool three = scene_->views().size() == 3;
    if (scene_->views().size() <= most_suspects) suspects = scene_->views();
    std::erase_if(suspects, [&](int view) {
      return !may_change(view) || given.health(view).matched < least_probes;
    });
    if (suspects.empty()) return false;
    const std::vector<Refit> all = refits(suspects, given);
    if (all.empty()) return false;
    const Refit& best = all[0];
    const double after = best.survey.health(best.view).misfit;
    const bool clear = errors[best.view] > 0 ? best.error > least_error / 2 : best.stands_out();
    if (!clear || after > std::min(0.85 * given.health(best.view).misfit, rough_misfit))
      return false;
    const double gain = given.level() - best.survey.level();
    for (const Refit& other : all) {
      if (three && other.survey.level() - best.survey.level() < 0.06 * gain)
        rivals.push_back(other.view);
    }
    if (rivals.size() > 1) {
      std::ranges::sort(rivals);
      rivals_error = best.error;
      return false;
    }
    rivals.clear();
    adopt(best);
    return true;
  }

  /// Places each camera that matches nobody by its likeliest people, or else leaves it out.
  bool rescue(std::vector<int> strays, const Survey& given) {
    std::erase_if(strays, [&](int view) { return !given.health(view).strays(); });
    const std::vector<int> views = scene_->views();
    const auto matching = std::ranges::count_if(views, [&](int view) {
      return given.health(view).matched > 0 && !given.health(view).strays();
    });
    if (matching < 2) return false;
    for (const int view : strays) {
      const CameraCorrection before = scene_->correction(view);
      const Refit refit(*scene_, view, probes_at(*scene_, spaced(instants_, 32), view),
                        !scene_->silhouettes);
      scene_->change(view, [&](CameraCorrection& own) { own.camera = refit.cameras[view]; });
      const Health after = Survey(*scene_, instants_).health(view);
      scene_->correct(view, before);
      if (after.matched >= least_probes && after.overall < clean_misfit &&
          !copy_of(*scene_, view)) {
        adopt(refit);
      } else {
        scene_->change(view, [](CameraCorrection& own) { own.left_out = true; });
      }
    }
    return true;
  }

  /// The suspect without which the others agree, if that is clear.
  bool leave_out(std::span<const int> suspects, const Survey& given) {
    if (given.health(suspects[0]).misfit < rough_misfit) return false;
    std::vector<std::pair<double, int>> levels;
    for (const int view : suspects.first(std::min(suspects.size(), most_suspects))) {
      scene_->change(view, [](CameraCorrection& own) { own.left_out = true; });
      levels.emplace_back(Survey(*scene_, instants_).level(), view);
      scene_->change(view, [](CameraCorrection& own) { own.left_out = false; });
    }
    std::ranges::sort(levels);
    const auto [level, view] = levels[0];
    const bool alone =
        scene_->views().size() > 3 || levels.size() == 1 || levels[1].first > level + 0.4;
    if (!alone || !(given.health(view).misfit > std::max(rough_misfit, 1.5 * std::exp(level))))
      return false;
    scene_->change(view, [](CameraCorrection& own) { own.left_out = true; });
    rivals.clear();
    return true;
  }

  Scene* scene_;
  std::vector<int> instants_;
  std::vector<RigProbe> probes_;
};

}  // namespace hypersample::detail
