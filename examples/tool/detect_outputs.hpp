// The files that one run of `hypersample detect` writes.
#pragma once

#include <functional>
#include <list>

#include "detect_options.hpp"
#include "host.hpp"
#include "hypersample/io/detections.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/image.hpp"
#include "hypersample/io/overlay.hpp"
#include "pose_export.hpp"

namespace io = hs::io;

class DetectOutputs {
 public:
  /// An overlay of one of several `pictures` has that picture's name added to its own.
  DetectOutputs(const DetectOptions& options, const io::World& world, std::int64_t pictures,
                std::span<const std::string> cameras = {})
      : export_{.body = hs::human_body<float, hs::BodySize{}>(),
                .cameras = {cameras.begin(), cameras.end()},
                .vertical = [world] { return world; }},
        world_(world),
        one_picture_(pictures == 1),
        overlays_(those(options.outputs, ".png")),
        tables_(export_.open(those(options.outputs, ".csv"))) {
    for (const io::Path& path : those(options.outputs, ".json")) {
      lists_.emplace_back(path, world.metres_per_unit);
    }
  }

  void write(int frame, double time, std::span<const hs::Detection> people) {
    ++frames_;
    occupied_ += people.empty() ? 0 : 1;
    people_ += people.size();
    for (auto& list : lists_) list.write(frame, people);
    if (people.empty()) {
      add({{frame, time, 0, hs::Status::lost,
            std::vector<io::JointSample>(hs::human_size.landmarks)}},
          0);
    }
    for (int person = 0; person < std::ssize(people); ++person) {
      io::PoseRecord row = io::to_record(people[person], frame, world_.metres_per_unit, person);
      row.time = time;
      add(row, people[person].score);
    }
  }

  /// `canvas()` is called only if an overlay is wanted. Threads may draw at once.
  void draw(const std::string& picture, const hs::Camera<float>& camera,
            std::span<const hs::Detection> people,
            const std::function<io::ColourImage()>& canvas) const {
    if (overlays_.empty()) return;
    io::ColourImage image = canvas();
    if (image.pixels.empty()) return;
    for (const hs::Detection& person : people) io::draw_detection(image, camera, person);
    for (io::Path path : overlays_) {
      if (!one_picture_)
        path.replace_filename(path.stem().string() + '_' + picture + path.extension().string());
      io::refuse_overwriting(path, inputs);
      io::write_png(path, image.view());
    }
  }

  void finish() {
    std::vector<io::OutputFile*> files;
    files.reserve(lists_.size());
    for (auto& list : lists_) files.push_back(&list.finish());
    export_.commit(tables_, files);
    host_->keep_export(export_);
    host_->say(tables_.summary());
    if (people_ == 0) host_->say("nobody was found");
    host_->say(io::joined(people_, " detections in ", occupied_, " of ", frames_, " frames"));
  }

  std::vector<io::Path> inputs;  ///< that no overlay may replace

 private:
  void add(const io::PoseRecord& row, float score) {
    tables_.write(row);
    host_->keep_row(row, score);
  }

  static std::vector<io::Path> those(std::vector<io::Path> paths, std::string_view extension) {
    std::erase_if(paths, [&](const io::Path& path) { return !io::has_extension(path, extension); });
    return paths;
  }

  Host* host_ = &host();
  PoseExport export_;
  io::World world_;
  bool one_picture_;
  std::vector<io::Path> overlays_;
  io::PoseOutputs tables_;
  std::list<io::DetectionJsonWriter> lists_;
  std::size_t frames_ = 0, occupied_ = 0, people_ = 0;
};
