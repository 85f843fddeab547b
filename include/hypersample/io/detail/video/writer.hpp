// An H.264 MP4 file, encoded by FFmpeg's libraries.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "hypersample/io/detail/video/ffmpeg.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pixels.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample::io {

class VideoWriter {
 public:
  /// The sides are even. Throws at once if there is no encoder.
  VideoWriter(const Path& path, int width, int height, double fps) : file_(path) {
    detail::require_ffmpeg(path);
    open_encoder(width, height, fps);
    open_container();
    packet_ = detail::owned(av_->av_packet_alloc());
    frame_ = detail::owned(av_->av_frame_alloc());
    frame_->width = width;
    frame_->height = height;
    frame_->format = codec_->pix_fmt;
    frame_->pts = 0;
    check(av_->av_frame_get_buffer(frame_.get(), 0));
    scaler_ = detail::owned(av_->sws_getContext(width, height, AV_PIX_FMT_RGB24, width, height,
                                                codec_->pix_fmt, SWS_BICUBIC, {}, {}, {}));
  }

  void write(const ColourImage& image) {
    require(container_ && image.width == codec_->width && image.height == codec_->height,
            "the image is not of the video's size, or the video is finished");
    check(av_->av_frame_make_writable(frame_.get()));
    const std::array<const std::uint8_t*, 4> planes{image.pixels.data()->data()};
    const std::array<int, 4> strides{3 * image.width};
    av_->sws_scale(scaler_.get(), planes.data(), strides.data(), 0, image.height, frame_->data,
                   frame_->linesize);
    encode(frame_.get());
    ++frame_->pts;
  }

  /// The caller commits the file.
  OutputFile& finish() {
    if (!container_) return file_;
    encode(nullptr);
    check(av_->av_write_trailer(container_.get()));
    check(av_->avio_closep(&container_->pb));
    container_.reset();
    return file_;
  }

 private:
  void check(int result) const {
    if (result >= 0) return;
    throw FileError(file_.path(), "cannot be written: " + detail::ffmpeg_message(result));
  }

  void open_encoder(int width, int height, double fps) {
    const AVCodec* codec = av_->avcodec_find_encoder_by_name("libx264");
    if (codec == nullptr) throw FileError(file_.path(), "writing it needs an FFmpeg with libx264");
    codec_ = detail::owned(av_->avcodec_alloc_context3(codec));
    codec_->width = width;
    codec_->height = height;
    codec_->pix_fmt = AV_PIX_FMT_YUV420P;
    codec_->colorspace = AVCOL_SPC_SMPTE170M;  // libswscale's default
    codec_->framerate = av_->av_d2q(fps, 1'001'000);
    codec_->time_base = av_inv_q(codec_->framerate);
    codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    const detail::BlockedSignals blocked;  // for the encoder's threads
    check(detail::with_options("preset=veryfast crf=20", [&](auto options) {
      return av_->avcodec_open2(codec_.get(), codec, options);
    }));
  }

  void open_container() {
    AVFormatContext* made = nullptr;
    check(av_->avformat_alloc_output_context2(&made, nullptr, "mp4", nullptr));
    container_.reset(made);
    AVStream* stream = av_->avformat_new_stream(made, nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    stream->time_base = codec_->time_base;
    check(av_->avcodec_parameters_from_context(stream->codecpar, codec_.get()));
    const std::string name = "file:" + file_.temporary().native();
    check(av_->avio_open(&made->pb, name.c_str(), AVIO_FLAG_WRITE));
    check(av_->avformat_write_header(made, nullptr));
  }

  /// Without a frame, it writes those that the encoder still holds.
  void encode(const AVFrame* frame) {
    check(av_->avcodec_send_frame(codec_.get(), frame));
    int result = 0;
    while ((result = av_->avcodec_receive_packet(codec_.get(), packet_.get())) >= 0) {
      packet_->duration = 1;
      av_->av_packet_rescale_ts(packet_.get(), codec_->time_base,
                                container_->streams[0]->time_base);
      check(av_->av_interleaved_write_frame(container_.get(), packet_.get()));
    }
    if (result != AVERROR(EAGAIN) && result != AVERROR_EOF) check(result);
  }

  const detail::Ffmpeg* av_ = &detail::ffmpeg();
  OutputFile file_;
  detail::Owned<AVCodecContext> codec_;
  detail::Owned<AVFormatContext> container_;
  detail::Owned<AVPacket> packet_;
  detail::Owned<AVFrame> frame_;
  detail::Owned<SwsContext> scaler_;
};

}  // namespace hypersample::io
