// Collects what the trackers find, and writes every output at the end.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "hypersample/io/estimates.hpp"
#include "hypersample/io/report_outputs.hpp"
#include "hypersample/io/take.hpp"
#include "pose_export.hpp"
#include "progress.hpp"
#include "track_options.hpp"

class TrackResults {
 public:
  TrackResults(const TrackOptions& options, hs::io::Take& take)
      : options_(options),
        take_(take),
        export_{take.body(),
                take.scaling().world,
                take.fps(),
                take.recording().number(0) - take.recording().skipped(),
                take.origin(),
                inputs(),
                take.recording().camera_names(),
                [&take] { return take.metres_per_unit(); },
                [&take] { return hs::io::World{take.up(), 1, take.floor()}; }},
        outputs_(export_.open(pose_paths())),
        reports_(options.outputs, take, inputs()) {
    reports_.scene.title =
        std::filesystem::absolute(options.calibration).lexically_normal().parent_path().filename();
    export_.prepare(outputs_);
    // A saved person is taken to be in metres when it is read.
    if (!options.saved_body.empty() && hs::as_human(take.body())) export_.metres_per_unit();
    open_toml(saved_body_, options.saved_body, "--save-body");
    open_toml(saved_calibration_, options.saved_calibration, "--save-calibration");
    if (saved_body_ && saved_calibration_ && options.saved_body == options.saved_calibration)
      throw hs::io::FileError(options.saved_body, "cannot hold both the body and the calibration");
  }

  /// The take's own, which a report remembers.
  const hs::KeypointFrame& keypoints(int frame) {
    if (reports_.has_page()) reports_.observations.add(frame, take_.all_keypoints(frame));
    return take_.keypoints(frame);
  }
  const std::vector<hs::MaskView>& masks(int frame) {
    const auto& views = take_.masks(frame);
    if (reports_.has_page()) reports_.observations.add(frame, views);
    return views;
  }

  std::function<void(int, double, std::vector<hs::io::Rival>)> rival_writer() {
    if (!reports_.has_page()) return {};
    return [this](int person, double time, std::vector<hs::io::Rival> rivals) {
      reports_.scene.add(frame_at(time), std::move(rivals), person);
    };
  }

  /// Of several people, those who are away get no row.
  void write(int person, const hs::Estimate<float>& estimate) {
    if (options_.everybody && estimate.status == hs::Status::lost) return;
    ++rows_by_status_.at(static_cast<std::size_t>(estimate.status));
    if (estimate.status != hs::Status::lost &&
        2 * estimate.support.explained > estimate.support.observed) {
      found_ = true;
      seen_.assign(estimate.joints.begin(), estimate.joints.end());
      for (int k = 0; k < estimate.joints.size(); ++k) {
        if (!estimate.saw(k)) seen_[k].setConstant(static_cast<float>(hs::io::unknown));
      }
      take_.see(seen_, estimate.time);
    }
    const int frame = frame_at(estimate.time);
    if (reports_.has_page() || reports_.has_video()) reports_.scene.add(frame, estimate, person);
    hs::io::PoseRecord record = hs::io::to_record(estimate, frame, take_.scaling().world, person);
    record.frame += take_.recording().skipped();
    record.time = record.frame / take_.fps();
    if (options_.everybody && !options_.online) {
      waiting_.emplace(std::pair(frame, person), std::move(record));
    } else {
      add(record);
    }
  }

  void finish(int person, const hs::Skeleton<float>& shaped, bool fitted) {
    hs::Body<float> body = take_.body();
    body.reshape([&](int k) { return shaped.shape[k].value; });
    body.set_fitted(fitted);
    export_.fitted.emplace(person, body);
  }

  /// `diagnosis` holds what the take has said, and grows if it says more.
  void commit(const std::vector<std::string>& diagnosis) {
    if (!found_) {
      throw hs::io::FileError(
          take_.recording().paths().front(),
          "nobody could be tracked in any frame; check the calibration and its unit" +
              std::string(options_.initial_pose.empty() ? "" : ", and the initial pose"));
    }
    for (const auto& [order, record] : waiting_) add(record);
    if (outputs_.needs_up()) export_.vertical();  // which may add to the diagnosis
    reports_.scene.diagnosis = diagnosis;
    Progress progress("drawing the video", reports_.scene.frame_count);
    auto others = reports_.finish([&] { progress.advance(); }, options_.threads);
    if (saved_body_) {
      hs::io::write_body(*saved_body_, take_.scaling().for_saving(export_.fitted.at(0)));
      others.push_back(&*saved_body_);
    }
    if (saved_calibration_) {
      hs::io::write_calibration(*saved_calibration_, take_.calibration());
      others.push_back(&*saved_calibration_);
    }
    export_.commit(outputs_, others);
    host_->keep_export(export_);
    host_->keep_cameras(take_.calibration());
    host_->say(outputs_.summary());
    const auto [tracked, predicted, lost] = rows_by_status_;
    host_->say(
        hs::io::joined(options_.everybody ? hs::io::joined(export_.fitted.size(), " people: ") : "",
                       tracked, " frames tracked, ", predicted, " predicted, ", lost, " lost"));
  }

 private:
  void add(const hs::io::PoseRecord& row) {
    outputs_.write(row);
    host_->keep_row(row, 1);
  }

  void open_toml(std::optional<hs::io::OutputFile>& file, const hs::io::Path& path,
                 const std::string& flag) const {
    if (path.empty()) return;
    hs::io::refuse_overwriting(path, inputs());
    hs::io::refuse_overwriting(path, options_.outputs);
    if (!hs::io::has_extension(path, ".toml"))
      throw hs::io::FileError(path, flag + " takes a .toml file");
    file.emplace(path);
  }

  [[nodiscard]] int frame_at(double time) const {
    return static_cast<int>(std::lround(time * take_.fps()));
  }

  [[nodiscard]] std::vector<hs::io::Path> pose_paths() const {
    std::vector<hs::io::Path> paths = options_.outputs;
    std::erase_if(paths, hs::io::is_report);
    return paths;
  }

  [[nodiscard]] std::vector<hs::io::Path> inputs() const {
    std::vector<hs::io::Path> paths = take_.recording().paths();
    paths.insert(paths.end(), {options_.calibration, options_.initial_pose, options_.body});
    return paths;
  }

  const TrackOptions& options_;
  hs::io::Take& take_;
  Host* host_ = &host();
  PoseExport export_;
  hs::io::PoseOutputs outputs_;
  hs::io::ReportOutputs reports_;
  std::optional<hs::io::OutputFile> saved_body_, saved_calibration_;
  std::map<std::pair<int, int>, hs::io::PoseRecord> waiting_;  // by frame, then person
  std::array<int, 3> rows_by_status_{};
  std::vector<Eigen::Vector3f> seen_;
  bool found_ = false;
};
