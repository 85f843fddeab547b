// The library's half of speed.py. `speed TASK N D P` reads N rows of D inputs and then N rows of P
// outputs from standard input, as doubles, and prints seconds of CPU time.
#include <algorithm>
#include <ctime>
#include <functional>
#include <iostream>
#include <numeric>
#include <string>

#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"
#include "hypersample/learn/detail/gp/packing.hpp"

namespace {

/// The least over batches of about ten milliseconds.
double seconds_per_call(const std::function<void()>& call) {
  double least = HUGE_VAL;
  for (int batch = 0, calls = 1; batch < 20; ++batch) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < calls; ++i) call();
    const double each = static_cast<double>(std::clock() - start + 1) / CLOCKS_PER_SEC / calls;
    if (batch > 0) least = std::min(least, each);
    calls = static_cast<int>(0.01 / each) + 1;
  }
  return least;
}

Eigen::MatrixXd read_rows(int count, int width) {
  Eigen::MatrixXd values(width, count);
  std::cin.read(reinterpret_cast<char*>(values.data()), values.size() * 8);
  return values;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 5) return 2;
  const std::string task = words[1];
  const int n = std::stoi(words[2]);
  const int d = std::stoi(words[3]);
  const int p = std::stoi(words[4]);
  const hs::GpData data{read_rows(n, d), read_rows(n, p), hs::GpKernel::rbf,
                        Eigen::VectorXd::Ones(p)};
  const hs::GpHyperparameters parameters{Eigen::VectorXd::Constant(d, 1 / std::sqrt(d)), 0.1};
  std::cout.precision(12);

  if (task == "likelihood") {  // then the value and the gradient, for the peer to check
    hs::GpLikelihood likelihood(data.inputs, data.outputs, data.kernel);
    double value = 0;
    const double seconds = seconds_per_call([&] { value = likelihood(parameters); });
    std::cout << seconds << ' ' << value << ' ' << likelihood.gradient().transpose() << '\n';
  } else {  // one expert's prediction
    hs::ExpertSupport support{std::vector<int>(n), parameters};
    std::iota(support.rows.begin(), support.rows.end(), 0);
    const auto model = hs::pack_mixture(data, {false, Eigen::VectorXd::Zero(d), parameters},
                                        {&support, 1}, {Eigen::MatrixXd::Zero(2, d + 1), {0}});
    hs::GpPredictor<double> predictor(hs::view_of(model));
    hs::GpPrediction<double> prediction;
    const std::vector<double> features(d, 0.5);
    std::cout << seconds_per_call([&] {
      hs::require(!predictor.predict(features, prediction), "bad input");
    }) << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
