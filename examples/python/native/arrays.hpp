// Between NumPy's arrays and the library's values.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "hypersample/io/file.hpp"
#include "hypersample/io/pose_table.hpp"
#include "hypersample/pipeline/angles.hpp"

namespace py = pybind11;
namespace io = hs::io;

/// NumPy converts any other type or order of memory to it.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

[[noreturn]] inline void refuse_shape(const std::string& what, const py::array& array,
                                      std::string_view expected) {
  throw io::FileError(what, io::joined("expected the shape ", expected, ", not (",
                                       io::listed(std::span(array.shape(), array.ndim())), ')'));
}

/// The one of `items` whose `name` is `given`.
const auto& named(const auto& items, auto name, const std::string& given, const char* option) {
  for (const auto& item : items) {
    if (io::same_letters(std::invoke(name, item), given)) return item;
  }
  throw io::FileError(option, io::joined(given, " is not one of ", io::listed(items, name)));
}

/// Appends x, y and a score for the points of each person who has any, as the readers give them.
/// `values` has two or three `columns`.
inline void append_people(std::span<const float> values, std::size_t points, std::size_t columns,
                          std::vector<float>& keypoints) {
  for (; !values.empty(); values = values.subspan(points * columns)) {
    const std::size_t start = keypoints.size();
    keypoints.resize(start + 3 * points);
    bool seen = false;
    for (std::size_t k = 0; k < points; ++k) {
      const float* own = &values[k * columns];
      const std::array point{own[0], own[1], columns == 3 ? own[2] : 1};
      if (!std::isfinite(point[0] + point[1] + point[2]) || !(point[2] > 0)) continue;
      std::ranges::copy(point, &keypoints[start + 3 * k]);
      seen = true;
    }
    if (!seen) keypoints.resize(start);
  }
}

/// The joints of some records, filled in one after another.
struct JointArrays {
  /// `shape` ends with the number of joints.
  explicit JointArrays(std::vector<py::ssize_t> shape) : sd(shape) {
    shape.push_back(3);
    positions = Array<double>(shape);
    shape.push_back(3);
    covariances = Array<double>(shape);
  }

  void add(const io::PoseRecord& record, const hs::Vec3<double>& origin = {}) {
    for (std::size_t k = 0; k < record.joints.size(); ++k, ++count_) {
      sd.mutable_data()[count_] = record.joints[k].sd;
      Eigen::Vector3d::Map(positions.mutable_data() + 3 * count_) =
          to_eigen(record.joints[k].position + origin);
      auto covariance = Eigen::Matrix3d::Map(covariances.mutable_data() + 9 * count_);
      covariance.setConstant(io::unknown);
      if (k < record.covariances.size())
        covariance = to_eigen(hs::cast<double>(record.covariances[k]));
    }
  }

  Array<double> sd, positions, covariances;

 private:
  std::size_t count_ = 0;
};

/// Rows of angles, as the fields of Python's `Angles`.
struct AngleArrays {
  void add(std::span<const hs::JointAngle> angles) {
    for (const hs::JointAngle& angle : angles) {
      if (names.size() < angles.size()) names.push_back(angle.name);
      values.push_back(angle.value);
      deviations.push_back(angle.deviation);
    }
  }

  [[nodiscard]] py::tuple fields(std::vector<py::ssize_t> shape) const {
    shape.push_back(std::ssize(names));
    return py::make_tuple(names, Array<double>(shape, values.data()),
                          Array<double>(shape, deviations.data()));
  }

  std::vector<std::string> names;
  std::vector<double> values, deviations;
};
