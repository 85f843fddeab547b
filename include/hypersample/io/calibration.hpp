// Reading a calibration in any of the formats, and writing one.
#pragma once

#include <array>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/detail/calibration/easymocap.hpp"
#include "hypersample/io/detail/calibration/projection_matrices.hpp"
#include "hypersample/io/detail/calibration/qualisys.hpp"
#include "hypersample/io/detail/calibration/toml.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/io/output_file.hpp"

namespace hypersample::io {

/// The cameras in the order of `path`, which is one of: a TOML file; EasyMocap's intri.yml or
/// extri.yml, or their folder; Qualisys' .qca.txt; a text file of projection matrices, or a folder
/// of those. A camera that the file lists without a pose is left out. Its name is added to
/// `left_out`.
inline Calibration read_calibration(const Path& path, std::vector<std::string>& left_out) {
  constexpr auto yaml = std::to_array<std::string_view>({".yml", ".yaml"});
  constexpr auto matrices = std::to_array<std::string_view>({".txt", ".csv", ".tsv", ".dat", ".p"});
  if (has_extension(path, ".qca") || has_extension(path.stem(), ".qca"))
    return read_qualisys(path, &left_out);
  const bool is_folder = detail::is_folder(path);
  if (!is_folder && !has_any_extension(path, yaml)) {
    return has_any_extension(path, matrices) ? read_projection_matrices({&path, 1})
                                             : read_calibration_toml(path, &left_out);
  }
  const Path folder = is_folder ? path : path.parent_path();
  Path inner;
  Path outer;
  for (const Path& file : files_in(folder.empty() ? "." : folder, yaml)) {
    if (inner.empty() && same_letters(file.stem().native(), "intri")) inner = file;
    if (outer.empty() && same_letters(file.stem().native(), "extri")) outer = file;
  }
  if (is_folder ? !inner.empty()
                : inner.filename() == path.filename() || outer.filename() == path.filename()) {
    return read_easymocap(inner.empty() ? folder / "intri.yml" : inner,
                          outer.empty() ? folder / "extri.yml" : outer, &left_out);
  }
  if (!is_folder) return read_easymocap(path, path, &left_out);  // both in one file
  const std::vector<Path> files = files_in(path, matrices);
  if (files.empty()) {
    throw FileError(path,
                    "cannot be read: it is a folder with no intri.yml or projection matrices");
  }
  return read_projection_matrices(files);
}

inline Calibration read_calibration(const Path& path) {
  std::vector<std::string> left_out;
  return read_calibration(path, left_out);
}

/// For the lenses alone: a TOML file's cameras need no poses, nor does intri.yml need extri.yml.
inline Calibration read_lenses(const Path& path) {
  if (has_extension(path, ".toml")) return read_calibration_toml(path, nullptr, false);
  return same_letters(path.stem().native(), "intri") ? read_easymocap(path, {})
                                                     : read_calibration(path);
}

/// As TOML, in Pose2Sim's and Anipose's keys.
inline void write_calibration(OutputFile& file, std::span<const NamedCamera> cameras) {
  std::ostringstream text;
  for (const NamedCamera& camera : cameras) {
    const toml::table table{{camera.name, detail::to_toml(camera)}};
    text << toml::toml_formatter(table, toml::format_flags::allow_unicode_strings) << "\n\n";
  }
  file.write(text.str());
}

inline void write_calibration(const Path& path, std::span<const NamedCamera> cameras) {
  OutputFile file(path);
  write_calibration(file, cameras);
  file.commit();
}

}  // namespace hypersample::io
