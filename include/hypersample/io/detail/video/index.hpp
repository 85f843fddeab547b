// What a video file tells without being decoded: its packets, their order and their times.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/image/orientation.hpp"
#include "hypersample/io/detail/video/ffmpeg.hpp"

namespace hypersample::io::detail {

inline FileError video_error(const Path& video, std::string_view cause) {
  return {video,
          joined("the file is truncated, or is not a video that FFmpeg reads (", cause, ')')};
}

/// The prefix keeps the name from being a protocol, and the lists keep a playlist under a video's
/// name from opening anything else. The flag has AVI read by its index: its frames are otherwise
/// counted, and damage would shift the rest. `examine` decodes a little, to learn what no header
/// says.
inline Owned<AVFormatContext> open_video(const Path& path, bool examine) {
  require_ffmpeg(path);
  if (::access(path.c_str(), R_OK) != 0) throw system_error(path, "cannot be read");
  const std::string name = "file:" + path.native();
  AVFormatContext* opened = nullptr;
  int result = with_options(
      "protocol_whitelist=file format_whitelist=mov,avi,matroska,mpeg,mpegts,asf,mxf "
      "fflags=+sortdts",
      [&](auto options) {
        return ffmpeg().avformat_open_input(&opened, name.c_str(), {}, options);
      });
  Owned<AVFormatContext> file(opened);
  // A transport or program stream has no header at all.
  if (result >= 0 && (examine || (file->iformat->flags & AVFMT_TS_DISCONT) != 0)) {
    result = ffmpeg().avformat_find_stream_info(opened, nullptr);
  }
  if (result < 0) throw video_error(path, ffmpeg_message(result));
  return file;
}

/// Packets are numbered as they are stored, and frames as they are shown.
class VideoIndex {
 public:
  struct Packet {
    int frame = -1;  ///< none if an edit has cut it
    int start = 0;   ///< the packet from which it can be decoded
  };

  explicit VideoIndex(const Path& path) {
    const Owned<AVFormatContext> file = open_video(path, /*examine=*/true);
    const AVStream& video = find_stream(*file, path);
    stream = video.index;
    codec = owned(ffmpeg().avcodec_parameters_alloc());
    if (ffmpeg().avcodec_parameters_copy(codec.get(), video.codecpar) < 0) throw std::bad_alloc();
    tick = av_q2d(video.time_base);
    stated_rates = {av_q2d(video.avg_frame_rate), av_q2d(video.r_frame_rate)};
    if (const void* stored = ffmpeg().display_matrix(video)) {
      std::array<std::int32_t, 9> m{};  // by rows; it multiplies a pixel's row vector
      std::memcpy(m.data(), stored, sizeof(m));
      const bool across = std::abs(1.0 * m[1]) > std::abs(1.0 * m[0]);
      orientation = {across, m[across ? 3 : 0] < 0, m[across ? 1 : 4] < 0};
    }
    const std::vector<Stored> stored = read_packets(*file, path);
    order(stored);
    if (times.empty()) throw video_error(path, "it has no frames");
  }

  int stream = 0;
  Owned<AVCodecParameters> codec;
  Orientation orientation;
  std::vector<Packet> packets;
  std::vector<int> packet_of_frame;
  std::vector<double> times;  ///< of the frames: seconds after the first
  double tick = 0;            ///< of the file's clock, in seconds
  std::array<double, 2> stated_rates{};
  /// Frames are stored out of order, and the file does not say how, as in AVI. A packet's `frame`
  /// is then only right for a key frame, and the decoder's frames have to be counted.
  bool order_unknown = false;

 private:
  struct Stored {
    std::int64_t shown = 0, decoded = 0;  // in ticks, or `AV_NOPTS_VALUE`
    bool key = false, cut = false;
  };

  static const AVStream& find_stream(const AVFormatContext& file, const Path& path) {
    for (unsigned i = 0; i < file.nb_streams; ++i) {
      const AVStream& own = *file.streams[i];
      const bool cover = (own.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
      if (own.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !cover) return own;
    }
    throw video_error(path, "it has no frames");
  }

  std::vector<Stored> read_packets(AVFormatContext& file, const Path& path) const {
    const auto packet = owned(ffmpeg().av_packet_alloc());
    std::vector<Stored> stored;
    std::size_t frames = 0;
    std::size_t first = 0;
    bool partial = false;
    double end = 0;  // of any stream, in seconds
    int result = 0;
    for (; (result = ffmpeg().av_read_frame(&file, packet.get())) >= 0;
         ffmpeg().av_packet_unref(packet.get())) {
      const auto has = [&](int flag) { return (packet->flags & flag) != 0; };
      partial = has(AV_PKT_FLAG_CORRUPT);
      const double ticks = static_cast<double>(packet->pts) + static_cast<double>(packet->duration);
      end = std::max(end, ticks * av_q2d(file.streams[packet->stream_index]->time_base));
      if (packet->stream_index != stream) continue;
      if (stored.size() == limits::frames) {
        throw FileError(path, joined("there are over ", limits::frames, " frames"));
      }
      const bool timed = packet->pts != AV_NOPTS_VALUE || packet->dts != AV_NOPTS_VALUE;
      // DivX and Xvid write a single byte where they have no frame to give yet. After the first
      // frame that is only their delay, and no hole.
      const bool filler = codec->codec_id == AV_CODEC_ID_MPEG4 && packet->size == 1;
      if (filler && frames == 1) stored[first].decoded = packet->dts;
      stored.push_back({packet->pts, packet->dts, has(AV_PKT_FLAG_KEY) && !filler,
                        has(AV_PKT_FLAG_DISCARD) || !timed || filler});
      if (!filler && frames++ == 0) first = stored.size() - 1;
    }
    // Matroska's reader drops a partial packet without a word.
    const bool ends_early = std::string_view(file.iformat->name).starts_with("matroska") &&
                            file.duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
                            static_cast<double>(file.duration) / AV_TIME_BASE >
                                end + 0.25 + 2 * end / (1.0 + static_cast<double>(stored.size()));
    if (partial || ends_early || result != AVERROR_EOF)
      throw FileError(path, "the video is truncated");
    return stored;
  }

  void order(const std::vector<Stored>& stored) {
    // What comes before the first key frame cannot be decoded.
    const auto key = std::ranges::find_if(stored, &Stored::key);
    const int first = key == stored.end() ? 0 : static_cast<int>(key - stored.begin());
    const bool all_shown = std::all_of(stored.begin() + first, stored.end(), [](const Stored& own) {
      return own.cut || own.shown != AV_NOPTS_VALUE;
    });
    packets.assign(stored.size(), {-1, first});
    std::vector<std::pair<std::int64_t, int>> frames;  // time and packet
    for (int i = first, latest = first, before = first; i < std::ssize(stored); ++i) {
      const Stored& own = stored[i];
      if (own.key) before = std::exchange(latest, i);
      // A frame that is shown before its key frame may lean on earlier ones.
      packets[i].start = all_shown && own.shown < stored[latest].shown ? before : latest;
      const std::int64_t time = all_shown ? own.shown : own.decoded;
      if (!own.cut && time != AV_NOPTS_VALUE) frames.emplace_back(time, i);
    }
    order_unknown = codec->video_delay > 0 && std::ranges::is_sorted(frames);
    std::ranges::sort(frames);
    for (const auto& [time, packet] : frames) {
      packets[packet].frame = static_cast<int>(times.size());
      packet_of_frame.push_back(packet);
      times.push_back((static_cast<double>(time) - static_cast<double>(frames[0].first)) * tick);
    }
  }
};

}  // namespace hypersample::io::detail
