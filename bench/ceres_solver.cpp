#include "ceres_solver.hpp"

#include <ceres/autodiff_cost_function.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hypersample/pipeline/joint_method.hpp"

namespace bench {
namespace {

constexpr std::size_t longest_chain = 5;  // from the pelvis to a forearm

template <class T, std::size_t>
using BlockOf = const T*;

/// Gives `RayResiduals` one argument per parameter block, which fixes the width of its jets.
template <std::size_t... Link>
struct ChainFunctor {
  const RayResiduals* rays;

  template <class T>
  bool operator()(const T* shift, BlockOf<T, Link>... turns, T* residuals) const {
    const std::array<const T*, sizeof...(Link)> blocks{turns...};
    return rays->evaluate<T>(shift, blocks, residuals);
  }
};

// NOLINTBEGIN(*-owning-memory): Ceres takes ownership through raw pointers
template <std::size_t... Link>
ceres::CostFunction* ray_cost(const RayResiduals& rays, int count, std::index_sequence<Link...>) {
  if constexpr (sizeof...(Link) < longest_chain) {
    if (rays.chain.size() > sizeof...(Link)) {
      return ray_cost(rays, count, std::make_index_sequence<sizeof...(Link) + 1>{});
    }
  }
  hs::require(rays.chain.size() == sizeof...(Link), "the body has a longer chain than expected");
  using Functor = ChainFunctor<Link...>;
  return new ceres::AutoDiffCostFunction<Functor, ceres::DYNAMIC, 3, (0 * Link + 3)...>(
      new Functor{&rays}, count);
}

template <class Residuals>
ceres::CostFunction* prior_cost(Residuals& residuals) {
  return new ceres::AutoDiffCostFunction<Residuals, Residuals::count, 3>(
      &residuals, ceres::DO_NOT_TAKE_OWNERSHIP);
}
// NOLINTEND(*-owning-memory)

hs::Mat3<double> whitener(const hs::Sym3<float>& covariance, float weight = 1) {
  return hs::Cholesky3<double>(hs::cast<double>((1 / weight) * covariance)).whitener();
}

}  // namespace

CeresSolver::CeresSolver(const hs::KeypointLayout& layout, int views,
                         ceres::LinearSolverType linear_solver) {
  const simulation::HumanBody body = hs::human_body();
  const hs::Skeleton<float> skeleton = body.skeleton();
  for (const std::string_view name : layout.points) {
    const int k = skeleton.find_landmark(name);
    if (k >= 0) parts_[skeleton.sites[skeleton.landmarks[k].site].part].landmarks.push_back(k);
  }
  problem_.AddResidualBlock(prior_cost(position_), nullptr, shift_.data());
  for (int i = 0; i < skeleton.part_count(); ++i) {
    Part& part = parts_[i];
    if (i > 0) part.chain = parts_[skeleton.parts[i].parent].chain;
    part.chain.push_back(i);
    problem_.AddResidualBlock(i > 0 ? prior_cost(part.joint) : prior_cost(part.joint.prediction),
                              nullptr, part.turn.data());
    if (!part.landmarks.empty()) add_rays(part, views);
  }
  options_.linear_solver_type = linear_solver;
  options_.logging_type = ceres::SILENT;
  options_.function_tolerance = options_.gradient_tolerance = options_.parameter_tolerance = 0;
}

void CeresSolver::add_rays(Part& part, int views) {
  part.rays.chain.resize(part.chain.size());
  part.rays.points.assign(part.landmarks.size(), {{}, std::vector<RayResiduals::Ray>(views)});
  std::vector<double*> blocks{shift_.data()};
  for (const int link : part.chain) blocks.push_back(parts_[link].turn.data());
  const int count = 2 * views * static_cast<int>(part.landmarks.size());
  problem_.AddResidualBlock(ray_cost(part.rays, count, std::index_sequence<0>{}), nullptr, blocks);
}

void CeresSolver::load_priors(const FrameProblem& problem) {
  const hs::StudentLoss<double, 3> loss{problem.options.prediction_freedom};
  position_ = {whitener(hs::to_sym(problem.prediction.root.position.covariance)), loss};
  for (int i = 0; i < hs::human_size.parts; ++i) {
    const hs::JointPrior<float>& prior = problem.body.skeleton().parts[i].prior;
    const auto& predicted = rotation_of(problem.prediction, i);
    parts_[i].joint = {{whitener(hs::to_sym(predicted.covariance)), loss},
                       hs::cast<double>(inverse(prior.mean) * predicted.mean),
                       whitener(prior.covariance, problem.options.prior_weight),
                       hs::cast<double>(prior.lower),
                       hs::cast<double>(prior.upper)};
  }
}

void CeresSolver::load_rays(const FrameProblem& problem, Part& part) {
  const hs::Skeleton<float> skeleton = problem.body.skeleton();
  part.rays.loss = {problem.loss.freedom};
  for (std::size_t i = 0; i < part.chain.size(); ++i) {
    const int link = part.chain[i];
    const hs::Vec3<float> pivot = link > 0 ? skeleton.sites[skeleton.parts[link].pivot].position
                                           : hs::from_eigen(problem.prediction.root.position.mean);
    part.rays.chain[i] = {hs::cast<double>(pivot),
                          hs::cast<double>(rotation_of(problem.prediction, link).mean)};
  }
  for (std::size_t i = 0; i < part.landmarks.size(); ++i) {
    const int k = part.landmarks[i];
    RayResiduals::Point& point = part.rays.points[i];
    point.position = hs::cast<double>(skeleton.sites[skeleton.landmarks[k].site].position);
    std::ranges::fill(point.rays, RayResiduals::Ray{});
    for (std::size_t v = 0; v < problem.views.size(); ++v) {
      const hs::Sighting<float>& sighting = problem.views[v].sightings[k];
      if (sighting.precision == 0) continue;
      const hs::Vec3<double> direction = hs::cast<double>(sighting.direction);
      const hs::Vec3<double> normal = std::sqrt(sighting.precision) * perpendicular(direction);
      point.rays[v] = {{normal, cross(direction, normal)},
                       hs::cast<double>(problem.views[v].origin)};
    }
  }
}

simulation::HumanPose CeresSolver::solve(const FrameProblem& problem) {
  load_priors(problem);
  shift_ = {};
  for (Part& part : parts_) {
    part.turn = {};
    if (!part.landmarks.empty()) load_rays(problem, part);
  }
  options_.max_num_iterations = problem.options.iterations;
  ceres::Solve(options_, &problem_, &summary_);

  const auto offset = [](const Block& block) { return hs::cast<float>(vector_at(block.data())); };
  simulation::HumanPose pose;
  hs::read_pose(problem.prediction, pose);
  pose.position += offset(shift_);
  for (int i = 0; i < hs::human_size.parts; ++i) {
    pose.rotations[i] = retract(pose.rotations[i], offset(parts_[i].turn));
  }
  return pose;
}

}  // namespace bench
