// A take's masks and images on its timeline, as the corrected cameras would have seen them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/capture/image_corrector.hpp"
#include "hypersample/capture/mask_diagnosis.hpp"
#include "hypersample/io/detail/recording/footage.hpp"
#include "hypersample/io/detail/recording/mask_memory.hpp"
#include "hypersample/io/foreground_source.hpp"

namespace hypersample::io::detail {

template <class Pixel>
PixelSource<Pixel> corrected_source(const Recording& recording,
                                    std::vector<ReadView<Pixel>> readers,
                                    std::span<const CameraCorrection> corrections, int threads) {
  for (std::size_t view = 0; view < readers.size(); ++view) {
    readers[view] = [read = readers[view], clock = corrections[view].clock(),
                     correct = ImageCorrector<Pixel>(corrections[view]),
                     frames = recording.frame_count()](int instant,
                                                       BasicImage<Pixel>& image) mutable {
      const std::optional<int> frame = clock.nearest_frame(instant);
      if (!frame || *frame < 0 || *frame >= frames) return image.pixels.clear();
      read(*frame, image);
      correct(image, *frame);
    };
  }
  return {recording, std::move(readers), threads};
}

/// From the recording's masks, or else its images and backgrounds. It must outlive the feed.
class MaskFeed {
 public:
  using Say = std::function<void(const std::string&)>;

  MaskFeed(const Recording& recording, int threads, Say say)
      : recording_(&recording),
        kind_(recording.folders().masks.empty() ? &View::images : &View::masks),
        readers_(kind_ == &View::masks ? view_readers<std::uint8_t>(recording, kind_)
                                       : foreground_readers(recording, threads)),
        frames_(frames_of(recording, kind_)),
        threads_(threads),
        say_(std::move(say)) {
    for (std::size_t view = 0; view < readers_.size() && kind_ == &View::masks; ++view)
      undo_inversion(view);
  }

  /// As they were filmed. What it reads is kept for `read`, as far as there is room. Seeking in a
  /// video decodes most of it anyway, so that is read through once.
  MaskFootage footage(double rate) {
    constexpr std::size_t room = 96 << 20;  // bytes: some minutes of three cameras
    const auto memories = std::make_shared<std::vector<MaskMemory>>(
        readers_.size(), MaskMemory(room / readers_.size()));
    thread_executor(threads_).for_each(readers_.size(), [&](int view) {
      MaskMemory& memory = (*memories)[view];
      const bool video = (recording_->views()[view].*kind_).video && readers_.size() > 1;
      Image mask;
      for (int frame = 0; video && frame < frames_[view] && !memory.full(); ++frame) {
        readers_[view](frame, mask);
        memory.keep(frame, mask);
      }
      readers_[view] = [memories, view, read = readers_[view]](int frame, Image& image) {
        if (!(*memories)[view].recall(frame, image)) read(frame, image);
      };
    });
    return {rate, frames_, [this, memories](int view, int frame) {
              const MaskView mask = filmed(view, frame);
              (*memories)[view].keep(frame, image_);
              return mask;
            }};
  }

  /// Before the first `read`. It adds the remarks on what it corrects by itself.
  void correct(std::vector<CameraCorrection>& corrections) {
    for (const auto& [view, remark] : remarks_) corrections[view].remarks.push_back(remark);
    corrections_ = corrections;
    source_.emplace(corrected_source(*recording_, readers_, corrections_, threads_));
  }

  /// Valid until the next call. A camera that is left out has no mask.
  const std::vector<MaskView>& read(int instant) {
    if (!source_) throw std::logic_error("the masks are read before they are corrected");
    masks_ = source_->read(instant);
    bool slower = recording_->between_frames(kind_, instant);
    for (std::size_t view = 0; view < masks_.size(); ++view) {
      const CameraCorrection& own = corrections_[view];
      const std::optional<int> frame = own.clock().nearest_frame(instant);
      slower |= !frame && own.rate < 0.9;
      if (frame && masks_[view].empty()) notice_damage(view, *frame);
      if (own.left_out || (frame && own.stretch_of(*frame).left_out)) masks_[view] = {};
    }
    // A lone silhouette would draw the pose off at every other frame.
    if (slower && std::ssize(masks_) - std::ranges::count_if(masks_, &MaskView::empty) < 2)
      std::ranges::fill(masks_, MaskView{});
    return masks_;
  }

 private:
  using View = Recording::View;

  MaskView filmed(std::size_t view, int frame) {
    readers_[view](frame, image_);
    return image_.pixels.empty() ? MaskView{} : image_.view();
  }

  /// A first mask may be all white while a background is learned, so a later one must agree.
  void undo_inversion(std::size_t view) {
    if (!is_inverted(filmed(view, 0)) || !is_inverted(filmed(view, frames_[view] / 2))) return;
    say_(remarks_[view] = "camera " + recording_->views()[view].name +
                          " has masks that are black on white; they are inverted");
    readers_[view] = [read = readers_[view]](int frame, Image& mask) {
      read(frame, mask);
      for (std::uint8_t& pixel : mask.pixels) pixel = pixel == 0 ? 255 : 0;
    };
  }

  /// Only reading a video shows which frames cannot be decoded. Each video is named once.
  void notice_damage(std::size_t view, int frame) {
    const Entry& entry = recording_->views()[view].*kind_;
    if (!entry.video || frame < 0 || frame >= frames_[view] || !recording_->number(entry, frame) ||
        !damaged_.insert(view).second)
      return;
    say_(damage_note(entry, frame));
  }

  const Recording* recording_;
  Entry View::* kind_;
  std::vector<ReadView<std::uint8_t>> readers_;
  std::vector<int> frames_;
  int threads_;
  Say say_;
  std::vector<CameraCorrection> corrections_;
  std::optional<PixelSource<std::uint8_t>> source_;
  std::vector<MaskView> masks_;
  Image image_;
  std::map<std::size_t, std::string> remarks_;
  std::set<std::size_t> damaged_;
};

}  // namespace hypersample::io::detail
