// Writing C3D marker files: Intel byte order, floating point, no analog data.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pose_table.hpp"

namespace hypersample::io {

namespace detail {

inline constexpr std::size_t c3d_block = 512;

/// The low `count` bytes of `value`, lowest first.
inline std::string little_endian(std::size_t value, int count) {
  std::string bytes;
  for (int i = 0; i < count; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

inline std::string c3d_float(double value) {
  return little_endian(std::bit_cast<std::uint32_t>(static_cast<float>(value)), 4);
}

/// The parameter section. A parameter belongs to the last group that was opened.
class C3dParameters {
 public:
  void group(std::string_view name) { record(-++group_, name, ""); }
  void integer(std::string_view name, std::size_t value) {
    add(name, 2, {}, little_endian(value, 2));
  }
  void two_words(std::string_view name, std::size_t value) {
    add(name, 2, {2}, little_endian(value, 4));
  }
  void real(std::string_view name, double value) { add(name, 4, {}, c3d_float(value)); }
  void text(std::string_view name, const std::string& value) {
    add(name, -1, {value.size()}, value);
  }

  /// A dimension is one byte, so a longer list goes on in NAME2, NAME3 and so on.
  void texts(const std::string& name, std::span<const std::string> values) {
    for (std::size_t first = 0; first < values.size(); first += 255) {
      const auto part = values.subspan(first, std::min<std::size_t>(255, values.size() - first));
      const std::size_t longest = std::ranges::max(part, {}, &std::string::size).size();
      const std::size_t width = std::clamp<std::size_t>(longest, 1, 60);
      std::string data;
      for (std::string value : part) value.resize(width, ' '), data += value;
      add(first == 0 ? name : joined(name, first / 255 + 1), -1, {width, part.size()}, data);
    }
  }

  /// In whole blocks, with room for the zeros that end the list.
  [[nodiscard]] std::string section() const {
    const std::size_t blocks = (bytes_.size() + 8) / c3d_block + 1;
    std::string bytes = joined("\x01\x50", little_endian(blocks, 1), '\x54', bytes_);
    bytes.resize(blocks * c3d_block);
    return bytes;
  }

 private:
  void add(std::string_view name, int type, const std::vector<std::size_t>& sizes,
           const std::string& data) {
    std::string body = little_endian(type, 1) + little_endian(sizes.size(), 1);
    for (const std::size_t size : sizes) body += little_endian(size, 1);
    record(group_, name, body + data);
  }
  void record(int group, std::string_view name, const std::string& body) {
    bytes_ += joined(little_endian(name.size(), 1), little_endian(group, 1), name);
    bytes_ += little_endian(body.size() + 3, 2) + body + '\0';  // with an empty description
  }

  std::string bytes_;
  int group_ = 0;
};

inline std::string c3d_parameters(const MarkerStream& table, std::size_t first, std::size_t frames,
                                  std::size_t data_block) {
  C3dParameters p;
  p.group("POINT");
  p.integer("USED", table.names.size());
  p.integer("FRAMES", std::min<std::size_t>(frames, 0xFFFF));
  p.real("LONG_FRAMES", static_cast<double>(frames));
  p.integer("DATA_START", data_block);
  p.real("SCALE", -0.1);  // negative for floating point
  p.real("RATE", table.fps);
  p.text("UNITS", "mm");
  p.text("X_SCREEN", "+X");
  p.text("Y_SCREEN", "+Z");
  p.texts("LABELS", table.names);
  p.texts("DESCRIPTIONS", std::vector<std::string>(table.names.size()));
  p.group("ANALOG");
  p.integer("USED", 0);
  p.real("RATE", 0);
  p.real("GEN_SCALE", 1);
  p.group("FORCE_PLATFORM");
  p.integer("USED", 0);
  p.group("TRIAL");  // the frames that 16 bits cannot count
  p.two_words("ACTUAL_START_FIELD", first);
  p.two_words("ACTUAL_END_FIELD", first + frames - 1);
  return p.section();
}

}  // namespace detail

/// `stream` has y up. The file is in millimetres with z up, as motion laboratories have it. C3D
/// counts from 1 at time zero, so its frame numbers are one higher.
inline void write_c3d(OutputFile& file, const MarkerStream& stream) {
  using detail::c3d_block, detail::c3d_float, detail::little_endian;
  const std::size_t markers = stream.names.size();
  if (markers > limits::points) {
    throw FileError(file.path(), joined("there are over ", limits::points, " markers"));
  }
  const auto extent = stream.extent([](std::span<const JointSample> /*row*/) { return true; });
  if (extent.first < 0 || extent.last >= INT32_MAX) {
    throw FileError(file.path(),
                    joined("C3D cannot number frames ", extent.first, " to ", extent.last));
  }
  const std::size_t first = extent.first + 1;
  const std::size_t frames = extent.last + 1 - extent.first;
  const auto parameters = [&](std::size_t block) {
    return detail::c3d_parameters(stream, first, frames, block);
  };
  const std::size_t data_block = 2 + parameters(0).size() / c3d_block;
  // Numbers past 16 bits are in TRIAL alone; the header must still give the count, if it can.
  const std::size_t short_first = first + frames <= 0xFFFF ? first : 1;
  std::string bytes = joined(
      "\x02\x50", little_endian(markers, 2), little_endian(0, 2), little_endian(short_first, 2),
      little_endian(std::min<std::size_t>(short_first + frames - 1, 0xFFFF), 2),
      little_endian(0, 2), c3d_float(-0.1), little_endian(data_block, 2), little_endian(0, 2),
      c3d_float(stream.fps));
  bytes.resize(c3d_block);
  file.write(bytes + parameters(data_block));

  const auto write_frame = [&](std::span<const JointSample> row) {
    bytes.clear();
    for (const JointSample& joint : row) {
      const Vec3<double> p =
          joint.known() ? 1000 * stream.metres_per_unit * joint.position : Vec3<double>{};
      // A negative residual marks a gap.
      for (const double value : {p.z, p.x, p.y, joint.known() ? 0.0 : -1.0})
        bytes += c3d_float(value);
    }
    file.write(bytes);
  };
  const std::vector<JointSample> gaps(markers);
  std::int64_t next = extent.first;
  stream.each_row([&](std::int64_t number, std::span<const JointSample> row) {
    while (next++ < number) write_frame(gaps);
    write_frame(row);
  });
  const std::size_t padding = (c3d_block - 16 * markers * frames % c3d_block) % c3d_block;
  // ezc3d reads a long take to the end of the file, and would take padding for frames.
  if (frames < 0xFFFF || padding < 16 * markers) file.write(std::string(padding, '\0'));
}

inline void write_c3d(OutputFile& file, const MarkerTable& table) {
  write_c3d(file, MarkerStream::of(table));
}

}  // namespace hypersample::io
