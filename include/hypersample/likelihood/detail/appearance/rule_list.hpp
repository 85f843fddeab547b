// A propositional rule list, as RIPPER learns it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hypersample {

/// Features are levels from 0 to 255.
struct Condition {
  std::uint16_t feature = 0;
  std::uint8_t level = 0;
  bool above = false;  ///< whether it holds above the level, rather than at or below it

  [[nodiscard]] bool holds(int value) const { return (value > level) == above; }
};

using Rule = std::vector<Condition>;

/// `feature(index)` is called only for the features that the rule gets as far as asking for.
template <class Feature>
bool covers(const Rule& rule, Feature&& feature) {
  return std::ranges::all_of(rule, [&](const Condition& c) { return c.holds(feature(c.feature)); });
}

/// Says yes if any rule covers the example.
struct RuleList {
  std::vector<Rule> rules;
  /// The likelihoods of section 4.2: TP / (TP + FP) for yes, FN / (FN + TN) for no.
  float if_yes = 1, if_no = 1;

  template <class Feature>
  bool operator()(Feature&& feature) const {
    return std::ranges::any_of(rules, [&](const Rule& rule) { return covers(rule, feature); });
  }
};

}  // namespace hypersample
