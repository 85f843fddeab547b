// Every reader behind one call, for timing and fuzzing.
#pragma once

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "hypersample/io/bvh.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/coco.hpp"
#include "hypersample/io/deeplabcut.hpp"
#include "hypersample/io/openpose.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/io/trc.hpp"

namespace readers {

inline double sum_of(const std::vector<float>& values) {
  return std::reduce(values.begin(), values.end(), 0.0);
}

inline double sum_of(const hs::io::PoseTable& table) {
  double sum = 0;
  for (const auto& row : table.rows) {
    for (const auto& joint : row.joints) sum += joint.known() ? to_eigen(joint.position).sum() : 0;
  }
  return sum;
}

inline double sum_of(const hs::io::Calibration& cameras) {
  double sum = 0;
  for (const auto& named : cameras) sum += named.camera.focal.x + named.camera.position().x;
  return sum;
}

inline double sum_of(const hs::Motion& motion) {
  double sum = 0;
  for (const auto& placement : motion.placements)
    sum += placement.rotation.w + placement.position.x;
  return sum;
}

inline double read_and_sum(std::string_view format, const hs::io::Path& path) {
  using namespace hs::io;
  if (format == "coco") return sum_of(read_coco_results(path).values);
  if (format == "deeplabcut") return sum_of(read_deeplabcut(path).values);
  if (format == "pose") return sum_of(read_pose_csv(path));
  if (format == "trc") return sum_of(read_trc(path));
  if (format == "bvh") return sum_of(read_bvh(path));
  if (format == "toml") return sum_of(read_calibration_toml(path));
  if (format == "easymocap") return sum_of(read_easymocap(path, path));
  if (format == "matrices") return sum_of(read_projection_matrices({&path, 1}));
  if (format != "openpose") throw std::invalid_argument("there is no such format");
  OpenPoseReader reader;
  std::vector<float> values;
  if (!is_directory(path)) return reader.read(path, values), sum_of(values);
  double sum = 0;
  for (const auto& file : std::filesystem::directory_iterator(path)) {
    reader.read(file.path(), values);
    sum += sum_of(values);
  }
  return sum;
}

}  // namespace readers
