// Each likelihood's score of one pose, as a first attempt would write it: no lanes, no pruning, and
// a logarithm for every term.
#pragma once

#include <algorithm>
#include <cmath>

#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/heatmaps.hpp"
#include "hypersample/likelihood/overlap.hpp"

namespace bench::plain {

using Placed = hs::PlacedPose<float>;

inline float student(float squared, float freedom, float dimension) {
  return (freedom + dimension) / 2 * std::log(1 + squared / freedom);
}

inline float joints(const Placed& pose, std::span<const Eigen::Vector3f> seen, float deviation) {
  float cost = 0;
  for (int k = 0; k < std::ssize(seen); ++k) {
    cost +=
        student((to_eigen(pose.landmark(k)) - seen[k]).squaredNorm() / hs::square(deviation), 4, 3);
  }
  return -cost;
}

inline float keypoints(const Placed& pose, const hs::KeypointLikelihood<float>::Scorer& frame) {
  float cost = 0;
  for (const auto& view : frame.views) {
    std::array<hs::Vec2<float>, hs::Skeleton<float>::max_groups> groups{};  // as seen, and swapped
    for (int k = 0; k < pose.skeleton->landmark_count(); ++k) {
      const auto cost_at = [&, &sighting = view.sightings[k]](int landmark) {
        return student(
            sighting.precision * sighting.squared_offset(pose.landmark(landmark) - view.origin),
            frame.loss.freedom, 2);
      };
      const hs::Landmark& landmark = pose.skeleton->landmarks[k];
      if (landmark.mirror < 0) {
        cost += cost_at(k);
      } else {
        groups[landmark.group] =
            groups[landmark.group] + hs::Vec2<float>{cost_at(k), cost_at(landmark.mirror)};
      }
    }
    for (const auto& [seen, swapped] : groups)
      cost += seen > swapped + frame.swap_cost ? swapped : seen;
  }
  return -cost;
}

inline float heatmaps(const Placed& pose, std::span<const hs::Camera<float>> cameras,
                      std::span<const hs::Heatmaps> maps, std::span<const int> landmarks) {
  float score = 0;
  for (std::size_t view = 0; view < maps.size(); ++view) {
    for (int c = 0; c < std::ssize(landmarks); ++c) {
      score += std::log(hs::HeatmapOptions{}.floor +
                        maps[view].at(c, cameras[view].project(pose.landmark(landmarks[c]))));
    }
  }
  return score;
}

/// Every point against every capsule. It leaves out the cost of stray limbs.
inline float contour(const Placed& pose, const hs::ContourLikelihood<float>::Scorer& frame) {
  float cost = 0;
  std::array<hs::FlatCapsule<float>, hs::human_size.capsules> flats{};
  for (const hs::ContourView<float>& view : frame.views) {
    std::ranges::transform(pose.skeleton->capsules, flats.begin(), [&](const hs::Capsule& capsule) {
      return hs::FlatCapsule<float>::of(view.plane, *pose.skeleton, capsule,
                                        pose.sites[capsule.start], pose.sites[capsule.end]);
    });
    for (const auto& [position, normal] : view.points) {
      float least = HUGE_VALF;
      float gap = 0;
      for (const auto& flat : flats) {
        const auto contact = flat.touch(position);
        const float rank = contact.gap - frame.normal_cost * dot(contact.outward, normal);
        if (rank < least) gap = contact.gap;
        least = std::min(rank, least);
      }
      const float squared = frame.precision * gap * gap;
      cost += student(squared, frame.loss.freedom, 1) -
              frame.loss.gain() * std::log(1 + squared / frame.clutter);
    }
  }
  return -cost;
}

/// Counts every pixel of every capsule, where the library reads a grid of 18 points. It leaves out
/// the opposing-limb rule.
inline float overlap(const Placed& pose, const hs::Camera<float>& camera,
                     const hs::MaskView& mask) {
  float score = 0;
  for (int part = 0; part < pose.skeleton->part_count(); ++part) {
    float area = 1e-6F;
    float covered = 0;
    for (const auto& capsule : pose.skeleton->capsules_of(part)) {
      const auto outline = hs::CapsuleOutline<float>::project(
          camera, pose.sites[capsule.start], pose.skeleton->sites[capsule.start].radius,
          pose.sites[capsule.end], pose.skeleton->sites[capsule.end].radius);
      const hs::Vec2<float> half = outline.length / 2 * outline.axis;
      const float radius = std::max(outline.start_radius, outline.end_radius) + 2;
      const auto middle = hs::cast<int>(outline.start + half);
      const auto reach = map(half, [&](float x) { return static_cast<int>(std::abs(x) + radius); });
      for (int y = middle.y - reach.y; y <= middle.y + reach.y; ++y) {
        for (int x = middle.x - reach.x; x <= middle.x + reach.x; ++x) {
          if (!outline.contains(hs::cast<float>(hs::Vec2<int>{x, y}))) continue;
          ++area;
          if (mask.contains(x, y) && mask(x, y) != 0) ++covered;
        }
      }
    }
    score += static_cast<float>(hs::OverlapOptions{}.sharpness) * (covered / area - 1);
  }
  return score;
}

}  // namespace bench::plain
