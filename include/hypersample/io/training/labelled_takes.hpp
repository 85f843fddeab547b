// Images with known joints, to train and to score a detector on.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/image_source.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/learn/labelled_image.hpp"

namespace hypersample::io {

/// A take is a folder of calibration.toml, images/ with an entry per camera, and truth.csv, a pose
/// CSV of its one person. Every view of every labelled frame is an image.
class LabelledTakes {
 public:
  /// `ground` is in metres.
  LabelledTakes(std::span<const Path> folders, const Ground& ground, double metres_per_unit = 1)
      : ground_(ground), metres_per_unit_(metres_per_unit) {
    for (const Path& folder : folders) {
      const Path labels = folder / "truth.csv";
      const Take& take = *takes_.emplace_back(std::make_unique<Take>(
          Take{{read_calibration(folder / "calibration.toml"), {.images = folder / "images"}},
               read_pose_csv(labels)}));
      for (const PoseRow& row : take.truth.rows) {
        if (row.person != take.truth.rows[0].person) {
          throw FileError(labels, "has several people, but a take for training shows one");
        }
        if (row.frame >= take.recording.frame_count()) continue;
        for (std::size_t view = 0; view < take.recording.views().size(); ++view) {
          places_.push_back({&take, &row, view});
        }
      }
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(places_.size()); }

  /// Valid until the next call, and fastest in rising order.
  LabelledImage read(int index) {
    const Place& place = places_.at(index);
    const Recording& recording = place.take->recording;
    if (std::exchange(open_, place.take) != place.take)
      readers_ = detail::view_readers<Rgb>(recording, &Recording::View::images);
    readers_[place.view](place.row->frame, image_);
    return {image_.view(), recording.views()[place.view].camera.cast<float>(metres_per_unit_),
            ground_,
            landmark_positions(body_.skeleton(), place.take->truth, *place.row, metres_per_unit_)};
  }

 private:
  struct Take {
    Recording recording;
    PoseTable truth;
  };
  struct Place {
    const Take* take;
    const PoseRow* row;
    std::size_t view;
  };

  Ground ground_;
  double metres_per_unit_;
  Body<float, human_size> body_ = human_body();
  std::vector<std::unique_ptr<Take>> takes_;
  std::vector<Place> places_;
  const Take* open_ = nullptr;
  std::vector<detail::ReadView<Rgb>> readers_;  // of that take
  ColourImage image_;
};

}  // namespace hypersample::io
