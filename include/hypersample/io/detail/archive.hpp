// A model file: a title line, little-endian numbers one after another, and a checksum of them all.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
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

/// Writes the fields that it is shown, or reads into them, so that one function gives a file's
/// layout for both directions. Lengths are stored as `Count`.
template <class Count>
class Archive {
 public:
  /// For writing a model of that `kind`, such as "detector".
  explicit Archive(std::string_view kind) : written_(joined("hypersample ", kind)) {}

  /// For reading `file`, which must outlive the archive. Errors name `path`.
  Archive(std::string_view kind, std::string_view file, Path path)
      : reads_(true), kind_(kind), file_(file), rest_(file), path_(std::move(path)) {
    const std::string title = joined("hypersample ", kind);
    if (!file.starts_with(title)) {
      throw FileError(
          path_, joined("is not a ", kind, " model; `hypersample train ", kind, "` makes one"));
    }
    rest_.remove_prefix(title.size());
  }

  [[nodiscard]] bool reads() const { return reads_; }

  /// What follows the kind on the title line.
  void end_title(std::string& text) {
    if (reads_) text = rest_.substr(0, rest_.find('\n'));
    char line_end = '\n';
    transfer(text.data(), text.size());
    field(line_end);
  }

  void check_version(std::int64_t version, std::int64_t newest) const {
    if (version > newest) {
      throw FileError(path_,
                      joined("has format version ", version, ", which needs a newer hypersample"));
    }
    expect(version > 0);
  }

  /// A number; a list, after its length; or a matrix, after its rows and columns.
  template <class Field>
  void field(Field& value) {
    if constexpr (std::is_scalar_v<Field>) {
      if constexpr (std::is_same_v<Field, bool>) expect(rest_.empty() || (rest_[0] & ~1) == 0);
      transfer(&value, sizeof value);
      if constexpr (std::is_floating_point_v<Field>) expect(std::isfinite(value));
    } else {
      if constexpr (requires { value.rows(); }) {
        shape(value);
      } else {
        length(value);
      }
      for (auto& item : std::span(value.data(), value.size())) field(item);
    }
  }

  /// For a list or a matrix whose items the caller goes through.
  void length(auto& list) { list.resize(count(list.size())); }
  template <class Matrix>
  void shape(Matrix& matrix) {
    const std::size_t rows = count(matrix.rows());
    const std::size_t columns = count(matrix.cols());
    expect(rows * columns <= rest_.size() && (Matrix::ColsAtCompileTime != 1 || columns == 1));
    matrix.resize(rows, columns);
  }

  /// Gives the bytes that were written, if any.
  std::string finish() {
    const std::uint64_t sum =
        checksum(reads_ ? file_.substr(0, file_.size() - rest_.size()) : written_);
    std::uint64_t stored = sum;
    field(stored);
    expect(stored == sum && rest_.empty());
    return std::move(written_);
  }

  /// Throws if what is being read is not `sound`.
  void expect(bool sound) const {
    if (reads_ && !sound) fail();
  }

 private:
  [[noreturn, gnu::cold]] void fail() const {
    throw FileError(path_, joined("the ", kind_, " model is damaged or cut short"));
  }

  std::size_t count(std::size_t own) {
    auto stored = static_cast<Count>(own);
    field(stored);
    expect(stored <= rest_.size());
    return stored;
  }

  void transfer(void* data, std::size_t size) {
    expect(size <= rest_.size());
    if (reads_) {
      rest_.remove_prefix(rest_.copy(static_cast<char*>(data), size));
    } else {
      written_.append(static_cast<const char*>(data), size);
    }
  }

  bool reads_ = false;
  std::string written_;
  std::string_view kind_, file_, rest_;
  Path path_;
};

}  // namespace hypersample::io::detail
