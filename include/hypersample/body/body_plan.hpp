// A body as a person describes it, by rough offsets, and the `Body` whose shape can correct them.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hypersample/body/detail/joint_kinds.hpp"
#include "hypersample/body/scaling.hpp"

namespace hypersample {

/// Lengths are in any one unit. Offsets are from a part's pivot, along the axes of the rest pose.
struct BodyPlan {
  struct Part {
    Name name;
    int parent = -1;      ///< an earlier part; the first part is the root
    Vec3<double> offset;  ///< of the pivot, on the parent
    JointPrior<double> prior;
    double slide = 0;  ///< see `hs::Part::slide`, and `SlidingJoint` for it and the prior
  };
  struct Landmark {
    Name name;
    int part = 0;
    Vec3<double> offset;
  };
  struct Capsule {
    int part = 0;
    Vec3<double> start, end;
    double radius = 0;
  };

  std::vector<Part> parts;
  std::vector<Landmark> landmarks;
  std::vector<Capsule> capsules;
  /// Left and right landmarks that a detector may take for each other.
  std::vector<std::pair<int, int>> pairs;
  /// The deviation of every offset and radius, as a share of its length. Zero makes them exact.
  double tolerance = 0.15;
  bool fixed_base = false;  ///< see `MotionPrior`
};

namespace detail {

template <class S>
class PlanBuilder {
 public:
  explicit PlanBuilder(const BodyPlan& plan)
      : plan_(&plan), body_(plan.parts[0].name, plan.parts[0].prior.cast<S>()) {}

  Body<S> build() && {
    for (const BodyPlan::Part& part : std::span(plan_->parts).subspan(1)) {
      const int pivot = site_at(part.parent, part.offset, part);
      if (part.slide > 0) {
        body_.add_sliding_part(part.name, pivot, static_cast<S>(part.slide), part.prior.cast<S>());
      } else {
        body_.add_part(part.name, pivot, part.prior.cast<S>());
      }
    }
    for (const auto& [name, part, offset] : plan_->landmarks) {
      const bool at_pivot = part > 0 && norm(offset) == 0 && plan_->parts[part].slide == 0;
      body_.add_landmark(name,
                         at_pivot ? body_.skeleton().parts[part].pivot : site_at(part, offset));
    }
    for (const BodyPlan::Capsule& capsule : plan_->capsules) {
      const int start = add_ball(capsule.part, capsule.start, capsule.radius);
      body_.add_capsule(start, add_ball(capsule.part, capsule.end, capsule.radius));
    }
    for (const auto& [left, right] : plan_->pairs) add_pair(left, right);

    // A tracker's idea of a fixed base must still creep towards what later frames show.
    constexpr double creep = 1e-9;
    const double step = plan_->fixed_base ? creep : MotionPrior<double>{}.step;
    const double size = nominal_extent(body_) / human_extent;
    body_.set_motion_prior(
        {.step = static_cast<S>(step * square(size)), .fixed_base = plan_->fixed_base});
    if (plan_->fixed_base) body_.set_prior(0, {.step = Sym3<S>::isotropic(S(creep))});
    return std::move(body_);
  }

 private:
  [[nodiscard]] int find_site(int part, const Vec3<double>& offset) const {
    const auto sites = body_.skeleton().sites;
    const auto found = std::ranges::find_if(sites, [&](const Site<S>& site) {
      return site.part == part && site.radius == 0 && norm(site.position - cast<S>(offset)) == 0;
    });
    return found == sites.end() ? -1 : static_cast<int>(found - sites.begin());
  }

  /// What remains of `direction` where a slide cannot take a site as well.
  static Vec3<double> across_slide(const BodyPlan::Part& part, const Vec3<double>& direction) {
    const Sym3<double>& travel = part.prior.covariance;
    return part.slide > 0 ? direction - (1 / trace(travel)) * (travel * direction) : direction;
  }

  /// A part's first site may not move where the joint would take it as well, nor may the one that
  /// `child` slides from.
  int site_at(int part, const Vec3<double>& offset, const BodyPlan::Part& child = {}) {
    if (const int known = find_site(part, offset); known >= 0) return known;
    const bool first = part > 0 && std::ranges::none_of(body_.skeleton().sites, [&](auto& site) {
                         return site.part == part && norm(site.position) > 0;
                       });
    const int site = body_.add_site(part, cast<S>(offset));
    const double length = norm(offset);
    if (length == 0) return site;
    const Vec3<double> along = normalised(offset);
    const BodyPlan::Part& own = plan_->parts[part];
    const bool marked = std::ranges::any_of(plan_->landmarks, [&](const BodyPlan::Landmark& mark) {
      return mark.part == part && norm(mark.offset) == 0;
    });
    const auto add = [&](const Vec3<double>& direction) {
      const Vec3<double> kept = first && !marked ? across_slide(own, direction) : direction;
      add_mode(site, length * across_slide(child, kept), 0);
    };
    add(along);
    const Sym3<double>& turn = own.prior.covariance;
    Vec3<double> across = cross(along, turn * cross(along, perpendicular(along)));
    const Vec3<double> other = cross(along, turn * perpendicular(along));
    across = normalised(norm(other) > norm(across) ? other : across);
    for (const Vec3<double>& direction : {across, cross(along, across)}) {
      const Vec3<double> axis = cross(along, direction);
      if (!first || own.slide > 0 || dot(axis, turn * axis) < square(0.05)) add(direction);
    }
    return site;
  }

  /// A capsule's end follows the joint or landmark that it lies on.
  int add_ball(int part, const Vec3<double>& offset, double radius) {
    const int leader = find_site(part, offset);
    const int site = body_.add_site(part, cast<S>(offset), static_cast<S>(radius));
    for (std::size_t i = 0; i < body_.skeleton().modes_of(leader).size(); ++i) {
      ShapeMode<S> mode = body_.skeleton().modes_of(leader)[i];
      mode.site = site;
      body_.add_shape_mode(mode);
    }
    add_mode(site, {}, radius);
    return site;
  }

  void add_mode(int site, const Vec3<double>& direction, double radius) {
    if (plan_->tolerance == 0) return;
    const int parameter = body_.add_shape_parameter(static_cast<S>(plan_->tolerance), radius == 0);
    body_.add_shape_mode({site, parameter, cast<S>(direction), static_cast<S>(radius)});
  }

  /// Pairs the parts too, up to where the two sides meet. One limb's landmarks swap together.
  void add_pair(int left, int right) {
    int limb = plan_->landmarks[left].part;
    int other_limb = plan_->landmarks[right].part;
    for (int a = limb, b = other_limb; a != b && a > 0 && b > 0;) {
      const auto parts = body_.skeleton().parts;
      if (parts[a].mirror < 0 && parts[b].mirror < 0) body_.mirror_parts(a, b);
      limb = std::exchange(a, parts[a].parent);
      other_limb = std::exchange(b, parts[b].parent);
    }
    const auto group = std::ranges::find(limbs_, std::min(limb, other_limb)) - limbs_.begin();
    if (group == std::ssize(limbs_)) limbs_.push_back(std::min(limb, other_limb));
    body_.mirror_landmarks(left, right, static_cast<int>(group % Skeleton<S>::max_groups));
  }

  const BodyPlan* plan_;
  Body<S> body_;
  std::vector<int> limbs_;
};

}  // namespace detail

/// The plan must be sound: indices in range, landmarks named once and in at most one pair.
template <class S = float>
Body<S> make_body(const BodyPlan& plan) {
  require(!plan.parts.empty(), "make_body: the plan has no root");
  return detail::PlanBuilder<S>(plan).build();
}

}  // namespace hypersample
