// The elements of an articulated body, and a view of them that does not depend on their number.
// Lengths are in metres. All parts share the root's axes when every rotation is the identity.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "hypersample/body/prior.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

/// A short name held in place, so that a body is a plain value.
class Name {
 public:
  static constexpr std::size_t capacity = 47;

  constexpr Name() = default;
  constexpr explicit Name(std::string_view first, std::string_view second = {}) {
    require(first.size() + second.size() <= capacity, "a name is longer than 47 bytes");
    std::ranges::copy(second, std::ranges::copy(first, text_.begin()).out);
  }
  [[nodiscard]] constexpr std::string_view view() const { return text_.data(); }
  constexpr bool operator==(std::string_view other) const { return view() == other; }

 private:
  std::array<char, capacity + 1> text_{};
};

/// A rigid part. Part 0 is the root, and a parent comes before its children.
template <class S>
struct Part {
  Name name;
  int parent = -1;
  int pivot = -1;   ///< the site on the parent that this part turns about, or slides from
  int tip = -1;     ///< the first site on this part: its far end
  int mirror = -1;  ///< the same part on the other side, if any
  JointPrior<S> prior;
  /// If positive, the part keeps its parent's axes, and its "rotation" stands for a `shift` of this
  /// length per unit of the chart. So priors, densities and solvers treat all joints alike.
  S slide = 0;

  [[nodiscard]] constexpr bool slides() const { return slide > 0; }
  /// From the site `pivot`, on the parent's axes; zero unless the part slides.
  template <class L>
  [[nodiscard]] Vec3<L> shift(const Quat<L>& rotation) const {
    return L(slide) * to_chart(rotation);
  }
  [[nodiscard]] constexpr bool turns_about(int site) const { return site == pivot && !slides(); }
};

/// A point fixed in a part, relative to its pivot: a child's pivot, a landmark or a capsule's end.
template <class S>
struct Site {
  int part = 0;
  Vec3<S> position;
  S radius = 0;
  Vec3<S> generic_position;  ///< at the all-zero shape
  S generic_radius = 0;
  int child = -1;  ///< a part that turns about this site, if any
};

/// A named site: an output joint, and what a keypoint of that name observes.
struct Landmark {
  Name name;
  int site = 0;
  int mirror = -1;  ///< the same landmark on the other side, if any
  int group = -1;   ///< mirrored landmarks that a detector swaps together share a group
};

/// The hull of the spheres at two sites of one part.
struct Capsule {
  int part = 0, start = 0, end = 0;
};

/// One coordinate of a body's shape. Parameter 0 is the logarithm of its overall scale.
template <class S>
struct ShapeParameter {
  S value = 0;
  S deviation = 0;        ///< of the zero-mean prior
  bool skeletal = false;  ///< moves joints or landmarks, not only the surface
};

/// How far a site moves and grows per unit of a shape parameter, before the overall scale.
template <class S>
struct ShapeMode {
  int site = 0, parameter = 0;
  Vec3<S> direction;
  S radius = 0;
};

namespace detail {

/// The index of the item of that name, or -1.
constexpr int index_named(const auto& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](auto& item) { return item.name == name; });
  return found == items.end() ? -1 : static_cast<int>(found - items.begin());
}

}  // namespace detail

/// A view of a `Body`, valid while that body stays where it is.
template <class S>
struct Skeleton {
  using Scalar = S;
  static constexpr int max_groups = 8;

  std::span<const Part<S>> parts;
  std::span<const Site<S>> sites;
  std::span<const Landmark> landmarks;
  std::span<const Capsule> capsules;    ///< ordered by part
  std::span<const ShapeMode<S>> modes;  ///< ordered by site
  std::span<const ShapeParameter<S>> shape;
  MotionPrior<S> motion;
  S scale = 1;

  [[nodiscard]] constexpr int part_count() const { return static_cast<int>(parts.size()); }
  [[nodiscard]] constexpr int site_count() const { return static_cast<int>(sites.size()); }
  [[nodiscard]] constexpr int landmark_count() const { return static_cast<int>(landmarks.size()); }
  [[nodiscard]] constexpr int capsule_count() const { return static_cast<int>(capsules.size()); }

  [[nodiscard]] constexpr std::span<const Capsule> capsules_of(int part) const {
    return std::ranges::equal_range(capsules, part, {}, &Capsule::part);
  }
  [[nodiscard]] constexpr std::span<const ShapeMode<S>> modes_of(int site) const {
    return std::ranges::equal_range(modes, site, {}, &ShapeMode<S>::site);
  }

  /// The index of the part or landmark of that name, or -1.
  [[nodiscard]] constexpr int find_part(std::string_view name) const {
    return detail::index_named(parts, name);
  }
  [[nodiscard]] constexpr int find_landmark(std::string_view name) const {
    return detail::index_named(landmarks, name);
  }
};

}  // namespace hypersample
