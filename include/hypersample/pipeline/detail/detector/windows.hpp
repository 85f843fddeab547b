// The cascade that finds people in an image: a small classifier on a grid of roots aligned with the
// camera, then a larger one that moves the best of them onto the person and judges them there.
#pragma once

#include <functional>
#include <vector>

#include "hypersample/likelihood/detail/appearance/part_classifiers.hpp"
#include "hypersample/pipeline/detail/detector/modes.hpp"

namespace hypersample {

/// A patch about somebody's hips.
struct PersonWindow {
  Patch patch;
  Vec3<float> hips;  ///< in the world, if the body is of generic size
  float log_odds = 0;
};

struct WindowSearch {
  static constexpr std::size_t most = 150;  ///< windows found

  const DetectorModel* model;
  GradientView view;
  Ground ground;

  /// Replaces `windows`, the surest first. It looks for people from 70 pixels, or an eighth of the
  /// image's shorter side, to a little more than its longer side.
  void find(std::vector<PersonWindow>& windows) const {
    scan(windows);
    thin_out(windows, 0.2F, 0.25F);
    for (PersonWindow& window : windows) settle(window);
    thin_out(windows, 0.25F, 0.5F);
  }

 private:
  static constexpr float hopeless = -6;  // log odds

  /// Empty where the lens has no ray. The log odds start as those of hips at that height.
  [[nodiscard]] std::optional<PersonWindow> window_at(const Vec2<float>& pixel, float scale) const {
    const Camera<float>& camera = *view.camera;
    const PixelRay<float> ray = camera.ray(pixel);
    if (!ray.valid) return std::nullopt;
    const Vec3<float> hips = camera.position() + camera.focal.y / scale * normalised(ray.direction);
    float log_odds = 0;
    if (const auto height = ground.height_of_viewpoint(camera.position())) {
      constexpr float usual = 0.88F;  // metres
      const float off =
          (dot(hips - camera.position(), ground.up) + *height - usual) / (0.1F + 0.06F * *height);
      log_odds = -2 * std::log(1 + off * off / 2);
    }
    return PersonWindow{upright_patch(camera, hips, ground.up), hips, log_odds};
  }

  void scan(std::vector<PersonWindow>& windows) const {
    constexpr float step = 0.13F, growth = 1.17F;  // metres, and from one scale to the next
    constexpr float least_prior = -4.5F;
    const auto size = cast<float>(Vec2<int>{view.camera->width, view.camera->height});
    const float least = max(42.0F, max(min(size.x, size.y) / 14, max(size.x, size.y) / 60));
    windows.clear();
    std::size_t places = 0;
    for (int level = 0;; ++level) {
      const float scale = least * std::pow(growth, static_cast<float>(level));
      if (1.5F * scale > max(size.x, size.y)) return;
      const Vec2<int> cells =
          map(size, [&](float side) { return static_cast<int>(side / (step * scale)); });
      windows.reserve(places += cells.x * cells.y);
      for (int cell = 0; cell < cells.x * cells.y; ++cell) {
        const Vec2<float> place = cast<float>(Vec2<int>{cell % cells.x, cell / cells.x});
        auto window = window_at(step * scale * (place + Vec2<float>{0.5F, 0.5F}), scale);
        if (!window || window->log_odds < least_prior) continue;
        const float seen =
            model->scanner(describe_person<scan_features>(*view.pyramid, window->patch))[0];
        window->log_odds += seen;
        if (seen > hopeless) windows.push_back(*window);
      }
    }
  }

  /// Follows the locator, which sees each window and its mirror image.
  void settle(PersonWindow& window) const {
    constexpr int rounds = 3;
    for (int round = 0; round < rounds; ++round) {
      Patch patch = window.patch;
      Network::Outputs sum = model->locator(describe_person<person_features>(*view.pyramid, patch));
      sum[1] = -sum[1];
      patch.mirrored = true;
      sum += model->locator(describe_person<person_features>(*view.pyramid, patch));
      const auto move = [&](int k) {
        return DetectorModel::locator_unit * clamp(sum[k] / 2, -2.0F, 2.0F);
      };
      const auto next =
          window_at(patch.to_pixel({move(1), move(2)}), patch.scale * std::exp(move(3)));
      window = next.value_or(PersonWindow{window.patch, window.hips, 100 * hopeless});
      window.log_odds += sum[0] / 2;
      if (window.log_odds < 2 * hopeless) return;
    }
  }

  /// Drops a window that is within `reach` metres across and a log scale of `growth` of a better.
  static void thin_out(std::vector<PersonWindow>& windows, float reach, float growth) {
    std::ranges::sort(windows, std::greater{}, &PersonWindow::log_odds);
    keep_distinct(windows, most, [&](const PersonWindow& better, const PersonWindow& window) {
      const Vec2<float> apart = better.patch.from_pixel(window.patch.centre);
      return abs(apart.x) < reach && abs(apart.y) < 2 * reach &&
             abs(std::log(window.patch.scale / better.patch.scale)) < growth;
    });
  }
};

}  // namespace hypersample
