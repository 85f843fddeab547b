// hypersample_detect_kernels TAKE FOLDER: times RIPPER, and leaves its inputs in
// FOLDER for peers.py to give to the peer. Prints JSON, with times in milliseconds.
#include <fstream>

#include "hypersample/learn/detail/detector/cutting.hpp"
#include "hypersample/learn/detail/detector/ripper.hpp"
#include "scoring.hpp"

namespace {

using hs::io::Path;

/// Shins and their near misses.
hs::Examples shins(std::span<const bench::Still> stills, const Path& file) {
  const hs::HumanBody body = hs::human_body();
  hs::DetectorExamples examples;
  hs::GradientPyramid pyramid;
  hs::Random random;
  for (const bench::Still& still : stills) {
    const hs::LabelledImage labelled{still.pixels.view(), still.camera, {}, still.joints};
    pyramid.compute(labelled.image);
    const auto label = hs::PersonLabel::of(body.skeleton(), labelled);
    for (int k = 0; k < 4 && label; ++k)
      hs::ExampleCutter{body.skeleton(), pyramid, labelled, *label, random, examples}(nullptr);
  }
  const hs::Examples& own = examples.parts.back();
  std::ofstream arff(file);
  arff << "@relation shins\n";
  for (int k = 0; k < own.feature_count(); ++k) arff << "@attribute f" << k << " numeric\n";
  arff << "@attribute class {0,1}\n@data\n";
  for (int id = 0; id < own.size(); ++id) {
    for (const int level : own.features(id)) arff << level << ',';
    arff << own.targets(id)[0] << '\n';
  }
  return own;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) throw std::runtime_error("usage: hypersample_detect_kernels TAKE FOLDER");
  const Path folder = words[2];
  const std::vector<bench::Still> stills = bench::read_stills(std::array{Path(words[1])}, 50);
  const hs::Examples train =
      shins(std::span(stills).first(stills.size() / 2), folder / "train.arff");
  const hs::Examples test =
      shins(std::span(stills).subspan(stills.size() / 2), folder / "test.arff");
  hs::RuleList rules;
  const double ripper = bench::time_of([&] { rules = hs::train_ripper(train); });
  double right = 0;
  for (int id = 0; id < test.size(); ++id) {
    right +=
        rules([&](int k) { return test.features(id)[k]; }) == (test.targets(id)[0] > 0) ? 1 : 0;
  }
  std::cout << R"({"ripper": )" << ripper << R"(, "accuracy": )" << 100 * right / test.size()
            << "}\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
