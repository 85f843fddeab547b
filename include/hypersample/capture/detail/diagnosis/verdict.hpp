// An examination's outcome, as callers get it.
#pragma once

#include <string>
#include <vector>

#include "hypersample/capture/detail/diagnosis/examination.hpp"
#include "hypersample/capture/detail/diagnosis/messages.hpp"

namespace hypersample::detail {

class Verdict {
 public:
  Verdict(Scene scene, const DiagnosisOptions& options)
      : options_(options),
        input_(scene.silhouettes ? "masks" : "keypoints"),
        given_(cameras_of(scene)),
        found_(std::move(scene)) {
    const bool forbidden = options.keep_calibration && !found_.mirrored.empty();
    const Mistake refusal =
        forbidden ? Mistake{Fault::mirrored, 0, found_.mirrored} : found_.refusal;
    if (refusal.fault != Fault::none) {
      diagnosis = {refusal.fault, explain(refusal, input_, options.names), refusal.views,
                   no_corrections(given_)};
      return;
    }
    for (int view = 0; view < found_.scene.size(); ++view) add(view);
    if (!found_.rough.empty()) {
      diagnosis.notes.push_back(
          name_cameras(found_.rough, options.names) +
          " agree only roughly, which limits the accuracy; check the calibration");
    }
  }

  Diagnosis diagnosis;

 private:
  /// Of the camera that was added last.
  void note(const Finding& finding) {
    const int view = static_cast<int>(diagnosis.corrections.size()) - 1;
    const std::string who = name_cameras({&view, 1}, options_.names);
    diagnosis.notes.push_back(who + ' ' + finding.fact + "; " + finding.outcome);
    diagnosis.corrections.back().remarks.push_back(diagnosis.notes.back());
  }

  void add(int view) {
    CameraCorrection& own = diagnosis.corrections.emplace_back(found_.scene.correction(view));
    if (own.left_out) {
      own = {.left_out = true, .camera = given_[view]};
      const std::optional<int> twin = copy_of(found_.scene, view);
      note({"disagrees with the others and is left out",
            twin ? "its calibration seems to be a copy of that of " +
                       name_cameras({&*twin, 1}, options_.names)
                 : "its calibration, its clock or its " + input_ + " may be wrong"});
      return;
    }
    if (found_.errors[view] > 0) add_pose(view, own);
    if (!own.pixels.is_identity()) note({"seems to film mirrored", "its view is flipped back"});
    for (const Finding& finding :
         clock_findings(own.clock(), found_.scene.rate(), found_.scene.frames(view)))
      note(finding);
    add_moves(view, own);
  }

  void add_pose(int view, CameraCorrection& own) {
    const double shift = norm(own.camera.position() - given_[view].position());
    std::vector<double> sizes = found_.survey.sizes;
    const double size = quantile(sizes);
    const std::string fact =
        "is off by " + turn_in_words(own.camera.rotation * transposed(given_[view].rotation)) +
        (shift > 0.02 * size ? " and " + decimal(shift) + " units of length" : "") + ", or " +
        decimal(found_.errors[view] * size) + " units at the subject";
    if (!options_.keep_calibration) {
      note({fact, "its calibration is corrected"});
      return;
    }
    own.camera = given_[view];
    own.left_out = found_.errors[view] > gross_error && found_.scene.views().size() > 2;
    note({fact, own.left_out ? "it is left out" : "its calibration is kept"});
  }

  void add_moves(int view, CameraCorrection& own) {
    for (const Move& move : found_.moves) {
      if (move.view != view) continue;
      note({(move.sharp ? "was moved by " : "seems to have been moved, by about ") +
                turn_in_words(move.turn) + (move.sharp ? " at" : ", near") + " its frame " +
                std::to_string(move.frame),
            options_.keep_calibration ? "its calibration is kept"
                                      : "its view is turned back to suit the calibration"});
    }
    for (std::size_t i = 0; i < own.stretches.size(); ++i) {
      CameraStretch& stretch = own.stretches[i];
      if (options_.keep_calibration && stretch.turn) stretch = {stretch.first, {}, true};
      const int end =
          i + 1 < own.stretches.size() ? own.stretches[i + 1].first : found_.scene.frames(view);
      if (!stretch.left_out || end - stretch.first < found_.scene.rate() / 2) continue;
      note({"does not suit the calibration in its frames " + std::to_string(stretch.first) +
                " to " + std::to_string(end - 1),
            "it is left out there"});
    }
  }

  DiagnosisOptions options_;
  std::string input_;
  std::vector<Camera<double>> given_;
  Examination found_;
};

inline Diagnosis judge(Scene scene, const DiagnosisOptions& options) {
  return Verdict(std::move(scene), options).diagnosis;
}

}  // namespace hypersample::detail
