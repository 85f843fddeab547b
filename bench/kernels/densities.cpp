// Every operation of the part densities, and the prediction of a mixture of GP experts.
#include <memory>

#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"
#include "hypersample/density/dirac.hpp"
#include "hypersample/density/gaussian_mixture.hpp"
#include "kernels.hpp"
#include "plain_gaussian.hpp"

namespace bench {
namespace {

/// An operation that changes the density works on a copy, and the copying is timed with it.
template <class Density>
void add_operations(const std::string& kind, const std::string& variant, const Density& density) {
  using Space = typename Density::Space;
  const hs::Gaussian<Space> factor = plain::some_gaussian<Space>(100);
  const auto add = [&](const std::string& operation, auto work) {
    hs::benchmark_kernel("density/" + kind + "/" + operation + "/" + variant, 1, work);
  };
  const auto change = [&](const std::string& operation, auto work) {
    add(operation, [density, work, copy = density]() mutable {
      copy = density;
      work(copy);
      return &copy;
    });
  };
  hs::Random random;
  change("diffuse", [noise = hs::Noise<Space>(factor.covariance), random](Density& own) mutable {
    own.diffuse(noise, random);
  });
  change("multiply", [factor](Density& own) {
    auto normaliser = own.multiply(factor);
    benchmark::DoNotOptimize(normaliser);
  });
  if constexpr (!requires { Density::is_point_mass; }) {
    add("draw", [density, random]() mutable { return density.draw(random); });
    add("log_density", [density, point = factor.mean] { return density.log_density(point); });
    std::vector<hs::WeightedPoint<Space>> points(32);
    for (auto& point : points) point = {factor.draw(random), -random.uniform<float>()};
    change("refit_32_points", [points](Density& own) { own.refit(points); });
  }
  if constexpr (requires { density.components; })
    add("moments", [density] { return density.moments(); });
}

void add_plain_operations() {
  using Plain = plain::Gaussian<3>;
  const std::string kind = "gaussian/euclidean_3";
  auto ours = plain::some_gaussian<Plain::Space>(0);
  Plain theirs = Plain::from(ours);
  add_operations(kind, "plain", theirs);
  const auto factor = plain::some_gaussian<Plain::Space>(1);
  expect_same(kind, ours.multiply(factor), theirs.multiply(factor), 1e-4);
  expect_same(kind, ours.log_density(factor.mean), theirs.log_density(factor.mean), 1e-4);
}

/// The mixture's experts, the points of each, and its inputs and outputs.
constexpr int experts = 20, expert_size = 100, inputs = 100, outputs = 45;
constexpr const char* experts_name = "density/gp_experts/20x100_points/predict/";

/// The values do not affect the time.
auto some_experts() {
  auto model = std::make_shared<hs::GpExpertModel<float, hs::OwnedArray>>();
  model->inputs = inputs;
  model->outputs = outputs;
  model->group.assign(experts, 0);
  model->size.assign(experts, expert_size);
  hs::Random random;
  const auto fill = [&](std::vector<float>& values, int count) {
    values.resize(count);
    for (float& value : values) value = 0.01F * random.uniform<float>();
  };
  fill(model->centre, inputs);
  fill(model->gate, (experts + 1) * (inputs + 1));
  fill(model->noise, experts);
  fill(model->scales, experts * inputs);
  fill(model->means, experts * outputs);
  fill(model->amplitudes, experts * outputs);
  fill(model->points, experts * expert_size * (inputs + 1));
  fill(model->weights, experts * expert_size * outputs);
  fill(model->whiteners, experts * static_cast<int>(model->whitener_size(expert_size)));
  return model;
}

/// The leading experts' means and variances from dense matrices of the same sizes, without a gate.
void add_plain_experts() {
  struct Expert {
    Eigen::MatrixXf points, weights, inverse;
  };
  const std::vector<Expert> all(std::min(experts, hs::leading_experts),
                                {Eigen::MatrixXf::Constant(inputs, expert_size, 0.4F),
                                 Eigen::MatrixXf::Ones(outputs, expert_size),
                                 Eigen::MatrixXf::Ones(expert_size, expert_size)});
  hs::benchmark_kernel(std::string(experts_name) + "plain", 1,
                       [all, input = Eigen::VectorXf::Constant(inputs, 0.5F).eval()] {
                         float sum = 0;
                         for (const auto& [points, weights, inverse] : all) {
                           Eigen::VectorXf kernel(points.cols());
                           for (int i = 0; i < kernel.size(); ++i) {
                             const float distance =
                                 std::sqrt(3 * (points.col(i) - input).squaredNorm());
                             kernel[i] = (1 + distance) * std::exp(-distance);
                           }
                           sum += (weights * kernel).sum() + kernel.dot(inverse * kernel);
                         }
                         return sum;
                       });
}

void add_densities() {
  using Rotation = hs::RotationSpace<float>;
  const std::string variant = hs::lane_name<float>();
  add_operations("gaussian/euclidean_3", variant,
                 plain::some_gaussian<hs::EuclideanSpace<float, 3>>(0));
  add_operations("gaussian/rotation", variant, plain::some_gaussian<Rotation>(0));
  add_operations("dirac/rotation", variant,
                 hs::Dirac<Rotation>::from(plain::some_gaussian<Rotation>(0)));
  hs::GaussianMixture<Rotation, 8> mixture;
  for (const int k : {0, 1})
    mixture.components.push_back({std::log(0.5F), plain::some_gaussian<Rotation>(k)});
  add_operations("mixture/2_rotations", variant, mixture);

  const auto model = some_experts();
  hs::benchmark_kernel(experts_name + variant, 1,
                       [model, predictor = hs::GpPredictor<float>(hs::view_of(*model)),
                        prediction = hs::GpPrediction<float>(),
                        features = std::vector<float>(inputs, 0.5F)]() mutable {
                         return predictor.predict(features, prediction);
                       });
}

}  // namespace

const bool density_group = add_group([](const Footage& /*footage*/) {
  add_densities();
  add_plain_operations();
  add_plain_experts();
});

}  // namespace bench
