// RIPPER (Cohen 1995): rules for the positive class are grown by information gain and pruned on
// held-out examples until the description length says stop, and then revised.
//
// Features are bytes, so the best threshold of every feature comes from one pass of counting.
#pragma once

#include <cmath>
#include <numeric>

#include "hypersample/learn/detail/detector/examples.hpp"
#include "hypersample/likelihood/detector_model.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

namespace detail {

class Ripper {
 public:
  using Ids = std::vector<int>;

  explicit Ripper(const Examples& examples) : examples_(&examples), all_(examples.size()) {
    std::iota(all_.begin(), all_.end(), 0);
    positives_ = tally({}, all_).positive;
    cover_the_rest();
    for (int round = 0; round < revisions; ++round) {
      for (std::size_t k = 0; k < rules_.size(); ++k) revise(k);
      cover_the_rest();
    }
  }

  [[nodiscard]] RuleList result() const {
    const Tally left = tally({}, uncovered(rules_, all_));
    const double yes = static_cast<double>(all_.size()) - left.positive - left.negative;
    return {rules_, static_cast<float>((positives_ - left.positive + 1) / (yes + 2)),
            static_cast<float>((left.positive + 1) / (left.positive + left.negative + 2))};
  }

 private:
  struct Tally {
    double positive = 0, negative = 0;
  };
  static constexpr int revisions = 2, bins = 64, bin_width = 256 / bins;

  [[nodiscard]] bool positive(int id) const { return examples_->targets(id)[0] > 0.5F; }
  [[nodiscard]] bool covered(const Rule& rule, int id) const {
    return covers(rule, [bytes = examples_->features(id).data()](int k) { return bytes[k]; });
  }
  [[nodiscard]] Tally tally(const Rule& rule, const Ids& ids) const {
    Tally sum;
    for (const int id : ids) {
      if (covered(rule, id)) ++(positive(id) ? sum.positive : sum.negative);
    }
    return sum;
  }
  [[nodiscard]] Ids uncovered(std::span<const Rule> rules, Ids ids) const {
    for (const Rule& rule : rules) std::erase_if(ids, [&](int id) { return covered(rule, id); });
    return ids;
  }

  /// Two thirds to grow on, one to prune on.
  std::pair<Ids, Ids> split(const Ids& ids) {
    std::pair<Ids, Ids> halves;
    for (const int id : ids) (random_.below(3) == 0 ? halves.second : halves.first).push_back(id);
    return halves;
  }

  /// Adds the conditions of most FOIL gain until the rule covers no negative.
  Rule grow(Rule rule, Ids ids) {
    const int features = examples_->feature_count();
    while (true) {
      std::erase_if(ids, [&](int id) { return !covered(rule, id); });
      const Tally all = tally({}, ids);
      if (all.negative == 0 || all.positive == 0) return rule;
      counts_.assign(2UL * features * bins, 0);
      for (const int id : ids) {
        int* count = counts_.data() + (positive(id) ? 1 : 0);
        for (const std::uint8_t level : examples_->features(id)) {
          ++count[2L * (level / bin_width)];
          count += 2L * bins;
        }
      }
      const double before = (all.positive + 1) / (all.positive + all.negative + 1);
      double best_gain = 0;
      Condition best;
      const auto consider = [&](double p, double n, const Condition& condition) {
        const double ratio = (p + 1) / ((p + n + 1) * before);
        if (p < 2 || p * (ratio - 1) <= best_gain) return;  // log x <= x - 1
        if (const double gain = p * std::log(ratio); gain > best_gain + 1e-9) {
          best_gain = gain;
          best = condition;
        }
      };
      const int* count = counts_.data();
      for (int feature = 0; feature < features; ++feature) {
        Tally low;
        for (int bin = 0; bin < bins; ++bin, count += 2) {
          if (count[0] + count[1] == 0) continue;
          low = {low.positive + count[1], low.negative + count[0]};
          const auto index = static_cast<std::uint16_t>(feature);
          const auto level = static_cast<std::uint8_t>(bin * bin_width + bin_width - 1);
          consider(low.positive, low.negative, {index, level, false});
          consider(all.positive - low.positive, all.negative - low.negative, {index, level, true});
        }
      }
      if (best_gain == 0) return rule;
      rule.push_back(best);
    }
  }

  /// Keeps the leading conditions of most `worth(tally)`.
  template <class Worth>
  [[nodiscard]] Rule prune(Rule rule, Ids ids, Worth worth) const {
    std::size_t kept = 0;
    double best = -1e100;
    for (std::size_t k = 0; k < rule.size(); ++k) {
      const Condition& last = rule[k];
      std::erase_if(ids,
                    [&](int id) { return !last.holds(examples_->features(id)[last.feature]); });
      const double value = worth(tally({}, ids));
      if (value > best) kept = k + 1;
      best = std::max(value, best);
    }
    rule.resize(kept);
    return rule;
  }

  /// The bits that name `chosen` of `all` items.
  static double subset_bits(double all, double chosen) {
    if (chosen <= 0 || chosen >= all) return 0;
    return -chosen * std::log2(chosen / all) - (all - chosen) * std::log2(1 - chosen / all);
  }

  /// Of the rules, at half their bits for redundancy, and of their errors.
  [[nodiscard]] double description_length(std::span<const Rule> rules) const {
    double bits = 0;
    for (const Rule& rule : rules) {
      const auto size = static_cast<double>(rule.size());
      bits +=
          (std::log2(size + 1) + subset_bits(2.0 * bins * examples_->feature_count(), size)) / 2;
    }
    const Tally left = tally({}, uncovered(rules, all_));
    const double no = left.positive + left.negative;
    const double yes = static_cast<double>(all_.size()) - no;
    return bits + subset_bits(yes, yes - (positives_ - left.positive)) +
           subset_bits(no, left.positive);
  }

  void cover_the_rest() {
    constexpr double slack = 64;  // bits
    Ids ids = uncovered(rules_, all_);
    double least = description_length(rules_);
    while (true) {
      const auto [growing, pruning] = split(ids);
      const Rule rule = prune(grow({}, growing), pruning, [](const Tally& t) {
        return (t.positive + 1) / (t.positive + t.negative + 2);
      });
      const Tally fit = tally(rule, ids);
      if (rule.empty() || fit.negative >= fit.positive) break;
      rules_.push_back(rule);
      const double length = description_length(rules_);
      if (length > least + slack) break;
      least = std::min(length, least);
      ids = uncovered({&rule, 1}, std::move(ids));
    }
    least = description_length(rules_);
    for (auto k = std::ssize(rules_) - 1; k >= 0; --k) {
      std::vector<Rule> fewer = rules_;
      fewer.erase(fewer.begin() + k);
      const double length = description_length(fewer);
      if (length < least) rules_ = std::move(fewer);
      least = std::min(length, least);
    }
  }

  /// Of the rule, a replacement and an extension, each pruned for the whole list's accuracy, keeps
  /// the one with the shortest description.
  void revise(std::size_t k) {
    const std::span<const Rule> rules(rules_);
    const auto [growing, pruning] = split(uncovered(rules.first(k), all_));
    const Ids decided = uncovered(rules.subspan(k + 1), pruning);
    double least = description_length(rules_);
    for (const Rule& start : {Rule{}, Rule(rules_[k])}) {
      Rule variant = prune(grow(start, growing), decided,
                           [](const Tally& t) { return t.positive - t.negative; });
      if (variant.empty()) continue;
      std::swap(rules_[k], variant);
      const double length = description_length(rules_);
      if (length >= least) std::swap(rules_[k], variant);
      least = std::min(length, least);
    }
  }

  const Examples* examples_;
  Random random_;
  Ids all_;
  double positives_ = 0;
  std::vector<Rule> rules_;
  std::vector<int> counts_;  // per feature and bin: negatives, positives
};

}  // namespace detail

/// An example is positive if its first target is 1.
inline RuleList train_ripper(const Examples& examples) {
  require(examples.feature_count() <= 65536, "a rule can name 65536 features");
  return detail::Ripper(examples).result();
}

}  // namespace hypersample
