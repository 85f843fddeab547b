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
  RatioReporter() : ConsoleReporter(OO_Tabular) {}

  /// Of repeated runs, the ratios use the median.
  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      // A benchmark that fails sets no counter. The flag for it differs between versions.
      if (!run.counters.contains("error_mm")) {
        failed_ = true;
      } else if (run.run_type == Run::RT_Iteration || run.aggregate_name == "median") {
        rows_[run.run_name.function_name] = {run.GetAdjustedCPUTime(), run.counters};
      }
    }
  }

  void Finalize() override {
    GetOutputStream() << "\n| Ratio | Numerator | Denominator | Measured | Target | Met |\n"
                         "|---|---|---|---|---|---|\n";
    const auto* cholesky = find("solve/ceres_cholesky");
    const auto* qr = find("solve/ceres_qr");
    const bool qr_wins = qr != nullptr && (cholesky == nullptr || qr->time < cholesky->time);
    const Row* ceres = qr_wins ? qr : cholesky;

    speed("Annealed filter / default, masks", find("masks/apf"), find("masks/joint"), 4);
    speed("Ceres / default, keypoints", ceres, find("keypoints/joint"), 10);
    speed("Scalars / lanes, keypoints", find("keypoints/joint_scalar"), find("keypoints/joint"), 3);
    speed("Scalars / lanes, masks", find("masks/joint_scalar"), find("masks/joint"), 3);
    if (const Row* library = find("solve/library_scalar"); library != nullptr && ceres != nullptr) {
      const double ratio = library->counter("cost") / ceres->counter("cost");
      print("Cost reached, library / Ceres", number(library->counter("cost"), 2),
            number(ceres->counter("cost"), 2), number(ratio, 3), "0.99 to 1.01",
            ratio >= 0.99 && ratio <= 1.01);
    }
    memory("Heap, long run / short run, keypoints", find("keypoints/memory"));
    memory("Heap, long run / short run, masks", find("masks/memory"));
  }

  /// Whether a benchmark could not run. A missed target is not a failure.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct Row {
    double time = 0;  // microseconds of CPU time per frame
    benchmark::UserCounters counters;

    [[nodiscard]] double counter(const std::string& name) const { return counters.at(name); }
    [[nodiscard]] std::string time_and_error() const {
      return number(time, 1) + " µs, " + number(counter("error_mm"), 1) + " mm";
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

  void speed(std::string_view title, const Row* slow, const Row* fast, double target) const {
    if (slow == nullptr || fast == nullptr) return;
    const double ratio = slow->time / fast->time;
    print(title, slow->time_and_error(), fast->time_and_error(), number(ratio, 1),
          "at least " + number(target, 0), ratio >= target);
  }

  void memory(std::string_view title, const Row* row) const {
    if (row == nullptr) return;
    const double late = row->counter("long_bytes");
    const double early = row->counter("short_bytes");
    print(title, number(late, 0) + " bytes", number(early, 0) + " bytes", number(late / early, 3),
          "1", late <= early);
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
