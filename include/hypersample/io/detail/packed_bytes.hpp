// The numbers of a model file: little-endian, one after another, and then a checksum of the file.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hypersample/io/file.hpp"

namespace hypersample::io::detail {

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

/// FNV-1a.
inline std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0xcbf29ce484222325U;
  for (const std::uint8_t byte : bytes) sum = (sum ^ byte) * 0x100000001b3U;
  return sum;
}

class BytePacker {
 public:
  explicit BytePacker(std::string_view title) : bytes_(title) {}

  template <class Number>
  void number(const Number& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  std::string finish() {
    number(checksum(bytes_));
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
};

/// Throws `damage` at whatever is wrong.
class ByteUnpacker {
 public:
  /// The numbers start `title` bytes into the file.
  ByteUnpacker(std::string_view file, std::size_t title, FileError damage)
      : file_(file), rest_(file), damage_(std::move(damage)) {
    expect(title <= file.size());
    rest_.remove_prefix(title);
  }

  void expect(bool sound) const {
    if (!sound) throw FileError(damage_);
  }
  /// The most that any count can be.
  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

  template <class Number>
  void number(Number& value) {
    expect(rest_.size() >= sizeof value);
    if constexpr (std::is_same_v<Number, bool>) expect(rest_[0] == 0 || rest_[0] == 1);
    rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
    rest_.remove_prefix(sizeof value);
    if constexpr (std::is_floating_point_v<Number>) expect(std::isfinite(value));
  }
  template <class Number>
  Number next() {
    Number value{};
    number(value);
    return value;
  }

  void finish() {
    const std::uint64_t sum = checksum(file_.substr(0, file_.size() - rest_.size()));
    expect(next<std::uint64_t>() == sum && rest_.empty());
  }

 private:
  std::string_view file_, rest_;
  FileError damage_;
};

}  // namespace hypersample::io::detail
