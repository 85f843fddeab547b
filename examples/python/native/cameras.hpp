// A calibration, to and from the fields of Python's cameras.
#pragma once

#include "arrays.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/detail/text/fields.hpp"

struct HeldCalibration {
  io::Calibration cameras;

  /// `numbers` are the members of `CameraNumbers`, in their order.
  void add(const std::string& name, const std::array<std::vector<double>, 5>& numbers,
           bool fisheye) {
    const auto& [size, matrix, distortions, rotation, translation] = numbers;
    const auto check = [&](std::string_view part, const std::string& fault) {
      if (!fault.empty()) throw io::FileError("camera " + name, io::joined(part, fault));
    };
    using io::detail::fault_of_numbers;
    check("size ", fault_of_numbers(size, {0, 2}));
    check("matrix ", fault_of_numbers(matrix, {9}));
    check("distortions ", fisheye ? fault_of_numbers(distortions, {4})
                                  : fault_of_numbers(distortions, {0, 4, 5, 8, 12, 14}));
    check("rotation ", fault_of_numbers(rotation, {3, 9}));
    check("translation ", fault_of_numbers(translation, {3}));
    check(
        "",
        io::detail::CameraNumbers{size, matrix, distortions, rotation, translation, fisheye}.add_to(
            cameras, name));
  }

  [[nodiscard]] const io::Calibration& checked() const {
    io::detail::check_camera_count(cameras.size(), "calibration");
    return cameras;
  }

  [[nodiscard]] py::list fields() const {
    py::list all;
    for (const io::NamedCamera& named : cameras) {
      const auto own = io::detail::CameraNumbers::of(named.camera);
      const auto flat = [](const std::vector<double>& values) {
        return Array<double>(std::ssize(values), values.data());
      };
      const py::object size = py::make_tuple(named.camera.width, named.camera.height);
      all.append(py::make_tuple(named.name, named.sized ? size : py::none(),
                                Array<double>({3, 3}, own.matrix.data()), flat(own.rotation),
                                flat(own.translation), flat(own.distortions), own.fisheye));
    }
    return all;
  }
};
