// Draws a person's skeleton over an image.
#pragma once

#include <string_view>

#include "hypersample/camera/camera.hpp"
#include "hypersample/io/pixels.hpp"
#include "hypersample/pipeline/detection.hpp"

namespace hypersample::io {

/// Pixels outside the image are passed over.
inline void draw_line(ColourImage& image, const Vec2<float>& from, const Vec2<float>& to,
                      float radius, Rgb colour) {
  const auto within = [](float x, int size) {
    return static_cast<int>(clamp(x, 0.0F, static_cast<float>(size - 1)));
  };
  const Vec2<float> axis = to - from;
  for (int y = within(min(from.y, to.y) - radius, image.height);
       y <= within(max(from.y, to.y) + radius + 1, image.height); ++y) {
    for (int x = within(min(from.x, to.x) - radius, image.width);
         x <= within(max(from.x, to.x) + radius + 1, image.width); ++x) {
      const Vec2<float> offset = cast<float>(Vec2<int>{x, y}) - from;
      const Vec2<float> miss =
          offset - clamp(dot(offset, axis) / dot(axis, axis), 0.0F, 1.0F) * axis;
      if (dot(miss, miss) <= radius * radius)
        image.pixels[static_cast<std::size_t>(y) * image.width + x] = colour;
    }
  }
}

/// The left side is orange, the right blue, and the middle green.
inline void draw_detection(ColourImage& image, const Camera<float>& camera,
                           const Detection& person) {
  static constexpr auto bones =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"Hip", "Neck"},
                                                                    {"Neck", "Head"},
                                                                    {"Head", "Nose"},
                                                                    {"LShoulder", "Neck"},
                                                                    {"LShoulder", "LElbow"},
                                                                    {"LElbow", "LWrist"},
                                                                    {"LHip", "Hip"},
                                                                    {"LHip", "LKnee"},
                                                                    {"LKnee", "LAnkle"},
                                                                    {"LAnkle", "LBigToe"}});
  const HumanBody body = human_body();
  const Skeleton<float> skeleton = body.skeleton();
  const auto draw = [&](int first, int second, Rgb colour) {
    const Vec3<float> from = camera.to_camera(from_eigen(person.joints[first]));
    const Vec3<float> to = camera.to_camera(from_eigen(person.joints[second]));
    if (!camera.faces(from) || !camera.faces(to)) return;
    const float radius = clamp(0.011F * camera.focal.y / norm(from), 1.0F, 20.0F);
    draw_line(image, camera.to_pixel(from), camera.to_pixel(to), radius, colour);
  };
  for (const auto& [from, to] : bones) {
    const int first = skeleton.find_landmark(from);
    const int second = skeleton.find_landmark(to);
    const int mirror = skeleton.landmarks[first].mirror;
    const int other = skeleton.landmarks[second].mirror;
    if (mirror >= 0) draw(mirror, other < 0 ? second : other, {40, 150, 255});
    draw(first, second, mirror < 0 ? Rgb{60, 230, 90} : Rgb{255, 140, 0});
  }
}

}  // namespace hypersample::io
