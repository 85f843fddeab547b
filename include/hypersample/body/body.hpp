// An articulated body as a plain value: any tree of parts, with landmarks, capsules and a shape.
#pragma once

#include <algorithm>
#include <cmath>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/math/storage.hpp"

namespace hypersample {

/// Capacities. When none is `dynamic`, nothing that works on the body touches the heap.
struct BodySize {
  int parts = dynamic, sites = dynamic, landmarks = dynamic, capsules = dynamic;
  int shape = dynamic, modes = dynamic;
  int bones = shape;   ///< the shape parameters that move a landmark, the scale included
  bool slides = true;  ///< whether a part may slide; without, the code for that is left out

  /// The capacity for one item per part other than the root.
  [[nodiscard]] constexpr int joints() const { return parts == dynamic ? dynamic : parts - 1; }
};

/// Starts as a lone root. Each `add_` function returns the new element's index.
template <class S, BodySize Size = BodySize{}>
class Body {
 public:
  using Scalar = S;
  static constexpr BodySize size = Size;

  constexpr explicit Body(Name root = Name("root"), const JointPrior<S>& root_prior = {},
                          const MotionPrior<S>& motion = {})
      : motion_(motion) {
    parts_.push_back({.name = root, .prior = root_prior});
    add_shape_parameter(S(0.1), false);
  }

  constexpr int add_site(int part, const AnyVec3<S>& position, S radius = 0) {
    require(part >= 0 && part < parts_.size(), "add_site: no such part");
    if (parts_[part].tip < 0) parts_[part].tip = sites_.size();
    sites_.push_back({part, scale_ * position, scale_ * radius, position, radius});
    return sites_.size() - 1;
  }

  /// A child of the part that carries the site `pivot`.
  constexpr int add_part(Name name, int pivot, const JointPrior<S>& prior = {}) {
    parts_.push_back({.name = name, .parent = part_of(pivot), .pivot = pivot, .prior = prior});
    return sites_[pivot].child = parts_.size() - 1;
  }

  /// The same, but one that slides: see `Part::slide`.
  constexpr int add_sliding_part(Name name, int from, S slide, const JointPrior<S>& prior) {
    require(Size.slides && slide > 0, "add_sliding_part: the size or the length rules out a slide");
    parts_.push_back(
        {.name = name, .parent = part_of(from), .pivot = from, .prior = prior, .slide = slide});
    return parts_.size() - 1;
  }

  constexpr int add_landmark(Name name, int site) {
    part_of(site);
    require(skeleton().find_landmark(name.view()) < 0, "add_landmark: the name is taken");
    landmarks_.push_back({.name = name, .site = site});
    return landmarks_.size() - 1;
  }

  constexpr void add_capsule(int start, int end) {
    require(part_of(start) == part_of(end), "add_capsule: the ends are on different parts");
    insert_ordered(capsules_, {part_of(start), start, end}, &Capsule::part);
  }

  constexpr int add_shape_parameter(S deviation, bool skeletal) {
    require(deviation > 0, "add_shape_parameter: the deviation is not positive");
    shape_.push_back({0, deviation, skeletal});
    return shape_.size() - 1;
  }

  constexpr void add_shape_mode(const ShapeMode<S>& mode) {
    part_of(mode.site);
    require(mode.parameter > 0 && mode.parameter < shape_.size(), "no such shape parameter");
    insert_ordered(modes_, mode, &ShapeMode<S>::site);
  }

  constexpr void mirror_parts(int left, int right) { pair(parts_, left, right); }

  constexpr void mirror_landmarks(int left, int right, int group) {
    require(group >= 0 && group < Skeleton<S>::max_groups, "there are at most 8 mirror groups");
    pair(landmarks_, left, right);
    landmarks_[left].group = landmarks_[right].group = group;
  }

  constexpr void set_prior(int part, const JointPrior<S>& prior) {
    require(part >= 0 && part < parts_.size(), "set_prior: no such part");
    parts_[part].prior = prior;
  }
  constexpr void set_motion_prior(const MotionPrior<S>& motion) { motion_ = motion; }

  /// One prior per part, as `learn_prior` gives them.
  constexpr void set_priors(std::span<const JointPrior<double>> joints,
                            const MotionPrior<double>& motion) {
    require(std::ssize(joints) == parts_.size(), "set_priors: the priors are of another body");
    for (int part = 0; part < parts_.size(); ++part) set_prior(part, joints[part].cast<S>());
    motion_ = {static_cast<S>(motion.step), static_cast<S>(motion.exponent), motion.fixed_base};
  }

  /// Sets shape parameter k to `value_of(k)`, and moves the sites to match.
  template <std::invocable<int> Function>
  void reshape(Function value_of) {
    for (int k = 0; k < shape_.size(); ++k) shape_[k].value = value_of(k);
    scale_ = std::exp(shape_[0].value);
    for (Site<S>& site : sites_) {
      site.position = scale_ * site.generic_position;
      site.radius = scale_ * site.generic_radius;
    }
    for (const ShapeMode<S>& mode : modes_) {
      const S amount = scale_ * shape_[mode.parameter].value;
      sites_[mode.site].position += amount * mode.direction;
      sites_[mode.site].radius += amount * mode.radius;
    }
    for (Site<S>& site : sites_) site.radius = max(site.radius, scale_ * site.generic_radius / 3);
  }

  /// The generic shape at this overall scale.
  void reset_shape(S scale = 1) {
    reshape([&](int k) { return k == 0 ? std::log(scale) : S(0); });
    fitted_ = false;
  }

  /// The same body in another unit: `skeleton().scale` and the shape's values stay as they are.
  void multiply_lengths(S factor) {
    require(factor > 0, "multiply_lengths: the factor is not positive");
    for (Site<S>& site : sites_) {
      site.position = factor * site.position;
      site.generic_position = factor * site.generic_position;
      site.radius *= factor;
      site.generic_radius *= factor;
    }
    for (ShapeMode<S>& mode : modes_) {
      mode = {mode.site, mode.parameter, factor * mode.direction, factor * mode.radius};
    }
    for (Part<S>& part : parts_) part.slide *= factor;
    motion_.step *= factor * factor;
  }

  /// Whether the scale and the bones are one subject's own. A tracker given such a body keeps them.
  [[nodiscard]] bool fitted() const { return fitted_; }
  void set_fitted(bool fitted) { fitted_ = fitted; }

  [[nodiscard]] constexpr Skeleton<S> skeleton() const {
    return {parts_, sites_, landmarks_, capsules_, modes_, shape_, motion_, scale_};
  }

 private:
  constexpr int part_of(int site) const {  // NOLINT(*-nodiscard): also called for the check alone
    require(site >= 0 && site < sites_.size(), "no such site");
    return sites_[site].part;
  }

  template <class Items>
  static constexpr void pair(Items& items, int a, int b) {
    require(a != b && std::min(a, b) >= 0 && std::max(a, b) < items.size(), "cannot mirror these");
    items[a].mirror = b;
    items[b].mirror = a;
  }

  template <class Items, class Key>
  static constexpr void insert_ordered(Items& items, const typename Items::value_type& item,
                                       Key key) {
    items.push_back(item);
    for (int i = items.size() - 1; i > 0 && item.*key < items[i - 1].*key; --i) {
      std::swap(items[i], items[i - 1]);
    }
  }

  Storage<Part<S>, Size.parts> parts_;
  Storage<Site<S>, Size.sites> sites_;
  Storage<Landmark, Size.landmarks> landmarks_;
  Storage<Capsule, Size.capsules> capsules_;
  Storage<ShapeMode<S>, Size.modes> modes_;
  Storage<ShapeParameter<S>, Size.shape> shape_;
  MotionPrior<S> motion_;
  S scale_ = 1;
  bool fitted_ = false;
};

}  // namespace hypersample
