// Where the people in a frame of masks roughly are, and how large.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/detail/blobs.hpp"
#include "hypersample/likelihood/masks.hpp"
#include "hypersample/math/detail/cholesky3.hpp"

namespace hypersample {

/// A blob as seen from its camera. Angles are in radians, so no unit of length is assumed.
struct BlobBearing {
  /// Of a generic person's silhouette, in metres: the root of its area, and its spread if standing.
  static constexpr float usual_side = 0.7F, usual_spread = 0.46F;

  int view = 0;
  Vec3<float> origin, direction;
  float side = 0, spread = 0;

  /// The size of a person at `point` who looks like this, relative to a generic one.
  [[nodiscard]] float size_at(const Vec3<float>& point) const {
    return side * norm(point - origin) / usual_side;
  }
};

/// The blobs of one person in one view or several.
struct BlobGroup {
  Storage<BlobBearing, 32> members;
  Vec3<float> centre;  ///< these two only from several views, in the calibration's unit
  float size = 1;
};

namespace detail {

/// The point nearest to the members' rays, and their mean size there.
inline void triangulate(BlobGroup& group) {
  Sym3<float> information = Sym3<float>::isotropic(1e-5F);
  Vec3<float> pull;
  const Vec3<float> origin = group.members[0].origin;
  for (const BlobBearing& blob : group.members) {
    Sym3<float> across = Sym3<float>::isotropic(1);
    across += Sym3<float>::outer(-blob.direction, blob.direction);
    information += across;
    pull += across * (blob.origin - origin);
  }
  group.centre = origin + Cholesky3<float>(information).inverse() * pull;
  group.size = 0;
  for (const BlobBearing& blob : group.members) group.size += blob.size_at(group.centre);
  group.size /= static_cast<float>(group.members.size());
}

/// From 1 if the blob is the group's person, to 0 or less if it cannot be.
inline float agreement(const BlobGroup& group, const BlobBearing& blob) {
  const float angle = norm(normalised(group.centre - blob.origin) - blob.direction);
  return 1 - max(angle / (0.7F * blob.spread),
                 abs(std::log(blob.size_at(group.centre) / group.size)) / 0.6F);
}

/// The group that starts from two blobs, and the area that it explains.
inline float grow(BlobGroup& group, std::span<const BlobBearing> blobs, int views) {
  triangulate(group);
  const BlobGroup pair = std::exchange(group, {});
  float score = 0;
  for (int view = 0; view < views; ++view) {
    const auto fit = [&](const BlobBearing& b) { return b.view == view ? agreement(pair, b) : 0; };
    const BlobBearing& best = *std::ranges::max_element(blobs, {}, fit);
    if (!(fit(best) > 0) || group.members.full()) continue;
    group.members.push_back(best);
    score += fit(best) * best.side;
  }
  if (group.members.size() < 2) return 0;
  triangulate(group);
  return score;
}

}  // namespace detail

/// It keeps its buffers.
class BlobGrouper {
 public:
  /// Groups of several views first, the clearest first. If there are none, each blob alone.
  template <MaskRange Masks>
  std::span<const BlobGroup> operator()(const Rig<float>& rig, const Masks& masks) {
    blobs_.clear();
    blobs_.reserve(most_per_view * rig.size());
    groups_.clear();
    groups_.reserve(most_per_view * rig.size());
    for (int view = 0; view < rig.size(); ++view) add_blobs(rig[view], view, masks[view]);
    while (take_group(rig.size())) {
    }
    if (groups_.empty()) {
      for (const BlobBearing& blob : blobs_) groups_.emplace_back().members.push_back(blob);
    }
    return groups_;
  }

  /// The result of the last call.
  [[nodiscard]] std::span<const BlobGroup> groups() const { return groups_; }

 private:
  static constexpr std::size_t most_per_view = 8;

  void add_blobs(const Camera<float>& camera, int view, const MaskView& mask) {
    const std::span<const Blob> found = finder_(mask);
    for (const Blob& blob : found.first(std::min(found.size(), most_per_view))) {
      const PixelRay<float> ray = camera.ray(blob.centre);
      const PixelRay<float> next = camera.ray(blob.centre + Vec2<float>{0, 4});
      if (!ray.valid || !next.valid) continue;
      const Vec3<float> direction = normalised(ray.direction);
      const float pixel = norm(normalised(next.direction) - direction) / 4;
      blobs_.push_back(
          {view, camera.position(), direction, pixel * std::sqrt(blob.area), pixel * blob.spread});
    }
  }

  bool take_group(int views) {
    BlobGroup best;
    float best_score = 0;
    for (const BlobBearing& a : blobs_) {
      for (const BlobBearing& b : blobs_) {
        if (a.view >= b.view) continue;
        BlobGroup group;
        group.members.push_back(a);
        group.members.push_back(b);
        const float score = detail::grow(group, blobs_, views);
        if (score > best_score) best = group;
        best_score = max(score, best_score);
      }
    }
    if (best.members.empty()) return false;
    for (const BlobBearing& used : best.members) {
      std::erase_if(blobs_, [&](const BlobBearing& blob) {
        return blob.view == used.view && norm(blob.direction - used.direction) == 0;
      });
    }
    groups_.push_back(best);
    return true;
  }

  BlobFinder finder_;
  std::vector<BlobBearing> blobs_;
  std::vector<BlobGroup> groups_;
};

}  // namespace hypersample
