// The order in which a rig is examined: mistakes, clocks, knocks, and then each camera's pose.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/diagnosis/causes.hpp"
#include "hypersample/capture/detail/diagnosis/clocks.hpp"
#include "hypersample/capture/detail/diagnosis/lags.hpp"
#include "hypersample/capture/detail/diagnosis/moves.hpp"
#include "hypersample/capture/detail/diagnosis/poses.hpp"

namespace hypersample::detail {

/// Beyond this share of the subject's spread, a camera does more harm than good.
inline constexpr double gross_error = 0.25;

/// A scene, corrected as far as it has been, and a record of what was found. Rival explanations are
/// tried on copies.
class Examination {
 public:
  explicit Examination(Scene given)
      : scene(std::move(given)), errors(scene.size()), survey(scene.size()) {
    if (scene.size() < 2) return;
    measure();
    if (lacks_parallax()) refusal = {Fault::no_baseline, 0, scene.views()};
    leave_out_copies();
    while (refusal.fault == Fault::none) {
      Examination timed = *this;
      const bool shifted = timed.synchronise();
      if (undo_mistake(timed, shifted)) continue;
      settle(std::move(timed), shifted);
      break;
    }
  }

  Scene scene;
  Mistake refusal;
  std::vector<int> mirrored;  ///< views that were flipped back
  std::vector<Move> moves;
  std::vector<double> errors;  ///< per camera that was corrected, as in `Refit`
  std::vector<int> rough;      ///< views that hardly agree, though none could be blamed
  Survey survey;

 private:
  /// A mask costs far more to read than keypoints.
  void measure() {
    const int count = scene.instants();
    const double seconds = (scene.silhouettes ? 0.5 : 0.25) * (count > 60 * scene.rate() ? 2 : 1);
    const int step = std::max(
        std::min(count / (scene.silhouettes ? 16 : 32), static_cast<int>(seconds * scene.rate())),
        1);
    std::vector<int> instants;
    for (int instant = step / 2; instant < count; instant += step) instants.push_back(instant);
    survey = Survey(scene, instants);
  }

  [[nodiscard]] bool doubted() const {
    return std::ranges::any_of(scene.views(),
                               [&](int view) { return survey.health(view).doubtful(); }) ||
           !find_steps(survey).empty();
  }

  /// A camera whose calibration is another's, though its frames are not, has none to correct.
  void leave_out_copies() {
    for (const int view : scene.views()) {
      const std::optional<int> twin = copy_of(scene, view);
      if (!twin || scene.views().size() < 3 || scene.correction(*twin).left_out) continue;
      const auto axis = [&](int own) { return transposed(scene.camera(own).rotation).z; };
      if (norm(axis(view) - axis(*twin)) > 0.01 ||
          !(survey.health(view).overall >
            std::max(gross_misfit, 1.5 * survey.health(*twin).overall)))
        continue;
      scene.change(view, [](CameraCorrection& own) { own.left_out = true; });
      measure();
    }
  }

  /// True if any clock changes.
  bool synchronise() {
    constexpr double sharp_masks = 0.012;  // a misfit that no offset would leave
    std::vector<int> order = scene.views();
    const auto unseen = [&](int view) { return survey.health(view).shown == 0; };
    if (scene.silhouettes && survey.level() < std::log(sharp_masks) && !doubted() &&
        std::ranges::none_of(order, unseen))
      return false;
    sort_by(order, [&](int view) { return unseen(view) || survey.health(view).strays(); });
    if (!set_clocks(scene, order)) return false;
    measure();
    return true;
  }

  /// A mistake must explain more than the clocks and a turn of one camera do, and nearly as much as
  /// any move of one. True if there is one.
  bool undo_mistake(Examination& timed, bool shifted) {
    MistakeSearch search(scene, survey);
    if (shifted) {
      if (MistakeSearch other(timed.scene, timed.survey); other.misfit < search.misfit)
        search = other;
    }
    if (search.best.fault == Fault::none) return false;
    const auto rival = [&](bool shifting) {
      const double own = misfit_after_refit(scene, spaced(survey.instants, 12), shifting);
      return shifted ? std::fmin(misfit_after_refit(timed.scene, spaced(timed.survey.instants, 12),
                                                    shifting),
                                 own)
                     : own;
    };
    const double margin = std::min(0.1, 0.4 / scene.size());  // of a mean over all cameras
    if (!search.reflected &&
        (search.misfit > (1 - margin) * rival(false) || search.misfit > 1.3 * rival(true)))
      return false;
    // The other mistakes are in the user's files, and are best mended there.
    const auto again = std::ranges::find_first_of(mirrored, search.best.views);
    if (search.best.fault != Fault::mirrored || !search.best.certain || again != mirrored.end()) {
      refusal = search.best;
      return true;
    }
    search.best.undo(scene);
    mirrored.insert(mirrored.end(), search.best.views.begin(), search.best.views.end());
    measure();
    return true;
  }

  /// True if any camera is changed or left out.
  bool correct_poses() {
    if (!doubted()) return false;
    PoseJudge judge(scene, survey);
    const bool changed = judge.run();
    if (changed) measure();
    errors = judge.errors;
    rough = judge.rivals;
    if (judge.rivals_error > gross_error) refusal = {Fault::disagreement, 0, scene.views()};
    return changed;
  }

  /// A camera that is off throughout may pass for one that moved, as people come and go.
  bool judge_poses() {
    Examination unmoved = *this;
    moves = MoveJudge(scene, survey).run();
    if (!moves.empty()) measure();
    if (!correct_poses()) return false;
    if (!moves.empty() && unmoved.correct_poses() && unmoved.cost() < cost())
      *this = std::move(unmoved);
    return true;
  }

  /// On a straight walk, a delay makes up for a camera that is turned, and the reverse. So the
  /// poses are judged both after the clocks and before them, and the simpler account wins.
  void settle(Examination timed, bool shifted) {
    // A camera that is off blurs the match of its frames with the others'.
    if (timed.judge_poses() && !shifted) timed.synchronise();
    double cost = HUGE_VAL;
    if (shifted && doubted() && (judge_poses() || !moves.empty() || scene.size() == 2)) {
      // Of two cameras neither is corrected, but one may be off all the same.
      const Camera<double> given = scene.camera(1);
      const auto place = [&](const Camera<double>& camera) {
        scene.change(1, [&](CameraCorrection& own) { own.camera = camera; });
        measure();
      };
      const bool pair = scene.size() == 2 && moves.empty();
      if (pair)
        place(Refit(scene, 1, probes_at(scene, spaced(survey.instants, 32), 1), false).cameras[1]);
      synchronise();
      cost = this->cost() + (pair ? 0.03 : 0);
      if (pair) place(given);
    }
    if (!(cost <= timed.cost())) *this = std::move(timed);
    for (int round = 0; round < 3 && !scene.silhouettes && refusal.fault == Fault::none; ++round) {
      const double change = refine_clocks(scene, survey);
      if (change > 0) measure();
      if (change < 0.3) break;
    }
    conclude();
  }

  /// What is left unexplained, and a price for each thing that was changed.
  [[nodiscard]] double cost() const {
    KnownMean level;
    for (const std::vector<ViewResidual>& row : survey.rows) {
      for (const ViewResidual& own : row) level.add(std::log(std::min(own.misfit, stray_misfit)));
    }
    auto changes = static_cast<double>(moves.size()) + (refusal.fault == Fault::none ? 0 : 20);
    for (int view = 0; view < scene.size(); ++view) {
      const CameraCorrection& own = scene.correction(view);
      for (const bool changed : {errors[view] > 0, std::abs(own.offset) > 0, own.rate != 1})
        changes += changed ? 1 : 0;
      changes += std::min(static_cast<double>(own.skips.size()), 3.0);
      if (own.left_out || std::ranges::any_of(own.stretches, &CameraStretch::left_out))
        changes += 5;
    }
    return level() + 0.12 * changes / scene.size();
  }

  /// Whether every view looks at its largest person along the first one's line of sight, to within
  /// the angle that gives no depth.
  [[nodiscard]] bool lacks_parallax() {
    if (survey.instants.empty()) return scene.size() == 2 && std::isnan(scene.baseline(0, 1).x);
    int votes = 0;
    for (const int instant : spaced(survey.instants, 4)) {
      std::vector<Vec3<float>> lines;
      for (const int view : scene.views()) {
        if (const Outlines people = scene.people(view, instant); !people.empty())
          lines.push_back(people[0].bearing.direction);
      }
      const auto parallel = [&](const Vec3<float>& line) {
        return double{square(norm(line - lines[0]))} < least_parallax;
      };
      votes += std::ranges::all_of(lines, parallel) ? 1 : -3;
    }
    return votes > 0;
  }

  /// Of a pair, whether a turn of one, beyond a detector's errors, explains much of the misfit.
  [[nodiscard]] bool turn_helps(int view) {
    const double misfit = survey.health(view).misfit;
    if (scene.silhouettes || misfit < 0.6 * clean_misfit) return false;
    const Refit refit(scene, view, probes_at(scene, spaced(survey.instants, 16), view), false);
    return refit.stands_out() && refit.survey.health(view).misfit < 0.7 * misfit;
  }

  void conclude() {
    std::vector<int> views = scene.views();
    std::erase_if(views, [&](int view) { return survey.health(view).shown == 0; });
    if (views.size() < 2) return;
    std::vector<double> misfits;
    misfits.reserve(views.size());
    for (const int view : views) misfits.push_back(survey.health(view).misfit);
    std::ranges::sort(misfits);
    const double misfit = misfits[(misfits.size() - 1) / 2];
    if (rough.empty() && (misfit > rough_misfit || (views.size() == 2 && turn_helps(views[1]))))
      rough = views;
    if (misfit <= gross_misfit) return;
    refusal = {Fault::disagreement, 0, views};
    for (const int view : views) {
      const std::optional<int> twin = copy_of(scene, view);
      if (twin && *twin > view) refusal = {Fault::no_baseline, 0, {view, *twin}};
    }
  }
};

}  // namespace hypersample::detail
