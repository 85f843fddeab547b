// Every proposal, in hyper-samples a second. The likelihood is the cheapest, so that the rows show
// the proposals' own work.
#include <memory>

#include "hypersample/likelihood/joints.hpp"
#include "hypersample/pipeline/joint_method.hpp"
#include "hypersample/proposal/conjugate.hpp"
#include "hypersample/proposal/sampled.hpp"
#include "hypersample/proposal/skeleton_nodes.hpp"
#include "kernels.hpp"
#include "plain_gaussian.hpp"

namespace bench {
namespace {

/// Every call starts from copies of `sample`. `scorer_of` takes the instant.
template <class Proposal, class Sample, class ScorerOf>
void add_proposal(const std::string& kind, const std::string& variant, const Proposal& proposal,
                  const Sample& sample, ScorerOf scorer_of) {
  const auto instant = std::make_shared<const Instant>();
  constexpr int count = 8;
  hs::benchmark_kernel(
      "proposal/" + kind + "/8_samples/" + variant, count,
      [=, own = proposal, samples = std::vector<Sample>(), scorer = scorer_of(*instant)]() mutable {
        constexpr int width = Proposal::batch_size;
        const hs::Skeleton<float> skeleton = instant->body.skeleton();
        samples.assign(count, sample);
        own.prepare(skeleton, count / width, 1);
        for (int batch = 0; batch < count / width; ++batch) {
          own(skeleton, scorer, std::span(samples).subspan(batch * width, width),
              hs::Task{batch, 0, {}});
        }
        return samples.back().log_weight;
      });
}

template <class L>
void add_skeleton_proposals() {
  using S = hs::ScalarOf<L>;
  using Part = hs::Gaussian<hs::RotationSpace<S>>;
  using Nodes = hs::SkeletonNodes<Part, hs::human_size, L>;
  const Instant instant;
  const hs::Skeleton<S> skeleton = instant.body.skeleton();
  const auto joints = [](const Instant& own) {
    return hs::JointLikelihood<S>{S(0.02)}.bind(own.joints);
  };

  hs::JointSample<S, hs::human_size> joint;
  hs::write_pose(instant.pose, S(0.01), S(0.03), joint);
  add_proposal("gauss_newton", hs::lane_name<L>(),
               hs::GaussNewton<L, hs::human_size>({.jitter = 1}), joint, joints);

  hs::HyperSample<hs::RootPose<S>, Part, hs::human_size.joints()> sample{
      {instant.pose.position, instant.pose.rotations[0]}, {}, 0};
  for (int part = 1; part < skeleton.part_count(); ++part) {
    const int parent = skeleton.parts[part].parent;
    const hs::Quat<S> base = parent == 0 ? hs::Quat<S>{} : sample.parts[parent - 1].mean;
    sample.parts.push_back({base * instant.pose.rotations[part], joint.parts[part - 1].covariance});
  }
  add_proposal("sigma_point", hs::lane_name<L>(), hs::SigmaPoint<Nodes>(), sample, joints);
  add_proposal("stochastic", hs::lane_name<L>(), hs::Stochastic<Nodes>(), sample, joints);
}

template <class Space>
struct FixedFactor {
  hs::Gaussian<Space> measured = plain::some_gaussian<Space>(1);

  [[nodiscard]] const auto& factor(int /*root*/, int /*node*/) const { return measured; }
};

/// Thirteen nodes, as the human has joints.
template <class Density>
void add_conjugate(const std::string& variant) {
  using Space = typename Density::Space;
  struct Sample {
    using Scalar = typename Space::Scalar;
    int root = 0;
    hs::Storage<Density, 13> parts;
    Scalar log_weight = 0;
  } sample;
  sample.parts.assign(13, Density::from(plain::some_gaussian<Space>(0)));
  add_proposal("conjugate", variant, hs::Conjugate{}, sample,
               [](const auto& /*instant*/) { return FixedFactor<Space>{}; });
}

}  // namespace

const bool proposal_group = add_group([](const Footage& /*footage*/) {
  add_skeleton_proposals<float>();
  if (hs::lane_count<hs::NativeLanes<float>> > 1) add_skeleton_proposals<hs::NativeLanes<float>>();
  add_conjugate<hs::Gaussian<hs::EuclideanSpace<float, 3>>>(hs::lane_name<float>());
  add_conjugate<plain::Gaussian<3>>("plain");
});

}  // namespace bench
