// Cuts the detector's training examples out of labelled images: hits, near misses and background.
#pragma once

#include <limits>

#include "hypersample/body/detail/size.hpp"
#include "hypersample/image/basic_image.hpp"
#include "hypersample/learn/detail/detector/examples.hpp"
#include "hypersample/learn/labelled_image.hpp"
#include "hypersample/likelihood/detector_model.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

/// A worker's own copy of a labelled image, which stays valid while other workers read theirs.
struct TrainingImage {
  LabelledImage labelled;
  BasicImage<Rgb> pixels;
  GradientPyramid pyramid;

  void keep(LabelledImage read) {
    labelled = std::move(read);
    pixels.assign(labelled.image);
    labelled.image = pixels.view();
  }
};

/// What follows from a person's joints.
struct PersonLabel {
  Vec3<float> hips;
  float size = 1;
  float heading = 0;  ///< see `heading_seen`
  Patch patch;

  /// Empty if the person is not in the image, or the joints are too few.
  static std::optional<PersonLabel> of(const Skeleton<float>& skeleton,
                                       const LabelledImage& labelled) {
    if (labelled.image.empty() || std::ssize(labelled.joints) != skeleton.landmark_count())
      return {};
    const LandmarkCloud<float> cloud{labelled.joints};
    const auto at = [&](std::string_view name) { return cloud[skeleton.find_landmark(name)]; };
    const Vec3<float> left = at("LHip") - at("RHip") + at("LShoulder") - at("RShoulder");
    const Vec3<float> hips = 0.5F * (at("LHip") + at("RHip"));
    Kinematics<float> kinematics;
    const auto size =
        relative_size(kinematics.place(skeleton, Pose<float>::typical(skeleton)), cloud);
    const Camera<float>& camera = labelled.camera;
    if (!size || !std::isfinite(norm(left)) || !camera.faces(camera.to_camera(hips))) return {};
    const Patch patch = upright_patch(camera, hips, labelled.ground.up, *size);
    const auto pixel =
        map(patch.centre, [](float x) { return static_cast<int>(clamp(x, -1.0F, 1e6F)); });
    if (!labelled.image.contains(pixel.x, pixel.y)) return {};
    return PersonLabel{hips, *size,
                       heading_seen(left, camera.position() - hips, labelled.ground.up), patch};
  }
};

struct DetectorExamples {
  Examples scanner{scan_features, 1};
  Examples locator{person_features, 4};  ///< targets as its outputs
  Examples poser{person_features,
                 1 + DetectorModel::pose_outputs};  ///< the heading, then landmarks
  std::vector<Examples> parts{part_kinds.size(), Examples(part_features, 1)};

  void append(const DetectorExamples& other) {
    scanner.append(other.scanner);
    locator.append(other.locator);
    poser.append(other.poser);
    for (std::size_t kind = 0; kind < parts.size(); ++kind) parts[kind].append(other.parts[kind]);
  }
};

/// Cuts one image's examples.
struct ExampleCutter {
  const Skeleton<float>& skeleton;
  const GradientPyramid& pyramid;
  const LabelledImage& labelled;
  const PersonLabel& label;
  Random& random;
  DetectorExamples& examples;

  /// With `miner`, the background is what that scanner takes most for people.
  void operator()(const Network* miner) {
    for (int k = 0; k < 6; ++k) add_pose();
    for (int k = 0; k < 3; ++k) add_window(jittered(0.065F, 0.07F));
    add_window(jittered(0.4F, 0.1F));
    add_window(jittered(0.2F, 0.55F));
    for (int k = 0; k < 4; ++k) add_window(background(miner));
    for (int kind = 0; kind < std::ssize(part_kinds); ++kind) {
      const auto left = true_segment(kind, "L");
      const auto right = true_segment(kind, "R");
      if (!left || !right) continue;
      add_part(kind, *left, *right);
      if (part_kinds[kind].paired) add_part(kind, *right, *left);
    }
  }

 private:
  Vec2<float> normal2() { return {random.normal<float>(), random.normal<float>()}; }
  static float length(const Vec2<float>& v) { return std::sqrt(dot(v, v)); }
  static Vec2<float> turned(const Vec2<float>& v, float angle) {
    return std::cos(angle) * v + std::sin(angle) * Vec2<float>{-v.y, v.x};
  }

  Patch jittered(float shift, float growth) {
    return {label.patch.to_pixel(shift * normal2()),
            turned(label.patch.up, 0.03F * random.normal<float>()),
            label.patch.scale * std::exp(growth * random.normal<float>()), random.below(2) == 0};
  }

  /// Below 1 the window is on the person; above 1.7 it is clearly not.
  static float miss(const Patch& window, const Patch& person) {
    return std::hypot(length(person.from_pixel(window.centre)) / 0.19F,
                      std::log(window.scale / person.scale) / 0.2F);
  }

  Patch background(const Network* miner) {
    Patch best = label.patch;
    float best_score = std::numeric_limits<float>::lowest();
    for (int tries = miner != nullptr ? 80 : 1; tries > 0; --tries) {
      Patch patch = jittered(0, 0.4F);
      patch.scale *= 0.8F;
      patch.centre = cast<float>(
          Vec2<int>{random.below(labelled.image.width), random.below(labelled.image.height)});
      if (miss(patch, label.patch) < 3) continue;
      const float score =
          miner != nullptr ? (*miner)(describe_person<scan_features>(pyramid, patch))[0] : 0;
      if (score > best_score) best = patch;
      best_score = max(score, best_score);
    }
    return best;
  }

  void add_window(const Patch& window) {
    const float off = miss(window, label.patch);
    if (off > 1 && off < 1.7F) return;
    const auto features = describe_person<person_features>(pyramid, window);
    constexpr float unit = DetectorModel::locator_unit;
    const Vec2<float> offset = (1 / unit) * window.from_pixel(label.patch.centre);
    const std::array<float, 4> targets{off <= 1 ? 1.0F : 0.0F, offset.x, offset.y,
                                       std::log(label.patch.scale / window.scale) / unit};
    examples.locator.add(features, targets);
    examples.scanner.add(std::span(features).first(scan_features), std::span(targets).first(1));
  }

  void add_pose() {
    const Patch window = jittered(0.028F, 0.04F);
    const Vec3<float> away = normalised(label.hips - labelled.camera.position());
    std::vector targets{window.mirrored ? -label.heading : label.heading};
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const int mirror = skeleton.landmarks[k].mirror;
      const Vec3<float> joint =
          from_eigen(labelled.joints[window.mirrored && mirror >= 0 ? mirror : k]);
      const Vec2<float> own = window.from_pixel(labelled.camera.project(joint));
      targets.insert(targets.end(), {own.x, own.y, dot(joint - label.hips, away) / label.size});
    }
    examples.poser.add(describe_person<person_features>(pyramid, window), targets);
  }

  [[nodiscard]] std::optional<PartSegment> true_segment(int kind, std::string_view side) const {
    const auto ends = part_kinds[kind].ends(skeleton, side);
    const Vec3<float> from = from_eigen(labelled.joints[ends[0]]);
    const Vec3<float> to = from_eigen(labelled.joints[ends[1]]);
    if (!std::isfinite(norm(from + to))) return std::nullopt;
    return PartSegment{labelled.camera.project(from), labelled.camera.project(to),
                       label.size * pixels_per_metre(labelled.camera, from)};
  }

  /// One hit and three misses, which are where a search would try the part.
  void add_part(int kind, const PartSegment& own, const PartSegment& other) {
    const auto apart = [&](const PartSegment& a, const PartSegment& b) {
      return max(length(a.from - b.from), length(a.to - b.to)) / own.scale;
    };
    for (const float spread : {0.0F, 0.3F, 0.6F, 1.2F}) {
      const bool hit = spread == 0;
      PartSegment tried = own;
      for (int tries = 0; tries < 20; ++tries) {
        const float shift = hit ? 0.012F : (part_kinds[kind].paired ? 0.12F : 0.3F) * spread;
        tried.from = own.from + shift * own.scale * normal2();
        const float stretch = std::exp((0.03F + 0.2F * min(spread, 0.6F)) * random.normal<float>());
        tried.to = tried.from +
                   stretch * turned(own.to - own.from, (spread + 0.04F) * random.normal<float>());
        if (hit || min(apart(tried, own), apart(tried, other)) > 0.075F) break;
      }
      std::array<float, part_features> features{};
      tried.grid(pyramid, kind, random.below(2) == 0).describe(features.data());
      examples.parts[kind].add(features, std::array{hit ? 1.0F : 0.0F});
    }
  }
};

}  // namespace hypersample
