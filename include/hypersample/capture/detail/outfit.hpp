// The colours of a person's clothes, by which a view tells them from somebody who steps in front.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "hypersample/image/pose_network.hpp"

namespace hypersample::detail {

class Outfit {
 public:
  Outfit() = default;

  /// Left and right count together.
  Outfit(const KeypointLayout& layout, const Sight& sight, const ImageView<Rgb>& image) {
    for (std::size_t zone = 0; zone < zones.size(); ++zone) {
      std::vector<Rgb> pixels;
      for (const auto& [from, to] : zones[zone].lines) {
        const int a = layout.find(from);
        const int b = layout.find(to);
        if (a < 0 || b < 0) continue;
        sample(&sight.keypoints[3 * a], &sight.keypoints[3 * b], zones[zone].start, image, pixels);
      }
      if (pixels.empty()) continue;
      colours_[zone] = map(Vec3<int>{0, 1, 2}, [&](int channel) {
        const auto middle = pixels.begin() + std::ssize(pixels) / 2;
        std::ranges::nth_element(pixels, middle, {}, [&](const Rgb& own) { return own[channel]; });
        return std::sqrt(static_cast<float>((*middle)[channel]) / 128);
      });
    }
  }

  /// The mean over the zones that both show; 0 if there is none. The light on the whole person may
  /// have changed, as it does in a shadow.
  [[nodiscard]] float distance(const Outfit& other) const {
    const auto mean = [&](auto term) {
      float sum = 0;
      float count = 0;
      for (std::size_t zone = 0; zone < zones.size(); ++zone) {
        const auto& own = colours_[zone];
        const auto& theirs = other.colours_[zone];
        if (own && theirs) sum += term(*own, *theirs), ++count;
      }
      return sum / max(count, 1.0F);
    };
    const float lit = mean([](auto& own, auto& /*theirs*/) { return norm(own); });
    const float was = mean([](auto& /*own*/, auto& theirs) { return norm(theirs); });
    const float gain = std::clamp(was / max(lit, 1e-3F), 0.8F, 1.25F);
    return mean([&](auto& own, auto& theirs) { return norm(gain * own - theirs); });
  }

  void move_towards(const Outfit& other, float share) {
    for (std::size_t zone = 0; zone < zones.size(); ++zone) {
      auto& own = colours_[zone];
      if (const auto& theirs = other.colours_[zone]) {
        own = own ? *own + share * (*theirs - *own) : *theirs;
      }
    }
  }

 private:
  struct Zone {
    std::array<std::array<std::string_view, 2>, 2> lines;
    float start;  // along them, of a stretch of 0.4
  };
  static constexpr auto zones =
      std::to_array<Zone>({{{{{"LShoulder", "RHip"}, {"RShoulder", "LHip"}}}, 0.05F},
                           {{{{"LShoulder", "RHip"}, {"RShoulder", "LHip"}}}, 0.45F},
                           {{{{"LShoulder", "LElbow"}, {"RShoulder", "RElbow"}}}, 0.3F},
                           {{{{"LHip", "LKnee"}, {"RHip", "RKnee"}}}, 0.3F},
                           {{{{"LKnee", "LAnkle"}, {"RKnee", "RAnkle"}}}, 0.2F}});

  static void sample(const float* from, const float* to, float start, const ImageView<Rgb>& image,
                     std::vector<Rgb>& pixels) {
    constexpr int count = 12;
    for (int k = 0; k < count && from[2] > 0 && to[2] > 0; ++k) {
      const float share = start + 0.4F * static_cast<float>(k) / count;
      const Vec2<int> at = cast<int>(
          Vec2<float>{std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share)});
      if (image.contains(at.x, at.y)) pixels.push_back(image(at.x, at.y));
    }
  }

  std::array<std::optional<Vec3<float>>, zones.size()> colours_;
};

/// Knows one view's subject from look to look. Colours change as a person turns, and places as they
/// jump; when both change at once, it is somebody else.
class Acquaintance {
 public:
  /// `expected` is where the last look puts the subject now; it is not valid if that saw nobody.
  [[nodiscard]] bool is_stranger(const Outfit& outfit, const Region& region, const Region& expected,
                                 double time) const {
    constexpr double patience = 3;  // seconds, after which the light or the clothes may be others
    constexpr double least_looks = 8;
    constexpr float least_change = 0.12F;
    const bool moved = leaps(region, expected) || time - leapt_ < 0.25;
    return moved && looks_ >= least_looks && time - seen_ < patience &&
           outfit.distance(outfit_) > max(least_change, 3 * usual_change_);
  }

  void remember(const Outfit& outfit, const Region& region, const Region& expected, double time) {
    constexpr double memory = 2;  // seconds
    if (leaps(region, expected)) leapt_ = time;
    const auto share = static_cast<float>(std::clamp((time - seen_) / memory, 1.0 / ++looks_, 1.0));
    usual_change_ = std::lerp(usual_change_, share < 1 ? outfit.distance(outfit_) : 0, share);
    outfit_.move_towards(outfit, share);
    seen_ = time;
  }

 private:
  /// By 7 cm, or a tenth of the size.
  static bool leaps(const Region& region, const Region& expected) {
    return !expected.valid() || region.distance(expected) > 0.03F ||
           abs(std::log(region.side / expected.side)) > 0.1F;
  }

  Outfit outfit_;
  float usual_change_ = 0;
  double seen_ = -INFINITY, leapt_ = -INFINITY, looks_ = 0;
};

}  // namespace hypersample::detail
