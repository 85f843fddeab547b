// A regressor's file: a title line with the format version, its fields in binary, and a checksum.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <string>
#include <vector>

#include "hypersample/image/pose_features.hpp"
#include "hypersample/io/detail/archive.hpp"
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

using RegressorArchive = Archive<std::uint64_t>;

inline std::string archive_regressor(RegressorArchive& archive, StoredRegressor& stored) {
  constexpr int newest = 1;
  std::string version = joined(' ', newest);
  archive.end_title(version);
  archive.check_version(parse_number<int>(trimmed(version)).value_or(0), newest);
  StoredRegressor::for_each_field([&](const char*, auto& field) { archive.field(field); }, stored);
  return archive.finish();
}

}  // namespace detail

/// The file's content, for an `OutputFile`.
inline std::string regressor_bytes(StoredRegressor stored) {
  detail::RegressorArchive archive("regressor");
  return detail::archive_regressor(archive, stored);
}

inline void write_regressor(const Path& path, const StoredRegressor& stored) {
  write_file(path, regressor_bytes(stored));
}

inline StoredRegressor read_regressor(const Path& path) {
  std::string bytes;
  read_file(path, bytes);
  detail::RegressorArchive archive("regressor", bytes, path);
  StoredRegressor stored;
  detail::archive_regressor(archive, stored);
  archive.expect(!stored.validate());
  return stored;
}

}  // namespace hypersample::io
