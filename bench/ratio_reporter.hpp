// Google Benchmark's usual table, followed by the ratios between rows of that one run.
#pragma once

#include <benchmark/benchmark.h>

#include <iomanip>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  /// Of repeated runs, the ratios use the median.
  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      // A benchmark that fails sets no counter. The flag for it differs between versions.
      if (run.counters.empty()) {
        failed_ = true;
      } else if (run.run_type == Run::RT_Iteration || run.aggregate_name == "median") {
        rows_[run.run_name.function_name] = {run.GetAdjustedCPUTime(), run.counters};
      }
    }
  }

  void Finalize() override {
    GetOutputStream() << "\n| Ratio | Numerator | Denominator | Measured | Target | Met |\n"
                         "|---|---|---|---|---|---|\n";
    trackers();
    for (const auto& [name, row] : rows_) {
      const std::size_t last = name.rfind('/');
      const std::string stem = name.substr(0, last);
      const std::string leaf = name.substr(last + 1);
      if (leaf == "opencv") {
        speed("OpenCV / ours, `" + stem + "`", &row, find(stem + "/ours"), 2);
      } else if (name.starts_with("scale/")) {
        growth(stem.substr(stem.find('/') + 1), leaf, row, find(name + "0"));
      }
    }
  }

  /// Whether a benchmark could not run. A missed target is not a failure.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct Row {
    double time = 0;  // microseconds of CPU time per iteration
    benchmark::UserCounters counters;

    [[nodiscard]] double counter(const std::string& name) const { return counters.at(name); }
    [[nodiscard]] std::string time_and_error() const {
      const std::string text = number(time, time < 10 ? 2 : 1) + " µs";
      return counters.contains("error_mm") ? text + ", " + number(counter("error_mm"), 1) + " mm"
                                           : text;
    }
  };

  static std::string number(double value, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << value;
    return text.str();
  }

  [[nodiscard]] const Row* find(const std::string& name) const {
    const auto row = rows_.find(name);
    return row == rows_.end() ? nullptr : &row->second;
  }

  void trackers() const {
    const auto* cholesky = find("solve/ceres_cholesky");
    const auto* qr = find("solve/ceres_qr");
    const bool qr_wins = qr != nullptr && (cholesky == nullptr || qr->time < cholesky->time);
    const Row* ceres = qr_wins ? qr : cholesky;

    speed("Annealed filter, overlap / default", find("masks/apf"), find("masks/joint"), 4);
    speed("Annealed filter, contours / default", find("masks/apf_contour"), find("masks/joint"), 4);
    speed("Ceres / default, keypoints", ceres, find("keypoints/joint"), 15);
    for (const std::string input : {"keypoints", "masks"}) {
      const Row* lanes = find(input + "/joint");
      speed("Eight scalars / eight lanes, " + input, find(input + "/joint_scalar"), lanes, 3);
      speed("One scalar / eight lanes, " + input, find(input + "/joint_one"), lanes, 1);
    }
    if (const Row* library = find("solve/library_scalar"); library != nullptr && ceres != nullptr) {
      const double ratio = library->counter("cost") / ceres->counter("cost");
      print("Cost reached, library / Ceres", number(library->counter("cost"), 2),
            number(ceres->counter("cost"), 2), number(ratio, 3), "0.99 to 1.01",
            ratio >= 0.99 && ratio <= 1.01);
    }
  }

  void speed(std::string_view title, const Row* slow, const Row* fast, double target) const {
    if (slow == nullptr || fast == nullptr) return;
    const double ratio = slow->time / fast->time;
    print(title, slow->time_and_error(), fast->time_and_error(), number(ratio, 1),
          "at least " + number(target, 0), ratio >= target);
  }

  /// Of a whole run's time, and of the memory held at its end.
  void growth(const std::string& axis, const std::string& size, const Row& small,
              const Row* large) const {
    if (large == nullptr) return;
    constexpr double target = 12;
    const auto total = [](const Row& row) { return row.time * row.counter("frames"); };
    const auto cost = [](const Row& row) {
      return number(row.time, 1) + " µs, " + number(row.counter("bytes") / 1000, 0) + " kB";
    };
    const double time = total(*large) / total(small);
    const double memory = large->counter("bytes") / small.counter("bytes");
    print("Growth, `" + axis + "` " + size + "0 / " + size, cost(*large), cost(small),
          number(time, 1) + ", " + number(memory, 1), "at most " + number(target, 0),
          time <= target && memory <= target);
  }

  void print(std::string_view title, std::string_view numerator, std::string_view denominator,
             std::string_view ratio, std::string_view target, bool met) const {
    for (const std::string_view cell : {title, numerator, denominator, ratio, target}) {
      GetOutputStream() << "| " << cell << ' ';
    }
    GetOutputStream() << (met ? "| yes |\n" : "| no |\n");
  }

  std::map<std::string, Row> rows_;
  bool failed_ = false;
};

}  // namespace bench
