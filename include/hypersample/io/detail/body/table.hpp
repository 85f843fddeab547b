// The limits of a body file, and checked access to one of its TOML tables.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/detail/text/toml.hpp"

namespace hypersample::io {

/// The newest. Version 2 of a saved body adds slides and a fixed base.
inline constexpr int body_file_version = 2;
/// Of each of parts, landmarks and capsules.
inline constexpr int max_body_items = 256;

namespace detail {

/// Why `name` cannot name a part or a landmark; empty if it can.
inline std::string name_fault(std::string_view name) {
  if (name.empty()) return "a name is empty";
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    return "a name holds a control character";
  }
  if (name.size() <= Name::capacity) return {};
  return joined("the name ", in_quotes(name), " is longer than ", Name::capacity, " bytes");
}

struct BodyTable {
  const Path* path;
  const toml::table* table;

  [[nodiscard]] bool has(std::string_view key) const { return table->contains(key); }

  /// A misspelt key would otherwise be passed over in silence.
  void allow(std::initializer_list<std::string_view> keys) const {
    for (const auto& [key, value] : *table) {
      if (std::ranges::count(keys, key.str()) > 0) continue;
      fail(key.str(), joined("is not a key here (known: ", listed(keys), ')'));
    }
  }

  [[nodiscard]] const toml::node& node(std::string_view key) const {
    if (!has(key)) fail(key, "is missing");
    return *table->get(key);
  }

  [[nodiscard]] std::string text(std::string_view key) const {
    if (!node(key).is_string()) fail(key, "is not text in quotes");
    return node(key).value_or(std::string());
  }

  [[nodiscard]] Name name(std::string_view key, std::string_view value) const {
    if (const std::string fault = name_fault(value); !fault.empty()) fail(key, "is bad: " + fault);
    return Name(value);
  }
  [[nodiscard]] Name name() const { return name("name", text("name")); }

  /// A number, an array or an array of rows, which must total one of `counts`.
  [[nodiscard]] std::vector<double> numbers(std::string_view key,
                                            std::initializer_list<std::size_t> counts) const {
    std::vector<double> values;
    append_numbers(node(key), values);
    if (!std::ranges::all_of(values, [](double value) { return std::abs(value) <= largest; })) {
      fail(key, "must hold numbers within 1e9 of zero");
    }
    if (const std::string fault = fault_of_numbers(values, counts); !fault.empty())
      fail(key, fault);
    return values;
  }
  [[nodiscard]] double number(std::string_view key) const { return numbers(key, {1})[0]; }
  [[nodiscard]] double positive(std::string_view key) const {
    if (!(static_cast<float>(number(key)) > 0)) fail(key, "is not positive");
    return number(key);
  }
  [[nodiscard]] Vec3<double> vector(std::string_view key) const {
    const std::vector<double> v = numbers(key, {3});
    return {v[0], v[1], v[2]};
  }
  /// A whole number from `first` up to, but without, `end`.
  [[nodiscard]] int index(std::string_view key, int first, int end) const {
    const double value = number(key);
    if (value != std::round(value) || value < first || value >= end) fail(key, "is out of range");
    return static_cast<int>(value);
  }
  [[nodiscard]] bool flag(std::string_view key) const {
    if (!node(key).is_boolean()) fail(key, "is neither true nor false");
    return node(key).value_or(false);
  }

  /// The tables of an array; none if the key is absent.
  [[nodiscard]] std::vector<BodyTable> tables(std::string_view key, int most) const {
    std::vector<BodyTable> result;
    if (!has(key)) return result;
    const toml::array* array = node(key).as_array();
    if (array == nullptr || !(array->empty() || array->is_array_of_tables())) {
      fail(key, joined("is not a list of tables, such as [[", key, "]]"));
    }
    if (std::ssize(*array) > most) fail(key, joined("has more than ", most, " entries"));
    for (const toml::node& item : *array) result.push_back({path, item.as_table()});
    return result;
  }

  [[noreturn]] void fail(std::string_view key, std::string_view cause) const {
    const toml::node& place = has(key) ? *table->get(key) : *table;
    throw FileError(*path, place.source().begin.line, joined(in_quotes(key), ' ', cause));
  }

  static constexpr double largest = 1e9;  // its fourth power still fits a float
};

using hs::detail::index_named;

}  // namespace detail

}  // namespace hypersample::io
