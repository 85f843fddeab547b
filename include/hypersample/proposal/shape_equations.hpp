// One frame's normal equations in a body's shape, with the pose eliminated.
#pragma once

#include <Eigen/Core>

#include "hypersample/proposal/tree_solver.hpp"

namespace hypersample {

/// A sink that passes terms on to a `TreeSolver` and keeps those of one lane. After the solver has
/// eliminated, `reduce` gives the Schur complement on the free shape parameters.
template <class L, BodySize Size>
class ShapeEquations {
 public:
  using S = ScalarOf<L>;
  using Matrix = Eigen::Map<Eigen::MatrixX<S>>;
  using Vector = Eigen::Map<Eigen::VectorX<S>>;

  /// Clears the terms. Sizes for every parameter, so that a dynamic body allocates only once.
  void reset(const Skeleton<S>& skeleton) {
    points_.assign(skeleton.site_count(), {});
    capsules_.assign(skeleton.capsule_count(), {});
    const int count = static_cast<int>(skeleton.shape.size());
    columns_.resize(count);
    parameters_.resize(count);
    gradient_.resize(count);
    block_.resize(count);
    information_.resize(count * count);
    couplings_.resize(skeleton.part_count() * groups(count));
    whitened_.resize(3 * (skeleton.part_count() + 1) * groups(count));
  }

  /// `is_free(k)` says whether shape parameter k may change.
  template <class Predicate>
  void begin(const Skeleton<S>& skeleton, TreeSolver<L, Size>& solver, int lane,
             Predicate is_free) {
    solver_ = &solver;
    lane_ = lane;
    reset(skeleton);
    for (int k = 0; k < columns_.size(); ++k) columns_[k] = is_free(k) ? unseen : frozen;
  }

  void operator()(const PointTerm<L>& term) {
    (*solver_)(term);
    points_[term.site].information += extract(term.information, lane_);
    points_[term.site].gradient += extract(term.gradient, lane_);
  }

  void operator()(const SurfaceTerm<L>& term) {
    (*solver_)(term);
    const S weight = get_lane(term.weight, lane_);
    if (!(weight > 0)) return;
    const Vec3<S> normal = extract(term.normal, lane_);
    const S along = get_lane(term.along, lane_);
    const Ends row = ends((1 - along) * normal, 1 - along, along * normal, along);
    capsules_[term.capsule].information.noalias() += (weight * row) * row.transpose();
    capsules_[term.capsule].gradient -= (weight * get_lane(term.gap, lane_)) * row;
  }

  void reduce(const PlacedPose<L>& pose) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    parameters_.clear();
    each_block(skeleton, [&](int start, int end, const auto& /*block*/) {
      for (const int site : {start, end}) {
        each_mode(skeleton, site, [&](const ShapeMode<S>& mode) { claim(mode.parameter); });
      }
      claim(0);
    });
    information().setZero();
    gradient().setZero();
    couplings_.assign(skeleton.part_count() * groups(size()), {});
    each_block(skeleton, [&](int start, int end, const auto& block) {
      differentiate(pose, start, end);
      accumulate(pose, start, end, block);
    });
    eliminate_pose(skeleton);
  }

  /// The parameter behind each row: those that are free and that this frame touches.
  [[nodiscard]] std::span<const int> parameters() const { return parameters_; }
  /// Only the lower triangle holds.
  Matrix information() { return {information_.data(), size(), size()}; }
  Vector gradient() { return {gradient_.data(), size()}; }

 private:
  static constexpr int width = lane_count<L>;
  static constexpr int frozen = -2;
  static constexpr int unseen = -1;
  static constexpr int groups(int columns) { return (columns + width - 1) / width; }
  static constexpr int capacity(int count) {
    return Size.shape == dynamic || Size.parts == dynamic ? dynamic : count;
  }

  // The position and radius of a capsule's start, then of its end. A point is a lone start.
  using Ends = Eigen::Vector<S, 8>;
  static Ends ends(const Vec3<S>& a, S a_radius, const Vec3<S>& b, S b_radius) {
    return {a.x, a.y, a.z, a_radius, b.x, b.y, b.z, b_radius};
  }
  struct CapsuleBlock {
    Eigen::Matrix<S, 8, 8> information = Eigen::Matrix<S, 8, 8>::Zero();
    Ends gradient = Ends::Zero();

    [[nodiscard]] Ends times(const Ends& d) const { return information.lazyProduct(d); }
  };
  struct PointBlock {
    Sym3<S> information;
    Ends gradient;

    [[nodiscard]] Ends times(const Ends& d) const {
      return ends(information * Vec3<S>{d[0], d[1], d[2]}, 0, {}, 0);
    }
  };
  struct Derivative {
    int column = 0;
    Ends value = Ends::Zero();
  };

  [[nodiscard]] int size() const { return parameters_.size(); }

  void claim(int parameter) {
    if (columns_[parameter] != unseen) return;
    columns_[parameter] = size();
    parameters_.push_back(parameter);
  }

  template <class Visit>
  void each_block(const Skeleton<S>& skeleton, Visit visit) const {
    for (int site = 0; site < points_.size(); ++site) {
      const Quadratic<S>& point = points_[site];
      if (!(trace(point.information) > 0)) continue;
      visit(site, -1, PointBlock{point.information, ends(point.gradient, 0, {}, 0)});
    }
    for (int c = 0; c < capsules_.size(); ++c) {
      if (!(capsules_[c].information.trace() > 0)) continue;
      visit(skeleton.capsules[c].start, skeleton.capsules[c].end, capsules_[c]);
    }
  }

  /// The modes that move a site: its own, and those of every pivot between it and the root.
  template <class Visit>
  static void each_mode(const Skeleton<S>& skeleton, int site, Visit visit) {
    for (; site >= 0; site = skeleton.parts[skeleton.sites[site].part].pivot) {
      for (const ShapeMode<S>& mode : skeleton.modes_of(site)) visit(mode);
    }
  }

  void differentiate(const PlacedPose<L>& pose, int start, int end) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    block_.clear();
    for (const bool at_start : {true, false}) {
      const int site = at_start ? start : end;  // the two are one site on a sphere
      if (site < 0) continue;
      const auto add = [&](int parameter, const Vec3<S>& move, S growth) {
        const int column = columns_[parameter];
        if (column < 0) return;
        auto* entry = std::ranges::find(block_, column, &Derivative::column);
        if (entry == block_.end()) block_.push_back({column, Ends::Zero()});
        entry->value += at_start ? ends(move, growth, {}, 0) : ends({}, 0, move, growth);
      };
      add(0, extract(pose.sites[site] - pose.frames[0].pivot, lane_), skeleton.sites[site].radius);
      each_mode(skeleton, site, [&](const ShapeMode<S>& mode) {
        const Mat3<S> axes = extract(pose.frames[skeleton.sites[mode.site].part].axes, lane_);
        add(mode.parameter, skeleton.scale * (axes * mode.direction),
            mode.site == site ? skeleton.scale * mode.radius : 0);
      });
    }
  }

  template <class Block>
  void accumulate(const PlacedPose<L>& pose, int start, int end, const Block& block) {
    const int part = pose.skeleton->sites[start].part;
    const auto arm = [&](int site) {
      return extract(pose.sites[site] - pose.frames[part].pivot, lane_);
    };
    const Vec3<S> start_arm = arm(start);
    const Vec3<S> end_arm = end < 0 ? Vec3<S>{} : arm(end);
    Matrix h = information();
    for (int i = 0; i < block_.size(); ++i) {
      const int column = block_[i].column;
      const Ends f = block.times(block_[i].value);
      gradient_[column] += block.gradient.dot(block_[i].value);
      for (int j = 0; j <= i; ++j) {
        const int other = block_[j].column;
        h(std::max(column, other), std::min(column, other)) += f.dot(block_[j].value);
      }
      const Vec3<S> on_start{f[0], f[1], f[2]};
      const Vec3<S> on_end{f[4], f[5], f[6]};
      Wrench<L>& wrench = couplings_[part * groups(size()) + column / width];
      const int lane = column % width;
      insert(wrench.turn, lane,
             extract(wrench.turn, lane) + cross(start_arm, on_start) + cross(end_arm, on_end));
      insert(wrench.move, lane, extract(wrench.move, lane) + on_start + on_end);
    }
  }

  /// Runs each shape parameter's coupling up the tree, a parameter per lane, and subtracts what
  /// the pose can absorb.
  void eliminate_pose(const Skeleton<S>& skeleton) {
    const int count = groups(size());
    whitened_.clear();
    const auto absorb = [&](const Cholesky3<L>& factor, const Vec3<L>& pose_gradient, auto column) {
      const Vec3<L> pull = factor.whiten(cast<L>(extract(pose_gradient, lane_)));
      for (int g = 0; g < count; ++g) {
        const Vec3<L> z = factor.whiten(column(g));
        for (const L& row : {z.x, z.y, z.z}) whitened_.push_back(row);
        subtract(gradient_.data(), g, dot(z, pull));
      }
    };
    for (int i = skeleton.part_count() - 1; i >= 0; --i) {
      const JointFactor<L> factor = solver_->factor(i).broadcast(lane_);
      Wrench<L>* own = couplings_.data() + i * count;
      absorb(factor.d, solver_->joint_gradient(i), [&](int g) { return own[g].turn; });
      for (int g = 0; g < count; ++g) {
        own[g] = factor.pass_up(own[g], {});
        if (i > 0) couplings_[skeleton.parts[i].parent * count + g].add(own[g], factor.arm);
      }
    }
    absorb(solver_->position_factor().template lane_as<L>(lane_), solver_->position_gradient(),
           [&](int g) { return couplings_[g].move; });

    for (int column = 0; column < size(); ++column) {
      const int own = column / width;
      for (int g = own; g < count; ++g) {
        Vec3<L> sum;
        for (const L* z = whitened_.begin(); z != whitened_.end(); z += 3 * count) {
          const auto at = [&](int axis) { return get_lane(z[3 * own + axis], column % width); };
          sum += {at(0) * z[3 * g], at(1) * z[3 * g + 1], at(2) * z[3 * g + 2]};
        }
        subtract(information_.data() + column * size(), g, sum.x + sum.y + sum.z);
      }
    }
  }

  void subtract(S* column, int group, const L& amount) const {
    for (int lane = 0; lane < std::min(width, size() - group * width); ++lane) {
      column[group * width + lane] -= get_lane(amount, lane);
    }
  }

  TreeSolver<L, Size>* solver_ = nullptr;
  int lane_ = 0;
  Storage<Quadratic<S>, Size.sites> points_;
  Storage<CapsuleBlock, Size.capsules> capsules_;
  Storage<int, Size.shape> columns_, parameters_;
  Storage<Derivative, Size.shape> block_;
  Storage<S, Size.shape> gradient_;
  Storage<S, capacity(Size.shape* Size.shape)> information_;
  Storage<Wrench<L>, capacity(Size.parts* groups(Size.shape))> couplings_;
  Storage<L, capacity(3 * (Size.parts + 1) * groups(Size.shape))> whitened_;
};

}  // namespace hypersample
