// Where the people in a frame of masks roughly are, and how large.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/detail/blobs.hpp"
#include "hypersample/likelihood/masks.hpp"
#include "hypersample/multiview/matcher.hpp"

namespace hypersample {

/// A blob as seen from its camera. Angles are in radians, so no unit of length is assumed.
struct BlobBearing : SightLine<float> {
  /// Of a generic person's silhouette, in metres: the root of its area, and its spread if standing.
  static constexpr float usual_side = 0.7F, usual_spread = 0.46F;

  float side = 0;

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

/// It keeps its buffers.
class BlobGrouper {
 public:
  /// Groups of several views, the most prominent first. If there are none, each blob alone.
  template <MaskRange Masks>
  std::span<const BlobGroup> operator()(const Rig<float>& rig, const Masks& masks) {
    blobs_.resize(most_per_view * rig.size());
    groups_.clear();
    groups_.reserve(blobs_.size());
    matcher_.reserve(rig.size(), most_per_view, 0);
    matcher_.begin(rig.size());
    for (int view = 0; view < rig.size(); ++view) add_blobs(rig[view], view, masks[view]);
    for (const auto& match : matcher_.group(agreement)) add_group(match, rig.size());
    if (!groups_.empty()) return groups_;
    for (const Outline& own : blobs_) {
      if (own.blob.side > 0) groups_.emplace_back().members.push_back(own.blob);
    }
    return groups_;
  }

  /// The result of the last call.
  [[nodiscard]] std::span<const BlobGroup> groups() const { return groups_; }

 private:
  static constexpr int most_per_view = 8;

  /// A figure without keypoints.
  struct Outline : Figure<float> {
    BlobBearing blob;
  };

  /// A silhouette's centre is no fixed point of the body, so it may miss the first two's by most of
  /// its spread; but its size must fit too.
  static Agreement<float> agreement(std::span<const Figure<float>* const> figures) {
    const auto blob = [&](std::size_t n) -> auto& {
      return static_cast<const Outline*>(figures[n])->blob;
    };
    const Vec3<float> centre =
        Meeting<float>(std::array<SightLine<float>, 2>{blob(0), blob(1)}).point;
    const float size = (blob(0).size_at(centre) + blob(1).size_at(centre)) / 2;
    float share = 0;  // of the tolerance
    for (std::size_t n = figures.size() == 2 ? 0 : 2; n < figures.size(); ++n) {
      const float angle = norm(normalised(centre - blob(n).origin) - blob(n).direction);
      const float ratio = abs(std::log(blob(n).size_at(centre) / size));
      share = max(share, max(angle / (0.7F * blob(n).spread), ratio / 0.6F));
    }
    return {share * Matcher<float>::tolerance(figures.size()), blob(figures.size() - 1).side};
  }

  void add_blobs(const Camera<float>& camera, int view, const MaskView& mask) {
    const std::span<Outline> own = std::span(blobs_).subspan(view * most_per_view, most_per_view);
    const std::span<const Blob> found = finder_(mask);
    for (std::size_t i = 0; i < own.size(); ++i) {
      own[i].blob = i < found.size() ? bearing_of(camera, view, found[i]) : BlobBearing{};
      own[i].bearing = {own[i].blob.direction, own[i].blob.spread};
      matcher_.add(view, own[i].blob.side > 0 ? &own[i] : nullptr);
    }
  }

  /// Without a side if the lens has no ray there.
  static BlobBearing bearing_of(const Camera<float>& camera, int view, const Blob& blob) {
    const PixelRay<float> ray = camera.ray(blob.centre);
    const PixelRay<float> next = camera.ray(blob.centre + Vec2<float>{0, 4});
    if (!ray.valid || !next.valid) return {};
    const Vec3<float> direction = normalised(ray.direction);
    const float pixel = norm(normalised(next.direction) - direction) / 4;
    return {{{direction}, camera.position(), pixel * blob.spread, view},
            pixel * std::sqrt(blob.area)};
  }

  void add_group(const Matcher<float>::Match& match, int views) {
    BlobGroup& group = groups_.emplace_back();
    Storage<SightLine<float>, 32> lines;
    for (int view = 0; view < views && !lines.full(); ++view) {
      const int person = matcher_.pick(match, view);
      if (person < 0) continue;
      group.members.push_back(blobs_[view * most_per_view + person].blob);
      lines.push_back(group.members.back());
    }
    group.centre = Meeting<float>(lines).point;
    group.size = 0;
    for (const BlobBearing& blob : group.members) group.size += blob.size_at(group.centre);
    group.size /= static_cast<float>(group.members.size());
  }

  BlobFinder finder_;
  Matcher<float> matcher_;
  std::vector<Outline> blobs_;  // `most_per_view` places for each view
  std::vector<BlobGroup> groups_;
};

}  // namespace hypersample
