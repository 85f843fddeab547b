// A stable sort that works out each key once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace hypersample {

/// In rising order of `key(item)`; items with equal keys keep their order. Unlike
/// `std::stable_sort` of libstdc++ 12, it compiles without a warning in Clang 19.
template <class T, class Key>
void sort_by(std::vector<T>& items, Key key) {
  std::vector<std::pair<std::decay_t<std::invoke_result_t<Key&, T&>>, std::size_t>> order;
  order.reserve(items.size());
  for (T& item : items) order.emplace_back(std::invoke(key, item), order.size());
  std::sort(order.begin(), order.end());
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const auto& entry : order) sorted.push_back(std::move(items[entry.second]));
  items = std::move(sorted);
}

}  // namespace hypersample
