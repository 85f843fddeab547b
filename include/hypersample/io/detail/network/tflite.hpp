// The tables of a TensorFlow Lite file, by the field numbers of its schema. The file is trusted.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace hypersample::io::detail {

class FlatTable {
 public:
  explicit FlatTable(const flatbuffers::Table* table) : table_(table) {}

  explicit operator bool() const { return table_ != nullptr; }

  template <class Number>
  [[nodiscard]] Number number(int field, Number otherwise = 0) const {
    return table_->GetField<Number>(offset(field), otherwise);
  }
  template <class Number>
  [[nodiscard]] std::span<const Number> numbers(int field) const {
    const auto* all = table_->GetPointer<const flatbuffers::Vector<Number>*>(offset(field));
    return all == nullptr ? std::span<const Number>() : std::span(all->data(), all->size());
  }
  [[nodiscard]] FlatTable table(int field) const {
    return FlatTable(table_->GetPointer<const flatbuffers::Table*>(offset(field)));
  }
  [[nodiscard]] int count(int field) const { return static_cast<int>(tables(field).size()); }
  [[nodiscard]] FlatTable table(int field, int index) const {
    return FlatTable(tables(field).Get(index));
  }

 private:
  using Tables = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::Table>>;

  static flatbuffers::voffset_t offset(int field) {
    return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field));
  }
  [[nodiscard]] const Tables& tables(int field) const {
    return *table_->GetPointer<const Tables*>(offset(field));
  }

  const flatbuffers::Table* table_;
};

enum class TfliteCode : std::uint8_t {
  add = 0,
  concatenation = 2,
  convolution = 3,
  depthwise_convolution = 4,
  depth_to_space = 5,
  dequantise = 6,
  logistic = 14,
  max_pool = 17,
  reshape = 22,
  resize_bilinear = 23,
  pad = 34,
  densify = 124
};

struct TfliteOperator {
  TfliteCode code;
  std::span<const int> inputs;  ///< tensors
  int output;
  FlatTable options;
};

/// A view of the file's bytes.
class TfliteModel {
 public:
  explicit TfliteModel(const void* bytes)
      : model_(flatbuffers::GetRoot<flatbuffers::Table>(bytes)), graph_(model_.table(2, 0)) {}

  [[nodiscard]] int tensor_count() const { return graph_.count(0); }
  [[nodiscard]] int input() const { return graph_.numbers<int>(1)[0]; }
  [[nodiscard]] std::span<const int> outputs() const { return graph_.numbers<int>(2); }

  /// In the order in which they run.
  [[nodiscard]] std::vector<TfliteOperator> operators() const {
    std::vector<TfliteOperator> all;
    for (int k = 0; k < graph_.count(3); ++k) {
      const FlatTable own = graph_.table(3, k);
      const auto code = model_.table(1, own.number<int>(0)).number<std::uint8_t>(0);
      all.push_back({TfliteCode{code}, own.numbers<int>(1), own.numbers<int>(2)[0], own.table(4)});
    }
    return all;
  }

  [[nodiscard]] std::vector<std::size_t> shape(int tensor) const {
    const auto sizes = graph_.table(0, tensor).numbers<int>(0);
    return {sizes.begin(), sizes.end()};
  }
  [[nodiscard]] std::size_t size(int tensor) const {
    const auto sizes = shape(tensor);
    return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies{});
  }

  /// What the file stores for a tensor; empty if it is computed.
  template <class Number>
  [[nodiscard]] std::vector<Number> stored(int tensor) const {
    const auto bytes =
        model_.table(4, graph_.table(0, tensor).number<int>(2)).numbers<std::uint8_t>(0);
    std::vector<Number> values(bytes.size() / sizeof(Number));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  /// Of a tensor that is stored in half precision: whole, or in compressed sparse rows.
  [[nodiscard]] std::vector<float> weights(int tensor) const {
    const std::vector<std::uint16_t> halves = stored<std::uint16_t>(tensor);
    const auto value = [&](std::size_t k) {
      return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(halves[k]));
    };
    std::vector<float> dense(size(tensor));
    const FlatTable sparsity = graph_.table(0, tensor).table(6);
    if (!sparsity) {
      for (std::size_t k = 0; k < dense.size(); ++k) dense[k] = value(k);
      return dense;
    }
    const FlatTable last = sparsity.table(2, sparsity.count(2) - 1);
    const std::vector<std::size_t> starts = indices(last, 2);
    const std::vector<std::size_t> columns = indices(last, 4);
    const std::size_t width = shape(tensor).back();
    for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
      for (std::size_t k = starts[row]; k < starts[row + 1]; ++k) {
        dense[row * width + columns[k]] = value(k);
      }
    }
    return dense;
  }

 private:
  /// Of a union, whose kind is in `field` and whose value is in the next.
  static std::vector<std::size_t> indices(const FlatTable& dimension, int field) {
    const FlatTable values = dimension.table(field + 1);
    const auto widened = [](auto all) { return std::vector<std::size_t>(all.begin(), all.end()); };
    const auto kind = dimension.number<std::uint8_t>(field);
    if (kind == 1) return widened(values.numbers<std::int32_t>(0));
    if (kind == 2) return widened(values.numbers<std::uint16_t>(0));
    return widened(values.numbers<std::uint8_t>(0));
  }

  FlatTable model_, graph_;
};

}  // namespace hypersample::io::detail
