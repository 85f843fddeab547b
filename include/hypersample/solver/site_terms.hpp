// One pose's terms, summed into a quadratic cost on the positions and radii of a body's sites.
#pragma once

#include <array>
#include <span>

#include "hypersample/solver/tree_solver.hpp"

namespace hypersample {

/// A change in a site's position and radius, or the force that goes with it.
template <class L>
struct Ball {
  Vec3<L> centre;
  L radius{};
};

/// With a capacity of no `Capsules`, it takes point terms only.
template <class S, int Sites, int Capsules>
class SiteTerms {
 public:
  void reset(const Skeleton<S>& skeleton) {
    points_.assign(skeleton.site_count(), {});
    if constexpr (Capsules != 0) capsules_.assign(skeleton.capsule_count(), {});
  }

  template <class L>
  void add(const PointTerm<L>& term, int lane) {
    points_[term.site].information += extract(term.information, lane);
    points_[term.site].gradient += extract(term.gradient, lane);
  }

  template <class L>
    requires(Capsules != 0)
  void add(const SurfaceTerm<L>& term, int lane) {
    const S weight = get_lane(term.weight, lane);
    if (!(weight > 0)) return;
    const S along = get_lane(term.along, lane);
    const Vec3<S> start = (1 - along) * extract(term.normal, lane);
    const Vec3<S> end = along * extract(term.normal, lane);
    const Ends<S> row{start.x, start.y, start.z, 1 - along, end.x, end.y, end.z, along};
    CapsuleBlock& block = capsules_[term.capsule];
    for (int i = 0; i < ends; ++i) {
      for (int j = 0; j < ends; ++j) block.information[i][j] += weight * row[i] * row[j];
      block.gradient[i] -= weight * get_lane(term.gap, lane) * row[i];
    }
    block.used = true;
  }

  /// No shape changes a part's rotation.
  template <class L>
  static void add(const TurnTerm<L>& /*term*/, int /*lane*/) {}

  /// Calls `visit(site)` at least once for each site that has a term.
  template <class Visit>
  void each_site(const Skeleton<S>& skeleton, Visit visit) const {
    for (int site = 0; site < points_.size(); ++site) {
      if (trace(points_[site].information) > 0) visit(site);
    }
    each_capsule(skeleton, [&](const Capsule& capsule, const CapsuleBlock& /*block*/) {
      for (const int site : {capsule.start, capsule.end}) visit(site);
    });
  }

  /// The cost's derivative along `moves`. `sites` must list those of `each_site`.
  template <class L>
  [[nodiscard]] L slope(const Skeleton<S>& skeleton, std::span<const int> sites,
                        const Storage<Ball<L>, Sites>& moves) const {
    L sum = 0;
    for (const int site : sites) sum += dot(cast<L>(points_[site].gradient), moves[site].centre);
    each_capsule(skeleton, [&](const Capsule& capsule, const CapsuleBlock& block) {
      sum += product(block.gradient, ends_of(moves[capsule.start], moves[capsule.end]));
    });
    return sum;
  }

  /// The information times `moves`.
  template <class L>
  void forces(const Skeleton<S>& skeleton, std::span<const int> sites,
              const Storage<Ball<L>, Sites>& moves, Storage<Ball<L>, Sites>& result) const {
    for (const int site : sites) {
      result[site] = {cast<L>(points_[site].information) * moves[site].centre, 0};
    }
    each_capsule(skeleton, [&](const Capsule& capsule, const CapsuleBlock& block) {
      const Ends<L> move = ends_of(moves[capsule.start], moves[capsule.end]);
      for (const int end : {0, 1}) {
        const auto row = [&](int k) { return product(block.information[4 * end + k], move); };
        Ball<L>& force = result[end == 0 ? capsule.start : capsule.end];
        force.centre += {row(0), row(1), row(2)};
        force.radius += row(3);
      }
    });
  }

 private:
  // The position and radius of a capsule's start, then of its end.
  static constexpr int ends = 8;
  template <class L>
  using Ends = std::array<L, ends>;

  struct CapsuleBlock {
    std::array<Ends<S>, ends> information{};
    Ends<S> gradient{};
    bool used = false;
  };

  template <class L>
  static Ends<L> ends_of(const Ball<L>& a, const Ball<L>& b) {
    return {a.centre.x, a.centre.y, a.centre.z, a.radius,
            b.centre.x, b.centre.y, b.centre.z, b.radius};
  }
  template <class L>
  static L product(const Ends<S>& row, const Ends<L>& column) {
    L sum = 0;
    for (int i = 0; i < ends; ++i) sum += row[i] * column[i];
    return sum;
  }

  template <class Visit>
  void each_capsule([[maybe_unused]] const Skeleton<S>& skeleton,
                    [[maybe_unused]] Visit visit) const {
    if constexpr (Capsules != 0) {
      for (int c = 0; c < capsules_.size(); ++c) {
        if (capsules_[c].used) visit(skeleton.capsules[c], capsules_[c]);
      }
    }
  }

  Storage<Quadratic<S>, Sites> points_;
  Storage<CapsuleBlock, Capsules> capsules_;
};

}  // namespace hypersample
