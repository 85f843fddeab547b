// Video files, decoded by the ffmpeg and ffprobe programs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/os/process.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/limits.hpp"
#include "hypersample/io/pixels.hpp"

namespace hypersample::io {

inline constexpr auto video_extensions = std::to_array<std::string_view>(
    {".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".wmv", ".mxf"});

struct VideoInfo {
  int frame_count = 0;
  std::optional<double> fps;
  bool lossy = true;
};

namespace detail {

/// The prefix keeps the name from being an option or a protocol, and the lists keep a playlist
/// under a video's name from opening anything else.
inline std::vector<std::string> video_command(std::string_view program, const Path& video,
                                              std::string_view options) {
  std::vector<std::string> words =
      split(joined(program,
                   " -v warning -protocol_whitelist file -format_whitelist "
                   "mov,avi,matroska,mpeg,mpegts,asf,mxf -i FILE ",
                   options),
            ' ');
  *std::ranges::find(words, "FILE") = "file:" + video.native();
  return words;
}

inline FileError video_error(const Path& video, const Process& process) {
  const std::string messages = process.messages();
  std::string_view last = trimmed(messages);
  last.remove_prefix(last.rfind('\n') + 1);
  if (const auto colon = last.rfind(": "); colon != std::string::npos)
    last.remove_prefix(colon + 2);
  return {video, joined("the file is truncated, or is not a video that ffmpeg reads (",
                        last.empty() ? "it has no frames" : last, ')')};
}

/// A rate such as 30000/1001.
inline std::optional<double> parse_rate(std::string_view text) {
  const std::size_t slash = text.find('/');
  const double above = parse_number<double>(text.substr(0, slash)).value_or(0);
  const double below = parse_number<double>(text.substr(slash + 1)).value_or(0);
  return above > 0 && below > 0 ? std::optional(above / below) : std::nullopt;
}

}  // namespace detail

/// Counts the frames without decoding them.
inline VideoInfo probe_video(const Path& path) {
  detail::Process probe(
      detail::video_command("ffprobe", path,
                            "-select_streams V:0 -of default=nw=1 -show_entries "
                            "packet=flags,dts_time:stream=codec_name,avg_frame_rate"),
      path);
  VideoInfo info;
  std::vector<double> times;
  for (std::array<char, 256> buffer{}; std::fgets(buffer.data(), 256, probe.output()) != nullptr;) {
    const std::string_view line = detail::trimmed(buffer.data());
    const std::string_view value = line.substr(line.find('=') + 1);
    // D marks a frame that an edit has cut.
    if (line.starts_with("flags=") && value.find('D') == std::string::npos) ++info.frame_count;
    if (const auto time = parse_number<double>(value); time && line.starts_with("dts_"))
      times.push_back(*time);
    if (line.starts_with("avg_frame_rate=")) info.fps = detail::parse_rate(value);
    for (const std::string_view codec : {"ffv1", "png", "rawvideo", "huffyuv", "qtrle"}) {
      if (line.starts_with("codec_name=") && value == codec) info.lossy = false;
    }
  }
  if (!probe.succeeded() || info.frame_count == 0) throw detail::video_error(path, probe);
  // ffprobe succeeds on a cut file, and only warns.
  const std::string messages = probe.messages();
  for (const char* sign : {"partial file", "Packet corrupt", "ended prematurely"}) {
    if (messages.find(sign) != std::string::npos) throw FileError(path, "the video is truncated");
  }
  // An AVI file can state the rate of its clock, which ticks more than once a frame.
  if (times.size() > 2 && times.back() > times.front()) {
    const double measured = static_cast<double>(times.size() - 1) / (times.back() - times.front());
    if (!info.fps || std::abs(*info.fps / measured - 1) > 0.1) info.fps = measured;
  }
  return info;
}

/// Frames as a player shows them, turned upright. Reading forwards is fast; going back starts the
/// decoder again.
class VideoReader {
 public:
  explicit VideoReader(Path path) : path_(std::move(path)) {}

  /// Replaces `image`, reusing its memory. False past the last frame.
  bool read(int frame, ColourImage& image) {
    if (!decoder_ || frame < next_) {
      decoder_ = std::make_unique<detail::Process>(
          detail::video_command("ffmpeg", path_,
                                "-nostdin -map 0:V:0 -vsync passthrough -pix_fmt rgb24 -c:v ppm -f "
                                "image2pipe pipe:1"),
          path_);
      next_ = 0;
    }
    for (; next_ <= frame; ++next_) {
      if (read_next(image)) continue;
      if (!decoder_->succeeded() || next_ == 0) throw detail::video_error(path_, *decoder_);
      return false;
    }
    return true;
  }

 private:
  /// A PPM image: the lines "P6", "WIDTH HEIGHT" and "255", then the pixels.
  bool read_next(ColourImage& image) {
    std::array<std::array<char, 32>, 3> lines{};
    for (auto& line : lines) {
      if (std::fgets(line.data(), 32, decoder_->output()) == nullptr) return false;
    }
    const std::string_view size = detail::trimmed(lines[1].data());
    const std::size_t space = size.find(' ');
    resize(image, parse_number<int>(size.substr(0, space)).value_or(0),
           parse_number<int>(size.substr(space + 1)).value_or(0), path_);
    return std::fread(image.pixels.data(), sizeof(Rgb), image.pixels.size(), decoder_->output()) ==
           image.pixels.size();
  }

  Path path_;
  std::unique_ptr<detail::Process> decoder_;
  int next_ = 0;
};

}  // namespace hypersample::io
