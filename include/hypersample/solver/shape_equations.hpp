// One frame's normal equations in a body's shape, with the pose eliminated.
#pragma once

#include <algorithm>
#include <span>

#include "hypersample/body/detail/subject.hpp"
#include "hypersample/math/detail/symmetric_system.hpp"
#include "hypersample/solver/site_terms.hpp"
#include "hypersample/solver/tree_solver.hpp"

namespace hypersample {

/// A sink that passes terms on to a `TreeSolver` and keeps those of one lane. After the solver has
/// eliminated, `reduce` gives the Schur complement on the free shape parameters. Each lane then
/// works out one column: it moves the sites by its parameter, lets the pose give way, and reads off
/// the forces that remain. So time and memory per column are linear in the body's size.
template <class L, BodySize Size, Reach TheReach = Reach::surface>
class ShapeEquations {
 public:
  using S = ScalarOf<L>;

  /// Sizes for every parameter, so that a dynamic body allocates only once.
  void reserve(const Skeleton<S>& skeleton) {
    const int count = static_cast<int>(skeleton.shape.size());
    if constexpr (capacity == dynamic) {
      parameters_.resize(count);
      system.reset(count);
    }
    columns_.resize(count);
    terms_.reset(skeleton);
    sites_.resize(skeleton.site_count());
    modes_.resize(static_cast<int>(skeleton.modes.size()));
    moves_.resize(skeleton.site_count());
    forces_.resize(skeleton.site_count());
    wrenches_.resize(skeleton.part_count());
    twists_.resize(skeleton.part_count());
  }

  /// `is_free(k)` says whether shape parameter k may change.
  template <class Predicate>
  void begin(const Skeleton<S>& skeleton, TreeSolver<L, Size>& solver, int lane,
             Predicate is_free) {
    solver_ = &solver;
    lane_ = lane;
    reserve(skeleton);
    for (int k = 0; k < columns_.size(); ++k) columns_[k] = is_free(k) ? unseen : frozen;
  }

  template <class Term>
  void operator()(const Term& term) {
    (*solver_)(term);
    terms_.add(term, lane_);
  }

  [[gnu::flatten, gnu::noinline]] void reduce(const PlacedPose<L>& pose) {
    choose_columns(*pose.skeleton);
    system.reset(parameters_.size());
    for (int group = 0; group < system.groups(); ++group) {
      move_sites(pose, group);
      L gradient = terms_.slope(*pose.skeleton, sites_, moves_);
      for (const bool yielded : {false, true}) {
        terms_.forces(*pose.skeleton, sites_, moves_, forces_);
        if (!yielded) gradient += yield_pose(pose);
      }
      system.add(system.right(), group, gradient);
      add_columns(pose, group);
    }
  }

  /// The parameter behind each row: those that are free and that this frame touches.
  [[nodiscard]] std::span<const int> parameters() const { return parameters_; }

  static constexpr int capacity = shape_capacity(Size, TheReach);
  SymmetricSystem<L, capacity> system;  ///< the right-hand side is the gradient

 private:
  static constexpr int width = lane_count<L>;
  static constexpr int frozen = -2;
  static constexpr int unseen = -1;

  template <class Aggregate>
  [[nodiscard]] auto own(const Aggregate& value) const {
    return cast<L>(extract(value, lane_));
  }

  /// Lists the sites that have terms or carry one that has, and the free modes of those.
  void choose_columns(const Skeleton<S>& skeleton) {
    std::ranges::fill(sites_, 0);
    terms_.each_site(skeleton, [&](int site) {
      for (; site >= 0 && sites_[site] == 0; site = pivot_of(skeleton, site)) sites_[site] = 1;
    });
    parameters_.clear();
    modes_.clear();
    const auto claim = [&](int parameter) {
      if (columns_[parameter] == unseen) {
        columns_[parameter] = parameters_.size();
        parameters_.push_back(parameter);
      }
      return columns_[parameter] >= 0;
    };
    if (std::ranges::count(sites_, 1) > 0) claim(0);
    for (int m = 0; m < static_cast<int>(skeleton.modes.size()); ++m) {
      const ShapeMode<S>& mode = skeleton.modes[m];
      if (sites_[mode.site] == 1 && claim(mode.parameter)) modes_.push_back(m);
    }
    int count = 0;
    for (int site = 0; site < sites_.size(); ++site) {
      if (sites_[site] == 1) sites_[count++] = site;
    }
    sites_.resize(count);
  }

  /// A site comes after its part's pivot. The root has none: -1.
  static int pivot_of(const Skeleton<S>& skeleton, int site) {
    return skeleton.parts[skeleton.sites[site].part].pivot;
  }

  /// How the sites move and grow per unit of each parameter of the group.
  void move_sites(const PlacedPose<L>& pose, int group) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    const auto in_lane = [&](int parameter, S amount) {
      const int column = columns_[parameter];
      const bool here = column >= 0 && column / width == group;
      return select(from_bits<L>(here ? 1U << (column % width) : 0U), L(amount), L(0));
    };
    const L scale = in_lane(0, 1);
    for (const int site : sites_) {
      moves_[site] = {scale * cast<L>(skeleton.sites[site].position),
                      scale * skeleton.sites[site].radius};
    }
    for (const int m : modes_) {
      const ShapeMode<S>& mode = skeleton.modes[m];
      if (columns_[mode.parameter] / width != group) continue;
      const L amount = in_lane(mode.parameter, skeleton.scale);
      moves_[mode.site].centre += amount * cast<L>(mode.direction);
      moves_[mode.site].radius += amount * mode.radius;
    }
    for (const int site : sites_) {
      Vec3<L>& move = moves_[site].centre;
      move = own(pose.frames[skeleton.sites[site].part].axes) * move;
      if (const int pivot = pivot_of(skeleton, site); pivot >= 0) move += moves_[pivot].centre;
    }
  }

  /// Adds to the moves the pose's answer to the forces. Returns what that adds to the gradient.
  L yield_pose(const PlacedPose<L>& pose) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    const auto arm = [&](int site) {
      const Site<S>& at = skeleton.sites[site];
      return own(pose.frames[at.part].axes * cast<L>(at.position));
    };
    std::ranges::fill(wrenches_, Wrench<L>{});
    for (const int site : sites_) {
      const Vec3<L>& force = forces_[site].centre;
      Wrench<L>& wrench = wrenches_[skeleton.sites[site].part];
      wrench = {wrench.turn + cross(arm(site), force), wrench.move + force};
    }
    L gradient = 0;
    Twist<L> world;
    for (int i = skeleton.part_count() - 1; i >= 0; --i) {
      const JointFactor<L> factor = solver_->factor(i).broadcast(lane_);
      const Wrench<L> wrench = solver_->joint_first(i, wrenches_[i]);
      twists_[i].turn = -(factor.covariance * wrench.turn);
      gradient += dot(twists_[i].turn, own(solver_->joint_gradient(i)));
      const Wrench<L> pull = solver_->joint_first(i, factor.pass_up(wrench, {}));
      if (i > 0) wrenches_[skeleton.parts[i].parent].add(pull, factor.arm);
      world.move = pull.move;
    }
    world.move = -(own(solver_->position_covariance()) * world.move);
    for (int i = 0; i < skeleton.part_count(); ++i) {
      const JointFactor<L> factor = solver_->factor(i).broadcast(lane_);
      const Twist<L>& parent = i == 0 ? world : twists_[skeleton.parts[i].parent];
      const Twist<L> above = solver_->joint_first(i, parent.at(factor.arm));
      twists_[i] = solver_->joint_first(i, factor.pass_down(above, twists_[i].turn));
    }
    for (const int site : sites_) {
      const Twist<L>& twist = twists_[skeleton.sites[site].part];
      moves_[site].centre += twist.move + cross(twist.turn, arm(site));
    }
    return gradient + dot(world.move, own(solver_->position_gradient()));
  }

  /// The transpose of `move_sites`, applied to the forces.
  void add_columns(const PlacedPose<L>& pose, int group) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    const auto work = [&](int site, const Vec3<S>& move, S growth) {
      return dot(forces_[site].centre, cast<L>(move)) + forces_[site].radius * growth;
    };
    L scale = 0;
    for (int k = sites_.size() - 1; k >= 0; --k) {
      const int site = sites_[k];
      const Site<S>& at = skeleton.sites[site];
      Vec3<L>& force = forces_[site].centre;
      if (const int pivot = pivot_of(skeleton, site); pivot >= 0) forces_[pivot].centre += force;
      force = transposed(own(pose.frames[at.part].axes)) * force;
      scale += work(site, at.position, at.radius);
    }
    if (columns_[0] >= 0) system.add(system.row(columns_[0]), group, scale);
    for (const int m : modes_) {
      const ShapeMode<S>& mode = skeleton.modes[m];
      const int row = columns_[mode.parameter];
      if (row / width > group) continue;
      system.add(system.row(row), group,
                 skeleton.scale * work(mode.site, mode.direction, mode.radius));
    }
  }

  TreeSolver<L, Size>* solver_ = nullptr;
  int lane_ = 0;
  SiteTerms<S, Size.sites, TheReach == Reach::surface ? Size.capsules : 0> terms_;
  Storage<int, Size.shape> columns_;  // per parameter
  Storage<int, capacity> parameters_;
  Storage<int, Size.sites> sites_;
  Storage<int, Size.modes> modes_;
  Storage<Ball<L>, Size.sites> moves_, forces_;
  Storage<Wrench<L>, Size.parts> wrenches_;
  Storage<Twist<L>, Size.parts> twists_;
};

}  // namespace hypersample
