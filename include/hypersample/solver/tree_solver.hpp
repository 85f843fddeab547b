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
/// turns by from_parent p + from_move m, plus a constant, with this covariance. A sliding joint
/// is the same with turn and move exchanged: see `TreeSolver::joint_first`.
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

  /// The part's twist, from the parent's about this pivot and the constant.
  [[nodiscard]] Twist<L> pass_down(const Twist<L>& parent, const Vec3<L>& constant) const {
    return {constant + (from_parent * parent.turn + from_move * parent.move), parent.move};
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
    const Mat3<L> axes = dual_axes(part);
    nodes_[part].prior = {congruence(axes, prior.information), axes * prior.gradient};
  }
  void set_position_prior(const Quadratic<L>& prior) { position_ = prior; }

  /// Leaves to root.
  void eliminate() {
    const auto factorise = [&](int i) {
      Node& node = nodes_[i];
      if (slides(i)) {
        node.information = node.information.exchanged();
        node.gradient = node.gradient.exchanged();
      }
      const Ldl3<L> d(node.information.turn + node.prior.information);
      node.pivots = d.reciprocal;
      node.factor.covariance = d.inverse();
    };
    for (int i = nodes_.size() - 1, ready = i + 1; i >= 0; --i) {
      // A factorisation waits on three divisions, so the next one starts early where it can.
      const int parent = pose_.skeleton->parts[i].parent;
      while (ready > (parent < i - 1 ? i - 1 : i)) factorise(--ready);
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
      nodes_[parent].information.add_information(joint_first(i, rest), f.arm);
      nodes_[parent].gradient.add(joint_first(i, pull), f.arm);
    }
  }

  /// Root to leaves: calls `apply(part, turn)` for each joint and returns the root's move.
  template <class Apply>
  Vec3<L> substitute(Apply apply) {
    const Twist<L> world{{}, -(position_covariance() * position_.gradient)};
    for (int i = 0; i < nodes_.size(); ++i) {
      Node& node = nodes_[i];
      const Twist<L>& parent = i == 0 ? world : nodes_[pose_.skeleton->parts[i].parent].twist;
      const Twist<L> above = joint_first(i, parent.at(node.factor.arm));
      const Twist<L> own = node.factor.pass_down(above, node.twist.turn);
      node.twist = joint_first(i, own);
      apply(i, transposed(dual_axes(i)) * (own.turn - above.turn));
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
                 : joint_first(
                       i, nodes_[pose_.skeleton->parts[i].parent].information.covariance_at(f.arm));
      const Mat3<L> relative = f.from_parent - Mat3<L>::identity();
      const Mat3<L> with_turn = relative * y.turn.full() + f.from_move * transposed(y.coupling);
      const Mat3<L> with_move = relative * y.coupling + f.from_move * y.move.full();
      const Sym3<L> joint = f.covariance + Sym3<L>::upper(with_turn * transposed(relative) +
                                                          with_move * transposed(f.from_move));
      nodes_[i].information = {y.turn + joint + Sym3<L>::upper(with_turn + transposed(with_turn)),
                               y.coupling + with_move, y.move};
      if (slides(i)) nodes_[i].information = nodes_[i].information.exchanged();
      take(i, congruence(transposed(dual_axes(i)), joint));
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
    for (int i = 0; i < nodes_.size(); ++i) {
      sum += Ldl3<L>::log_determinant(nodes_[i].pivots);
      if (slides(i)) sum += L(6) * log(norm(pose_.slide_jacobian(i).x));
    }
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
  /// A twist, a wrench or a matrix with `turn` being what the part's joint changes. Its own
  /// inverse.
  template <class Spatial>
  [[nodiscard]] Spatial joint_first(int part, const Spatial& value) const {
    return slides(part) ? value.exchanged() : value;
  }

 private:
  [[nodiscard]] bool slides(int part) const {
    return Size.slides && pose_.skeleton->parts[part].slides();
  }

  /// Takes a gradient in a joint's unknowns to one in its turn or move on the world's axes.
  [[nodiscard]] Mat3<L> dual_axes(int part) const {
    return slides(part) ? slide_dual(part) : pose_.frames[part].axes;
  }
  [[nodiscard, gnu::noinline]] Mat3<L> slide_dual(int part) const {
    const Mat3<L> jacobian = pose_.slide_jacobian(part);
    return (L(1) / dot(jacobian.x, jacobian.x)) * jacobian;
  }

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
