// The normal equations of an articulated pose, solved in time linear in parts. This is Gaussian
// belief propagation on the tree; it has no branches, so each lane solves its own pose.
#pragma once

#include <span>

#include "hypersample/likelihood/residuals.hpp"
#include "hypersample/math/cholesky3.hpp"
#include "hypersample/math/spatial.hpp"

namespace hypersample {

/// A quadratic cost on three unknowns.
template <class L>
struct Quadratic {
  Sym3<L> information;
  Vec3<L> gradient;
};

/// What eliminating a joint leaves: given the parent's turn p and the pivot's move m, the part
/// turns by from_parent p + from_move m, plus a constant, with covariance D^-1.
template <class L>
struct JointFactor {
  Cholesky3<L> d;
  Mat3<L> from_parent, from_move;
  Vec3<L> arm;  ///< from the parent's pivot to this part's

  /// The gradient on the parent's twist, still about this pivot, of `wrench` on the part's twist
  /// and `prior` on the joint.
  [[nodiscard]] Wrench<L> pass_up(const Wrench<L>& wrench, const Vec3<L>& prior) const {
    const Vec3<L> total = wrench.turn + prior;
    return {transposed(from_parent) * total - prior, wrench.move + transposed(from_move) * total};
  }

  /// One lane's factor in all lanes, for solving with a different right-hand side in each.
  [[nodiscard]] JointFactor broadcast(int lane) const {
    return {d.template lane_as<L>(lane), cast<L>(extract(from_parent, lane)),
            cast<L>(extract(from_move, lane)), cast<L>(extract(arm, lane))};
  }
};

/// The unknowns are the root's move and each joint's turn about its part's own axes. Each part's
/// twist is taken about its own pivot, which keeps float accurate far from the world's origin.
/// Use: `begin`, any terms, every prior, `eliminate`, then `substitute` and `spread` as needed.
template <class L, BodySize Size = BodySize{}>
class TreeSolver {
 public:
  void begin(const PlacedPose<L>& pose) {
    pose_ = pose;
    nodes_.resize(pose.skeleton->part_count());
    for (Node& node : nodes_) {
      node.information = {};
      node.gradient = {};
    }
  }

  void operator()(const PointTerm<L>& term) {
    const int part = pose_.skeleton->sites[term.site].part;
    const Vec3<L> arm = pose_.sites[term.site] - pose_.frames[part].pivot;
    nodes_[part].information.add_information(term.information, arm);
    nodes_[part].gradient.turn += cross(arm, term.gradient);
    nodes_[part].gradient.move += term.gradient;
  }

  void operator()(const SurfaceTerm<L>& term) {
    const Capsule& capsule = pose_.skeleton->capsules[term.capsule];
    const Vec3<L>& start = pose_.sites[capsule.start];
    const Vec3<L> arm =
        start - pose_.frames[capsule.part].pivot + term.along * (pose_.sites[capsule.end] - start);
    const Vec3<L> moment = cross(arm, term.normal);
    const Vec3<L> turn = term.weight * moment;
    const Vec3<L> move = term.weight * term.normal;
    Node& node = nodes_[capsule.part];
    node.information.turn += Sym3<L>::outer(turn, moment);
    node.information.coupling =
        node.information.coupling + Mat3<L>{move.x * moment, move.y * moment, move.z * moment};
    node.information.move += Sym3<L>::outer(move, term.normal);
    node.gradient.turn -= term.gap * turn;
    node.gradient.move -= term.gap * move;
  }

  void set_joint_prior(int part, const Quadratic<L>& prior) {
    const Mat3<L>& axes = pose_.frames[part].axes;
    nodes_[part].prior = {congruence(axes, prior.information), axes * prior.gradient};
  }
  void set_position_prior(const Quadratic<L>& prior) { position_ = prior; }

  /// Leaves to root.
  void eliminate() {
    for (int i = nodes_.size() - 1; i >= 0; --i) {
      Node& node = nodes_[i];
      const TwistMatrix<L>& a = node.information;
      JointFactor<L>& f = node.factor;
      f.d = Cholesky3<L>(a.turn + node.prior.information);
      const Mat3<L> inverse = f.d.inverse().full();
      f.from_parent = inverse * node.prior.information.full();
      f.from_move = Mat3<L>{} - inverse * a.coupling;
      // Products in place of differences: a strong observation cannot cancel a weak prior.
      const TwistMatrix<L> rest{Sym3<L>::upper(a.turn.full() * f.from_parent),
                                transposed(f.from_parent) * a.coupling,
                                a.move + Sym3<L>::upper(transposed(a.coupling) * f.from_move)};
      const Wrench<L> pull = f.pass_up(node.gradient, node.prior.gradient);
      node.turn = -(inverse * joint_gradient(i));
      if (i == 0) {
        position_factor_ = Cholesky3<L>(rest.move + position_.information);
        position_.gradient += pull.move;
        break;
      }
      const int parent = pose_.skeleton->parts[i].parent;
      f.arm = pose_.frames[i].pivot - pose_.frames[parent].pivot;
      nodes_[parent].information.add_information(rest, f.arm);
      nodes_[parent].gradient.add(pull, f.arm);
    }
  }

  /// Root to leaves: calls `apply(part, turn)` for each joint and returns the root's move.
  template <class Apply>
  Vec3<L> substitute(Apply apply) {
    for (int i = 0; i < nodes_.size(); ++i) {
      Node& node = nodes_[i];
      Vec3<L> inherited;
      if (i == 0) {
        node.move = -(position_factor_.inverse() * position_.gradient);
      } else {
        const Node& parent = nodes_[pose_.skeleton->parts[i].parent];
        inherited = parent.turn;
        node.move = parent.move + cross(inherited, node.factor.arm);
      }
      node.turn += node.factor.from_parent * inherited + node.factor.from_move * node.move;
      apply(i, transposed(pose_.frames[i].axes) * (node.turn - inherited));
    }
    return nodes_[0].move;
  }

  /// Root to leaves: calls `take(part, covariance of the joint's turn)`, and readies
  /// `site_covariance`. Returns the covariance of the root's position.
  template <class Take>
  Sym3<L> spread(Take take) {
    for (int i = 0; i < nodes_.size(); ++i) {
      const JointFactor<L>& f = nodes_[i].factor;
      const TwistMatrix<L> y =
          i == 0 ? TwistMatrix<L>{{}, {}, position_factor_.inverse()}
                 : nodes_[pose_.skeleton->parts[i].parent].information.covariance_at(f.arm);
      const Mat3<L> relative = f.from_parent - Mat3<L>::identity();
      const Mat3<L> with_turn = relative * y.turn.full() + f.from_move * transposed(y.coupling);
      const Mat3<L> with_move = relative * y.coupling + f.from_move * y.move.full();
      const Sym3<L> joint = f.d.inverse() + Sym3<L>::upper(with_turn * transposed(relative) +
                                                           with_move * transposed(f.from_move));
      nodes_[i].information = {y.turn + joint + Sym3<L>::upper(with_turn + transposed(with_turn)),
                               y.coupling + with_move, y.move};
      take(i, congruence(transposed(pose_.frames[i].axes), joint));
    }
    return nodes_[0].information.move;
  }

  /// `arm` leads from the part's pivot to the site.
  [[nodiscard]] Sym3<L> site_covariance(int part, const Vec3<L>& arm) const {
    return nodes_[part].information.covariance_at(arm).move;
  }

  /// How far the quadratic model says that the step lowers the cost.
  [[nodiscard]] L decrease() const {
    const auto energy = [](const Vec3<L>& v) { return L(0.5F) * dot(v, v); };
    L sum = energy(position_factor_.whiten(position_.gradient));
    for (int i = 0; i < nodes_.size(); ++i) sum += energy(factor(i).d.whiten(joint_gradient(i)));
    return sum;
  }

  [[nodiscard]] L log_determinant() const {
    L sum = position_factor_.log_determinant();
    for (const Node& node : nodes_) sum += node.factor.d.log_determinant();
    return sum;
  }

  // The sums of a part's terms, before `eliminate`.
  TwistMatrix<L>& information(int part) { return nodes_[part].information; }
  Wrench<L>& gradient(int part) { return nodes_[part].gradient; }

  // The factorisation, for eliminating the pose from a larger system.
  [[nodiscard]] const JointFactor<L>& factor(int part) const { return nodes_[part].factor; }
  [[nodiscard]] const Cholesky3<L>& position_factor() const { return position_factor_; }
  [[nodiscard]] Vec3<L> joint_gradient(int part) const {
    return nodes_[part].gradient.turn + nodes_[part].prior.gradient;
  }
  [[nodiscard]] const Vec3<L>& position_gradient() const { return position_.gradient; }

 private:
  struct Node {
    TwistMatrix<L> information;  // after `spread`, the twist's covariance
    Wrench<L> gradient;
    Quadratic<L> prior;  // on the world's axes
    JointFactor<L> factor;
    Vec3<L> turn, move;
  };

  PlacedPose<L> pose_;
  Storage<Node, Size.parts> nodes_;
  Quadratic<L> position_;
  Cholesky3<L> position_factor_;
};

}  // namespace hypersample
