// A keypoint table in any of the formats.
#pragma once

#include "hypersample/io/coco.hpp"
#include "hypersample/io/deeplabcut.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/sleap.hpp"

namespace hypersample::io::detail {

inline KeypointTable open_table(const Path& path) {
  if (!has_extension(path, ".csv")) return read_coco_results(path);
  CsvReader csv(path);
  DeepLabCutReader deeplabcut(csv);
  if (!csv.find_header([&](const Cells& cells) {
        return deeplabcut.is_header(cells) || is_sleap_header(cells);
      })) {
    throw FileError(path,
                    "it has neither the \"bodyparts\" row of DeepLabCut CSV, nor the \"frame_idx\" "
                    "and NAME.x columns of SLEAP's");
  }
  return is_sleap_header(csv.cells()) ? read_sleap_rows(csv) : std::move(deeplabcut).read();
}

}  // namespace hypersample::io::detail
