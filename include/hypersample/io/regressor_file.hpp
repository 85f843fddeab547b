// A regressor's file: a title line with the format version, its fields in binary, and a checksum.
#pragma once

#include <Eigen/Core>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hypersample/image/pose_features.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/text.hpp"
#include "hypersample/pipeline/regressor.hpp"

namespace hypersample::io {

struct StoredRegressor {
  Regressor regressor;
  std::vector<std::string> feature_names, pose_names;  ///< empty for tables without a header
  /// What the features are made from; neither, if they come from a table.
  bool reads_masks = false, reads_images = false;
  Codebook codebook;

  template <class Visit, class Stored>
  static void for_each_field(Visit visit, Stored& stored) {
    Regressor::for_each_field(visit, stored.regressor);
    visit("feature_names", stored.feature_names);
    visit("pose_names", stored.pose_names);
    visit("reads_masks", stored.reads_masks);
    visit("reads_images", stored.reads_images);
    Codebook::for_each_field(visit, stored.codebook);
  }

  [[nodiscard]] Error validate() const {
    if (const Error error = regressor.validate()) return error;
    const auto& mixture = regressor.mixture;
    const bool fits = (feature_names.empty() || std::ssize(feature_names) == mixture.inputs) &&
                      (pose_names.empty() || std::ssize(pose_names) == mixture.outputs) &&
                      (!(reads_masks || reads_images) ||
                       (codebook.valid() && codebook.words.cols() == mixture.inputs));
    return fits ? Error{} : Error{"the names or the codebook do not match the mixture"};
  }
};

namespace detail {

static_assert(std::endian::native == std::endian::little, "regressor files are little-endian");
inline constexpr std::string_view regressor_title = "hypersample regressor ";
inline constexpr int regressor_version = 1;

/// FNV-1a.
inline std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0xcbf29ce484222325U;
  for (const char byte : bytes) sum = (sum ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3U;
  return sum;
}

/// A list starts with its length, and a matrix with its rows and columns.
template <class Field>
void put_field(std::string& bytes, const Field& field) {
  if constexpr (std::is_scalar_v<Field>) {
    bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
  } else {
    if constexpr (requires { field.rows(); }) {
      put_field<std::uint64_t>(bytes, field.rows());
      put_field<std::uint64_t>(bytes, field.cols());
    } else {
      put_field<std::uint64_t>(bytes, field.size());
    }
    for (const auto& item : std::span(field.data(), field.size())) put_field(bytes, item);
  }
}

class FieldReader {
 public:
  FieldReader(const Path& path, std::string_view bytes) : path_(&path), rest_(bytes) {}

  template <class Field>
  void get(Field& field) {
    if constexpr (std::is_scalar_v<Field>) {
      check(rest_.size() >= sizeof field);
      if constexpr (std::is_same_v<Field, bool>) check(rest_[0] == 0 || rest_[0] == 1);
      rest_.copy(reinterpret_cast<char*>(&field), sizeof field);
      rest_.remove_prefix(sizeof field);
      if constexpr (std::is_floating_point_v<Field>) check(std::isfinite(field));
    } else {
      const std::int64_t size = count();
      if constexpr (requires { field.rows(); }) {
        const std::int64_t columns = count();
        check(size * columns <= std::ssize(rest_) &&
              (Field::ColsAtCompileTime != 1 || columns == 1));
        field.resize(size, columns);
      } else {
        field.resize(size);
      }
      for (auto& item : std::span(field.data(), field.size())) get(item);
    }
  }

  void check(bool sound) const {
    if (!sound) throw FileError(*path_, "the model is damaged or incomplete");
  }
  [[nodiscard]] bool finished() const { return rest_.empty(); }

 private:
  std::int64_t count() {
    std::uint64_t value = 0;
    get(value);
    check(value <= rest_.size());
    return static_cast<std::int64_t>(value);
  }

  const Path* path_;
  std::string_view rest_;
};

}  // namespace detail

/// The file's content, for an `OutputFile`.
inline std::string regressor_bytes(const StoredRegressor& stored) {
  std::string bytes =
      std::string(detail::regressor_title) + std::to_string(detail::regressor_version) + '\n';
  StoredRegressor::for_each_field(
      [&](const char*, const auto& field) { detail::put_field(bytes, field); }, stored);
  detail::put_field(bytes, detail::checksum(bytes));
  return bytes;
}

inline void write_regressor(const Path& path, const StoredRegressor& stored) {
  write_file(path, regressor_bytes(stored));
}

inline StoredRegressor read_regressor(const Path& path) {
  std::string bytes;
  read_file(path, bytes);
  const std::string_view all = bytes;
  const std::string_view title = all.substr(0, all.find('\n'));
  if (!title.starts_with(detail::regressor_title))
    throw FileError(path, "is not a model from `hypersample train regressor`");
  const auto version = detail::parse_number<int>(title.substr(detail::regressor_title.size()));
  if (version > detail::regressor_version) {
    throw FileError(path, "has format version " + std::to_string(version.value_or(0)) +
                              ", which needs a newer hypersample");
  }
  detail::FieldReader reader(path, all.substr(std::min(title.size() + 1, all.size())));
  StoredRegressor stored;
  StoredRegressor::for_each_field([&](const char*, auto& field) { reader.get(field); }, stored);
  std::uint64_t sum = 0;
  reader.get(sum);
  reader.check(reader.finished() &&
               sum == detail::checksum(all.substr(0, all.size() - sizeof sum)) &&
               !stored.validate());
  return stored;
}

}  // namespace hypersample::io
