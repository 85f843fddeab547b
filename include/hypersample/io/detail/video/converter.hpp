// From a decoder's planes to upright images and masks, in as few passes as can be.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "hypersample/io/detail/image/binarise.hpp"
#include "hypersample/io/detail/image/orientation.hpp"
#include "hypersample/io/detail/video/ffmpeg.hpp"

namespace hypersample::io::detail {

class FrameConverter {
 public:
  /// `file` is named in errors.
  FrameConverter(Path file, Orientation turn, bool lossy)
      : file_(std::move(file)), turn_(turn), lossy_(lossy) {}

  /// The luma or the colours.
  template <class Pixel>
  void to_image(const AVFrame& frame, BasicImage<Pixel>& image) {
    if (!turn_.upright() || frame.width % block != 0) {
      return copy_upright(convert(frame, sizeof(Pixel)), turn_, image, file_);
    }
    resize(image, frame.width, frame.height, file_);
    convert(frame, sizeof(Pixel), reinterpret_cast<std::uint8_t*>(image.pixels.data()),
            frame.width);
  }

  void to_mask(const AVFrame& frame, Image& mask) {
    if (is_grey(frame)) {
      resize(mask, frame.width, frame.height, file_);
      const std::uint8_t black = is_full_range(frame) ? 0 : 16;
      const auto value = [](const std::uint8_t* luma) { return *luma; };
      threshold<1>(plane(frame, 0, frame.width, frame.height), lossy_, value, mask.pixels.data(),
                   black);
    } else {
      binarise(convert(frame, 3), lossy_, mask, file_);
    }
    turn_upright(turn_, mask, spare_, file_);
  }

 private:
  static constexpr int block = 64;  // libswscale's kernels write whole blocks of pixels

  static const AVPixFmtDescriptor& format_of(const AVFrame& frame) {
    return *ffmpeg().av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  }

  static bool is_full_range(const AVFrame& frame) {
    const AVPixFmtDescriptor& format = format_of(frame);
    return frame.color_range == AVCOL_RANGE_JPEG || format.nb_components < 3 ||
           std::string_view(format.name).starts_with("yuvj");
  }

  static Samples<std::uint8_t> plane(const AVFrame& frame, int index, int width, int height) {
    return {frame.data[index], width, height, 1, static_cast<std::size_t>(frame.linesize[index])};
  }

  /// Whether an 8-bit plane of luma is all there is to see. A mask in colours needs the others.
  static bool is_grey(const AVFrame& frame) {
    const AVPixFmtDescriptor& format = format_of(frame);
    if (frame.linesize[0] < 0) return false;
    if (frame.format == AV_PIX_FMT_GRAY8) return true;
    if (format.flags != AV_PIX_FMT_FLAG_PLANAR || format.comp[1].step != 1) return false;
    for (const int index : {1, 2}) {
      const auto chroma = plane(frame, index, frame.width >> format.log2_chroma_w,
                                frame.height >> format.log2_chroma_h);
      std::uint8_t bits = 0;
      for (int y = 0; y < chroma.height; ++y) {
        const std::uint8_t* row = chroma.row(y);
        for (int x = 0; x < chroma.width; ++x) bits |= static_cast<std::uint8_t>(row[x] - 120);
      }
      if (bits >= 16) return false;  // some sample is 8 or more from neutral
    }
    return true;
  }

  Samples<std::uint8_t> convert(const AVFrame& frame, int channels) {
    const int width = (frame.width / block + 1) * block;
    const std::size_t stride = static_cast<std::size_t>(width) * channels;
    padded_.resize(stride * frame.height);
    convert(frame, channels, padded_.data(), width);
    return {padded_.data(), frame.width, frame.height, channels, stride};
  }

  /// A row of `pixels` has room for `width`.
  void convert(const AVFrame& frame, int channels, std::uint8_t* pixels, int width) {
    const Ffmpeg& av = ffmpeg();
    const int full = is_full_range(frame) ? 1 : 0;
    const std::array<int, 6> kind{frame.width,      frame.height, frame.format,
                                  frame.colorspace, full,         channels};
    if (kind != kind_) {
      scaler_.reset(av.sws_getContext(
          frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), frame.width,
          frame.height, channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24, SWS_BICUBIC, nullptr,
          nullptr, nullptr));
      if (!scaler_) throw FileError(file_, "FFmpeg cannot convert its pixels");
      const int* matrix = av.sws_getCoefficients(frame.colorspace);
      constexpr int one = 1 << 16;
      av.sws_setColorspaceDetails(scaler_.get(), matrix, full, matrix, 1, 0, one, one);
      kind_ = kind;
    }
    std::array<std::uint8_t*, 4> planes{};
    planes[0] = pixels;
    const std::array<int, 4> strides{width * channels};
    av.sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
                 strides.data());
  }

  Path file_;
  Orientation turn_;
  bool lossy_;
  Owned<SwsContext> scaler_;
  std::array<int, 6> kind_{};  // what it was made for
  std::vector<std::uint8_t> padded_;
  Image spare_;
};

}  // namespace hypersample::io::detail
