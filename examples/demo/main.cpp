// The two ends of the demo: it writes a simulated take, and compares a result with the truth.
#include <algorithm>
#include <exception>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "simulation/files.hpp"
#include "simulation/joint_error.hpp"

namespace {

int simulate(const hs::io::Path& folder) {
  constexpr int frames = 240;
  const simulation::Take take({.bystander = true});
  simulation::write_take(folder, take, frames);
  std::cout << "Wrote " << frames << " frames from " << take.cameras().size() << " cameras to "
            << folder.string() << '\n';
  return 0;
}

int compare(const hs::io::Path& result_file, const hs::io::Path& truth_file, double limit) {
  const auto result = simulation::read_joints(result_file);
  const auto truth = simulation::read_joints(truth_file);
  if (result.size() != truth.size()) {
    throw hs::io::FileError(result_file, "does not have one row for each row of the truth");
  }
  simulation::JointError error;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    if (std::ranges::any_of(result[row], [](const auto& joint) { return joint.allFinite(); })) {
      error.add_joints(result[row], truth[row]);
    } else {
      error.add_lost();
    }
  }
  std::cout << "Mean joint error: " << std::fixed << std::setprecision(1) << error.millimetres()
            << " mm, with " << error.lost_frames() << " of " << truth.size() << " frames lost\n";
  if (error.within(limit)) return 0;
  std::cerr << "Expected at most " << limit << " mm and no lost frame\n";
  return 1;
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (count == 3 && arguments[0] == "simulate") return simulate(arguments[1]);
  if (count == 5 && arguments[0] == "compare") {
    return compare(arguments[1], arguments[2], std::stod(arguments[3]));
  }
  std::cerr << "usage: hypersample_demo simulate FOLDER\n"
               "       hypersample_demo compare RESULT.csv TRUTH.csv LIMIT_IN_MM\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
