// Reading a calibration in any of the formats, and writing one.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "hypersample/io/detail/calibration/easymocap.hpp"
#include "hypersample/io/detail/calibration/projection_matrices.hpp"
#include "hypersample/io/detail/calibration/toml.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/io/output_file.hpp"

namespace hypersample::io {

namespace detail {

inline constexpr auto yaml_extensions = std::to_array<std::string_view>({".yml", ".yaml"});
inline constexpr auto matrix_extensions =
    std::to_array<std::string_view>({".txt", ".csv", ".tsv", ".dat", ".p"});

inline Path easymocap_file(const Path& folder, std::string_view stem) {
  for (const Path& file : files_in(folder.empty() ? "." : folder, yaml_extensions)) {
    if (same_letters(file.stem().native(), stem)) return file;
  }
  return {};
}

}  // namespace detail

/// The cameras in the order of `path`, which is one of: a TOML file; EasyMocap's intri.yml or
/// extri.yml, or their folder; a text file of projection matrices, or a folder of those.
inline Calibration read_calibration(const Path& path) {
  std::error_code absent;
  const bool is_folder = std::filesystem::is_directory(path, absent);
  if (is_folder ? !detail::easymocap_file(path, "intri").empty()
                : has_any_extension(path, detail::yaml_extensions)) {
    const Path folder = is_folder ? path : path.parent_path();
    const Path inner = detail::easymocap_file(folder, "intri");
    const Path outer = detail::easymocap_file(folder, "extri");
    const bool of_pair =
        is_folder || inner.filename() == path.filename() || outer.filename() == path.filename();
    if (!of_pair) return read_easymocap(path, path);  // both in one file
    return read_easymocap(inner.empty() ? folder / "intri.yml" : inner,
                          outer.empty() ? folder / "extri.yml" : outer);
  }
  if (!is_folder) {
    return has_any_extension(path, detail::matrix_extensions) ? read_projection_matrices({&path, 1})
                                                              : read_calibration_toml(path);
  }
  const std::vector<Path> files = files_in(path, detail::matrix_extensions);
  if (files.empty()) {
    throw FileError(path,
                    "cannot be read: it is a folder with no intri.yml or projection matrices");
  }
  return read_projection_matrices(files);
}

/// As TOML, in Pose2Sim's and Anipose's keys.
inline void write_calibration(const Path& path, std::span<const NamedCamera> cameras) {
  std::ostringstream text;
  for (const NamedCamera& camera : cameras) {
    const toml::table table{{camera.name, detail::to_toml(camera)}};
    text << toml::toml_formatter(table, toml::format_flags::allow_unicode_strings) << "\n\n";
  }
  write_file(path, text.str());
}

}  // namespace hypersample::io
