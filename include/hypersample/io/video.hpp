// Video files, decoded by FFmpeg's libraries. Opening the first one turns FFmpeg's log off.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/video/converter.hpp"
#include "hypersample/io/detail/video/decoder.hpp"
#include "hypersample/io/detail/video/rate.hpp"
#include "hypersample/io/pixels.hpp"

namespace hypersample::io {

inline constexpr auto video_extensions = std::to_array<std::string_view>(
    {".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".wmv", ".mxf"});

struct VideoInfo {
  int frame_count = 0;
  std::optional<double> fps;  ///< the usual rate, holes apart
  bool lossy = true;
  int width = 0, height = 0;    ///< upright
  std::vector<double> times{};  ///< of each frame, in seconds after the first
  std::shared_ptr<const detail::VideoIndex> index{};
};

/// Reads through the file, without decoding its frames.
inline VideoInfo probe_video(const Path& path) {
  const auto index = std::make_shared<const detail::VideoIndex>(path);
  const AVCodecParameters& codec = *index->codec;
  const AVCodecDescriptor* kind = detail::ffmpeg().avcodec_descriptor_get(codec.codec_id);
  VideoInfo info{.frame_count = static_cast<int>(index->times.size()),
                 .fps = detail::usual_rate(index->times, index->tick, index->stated_rates),
                 .lossy = kind == nullptr || (kind->props & AV_CODEC_PROP_LOSSY) != 0,
                 .width = codec.width,
                 .height = codec.height,
                 .times = index->times,
                 .index = index};
  detail::check_size(info.width, info.height, path);
  if (index->orientation.transposed) std::swap(info.width, info.height);
  if (info.fps && info.times.back() == 0) {  // the file's clock stands still
    for (int frame = 0; frame < info.frame_count; ++frame) info.times[frame] = frame / *info.fps;
  }
  return info;
}

/// Frames as a player shows them, turned upright. Reading the next is fastest; any other is decoded
/// from the key frame before it.
class VideoReader {
 public:
  explicit VideoReader(const Path& path) : VideoReader(path, probe_video(path)) {}
  /// `info` is what `probe_video` gave for that file.
  VideoReader(const Path& path, const VideoInfo& info)
      : decoder_(path, info.index), converter_(path, info.index->orientation, info.lossy) {}

  /// Replaces `image`, reusing its memory: an `Image` gets the luma. False past the last frame, and
  /// for a frame that damage to the file has spoilt.
  template <class Pixel>
  bool read(int frame, BasicImage<Pixel>& image) {
    const AVFrame* decoded = decoder_.decode(frame);
    if (decoded != nullptr) converter_.to_image(*decoded, image);
    return decoded != nullptr;
  }

  /// As `read`, with the foreground that `io::read_mask` finds.
  bool read_mask(int frame, Image& mask) {
    const AVFrame* decoded = decoder_.decode(frame);
    if (decoded != nullptr) converter_.to_mask(*decoded, mask);
    return decoded != nullptr;
  }

 private:
  detail::VideoDecoder decoder_;
  detail::FrameConverter converter_;
};

}  // namespace hypersample::io
