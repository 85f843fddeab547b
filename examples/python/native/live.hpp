// The keypoint tracker, a frame at a time.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "arrays.hpp"
#include "cameras.hpp"
#include "hypersample/body/scaling.hpp"
#include "hypersample/io/body_file.hpp"
#include "hypersample/io/detail/pose/angles_csv.hpp"
#include "hypersample/io/detail/recording/point_names.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/pipeline/tracker.hpp"

class Live {
 public:
  Live(const HeldCalibration& calibration, const std::vector<std::string>& points,
       const std::optional<io::Path>& file, double unit, const std::optional<std::string>& up,
       std::uint64_t seed) {
    if (!(unit >= 1e-9 && unit <= 1e9)) throw io::FileError("unit", "is not a length in metres");
    if (points.empty()) throw io::FileError("layout", "it names no point");
    const auto body = file ? io::read_body(*file) : hs::human_body<float, hs::BodySize{}>();
    const hs::Scaling scaling = file ? scaling_for(body, 1 / unit) : hs::Scaling{1, unit};
    scale_ = scaling.world;
    std::vector<hs::Camera<float>> cameras;
    for (const io::NamedCamera& named : calibration.checked()) {
      cameras.push_back(named.camera.cast<float>(scale_));
      cameras_.push_back(named.name);
    }
    const std::vector<std::string> landmarks = io::landmark_names(body.skeleton());
    points_ = io::respelled(points, landmarks);
    layout_.assign(points_.begin(), points_.end());
    hs::TrackerOptions options{.seed = seed};
    if (up) {
      options.ground = {
          hs::cast<float>(named(hs::world_axes, &hs::Axis::name, *up, "up").direction)};
    }
    tracker_ = std::make_unique<Tracker>(
        make(scaling.for_tracking(body), cameras, {"given", layout_}, options));
    angles_ = std::make_unique<hs::JointAngles>(
        body.skeleton(), hs::cast<double>(hs::Vec3<float>(options.ground.up)));
  }

  [[nodiscard]] std::vector<std::string> joint_names() const {
    return io::landmark_names(tracker_->skeleton());
  }

  py::tuple update(double time, const py::object& keypoints) {
    std::vector<std::vector<float>> frame = read(keypoints);
    io::PoseRecord record;
    std::string_view hint;
    {
      const py::gil_scoped_release released;
      const std::lock_guard lock(updating_);
      last_ = &tracker_->update(time, frame);
      if (last_->error) throw std::runtime_error(std::string(last_->error.message));
      record = io::to_record(*last_, 0, scale_);
      hint = last_->hint;
    }
    JointArrays joints({std::ssize(record.joints)});
    joints.add(record);
    return py::make_tuple(static_cast<int>(record.status), joints.positions, joints.covariances,
                          joints.sd, hint);
  }

  py::tuple angles() {
    AngleArrays all;
    const std::lock_guard lock(updating_);
    for (hs::JointAngle angle : last_ != nullptr ? angles_->measure(*last_) : angles_->angles()) {
      io::detail::to_table_units(angle, scale_);
      all.names.push_back(angle.name);
      all.add({&angle, 1});
    }
    return all.fields({});
  }

 private:
  using Tracker =
      decltype(hs::make_tracker(hs::Body<float>{}, std::declval<hs::KeypointLikelihood<float>>()));

  static Tracker make(const hs::Body<float>& body, const std::vector<hs::Camera<float>>& cameras,
                      const hs::KeypointLayout& layout, const hs::TrackerOptions& options) {
    return hs::make_tracker(body, hs::KeypointLikelihood{cameras, layout}, {}, options);
  }

  [[nodiscard]] std::vector<std::vector<float>> read(const py::object& keypoints) const {
    std::vector<std::vector<float>> frame(cameras_.size());
    if (py::len(keypoints) != frame.size()) {
      throw io::FileError("keypoints",
                          io::joined("there are ", py::len(keypoints), " arrays for the cameras ",
                                     io::listed(cameras_)));
    }
    for (std::size_t view = 0; const py::handle given : keypoints) {
      const Array<float> values(py::reinterpret_borrow<py::object>(given));
      const py::ssize_t rank = values.ndim();
      if (values.size() > 0) {
        if (rank < 2 || rank > 3 || values.shape(rank - 1) / 2 != 1 ||
            values.shape(rank - 2) != std::ssize(points_)) {
          refuse_shape(io::joined("keypoints[", cameras_[view], ']'), values,
                       io::joined('(', points_.size(), ", 2 or 3), or with people first"));
        }
        append_people(std::span(values.data(), values.size()), points_.size(),
                      values.shape(rank - 1), frame.at(view));
      }
      ++view;
    }
    return frame;
  }

  std::vector<std::string> cameras_, points_;
  std::vector<std::string_view> layout_;  // of `points_`
  double scale_ = 1;
  std::unique_ptr<Tracker> tracker_;
  std::unique_ptr<hs::JointAngles> angles_;
  const Tracker::Output* last_ = nullptr;
  std::mutex updating_;
};
