// An H.264 MP4 file, encoded by the ffmpeg program.
#pragma once

#include <sys/socket.h>

#include <array>
#include <memory>
#include <string>

#include "hypersample/io/detail/os/process.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pixels.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample::io {

class VideoWriter {
 public:
  /// The sides are even. Throws at once if there is no ffmpeg.
  VideoWriter(const Path& path, int width, int height, double fps)
      : file_(path), width_(width), height_(height) {
    // Unlike a pipe, a socket can report that its reader has ended without raising a signal.
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw detail::system_error(path, "cannot be written");
    input_.reset(::fdopen(ends[0], "wb"));
    const detail::FileHandle theirs(::fdopen(ends[1], "rb"));
    // MP4 needs an output that can seek, so it is the open file rather than a pipe.
    const std::string command = joined(
        "ffmpeg -v error -xerror -y -f rawvideo -pix_fmt rgb24 -s ", width, 'x', height,
        " -framerate ", fps,
        " -i pipe:0 -c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -f mp4 file:/dev/fd/1");
    encoder_ = std::make_unique<detail::Process>(detail::split(command, ' '), path, ends[1],
                                                 file_.descriptor());
  }

  void write(const ColourImage& image) {
    require(input_ && image.width == width_ && image.height == height_,
            "the image is not of the video's size, or the video is finished");
    std::span bytes = std::as_bytes(std::span(image.pixels));
    while (!bytes.empty()) {
      const auto sent = ::send(::fileno(input_.get()), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) throw failure();
      if (sent > 0) bytes = bytes.subspan(sent);
    }
  }

  /// The caller commits the file.
  OutputFile& finish() {
    input_.reset();
    // ffmpeg can succeed although it failed to write the file's end.
    if (!encoder_->succeeded() || !encoder_->messages().empty()) throw failure();
    return file_;
  }

 private:
  FileError failure() {
    input_.reset();
    encoder_->succeeded();
    const std::string messages = encoder_->messages();
    const std::string first = messages.substr(0, messages.find('\n'));
    return {file_.path(), "ffmpeg could not write it" + (first.empty() ? "" : ": " + first)};
  }

  OutputFile file_;
  int width_, height_;
  detail::FileHandle input_;
  std::unique_ptr<detail::Process> encoder_;
};

}  // namespace hypersample::io
