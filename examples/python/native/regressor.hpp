// Training and prediction on tables.
#pragma once

#include <tbb/info.h>

#include <optional>

#include "arrays.hpp"
#include "hypersample/io/regressor_file.hpp"
#include "hypersample/io/threads.hpp"
#include "hypersample/learn/regressor.hpp"
#include "tool/regress_options.hpp"

struct HeldRegressor {
  io::StoredRegressor stored;

  static HeldRegressor train(const Array<double>& features, const Array<double>& poses,
                             const std::vector<int>& sequences, const std::string& training,
                             const std::string& kernel, std::optional<int> expert_size,
                             std::optional<int> sweeps, std::uint64_t seed,
                             std::optional<int> threads) {
    hs::MixtureOptions options;
    options.training = choice<hs::GpTraining>(training_names, training, "training");
    options.kernel = choice<hs::GpKernel>(kernel_names, kernel, "kernel");
    options.expert_size = expert_size.value_or(options.expert_size);
    options.sweeps = sweeps.value_or(options.sweeps);
    options.seed = seed;
    const Eigen::MatrixXd inputs = columns("features", features);
    const Eigen::MatrixXd outputs = columns("poses", poses);
    const py::gil_scoped_release released;
    HeldRegressor held;
    held.stored.regressor = value_of(hs::train_regressor(
        inputs, outputs, sequences, options,
        io::thread_executor(threads.value_or(tbb::info::default_concurrency()))));
    return held;
  }

  [[nodiscard]] py::tuple predict(const Array<double>& features, const std::vector<int>& sequences,
                                  const std::string& filter, std::optional<int> lag) const {
    const hs::FilterOptions options{choice<hs::FilterKind>(filter_names, filter, "filter"),
                                    lag.value_or(hs::whole_sequence)};
    if (lag && options.kind != hs::FilterKind::smooth)
      throw io::FileError("lag", "it needs the filter smooth");
    const Eigen::MatrixXd inputs = columns("features", features);
    hs::PoseSequence poses;
    {
      const py::gil_scoped_release released;
      poses = value_of(hs::regress(stored.regressor, inputs, sequences, options));
    }
    const std::vector<py::ssize_t> shape{std::ssize(poses), stored.regressor.mixture.outputs};
    Array<double> means(shape);
    Array<double> deviations(shape);
    Array<bool> outside(shape[0]);
    for (py::ssize_t row = 0; row < shape[0]; ++row) {
      std::ranges::copy(poses[row].mean, means.mutable_data(row));
      std::ranges::transform(poses[row].variance, deviations.mutable_data(row),
                             [](double variance) { return std::sqrt(variance); });
      outside.mutable_at(row) = poses[row].outside;
    }
    return py::make_tuple(means, deviations, outside);
  }

 private:
  template <class Kind>
  static Kind choice(std::span<const std::string_view> names, const std::string& given,
                     const char* option) {
    return static_cast<Kind>(&named(names, std::identity{}, given, option) - names.data());
  }

  static Eigen::MatrixXd columns(const char* name, const Array<double>& table) {
    if (table.ndim() != 2 || table.size() == 0) refuse_shape(name, table, "(rows, values)");
    return Eigen::MatrixXd::Map(table.data(), table.shape(1), table.shape(0));
  }

  template <class T>
  static T value_of(const hs::Result<T>& result) {
    if (result) return *result;
    const auto [message, row] = result.error();
    throw std::runtime_error(row < 0 ? std::string(message)
                                     : io::joined("row ", row, ": ", message));
  }
};
