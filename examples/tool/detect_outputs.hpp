// The files that one run of `hypersample detect` writes.
#pragma once

#include <functional>
#include <iostream>
#include <list>

#include "detect_options.hpp"
#include "hypersample/io/detections.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/image.hpp"
#include "hypersample/io/overlay.hpp"
#include "hypersample/io/pose_csv.hpp"

namespace io = hs::io;

class DetectOutputs {
 public:
  /// An overlay of one of several `pictures` has that picture's name added to its own.
  DetectOutputs(const DetectOptions& options, double metres_per_unit, std::int64_t pictures)
      : metres_per_unit_(metres_per_unit), one_picture_(pictures == 1) {
    const hs::HumanBody body = hs::human_body();
    for (const io::Path& path : options.outputs) {
      if (io::has_extension(path, ".png")) {
        overlays_.push_back(path);
      } else if (io::has_extension(path, ".json")) {
        lists_.emplace_back(path, metres_per_unit);
      } else {
        tables_.emplace_back(path, io::landmark_names(body.skeleton()));
      }
    }
  }

  void write(int frame, double time, std::span<const hs::Detection> people) {
    ++frames_;
    occupied_ += people.empty() ? 0 : 1;
    people_ += people.size();
    for (auto& list : lists_) list.write(frame, people);
    for (auto& table : tables_) {
      if (people.empty())
        table.write({frame, time, 0, hs::Status::lost,
                     std::vector<io::JointSample>(hs::human_size.landmarks)});
      for (int person = 0; person < std::ssize(people); ++person) {
        io::PoseRecord row = io::to_record(people[person], frame, metres_per_unit_, person);
        row.time = time;
        table.write(row);
      }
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
    files.reserve(tables_.size() + lists_.size());
    for (auto& table : tables_) files.push_back(&table.file());
    for (auto& list : lists_) files.push_back(&list.finish());
    io::commit_together(files);
    if (people_ == 0) std::cerr << "nobody was found\n";
    std::cerr << people_ << " detections in " << occupied_ << " of " << frames_ << " frames\n";
  }

  std::vector<io::Path> inputs;  ///< that no overlay may replace

 private:
  double metres_per_unit_;
  bool one_picture_;
  std::list<io::PoseCsvWriter> tables_;
  std::list<io::DetectionJsonWriter> lists_;
  std::vector<io::Path> overlays_;
  std::size_t frames_ = 0, occupied_ = 0, people_ = 0;
};
