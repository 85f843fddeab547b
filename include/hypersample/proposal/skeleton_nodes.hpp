// Nodes that are parts or limbs of a skeleton, for the sampling proposals.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "hypersample/likelihood/detail/lane_association.hpp"
#include "hypersample/proposal/detail/limb_messages.hpp"
#include "hypersample/proposal/detail/node_layout.hpp"

namespace hypersample {

/// How the skeleton's joint priors act on every update.
struct JointOptions {
  /// The exponent on the limb conditionals. Gaussians over single rotations get them as messages;
  /// other densities as a factor on each point.
  double conditional_weight = 0;
  double limit_softness = 0.1;  ///< rad: a turn this far past a limit costs half a nat

  [[nodiscard]] Error validate() const {
    if (!(conditional_weight >= 0)) return {"the limb conditionals' weight is negative"};
    return limit_softness > 0 ? Error{} : Error{"the limits' softness is not positive"};
  }
};

/// The root is a `RootPose`, and a node's rotations are relative to the root, not to the parent.
/// The model is a `Skeleton` for densities over one rotation, or `Limbs`. Nodes are updated from
/// the root outwards, each placed on its parent's updated centre.
template <PartDensity TheDensity, BodySize Size = BodySize{},
          class TheLane = NativeLanes<typename TheDensity::Space::Scalar>>
class SkeletonNodes {
 public:
  using Density = TheDensity;
  using Lane = TheLane;

  SkeletonNodes() = default;
  explicit SkeletonNodes(const JointOptions& options) : options_(options) {}

  template <class Model>
  void prepare(const Model& model) {
    require(!validate(model), "the limbs do not fit the skeleton");
    const Skeleton<S>& skeleton = skeleton_of(model);
    frames_.resize(skeleton.part_count());
    turns_.resize(skeleton.part_count());
    pose_.rotations.resize(skeleton.part_count());
    kinematics_.place(skeleton, pose_);
    association_.prepare(skeleton);
    whiteners_.clear();
    for (const Part<S>& part : skeleton.parts) {
      whiteners_.push_back(Cholesky3<S>(part.prior.covariance).whitener());
    }
  }

  template <class Model, ScoresPartsOfPose<ScalarOf<Lane>> Scorer, class Sample, class Update>
  void walk(const Model& model, const Scorer& scorer, std::span<Sample> batch,
            const Update& update) {
    const Skeleton<S>& skeleton = skeleton_of(model);
    for (Sample& sample : batch) send_to_parents(skeleton, sample);
    const PlacedPose<Lane> placed = place_centres(model, batch);
    const auto& associated = association_(scorer, placed);
    const auto score_part = [&](int part) -> Lane {
      return associated(PlacedPart<Lane>{&skeleton, part, frames_[part]});
    };

    frames_[0] = placed.frames[0];
    Lane rigid = score_part(0);
    for (int part = 1; part < skeleton.part_count(); ++part) {
      const int node = node_of(model, part);
      if (node < 0) {
        place(skeleton, part, typical_turn(skeleton, part));
        rigid += score_part(part);
        continue;
      }
      const auto chain = parts_of(model, node);
      static_assert(3 * std::tuple_size_v<decltype(chain)> == Space::dimension,
                    "use a Skeleton with RotationSpace, and Limbs with a LimbSpace of its length");
      if (chain[0] != part) continue;
      const int joints = static_cast<int>(std::ranges::find(chain, -1) - chain.begin());

      for (Sample& sample : batch) receive_from_parent(skeleton, sample, part);
      update(node, [&](const std::array<typename Space::Point, width>& values) {
        Lane total(0);
        for (int j = 0; j < joints; ++j) {
          place(skeleton, chain[j], gather([&](int lane) { return rotation_of(values[lane], j); }));
          total += score_part(chain[j]) + joint_score(skeleton, chain[j]);
        }
        return total;
      });
      if constexpr (!PointMass<Density>) {
        for (int j = 0; j < joints; ++j) place(skeleton, chain[j], centres(batch, node, j));
      }
    }
    for (int lane = 0; Sample & sample : batch) sample.log_weight += get_lane(rigid, lane++);
  }

 private:
  using Space = typename Density::Space;
  using S = typename Space::Scalar;
  static constexpr int width = lane_count<Lane>;
  static constexpr bool passes_messages =
      std::same_as<Space, RotationSpace<S>> && MadeOfGaussians<Density>;

  /// Idle lanes repeat the last sample.
  template <class Sample>
  static const Sample& in_lane(std::span<Sample> batch, int lane) {
    return batch[std::min(static_cast<std::size_t>(lane), batch.size() - 1)];
  }
  template <class Sample>
  static Quat<Lane> centres(std::span<Sample> batch, int node, int joint) {
    return gather(
        [&](int lane) { return rotation_of(in_lane(batch, lane).parts[node].centre(), joint); });
  }
  template <class RotationOf>
  static Quat<Lane> gather(RotationOf of_lane) {
    Quat<Lane> turn = cast<Lane>(of_lane(0));
    for (int lane = 1; lane < width; ++lane) insert(turn, lane, of_lane(lane));
    return turn;
  }
  [[nodiscard]] Quat<Lane> typical_turn(const Skeleton<S>& skeleton, int part) const {
    return turns_[skeleton.parts[part].parent] * cast<Lane>(skeleton.parts[part].prior.mean);
  }
  [[nodiscard]] Quat<Lane> joint_turn(const Skeleton<S>& skeleton, int part) const {
    return inverse(turns_[skeleton.parts[part].parent]) * turns_[part];
  }

  /// The whole body with every node at its centre, for `associate`.
  template <class Model, class Sample>
  PlacedPose<Lane> place_centres(const Model& model, std::span<Sample> batch) {
    const Skeleton<S>& skeleton = skeleton_of(model);
    for (int lane = 0; lane < width; ++lane) {
      insert(pose_.position, lane, in_lane(batch, lane).root.position);
      insert(pose_.rotations[0], lane, in_lane(batch, lane).root.rotation);
    }
    for (int part = 1; part < skeleton.part_count(); ++part) {
      if (const int node = node_of(model, part); node >= 0) {
        require(node < batch[0].parts.size(), "a sample has no density for one of the nodes");
        const auto chain = parts_of(model, node);
        const auto joint = std::ranges::find(chain, part) - chain.begin();
        turns_[part] = centres(batch, node, static_cast<int>(joint));
      } else {
        turns_[part] = typical_turn(skeleton, part);
      }
      pose_.rotations[part] = joint_turn(skeleton, part);
    }
    return kinematics_.place(skeleton, pose_);
  }

  void place(const Skeleton<S>& skeleton, int part, const Quat<Lane>& turn) {
    const Part<S>& link = skeleton.parts[part];
    turns_[part] = turn;
    const Frame<Lane>& parent = frames_[link.parent];
    frames_[part] = hang<Size>(link, parent, parent.to_world(skeleton.sites[link.pivot].position),
                               joint_turn(skeleton, part));
  }

  /// The log of the limits' factor, and of the limb conditional where no message brings it.
  [[nodiscard]] Lane joint_score(const Skeleton<S>& skeleton, int part) const {
    const JointPrior<S>& prior = skeleton.parts[part].prior;
    const Vec3<Lane> turn = local(cast<Lane>(prior.mean), joint_turn(skeleton, part));
    const auto positive = [](const Lane& x) { return max(x, Lane(0)); };
    const Vec3<Lane> excess = map(turn - cast<Lane>(prior.upper), positive) +
                              map(cast<Lane>(prior.lower) - turn, positive);
    Lane cost = static_cast<S>(1 / square(options_.limit_softness)) * dot(excess, excess);
    if constexpr (!passes_messages) {
      const Vec3<Lane> white = cast<Lane>(whiteners_[part]) * turn;
      cost += static_cast<S>(options_.conditional_weight) * dot(white, white);
    }
    return S(-0.5) * cost;
  }

  /// Children come after their parents, so each has heard from its own before it sends.
  template <class Sample>
  void send_to_parents(const Skeleton<S>& skeleton, Sample& sample) const {
    if constexpr (passes_messages) {
      if (options_.conditional_weight == 0) return;
      for (int part = sample.parts.size(); part > 0; --part) {
        const Part<S>& link = skeleton.parts[part];
        if (link.parent == 0) continue;  // the root is fixed
        receive(sample.parts[link.parent - 1],
                message_to_parent<S>(sample.parts[part - 1].moments(), link.prior));
      }
    }
  }
  template <class Sample>
  void receive_from_parent(const Skeleton<S>& skeleton, Sample& sample, int part) const {
    if constexpr (passes_messages) {
      if (options_.conditional_weight == 0) return;
      const Part<S>& link = skeleton.parts[part];
      receive(sample.parts[part - 1],
              link.parent == 0
                  ? Gaussian<Space>{link.prior.mean, to_eigen(link.prior.covariance)}
                  : message_to_child<S>(sample.parts[link.parent - 1].moments(), link.prior));
    }
  }
  /// Equations 19 and 20.
  void receive(Density& density, Gaussian<Space> message) const {
    message.covariance /= static_cast<S>(options_.conditional_weight);
    density.multiply(message);
  }

  JointOptions options_;
  Storage<Mat3<S>, Size.parts> whiteners_;  // of the joint priors
  LaneAssociation<Lane, Size> association_;
  Pose<Lane, Size.parts> pose_;
  Kinematics<Lane, Size> kinematics_;        // holds the pose that the scorer is associated with
  Storage<Quat<Lane>, Size.parts> turns_;    // relative to the root
  Storage<Frame<Lane>, Size.parts> frames_;  // of the parts placed so far
};

}  // namespace hypersample
