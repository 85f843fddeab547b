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

template <int Dimension>
void add_plain_operations() {
  using Plain = plain::Gaussian<Dimension>;
  const std::string kind = "gaussian/euclidean_" + std::to_string(Dimension);
  auto ours = plain::some_gaussian<typename Plain::Space>(0);
  Plain theirs = Plain::from(ours);
  add_operations(kind, "plain", theirs);
  const auto factor = plain::some_gaussian<typename Plain::Space>(1);
  expect_same(kind, ours.multiply(factor), theirs.multiply(factor), 1e-4);
  expect_same(kind, ours.log_density(factor.mean), theirs.log_density(factor.mean), 1e-4);
}

/// Experts of `size` points, with 100 inputs and 45 outputs. The values do not affect the time.
template <class S>
auto some_experts(int experts, int size) {
  auto model = std::make_shared<hs::GpExpertModel<S, hs::OwnedArray>>();
  const int inputs = model->inputs = 100;
  const int outputs = model->outputs = 45;
  model->group.assign(experts, 0);
  model->size.assign(experts, size);
  hs::Random random;
  const auto fill = [&](std::vector<S>& values, std::size_t count) {
    values.resize(count);
    for (S& value : values) value = S(0.01) * random.uniform<S>();
  };
  fill(model->centre, inputs);
  fill(model->gate, (experts + 1) * (inputs + 1));
  fill(model->noise, experts);
  fill(model->scales, experts * inputs);
  fill(model->means, experts * outputs);
  fill(model->amplitudes, experts * outputs);
  fill(model->points, experts * size * (inputs + 1));
  fill(model->weights, experts * size * outputs);
  fill(model->whiteners, experts * model->whitener_size(size));
  return model;
}

constexpr std::array<std::pair<int, int>, 3> expert_sizes{{{1, 100}, {1, 400}, {20, 100}}};

std::string experts_name(int experts, int size) {
  return "density/gp_experts/" + std::to_string(experts) + "x" + std::to_string(size) +
         "_points/predict/";
}

/// The leading experts' means and variances from dense matrices of the same sizes, without a gate.
void add_plain_experts(int experts, int size) {
  struct Expert {
    Eigen::MatrixXf points, weights, inverse;
  };
  const std::vector<Expert> all(
      std::min(experts, hs::leading_experts),
      {Eigen::MatrixXf::Constant(100, size, 0.4F), Eigen::MatrixXf::Ones(45, size),
       Eigen::MatrixXf::Ones(size, size)});
  hs::benchmark_kernel(experts_name(experts, size) + "plain", 1,
                       [all, input = Eigen::VectorXf::Constant(100, 0.5F).eval()] {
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

template <class S>
void add_densities() {
  using Rotation = hs::RotationSpace<S>;
  const std::string variant = hs::lane_name<S>();
  add_operations("gaussian/euclidean_3", variant,
                 plain::some_gaussian<hs::EuclideanSpace<S, 3>>(0));
  add_operations("gaussian/euclidean_6", variant,
                 plain::some_gaussian<hs::EuclideanSpace<S, 6>>(0));
  add_operations("gaussian/rotation", variant, plain::some_gaussian<Rotation>(0));
  add_operations("dirac/rotation", variant,
                 hs::Dirac<Rotation>::from(plain::some_gaussian<Rotation>(0)));
  for (const int count : {2, 8}) {
    hs::GaussianMixture<Rotation, 8> mixture;
    for (int k = 0; k < count; ++k) {
      mixture.components.push_back(
          {-std::log(static_cast<S>(count)), plain::some_gaussian<Rotation>(k)});
    }
    add_operations("mixture/" + std::to_string(count) + "_rotations", variant, mixture);
  }
  for (const auto& [experts, size] : expert_sizes) {
    const auto model = some_experts<S>(experts, size);
    hs::benchmark_kernel(experts_name(experts, size) + variant, 1,
                         [model, predictor = hs::GpPredictor<S>(hs::view_of(*model)),
                          prediction = hs::GpPrediction<S>(),
                          features = std::vector<S>(model->inputs, S(0.5))]() mutable {
                           return predictor.predict(features, prediction);
                         });
  }
}

}  // namespace

const bool density_group = add_group([](const Footage& /*footage*/) {
  each_scalar_type([]<class S>(S /*type*/) { add_densities<S>(); });
  add_plain_operations<3>();
  add_plain_operations<6>();
  for (const auto& [experts, size] : expert_sizes) add_plain_experts(experts, size);
});

}  // namespace bench
