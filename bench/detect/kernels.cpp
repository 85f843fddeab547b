// hypersample_detect_kernels TAKE FOLDER: times EM and RIPPER, and leaves their inputs in
// FOLDER for peers.py to give to the peers. Prints JSON, with times in milliseconds.
#include <fstream>

#include "hypersample/learn/detail/detector/cutting.hpp"
#include "hypersample/learn/detail/detector/ripper.hpp"
#include "hypersample/learn/detail/fit/mixture_fit.hpp"
#include "scoring.hpp"

namespace {

using hs::io::Path;

/// Per iteration, with eight full covariances on 20,000 points of a limb's six dimensions.
double time_em(const Path& folder) {
  Eigen::MatrixXd points(20000, 6);
  hs::Random random;
  for (int i = 0; i < points.rows(); ++i) {
    hs::Random cluster(i % 8);
    for (double& x : points.row(i)) x = cluster.normal<double>() + 0.6 * random.normal<double>();
  }
  std::ofstream(folder / "points.txt") << points << '\n';
  const auto run = [&](int iterations) {
    return bench::time_of(
        [&] { static_cast<void>(hs::fit_mixture(points, {.iterations = iterations})); });
  };
  return (run(110) - run(10)) / 100;
}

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
  std::cout << R"({"em": )" << time_em(folder) << R"(, "ripper": )" << ripper << R"(, "accuracy": )"
            << 100 * right / test.size() << "}\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
