// FFmpeg's libraries, loaded when the first video is opened. They bring over a hundred others, and
// loading those at the start would double the time and the memory of a short run without video.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <dlfcn.h>

#include <array>
#include <memory>
#include <new>
#include <string>

#include "hypersample/io/file.hpp"

namespace hypersample::io::detail {

inline void* load_library(std::string_view name, int version) {
#ifdef __APPLE__
  return ::dlopen(joined(name, '.', version, ".dylib").c_str(), RTLD_LAZY);
#else
  return ::dlopen(joined(name, ".so.", version).c_str(), RTLD_LAZY);
#endif
}

/// The functions of the major versions whose headers this is compiled with.
struct Ffmpeg {
  /// Null if it is not installed. It brings libavcodec and libavutil.
  void* format = load_library("libavformat", LIBAVFORMAT_VERSION_MAJOR);
  void* scale = load_library("libswscale", LIBSWSCALE_VERSION_MAJOR);

  // NOLINTBEGIN(bugprone-macro-parentheses, *-naming): each member has its function's name
#define HYPERSAMPLE_LOAD(library, name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(::dlsym(library, #name))
  HYPERSAMPLE_LOAD(format, av_dict_free);
  HYPERSAMPLE_LOAD(format, av_dict_parse_string);
  HYPERSAMPLE_LOAD(format, av_d2q);
  HYPERSAMPLE_LOAD(format, av_frame_alloc);
  HYPERSAMPLE_LOAD(format, av_frame_free);
  HYPERSAMPLE_LOAD(format, av_frame_get_buffer);
  HYPERSAMPLE_LOAD(format, av_frame_make_writable);
  HYPERSAMPLE_LOAD(format, av_interleaved_write_frame);
  HYPERSAMPLE_LOAD(format, av_log_set_level);
  HYPERSAMPLE_LOAD(format, av_packet_alloc);
  HYPERSAMPLE_LOAD(format, av_packet_free);
  HYPERSAMPLE_LOAD(format, av_packet_rescale_ts);
  HYPERSAMPLE_LOAD(format, av_packet_unref);
  HYPERSAMPLE_LOAD(format, av_pix_fmt_desc_get);
  HYPERSAMPLE_LOAD(format, av_read_frame);
  HYPERSAMPLE_LOAD(format, av_strerror);
  HYPERSAMPLE_LOAD(format, av_write_trailer);
  HYPERSAMPLE_LOAD(format, avcodec_alloc_context3);
  HYPERSAMPLE_LOAD(format, avcodec_descriptor_get);
  HYPERSAMPLE_LOAD(format, avcodec_find_decoder);
  HYPERSAMPLE_LOAD(format, avcodec_find_encoder_by_name);
  HYPERSAMPLE_LOAD(format, avcodec_flush_buffers);
  HYPERSAMPLE_LOAD(format, avcodec_free_context);
  HYPERSAMPLE_LOAD(format, avcodec_open2);
  HYPERSAMPLE_LOAD(format, avcodec_parameters_alloc);
  HYPERSAMPLE_LOAD(format, avcodec_parameters_copy);
  HYPERSAMPLE_LOAD(format, avcodec_parameters_free);
  HYPERSAMPLE_LOAD(format, avcodec_parameters_from_context);
  HYPERSAMPLE_LOAD(format, avcodec_parameters_to_context);
  HYPERSAMPLE_LOAD(format, avcodec_receive_frame);
  HYPERSAMPLE_LOAD(format, avcodec_receive_packet);
  HYPERSAMPLE_LOAD(format, avcodec_send_frame);
  HYPERSAMPLE_LOAD(format, avcodec_send_packet);
  HYPERSAMPLE_LOAD(format, avformat_alloc_output_context2);
  HYPERSAMPLE_LOAD(format, avformat_close_input);
  HYPERSAMPLE_LOAD(format, avformat_find_stream_info);
  HYPERSAMPLE_LOAD(format, avformat_free_context);
  HYPERSAMPLE_LOAD(format, avformat_new_stream);
  HYPERSAMPLE_LOAD(format, avformat_open_input);
  HYPERSAMPLE_LOAD(format, avformat_write_header);
  HYPERSAMPLE_LOAD(format, avio_closep);
  HYPERSAMPLE_LOAD(format, avio_open);
  HYPERSAMPLE_LOAD(scale, sws_freeContext);
  HYPERSAMPLE_LOAD(scale, sws_getCoefficients);
  HYPERSAMPLE_LOAD(scale, sws_getContext);
  HYPERSAMPLE_LOAD(scale, sws_scale);
  HYPERSAMPLE_LOAD(scale, sws_setColorspaceDetails);

  // FFmpeg 6.1 moved a stream's side data.
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
  HYPERSAMPLE_LOAD(format, av_packet_side_data_get);
  [[nodiscard]] const void* display_matrix(const AVStream& stream) const {
    const AVPacketSideData* side =
        av_packet_side_data_get(stream.codecpar->coded_side_data,
                                stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side != nullptr ? side->data : nullptr;
  }
#else
  HYPERSAMPLE_LOAD(format, av_stream_get_side_data);
  [[nodiscard]] const void* display_matrix(const AVStream& stream) const {
    return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
  }
#endif
#undef HYPERSAMPLE_LOAD
  // NOLINTEND(bugprone-macro-parentheses, *-naming)

  Ffmpeg() {
    if (format != nullptr) av_log_set_level(AV_LOG_QUIET);
  }
};

/// Call `require_ffmpeg` first.
inline const Ffmpeg& ffmpeg() {
  static const Ffmpeg functions;
  return functions;
}

inline void require_ffmpeg(const Path& video) {
  if (ffmpeg().format != nullptr && ffmpeg().scale != nullptr) return;
  throw FileError(video,
                  joined("video needs FFmpeg's libraries: install libavformat",
                         LIBAVFORMAT_VERSION_MAJOR, " and libswscale", LIBSWSCALE_VERSION_MAJOR));
}

/// What one of FFmpeg's negative results means.
inline std::string ffmpeg_message(int error) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  ffmpeg().av_strerror(error, text.data(), text.size());
  return text.data();
}

struct Release {
  void operator()(AVCodecContext* codec) const { ffmpeg().avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* codec) const { ffmpeg().avcodec_parameters_free(&codec); }
  void operator()(AVFrame* frame) const { ffmpeg().av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { ffmpeg().av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { ffmpeg().sws_freeContext(scaler); }
  void operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) return ffmpeg().avformat_close_input(&file);
    ffmpeg().avio_closep(&file->pb);
    ffmpeg().avformat_free_context(file);
  }
};

template <class Object>
using Owned = std::unique_ptr<Object, Release>;

template <class Object>
Owned<Object> owned(Object* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owned<Object>(allocated);
}

/// The result of `open(options)`, with the options written as "key=value key=value".
template <class Open>
int with_options(const char* text, Open open) {
  AVDictionary* options = nullptr;
  int result = ffmpeg().av_dict_parse_string(&options, text, "=", " ", 0);
  if (result >= 0) result = open(&options);
  ffmpeg().av_dict_free(&options);
  return result;
}

}  // namespace hypersample::io::detail
