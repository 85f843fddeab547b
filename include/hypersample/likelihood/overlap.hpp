// The silhouette likelihood of Daubney et al., section 5.2.3: how much of a part lies on the
// foreground.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "hypersample/image/detail/mask_lookup.hpp"
#include "hypersample/likelihood/detail/silhouette/capsule_outline.hpp"
#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/likelihood/masks.hpp"

namespace hypersample {

enum class OverlapForm : std::uint8_t {
  fraction,   ///< exp(-sharpness x the sum over views of (1 - the part's share on the foreground))
  pixel_sum,  ///< as printed: the product over views of the part's foreground pixels
};

struct OverlapOptions {
  OverlapForm form = OverlapForm::fraction;
  double sharpness = 20;
  double shared_value = 0.5;  ///< of foreground that the opposing part covers: equation 24
  double unseen_value = 0.5;  ///< of a pixel outside the image
  int rows = 6, columns = 3;  ///< of the grid of points on each capsule

  [[nodiscard]] Error validate() const {
    if (sharpness <= 0 || !std::isfinite(sharpness)) return {"the sharpness is not positive"};
    const bool in_range =
        shared_value >= 0 && shared_value <= 1 && unseen_value >= 0 && unseen_value <= 1;
    if (!in_range) return {"a pixel's value is not from 0 to 1"};
    if (rows < 1 || columns < 1 || rows > CapsuleGrid<float>::max_points / columns) {
      return {"a capsule's grid must have from 1 to 256 points"};
    }
    return {};
  }
};

/// The likelihood that goes with `printed_method()`.
inline constexpr OverlapOptions printed_overlap{.form = OverlapForm::pixel_sum, .unseen_value = 0};

/// Areas are summed over a part's capsules, so a pixel in two of them counts twice.
template <class S, int Views = dynamic>
class OverlapLikelihood {
 public:
  /// `P` is the lane type of the associated pose; without one there is no opposing-limb rule.
  template <class P = S>
  struct Scorer {
    const OverlapLikelihood* likelihood = nullptr;
    PlacedPose<P> pose;

    template <class L>
    L operator()(const PlacedPart<L>& part) const {
      return likelihood->score(part, pose);
    }
    /// The result is valid while `placed` is.
    template <class L>
    [[nodiscard]] Scorer<L> associate(const PlacedPose<L>& placed) const {
      return {likelihood, placed};
    }
    [[nodiscard]] Support<S> support(const PlacedPose<S>& placed) const {
      return likelihood->support(placed);
    }
  };

  template <std::ranges::range Cameras>
  explicit OverlapLikelihood(const Cameras& cameras, const OverlapOptions& options = {})
      : rig_(cameras), options_(options), masks_(rig_.size()) {}

  template <class T>
  [[nodiscard]] OverlapLikelihood<T, Views> cast() const {
    return OverlapLikelihood<T, Views>(rig_, options_);
  }

  [[nodiscard]] Error validate() const {
    const Error error = rig_.validate();
    return error ? error : options_.validate();
  }
  template <MaskRange Masks>
  [[nodiscard]] Error check(const Masks& masks) const {
    return check_masks(rig_, masks);
  }
  Error move_cameras(const std::ranges::range auto& cameras) { return rig_.move_to(cameras); }

  template <MaskRange Masks>
  Scorer<> bind(const Masks& masks) {
    require(!options_.validate() && !check(masks), "the options or the masks are not valid");
    std::ranges::copy(masks, masks_.begin());
    return {this, {}};
  }

 private:
  /// In pixels.
  template <class L>
  struct Coverage {
    L area{0}, seen{0}, foreground{0};
  };

  template <class L, class P>
  [[nodiscard, gnu::flatten]] L score(const PlacedPart<L>& part, const PlacedPose<P>& pose) const {
    L total(0);
    const auto capsules = part.skeleton->capsules_of(part.index);
    if (capsules.empty()) return total;
    const int mirror = pose.known() ? part.skeleton->parts[part.index].mirror : -1;
    const auto opposing = part.skeleton->capsules_of(mirror);
    for (int view = 0; view < rig_.size(); ++view) {
      if (masks_[view].empty()) continue;
      Coverage<L> sum;
      for (const Capsule& capsule : capsules) {
        cover(sum, view,
              outline(view, *part.skeleton, capsule, part.site(capsule.start),
                      part.site(capsule.end)),
              opposing, pose);
      }
      const L value =
          sum.foreground + static_cast<S>(options_.unseen_value) * (sum.area - sum.seen);
      total +=
          options_.form == OverlapForm::pixel_sum
              ? log(max(value, L(1)))
              : static_cast<S>(options_.sharpness) * (value / max(sum.area, L(least_area)) - L(1));
    }
    return total;
  }

  /// A view that has any foreground observes the share of the body that is inside its image.
  [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
    Support<S> total;
    for (int view = 0; view < rig_.size(); ++view) {
      if (masks_[view].empty() || !has_foreground(masks_[view])) continue;
      Coverage<S> sum;
      for (const Capsule& capsule : pose.skeleton->capsules) {
        cover(sum, view, outline<S>(view, pose, capsule), {}, pose);
      }
      const S area = max(sum.area, least_area);
      total = total + Support<S>{sum.seen / area, sum.foreground / area};
    }
    return total;
  }

  template <class L, class P>
  void cover(Coverage<L>& sum, int view, const CapsuleOutline<L>& own,
             std::span<const Capsule> opposing, const PlacedPose<P>& pose) const {
    const MaskView mask = masks_[view];
    const CapsuleGrid<L> grid(own, options_.rows, options_.columns);
    std::array<L, CapsuleGrid<L>::max_points> values;  // NOLINT(*-member-init): set before use
    const Vec2<L> last{static_cast<S>(mask.width - 1), static_cast<S>(mask.height - 1)};
    for (int i = 0; i < grid.size; ++i) {
      const L x = clamp(grid.x[i], L(0), last.x);
      const L y = clamp(grid.y[i], L(0), last.y);
      const MaskOf<L> seen = own.visible && max(abs(x - grid.x[i]), abs(y - grid.y[i])) < L(S(0.5));
      values[i] = select(seen && nearest_pixel(mask, x, y) > L(0), L(1), L(0));
      sum.area += grid.area[i];
      sum.seen += select(seen, grid.area[i], L(0));
    }
    for (const Capsule& capsule : opposing) {
      const CapsuleOutline<L> other = outline<L>(view, pose, capsule);
      if (!any(own.may_touch(other))) continue;
      const L shared(static_cast<S>(options_.shared_value));
      for (int i = 0; i < grid.size; ++i) {
        values[i] =
            select(other.contains({grid.x[i], grid.y[i]}), min(values[i], shared), values[i]);
      }
    }
    for (int i = 0; i < grid.size; ++i) sum.foreground += values[i] * grid.area[i];
  }

  template <class L>
  [[nodiscard]] CapsuleOutline<L> outline(int view, const Skeleton<S>& skeleton,
                                          const Capsule& capsule, const Vec3<L>& start,
                                          const Vec3<L>& end) const {
    return CapsuleOutline<L>::project(rig_[view], start, skeleton.sites[capsule.start].radius, end,
                                      skeleton.sites[capsule.end].radius);
  }
  template <class L, class P>
  [[nodiscard]] CapsuleOutline<L> outline(int view, const PlacedPose<P>& pose,
                                          const Capsule& capsule) const {
    const auto site = [&](int index) {
      return map(pose.sites[index], [](const P& x) { return L(x); });
    };
    return outline(view, *pose.skeleton, capsule, site(capsule.start), site(capsule.end));
  }

  static constexpr S least_area = S(1e-6);

  Rig<S, Views> rig_;
  OverlapOptions options_;
  Storage<MaskView, Views> masks_;
};

template <std::ranges::range Cameras>
OverlapLikelihood(const Cameras&, const OverlapOptions& = {})
    -> OverlapLikelihood<CameraScalar<Cameras>, view_count<Cameras>>;

}  // namespace hypersample
