// hypersample_policies_bench: the table of pipelines, densities and proposals in docs/extending.md.
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "../detect/cpu_time.hpp"
#include "policies/cells.hpp"

int main() {
  const std::map<std::string, cells::Scene> scenes{
      {"tracker", {3, 240, 1}}, {"detector", {3, 8, 37}}, {"filter", {1, 600, 1}}};
  cells::walking_experts();  // trains them, which is not timed

  std::map<std::string, std::map<std::string, std::string>> rows;
  for (const cells::Cell& cell : cells::table()) {
    const cells::Scene& scene = scenes.at(cell.pipeline);
    double error = 0;
    const double time = bench::time_of([&] { error = cell.run(scene); });
    std::ostringstream text;
    text << std::fixed << std::setprecision(1) << error << " mm, " << std::defaultfloat
         << std::setprecision(3) << time / static_cast<double>(scene.frames.size()) << " ms";
    rows["`" + cell.density + "` | `" + cell.proposal + "`"][cell.pipeline] = text.str();
  }

  std::cout << "| Density | Proposal | Tracker | Detector | Pose filter |\n|---|---|---|---|---|\n";
  for (const auto& [policies, row] : rows) {
    std::cout << "| " << policies;
    for (const char* pipeline : {"tracker", "detector", "filter"}) {
      std::cout << " | " << (row.contains(pipeline) ? row.at(pipeline) : "-");
    }
    std::cout << " |\n";
  }
  return 0;
}
