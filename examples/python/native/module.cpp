// hypersample._native, which the package's Python files wrap. _native.pyi has its signatures.
#include "live.hpp"
#include "regressor.hpp"
#include "run.hpp"

namespace {

/// Every fault of the input becomes `hypersample.Error`.
void translate(std::exception_ptr thrown) {  // NOLINT(*-value-param): pybind11's signature
  const auto raise = [](const std::string& message) {
    const py::object error = py::module_::import("hypersample._native").attr("Error");
    PyErr_SetObject(error.ptr(), Run::in_python(message).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const py::builtin_exception&) {
    throw;
  } catch (const std::runtime_error& error) {
    raise(message_of(error));
  }
}

std::vector<std::string> layout_points(const std::string& name) {
  const auto points = named(hs::keypoint_layouts, &hs::KeypointLayout::name, name, "layout").points;
  return {points.begin(), points.end()};
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("version") = HYPERSAMPLE_VERSION;
  module.attr("Error") = py::reinterpret_steal<py::object>(
      PyErr_NewExceptionWithDoc("hypersample.Error", "The input is at fault; the message says how.",
                                PyExc_ValueError, nullptr));
  py::register_local_exception_translator(translate);
  module.def("layout_points", layout_points);

  py::class_<HeldCalibration>(module, "Calibration")
      .def(py::init())
      .def_static("read",
                  [](const io::Path& path) { return HeldCalibration{io::read_calibration(path)}; })
      .def("write", [](const HeldCalibration& held,
                       const io::Path& path) { io::write_calibration(path, held.checked()); })
      .def("add", &HeldCalibration::add)
      .def("fields", &HeldCalibration::fields);

  py::class_<Run>(module, "Run")
      .def(py::init())
      .def("hold_cameras", &Run::hold_cameras)
      .def("hold_keypoints", &Run::hold_keypoints)
      .def("hold_masks", &Run::hold_masks)
      .def("run", &Run::run)
      .def("lines", &Run::lines)
      .def("joint_names", &Run::joint_names)
      .def("rows", &Run::rows)
      .def("scores", &Run::scores)
      .def("cameras", &Run::found_cameras)
      .def("angles", &Run::angles)
      .def("write", &Run::write);

  py::class_<Live>(module, "Live")
      .def(py::init<const HeldCalibration&, const std::vector<std::string>&,
                    const std::optional<io::Path>&, double, const std::optional<std::string>&,
                    std::uint64_t>())
      .def("joint_names", &Live::joint_names)
      .def("update", &Live::update)
      .def("angles", &Live::angles);

  py::class_<HeldRegressor>(module, "Regressor")
      .def_static("train", &HeldRegressor::train)
      .def_static("read",
                  [](const io::Path& path) { return HeldRegressor{io::read_regressor(path)}; })
      .def("write", [](const HeldRegressor& held,
                       const io::Path& path) { io::write_regressor(path, held.stored); })
      .def("predict", &HeldRegressor::predict);
}
