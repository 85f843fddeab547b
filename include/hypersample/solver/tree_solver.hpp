// The normal equations of an articulated pose, solved in time linear in parts. This is Gaussian
// belief propagation on the tree; it has no branches, so each lane solves its own pose.
#pragma once

#include <span>

#include "hypersample/likelihood/residuals.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/math/detail/spatial.hpp"

namespace hypersample {

/// A quadratic cost on three unknowns.
template <class L>
struct Quadratic {
  Sym3<L> information;
  Vec3<L> gradient;
};

/// What eliminating a joint leaves: given the parent's turn p and the pivot's move m, the part
/// turns by from_parent p + from_move m, plus a constant, with this covariance.
template <class L>
struct JointFactor {
  Sym3<L> covariance;
  Mat3<L> from_parent, from_move;
  Vec3<L> arm;  ///< from the parent's pivot to this part's

  /// The gradient on the parent's twist, still about this pivot, of `wrench` on the part's twist
  /// and `prior` on the joint.
  [[nodiscard]] Wrench<L> pass_up(const Wrench<L>& wrench, const Vec3<L>& prior) const {
    const Vec3<L> total = wrench.turn + prior;
    return {transposed(from_parent) * total - prior, wrench.move + transposed(from_move) * total};
  }

  /// What the parent's twist adds to the part's.
  [[nodiscard]] Twist<L> pass_down(const Twist<L>& parent) const {
    const Vec3<L> move = parent.move + cross(parent.turn, arm);
    return {from_parent * parent.turn + from_move * move, move};
  }

  /// One lane's factor in all lanes, for solving with a different right-hand side in each.
  [[nodiscard]] JointFactor broadcast(int lane) const {
    const auto spread = [lane](const auto& value) { return cast<L>(extract(value, lane)); };
    return {spread(covariance), spread(from_parent), spread(from_move), spread(arm)};
  }
};

/// The unknowns are the root's move and each joint's turn about its part's own axes. Each part's
/// twist is taken about its own pivot, which keeps float accurate far from the world's origin.
/// Use: `begin`, any terms, every prior, `eliminate`, then `substitute` and `spread` as needed.
template <class L, BodySize Size = BodySize{}>
class TreeSolver {
 public:
  void reserve(const Skeleton<ScalarOf<L>>& skeleton) { nodes_.resize(skeleton.part_count()); }

  void begin(const PlacedPose<L>& pose) {
    pose_ = pose;
    reserve(*pose.skeleton);
    // Field by field: clearing whole nodes turns into calls of memset, which cost more.
    const Vec3<L> zero = cast<L>(Vec3<ScalarOf<L>>{});
    for (Node& node : nodes_) {
      node.information.turn = node.information.move = Sym3<L>::isotropic(zero.x);
      node.information.coupling = {zero, zero, zero};
      node.gradient = {zero, zero};
    }
  }

  void operator()(const PointTerm<L>& term) {
    if (const int child = pose_.skeleton->sites[term.site].child; child >= 0) {
      // The site is that part's pivot, where the term has no lever.
      nodes_[child].information.move += term.information;
      nodes_[child].gradient.move += term.gradient;
      return;
    }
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

  void operator()(const TurnTerm<L>& term) {
    nodes_[term.part].information.turn += term.information;
    nodes_[term.part].gradient.turn += term.gradient;
  }

  void set_joint_prior(int part, const Quadratic<L>& prior) {
    const Mat3<L>& axes = pose_.frames[part].axes;
    nodes_[part].prior = {congruence(axes, prior.information), axes * prior.gradient};
  }
  void set_position_prior(const Quadratic<L>& prior) { position_ = prior; }

  /// Leaves to root.
  void eliminate() {
    const auto factorise = [](Node& node) {
      const Ldl3<L> d(node.information.turn + node.prior.information);
      node.pivots = d.reciprocal;
      node.factor.covariance = d.inverse();
    };
    for (int i = nodes_.size() - 1, ready = i + 1; i >= 0; --i) {
      // A factorisation waits on three divisions, so the next one starts early where it can.
      const int parent = pose_.skeleton->parts[i].parent;
      while (ready > (parent < i - 1 ? i - 1 : i)) factorise(nodes_[--ready]);
      Node& node = nodes_[i];
      const TwistMatrix<L>& a = node.information;
      JointFactor<L>& f = node.factor;
      const Mat3<L> inverse = f.covariance.full();
      f.from_parent = inverse * node.prior.information.full();
      f.from_move = Mat3<L>{} - inverse * a.coupling;
      // Products in place of differences: a strong observation cannot cancel a weak prior.
      const TwistMatrix<L> rest{Sym3<L>::upper(a.turn.full() * f.from_parent),
                                transposed(f.from_parent) * a.coupling,
                                a.move + Sym3<L>::upper(transposed(a.coupling) * f.from_move)};
      const Wrench<L> pull = f.pass_up(node.gradient, node.prior.gradient);
      node.twist.turn = -(inverse * joint_gradient(i));
      if (i == 0) {
        position_factor_ = Ldl3<L>(rest.move + position_.information);
        position_.gradient += pull.move;
        break;
      }
      f.arm = pose_.frames[i].pivot - pose_.frames[parent].pivot;
      nodes_[parent].information.add_information(rest, f.arm);
      nodes_[parent].gradient.add(pull, f.arm);
    }
  }

  /// Root to leaves: calls `apply(part, turn)` for each joint and returns the root's move.
  template <class Apply>
  Vec3<L> substitute(Apply apply) {
    const Twist<L> world{{}, -(position_covariance() * position_.gradient)};
    for (int i = 0; i < nodes_.size(); ++i) {
      Node& node = nodes_[i];
      const Twist<L>& parent = i == 0 ? world : nodes_[pose_.skeleton->parts[i].parent].twist;
      const Twist<L> inherited = node.factor.pass_down(parent);
      node.twist = {node.twist.turn + inherited.turn, inherited.move};
      apply(i, transposed(pose_.frames[i].axes) * (node.twist.turn - parent.turn));
    }
    return world.move;
  }

  /// Root to leaves: calls `take(part, covariance of the joint's turn)`, and readies
  /// `site_covariance`. Returns the covariance of the root's position.
  template <class Take>
  Sym3<L> spread(Take take) {
    for (int i = 0; i < nodes_.size(); ++i) {
      const JointFactor<L>& f = nodes_[i].factor;
      const TwistMatrix<L> y =
          i == 0 ? TwistMatrix<L>{{}, {}, position_covariance()}
                 : nodes_[pose_.skeleton->parts[i].parent].information.covariance_at(f.arm);
      const Mat3<L> relative = f.from_parent - Mat3<L>::identity();
      const Mat3<L> with_turn = relative * y.turn.full() + f.from_move * transposed(y.coupling);
      const Mat3<L> with_move = relative * y.coupling + f.from_move * y.move.full();
      const Sym3<L> joint = f.covariance + Sym3<L>::upper(with_turn * transposed(relative) +
                                                          with_move * transposed(f.from_move));
      nodes_[i].information = {y.turn + joint + Sym3<L>::upper(with_turn + transposed(with_turn)),
                               y.coupling + with_move, y.move};
      take(i, congruence(transposed(pose_.frames[i].axes), joint));
    }
    return nodes_[0].information.move;
  }

  [[nodiscard]] Sym3<L> site_covariance(int site) const {
    const auto& at = pose_.skeleton->sites[site];
    if (at.child >= 0) return nodes_[at.child].information.move;
    const Vec3<L> arm = pose_.sites[site] - pose_.frames[at.part].pivot;
    return nodes_[at.part].information.covariance_at(arm).move;
  }

  /// How far the quadratic model says that the step lowers the cost.
  [[nodiscard]] L decrease() const {
    L sum = dot(position_.gradient, position_covariance() * position_.gradient);
    for (int i = 0; i < nodes_.size(); ++i) {
      sum += dot(joint_gradient(i), factor(i).covariance * joint_gradient(i));
    }
    return L(0.5F) * sum;
  }

  [[nodiscard]] L log_determinant() const {
    L sum = position_factor_.log_determinant();
    for (const Node& node : nodes_) sum += Ldl3<L>::log_determinant(node.pivots);
    return sum;
  }

  // The sums of a part's terms, before `eliminate`.
  TwistMatrix<L>& information(int part) { return nodes_[part].information; }
  Wrench<L>& gradient(int part) { return nodes_[part].gradient; }

  // The factorisation, for eliminating the pose from a larger system.
  [[nodiscard]] const JointFactor<L>& factor(int part) const { return nodes_[part].factor; }
  [[nodiscard]] Sym3<L> position_covariance() const { return position_factor_.inverse(); }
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
    Vec3<L> pivots;  // see `Ldl3::reciprocal`
    Twist<L> twist;
  };

  PlacedPose<L> pose_;
  Storage<Node, Size.parts> nodes_;
  Quadratic<L> position_;
  Ldl3<L> position_factor_;
};

}  // namespace hypersample
