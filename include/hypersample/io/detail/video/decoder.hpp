// Decodes the frames of a video by their numbers, and tells which are damaged.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <set>
#include <utility>

#include "hypersample/io/detail/video/index.hpp"

namespace hypersample::io::detail {

class VideoDecoder {
 public:
  VideoDecoder(Path path, std::shared_ptr<const VideoIndex> index)
      : path_(std::move(path)), index_(std::move(index)) {}

  /// Valid until the next call. Null if there is no such frame, or if it or one that it is
  /// predicted from is damaged: a decoder would paint something else in its place.
  const AVFrame* decode(int frame) {
    if (frame < 0 || frame >= std::ssize(index_->times)) return nullptr;
    if (!file_ || frame < asked_) open();
    asked_ = frame;
    const bool skipped = skip_towards(frame);
    while (held_ < frame) receive();
    if (held_ == frame) return frame_.get();
    if (!skipped) return nullptr;
    // Not all that a file calls a key frame can be decoded alone.
    may_skip_ = false;
    file_.reset();
    return decode(frame);
  }

 private:
  static constexpr int ended = std::numeric_limits<int>::max();

  void open() {
    const AVCodec* codec = ffmpeg().avcodec_find_decoder(index_->codec->codec_id);
    if (codec == nullptr) throw video_error(path_, "there is no decoder for its codec");
    codec_ = owned(ffmpeg().avcodec_alloc_context3(codec));
    int result = ffmpeg().avcodec_parameters_to_context(codec_.get(), index_->codec.get());
    codec_->max_pixels = limits::image_pixels;
    if (result >= 0) result = ffmpeg().avcodec_open2(codec_.get(), codec, nullptr);
    if (result < 0) throw video_error(path_, ffmpeg_message(result));
    file_ = open_video(path_, /*examine=*/false);
    next_packet_ = next_frame_ = 0;
    start_ = index_->packets.front().start;
    held_ = -1;
    damaged_.clear();
  }

  /// Passes over the packets before the frame's key frame, if they are worth a restart.
  bool skip_towards(int frame) {
    constexpr int fewest = 8;
    const int start = index_->packets[index_->packet_of_frame[frame]].start;
    if (!may_skip_ || index_->order_unknown || start < next_packet_ + fewest) return false;
    ffmpeg().avcodec_flush_buffers(codec_.get());
    start_ = start;
    return true;
  }

  /// One step: takes a frame from the decoder, or else feeds it.
  void receive() {
    const int result = ffmpeg().avcodec_receive_frame(codec_.get(), frame_.get());
    held_ = -1;
    if (result == AVERROR_EOF) {
      held_ = ended;
      if (!decoded_any_ && start_ == index_->packets.front().start) {
        throw video_error(path_, "none of its frames can be decoded");
      }
    } else if (result >= 0) {
      identify();
    } else {
      if (result != AVERROR(EAGAIN)) note_failure(result);
      send();
    }
  }

  /// The decoder carries a packet's number to its frame in place of its time.
  void send() {
    while (next_packet_ < std::ssize(index_->packets)) {
      ffmpeg().av_packet_unref(packet_.get());
      if (ffmpeg().av_read_frame(file_.get(), packet_.get()) < 0) break;
      if (packet_->stream_index != index_->stream) continue;
      const int number = next_packet_++;
      if (number < start_ || index_->packets[number].start < start_) continue;
      packet_->pts = packet_->dts = number;
      if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) damaged_.insert(number);
      const int result = ffmpeg().avcodec_send_packet(codec_.get(), packet_.get());
      if (result < 0) note_failure(result);
      return;
    }
    if (ffmpeg().avcodec_send_packet(codec_.get(), nullptr) == AVERROR_EOF) held_ = ended;
  }

  void note_failure(int result) {
    if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
    damaged_.insert(next_packet_ - 1);
  }

  void identify() {
    if (frame_->pts < 0 || frame_->pts >= std::ssize(index_->packets)) return;
    const auto number = static_cast<int>(frame_->pts);
    auto [frame, start] = index_->packets[number];
    if (index_->order_unknown) {
      // The count is lost where frames were, and found again at a key frame.
      frame = start == number && !damaged_.empty() ? std::max(frame, next_frame_) : next_frame_;
      next_frame_ = frame + 1;
    }
    if (frame_->decode_error_flags != 0 || (frame_->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      damaged_.insert(number);
    }
    if (damaged_.lower_bound(start) != damaged_.upper_bound(number)) return;
    held_ = frame;
    decoded_any_ = true;
  }

  Path path_;
  std::shared_ptr<const VideoIndex> index_;
  Owned<AVFormatContext> file_;
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> packet_ = owned(ffmpeg().av_packet_alloc());
  Owned<AVFrame> frame_ = owned(ffmpeg().av_frame_alloc());
  int next_packet_ = 0, next_frame_ = 0;
  int start_ = 0;  // the packet from which it decodes
  int asked_ = 0, held_ = -1;
  std::set<int> damaged_;  // packets
  bool may_skip_ = true, decoded_any_ = false;
};

}  // namespace hypersample::io::detail
