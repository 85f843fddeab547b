// A regressor's file: a title line with the format version, its fields in binary, and a checksum.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hypersample/image/pose_features.hpp"
#include "hypersample/io/detail/packed_bytes.hpp"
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

inline constexpr std::string_view regressor_title = "hypersample regressor ";
inline constexpr int regressor_version = 1;

/// A list starts with its length, and a matrix with its rows and columns.
template <class Field>
void put_field(BytePacker& packer, const Field& field) {
  if constexpr (std::is_scalar_v<Field>) {
    packer.number(field);
  } else {
    if constexpr (requires { field.rows(); }) {
      packer.number<std::uint64_t>(field.rows());
      packer.number<std::uint64_t>(field.cols());
    } else {
      packer.number<std::uint64_t>(field.size());
    }
    for (const auto& item : std::span(field.data(), field.size())) put_field(packer, item);
  }
}

template <class Field>
void get_field(ByteUnpacker& unpacker, Field& field) {
  if constexpr (std::is_scalar_v<Field>) {
    unpacker.number(field);
  } else {
    const auto count = [&] {
      const auto value = unpacker.next<std::uint64_t>();
      unpacker.expect(value <= unpacker.bytes_left());
      return value;
    };
    const std::uint64_t size = count();
    if constexpr (requires { field.rows(); }) {
      const std::uint64_t columns = count();
      unpacker.expect(size * columns <= unpacker.bytes_left() &&
                      (Field::ColsAtCompileTime != 1 || columns == 1));
      field.resize(size, columns);
    } else {
      field.resize(size);
    }
    for (auto& item : std::span(field.data(), field.size())) get_field(unpacker, item);
  }
}

}  // namespace detail

/// The file's content, for an `OutputFile`.
inline std::string regressor_bytes(const StoredRegressor& stored) {
  detail::BytePacker packer(std::string(detail::regressor_title) +
                            std::to_string(detail::regressor_version) + '\n');
  StoredRegressor::for_each_field(
      [&](const char*, const auto& field) { detail::put_field(packer, field); }, stored);
  return packer.finish();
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
  const auto version = parse_number<int>(title.substr(detail::regressor_title.size()));
  if (version > detail::regressor_version) {
    throw FileError(path, "has format version " + std::to_string(version.value_or(0)) +
                              ", which needs a newer hypersample");
  }
  detail::ByteUnpacker unpacker(all, title.size() + 1,
                                {path, "the model is damaged or incomplete"});
  StoredRegressor stored;
  StoredRegressor::for_each_field(
      [&](const char*, auto& field) { detail::get_field(unpacker, field); }, stored);
  unpacker.finish();
  unpacker.expect(!stored.validate());
  return stored;
}

}  // namespace hypersample::io
