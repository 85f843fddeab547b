// Quadratic forms in a rigid body's twist: a small turn about a reference point, and that point's
// move, both on the world's axes.
#pragma once

#include "hypersample/math/vector3.hpp"

namespace hypersample {

template <class L>
struct Twist {
  Vec3<L> turn, move;

  /// With the reference point moved by `arm`.
  [[nodiscard]] Twist at(const Vec3<L>& arm) const { return {turn, move + cross(turn, arm)}; }
  [[nodiscard]] Twist exchanged() const { return {move, turn}; }
};

/// The gradient of a cost in a twist.
template <class L>
struct Wrench {
  Vec3<L> turn, move;

  /// Adds a wrench whose reference point lies at `arm` from this one's.
  void add(const Wrench& other, const Vec3<L>& arm) {
    turn += other.turn + cross(arm, other.move);
    move += other.move;
  }
  [[nodiscard]] Wrench exchanged() const { return {move, turn}; }
};

/// A symmetric 6x6 matrix [turn, coupling; coupling', move]: an information or a covariance.
template <class L>
struct TwistMatrix {
  Sym3<L> turn;
  Mat3<L> coupling;
  Sym3<L> move;

  /// Adds information about the move of the point at `arm`.
  void add_information(const Sym3<L>& information, const Vec3<L>& arm) {
    const Mat3<L> lever = cross(arm, information.full());
    turn += Sym3<L>::upper(cross(arm, transposed(lever)));
    coupling = coupling + lever;
    move += information;
  }

  /// Adds information about a twist whose reference point lies at `arm`.
  void add_information(const TwistMatrix& other, const Vec3<L>& arm) {
    const Mat3<L> lever = other.coupling + cross(arm, other.move.full());
    turn += other.turn + Sym3<L>::upper(cross(arm, transposed(other.coupling)) +
                                        transposed(cross(arm, transposed(lever))));
    coupling = coupling + lever;
    move += other.move;
  }

  [[nodiscard]] TwistMatrix exchanged() const { return {move, transposed(coupling), turn}; }

  /// This covariance with the reference point moved by `arm`.
  [[nodiscard]] TwistMatrix covariance_at(const Vec3<L>& arm) const {
    const Mat3<L> moved = coupling - transposed(cross(arm, turn.full()));
    return {turn, moved,
            move - Sym3<L>::upper(cross(arm, coupling) + transposed(cross(arm, moved)))};
  }
};

}  // namespace hypersample
