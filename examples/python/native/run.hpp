// One run of a command, with Python as its host: it lends arrays, and keeps what is found.
#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "arrays.hpp"
#include "cameras.hpp"
#include "hypersample/io/entry.hpp"
#include "tool/commands.hpp"
#include "tool/host.hpp"
#include "tool/pose_export.hpp"

class Run : public Host {
 public:
  void hold_cameras(const HeldCalibration& given) { cameras_ = given.checked(); }

  void hold_keypoints(const std::string& camera, const Array<float>& values,
                      const std::vector<std::string>& names) {
    io::Entry entry = entry_of("keypoints", camera, values);
    const py::ssize_t rank = values.ndim();
    if (rank < 3 || rank > 4 || values.shape(rank - 1) / 2 != 1 || values.size() == 0) {
      refuse_shape(entry.path, values, "(frames, points, 2 or 3), or with people before points");
    }
    const auto points = static_cast<int>(values.shape(rank - 2));
    if (!names.empty() && std::ssize(names) != points) {
      throw io::FileError(
          entry.path, io::joined("has ", points, " points, but the layout names ", names.size()));
    }
    const auto table =
        std::make_shared<io::KeypointTable>(io::KeypointTable{names, points, {}, {}});
    const std::size_t stride = values.size() / entry.count;
    table->values.reserve(values.size());
    for (std::int64_t frame = 0; frame < entry.count; ++frame) {
      const std::size_t begin = table->values.size();
      append_people({values.data() + frame * stride, stride}, points, values.shape(rank - 1),
                    table->values);
      table->rows.push_back({frame, begin, table->values.size()});
    }
    entry.table = table;
    keypoints_.push_back(entry);
  }

  void hold_masks(const std::string& camera, const Array<bool>& values) {
    io::Entry entry = entry_of("masks", camera, values);
    if (values.ndim() != 3 || values.size() == 0)
      refuse_shape(entry.path, values, "(frames, height, width)");
    entry.draw = [pixels = values.data(), width = static_cast<int>(values.shape(2)),
                  height = static_cast<int>(values.shape(1))](std::int64_t frame, io::Image& mask) {
      const std::size_t area = static_cast<std::size_t>(width) * height;
      mask.width = width;
      mask.height = height;
      mask.pixels.resize(area);
      std::ranges::transform(std::span(pixels + frame * area, area), mask.pixels.begin(),
                             [](bool set) -> std::uint8_t { return set ? 255 : 0; });
      return true;
    };
    lent_.push_back(values);
    masks_.push_back(entry);
  }

  void run(const std::vector<std::string>& words) {
    {
      const py::gil_scoped_release released;
      const Hosting hosting(*this);
      run_command(words);
    }
    keypoints_.clear();
    masks_.clear();
    lent_.clear();
  }

  [[nodiscard]] py::list lines() const {
    py::list all;
    for (const std::string& line : lines_) all.append(in_python(line));
    return all;
  }
  [[nodiscard]] const std::vector<float>& scores() const { return scores_; }
  [[nodiscard]] HeldCalibration found_cameras() const { return {cameras_}; }
  [[nodiscard]] std::vector<std::string> joint_names() const {
    return io::landmark_names(export_.body.skeleton());
  }

  [[nodiscard]] py::tuple rows() const {
    const auto column = [&]<class T>(T /*type*/, auto member) {
      Array<T> values(std::ssize(rows_));
      std::ranges::transform(rows_, values.mutable_data(),
                             [&](const io::PoseRow& row) { return static_cast<T>(row.*member); });
      return values;
    };
    JointArrays joints({std::ssize(rows_), export_.body.skeleton().landmark_count()});
    for (const io::PoseRecord& row : rows_) joints.add(row, export_.origin);
    return py::make_tuple(column(0, &io::PoseRow::frame), column(0.0, &io::PoseRow::time),
                          column(0, &io::PoseRow::person), column(0, &io::PoseRow::status),
                          joints.positions, joints.covariances, joints.sd);
  }

  [[nodiscard]] py::tuple angles() const {
    AngleArrays all;
    {
      const py::gil_scoped_release released;
      export_.each_angles(rows_, [&](std::span<const hs::JointAngle> row) { all.add(row); });
    }
    return all.fields({std::ssize(rows_)});
  }

  void write(const std::vector<io::Path>& paths) const {
    const py::gil_scoped_release released;
    io::PoseOutputs outputs = export_.open(paths);
    export_.prepare(outputs);
    for (const io::PoseRecord& row : rows_) outputs.write(row);
    export_.commit(outputs);
  }

  /// A message of the tool's, with each option spelt as a keyword.
  static py::object in_python(const std::string& message) {
    return py::module_::import("hypersample._types").attr("with_keywords")(py::bytes(message));
  }

 private:
  using Clock = std::chrono::steady_clock;

  static io::Entry entry_of(std::string_view kind, const std::string& camera,
                            const py::array& values) {
    const py::ssize_t frames = values.ndim() > 0 ? values.shape(0) : 0;
    return {.name = camera,
            .path = io::joined(kind, '[', camera, ']'),
            .last = frames - 1,
            .count = frames};
  }

  void say(const std::string& text) override {
    const std::lock_guard lock(saying_);
    for (const std::string& line : io::detail::split(text, '\n')) lines_.push_back(line);
  }

  /// Only a long run shows progress. Ctrl-C is heard here.
  void advance() override {
    using namespace std::chrono_literals;
    if (std::this_thread::get_id() != caller_ || Clock::now() - polled_ < 200ms) return;
    polled_ = Clock::now();
    const py::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  void show_progress(const std::string& line, bool finished) override {
    if (finished) return;
    const py::gil_scoped_acquire acquired;
    py::print(line, py::arg("file") = py::module_::import("sys").attr("stderr"));
  }

  [[nodiscard]] bool redraws() const override { return false; }

  void lend(io::TakeOptions& options) const override {
    using Entries = std::vector<io::Entry>;
    options.cameras = cameras_;
    if (!keypoints_.empty()) options.folders.held_keypoints = std::make_shared<Entries>(keypoints_);
    if (!masks_.empty()) options.folders.held_masks = std::make_shared<Entries>(masks_);
  }
  [[nodiscard]] bool keeps_results() const override { return true; }
  void keep_row(const io::PoseRecord& row, float score) override {
    rows_.push_back(row);
    scores_.push_back(score);
  }
  void keep_export(const PoseExport& poses) override { export_ = poses.settled(); }
  void keep_cameras(const io::Calibration& cameras) override { cameras_ = cameras; }

  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point polled_ = Clock::now();
  io::Calibration cameras_;
  std::vector<io::Entry> keypoints_, masks_;
  std::vector<py::array> lent_;  // that `masks_` read
  std::mutex saying_;
  std::vector<std::string> lines_;
  std::vector<io::PoseRecord> rows_;
  std::vector<float> scores_;
  PoseExport export_;
};
