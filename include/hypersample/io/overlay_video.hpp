// A video of a scene's stick figures over what each camera saw, with the cameras tiled.
#pragma once

#include <stb_easy_font.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "hypersample/io/detail/video/writer.hpp"
#include "hypersample/io/keypoint_table.hpp"
#include "hypersample/io/overlay.hpp"
#include "hypersample/io/report_scene.hpp"

namespace hypersample::io {

/// One frame, with an element per camera or none at all. Images cover masks.
struct Footage {
  std::span<const ImageView<Rgb>> images{};
  std::span<const MaskView> masks{};
  std::span<const std::vector<float>> keypoints{};
};

namespace detail {

/// Each pixel of `tile` is the mean of those of `image` behind it.
template <class Pixel, class Colour>
void shrink(const ImageView<Pixel>& image, ColourImage& tile, Colour colour) {
  const auto edges = [](int from, int to) {
    std::vector<int> all(to + 1);
    for (int i = 0; i <= to; ++i) all[i] = static_cast<int>(std::int64_t{i} * from / to);
    return all;
  };
  const std::vector<int> xs = edges(image.width, tile.width);
  const std::vector<int> ys = edges(image.height, tile.height);
  for (int j = 0; j < tile.height; ++j) {
    for (int i = 0; i < tile.width; ++i) {
      Vec3<int> sum;
      int count = 0;
      for (int y = ys[j]; y < std::max(ys[j + 1], ys[j] + 1); ++y) {
        for (int x = xs[i]; x < std::max(xs[i + 1], xs[i] + 1); ++x, ++count) {
          const Rgb pixel = colour(image(x, y));
          sum = sum + Vec3<int>{pixel[0], pixel[1], pixel[2]};
        }
      }
      const auto mean = [&](int total) {
        return static_cast<std::uint8_t>(total / std::max(count, 1));
      };
      tile.pixels[j * tile.width + i] = {mean(sum.x), mean(sum.y), mean(sum.z)};
    }
  }
}

/// White on a shadow. The font has ASCII only.
inline void draw_text(ColourImage& image, const Vec2<float>& corner, std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  std::vector<std::array<float, 16>> boxes(16 * text.size());  // four corners of x, y, z, colour
  boxes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, boxes.data(),
                                   static_cast<int>(boxes.size() * sizeof(boxes[0]))));
  for (const bool shadow : {true, false}) {
    for (const auto& box : boxes) {
      draw_line(image, corner + Vec2<float>{2 * box[0] + 0.5F, 2 * box[1] + 0.5F},
                corner + Vec2<float>{2 * box[8] - 1.5F, 2 * box[9] - 1.49F}, shadow ? 2.2F : 0.9F,
                shadow ? Rgb{} : Rgb{255, 255, 255});
    }
  }
}

}  // namespace detail

/// At most 1920 pixels each way. No image is enlarged.
class OverlayVideo {
 public:
  /// `scene` must outlive the video, and may be filled later.
  OverlayVideo(const Path& path, const Scene& scene)
      : scene_(&scene),
        columns_(static_cast<int>(std::ceil(std::sqrt(scene.cameras.size())))),
        rows_((static_cast<int>(scene.cameras.size()) + columns_ - 1) / columns_),
        cell_(cell_size()),
        writer_(path, columns_ * cell_.x, rows_ * cell_.y, scene.fps) {
    resize(whole_, columns_ * cell_.x, rows_ * cell_.y, path);
  }

  /// Appends a picture of `frame`.
  void write(int frame, const Footage& footage = {}) {
    for (int view = 0; view < std::ssize(scene_->cameras); ++view) {
      draw_tile(frame, view, footage);
      const int left = view % columns_ * cell_.x + (cell_.x - tile_.width) / 2;
      const int top = view / columns_ * cell_.y + (cell_.y - tile_.height) / 2;
      for (int y = 0; y < tile_.height; ++y) {
        std::copy_n(tile_.view().row(y), tile_.width,
                    &whole_.pixels[(top + y) * whole_.width + left]);
      }
    }
    writer_.write(whole_);
  }

  /// The caller commits the file.
  OutputFile& finish() { return writer_.finish(); }

 private:
  static constexpr int longest_side = 1920;
  static constexpr Rgb backdrop{22, 27, 36}, silhouette{84, 94, 112};

  [[nodiscard]] Vec2<int> size_of(const Camera<float>& camera) const {
    const int width = longest_side / columns_ / 2 * 2;
    const int height = longest_side / rows_ / 2 * 2;
    const double scale = std::min({1.0, 1.0 * width / camera.width, 1.0 * height / camera.height});
    const auto side = [&](int full) {
      return std::max(1, static_cast<int>(std::lround(scale * full)));
    };
    return {side(camera.width), side(camera.height)};
  }

  [[nodiscard]] Vec2<int> cell_size() const {
    Vec2<int> cell;
    for (const Camera<float>& camera : scene_->cameras) {
      const Vec2<int> size = size_of(camera);
      cell = {std::max(cell.x, size.x + size.x % 2), std::max(cell.y, size.y + size.y % 2)};
    }
    return cell;
  }

  void draw_tile(int frame, int view, const Footage& footage) {
    const Camera<float>& camera = scene_->cameras[view];
    const Vec2<int> size = size_of(camera);
    resize(tile_, size.x, size.y, {});
    zoom_ = static_cast<float>(size.x) / static_cast<float>(camera.width);
    if (view < std::ssize(footage.images) && !footage.images[view].empty()) {
      detail::shrink(footage.images[view], tile_, std::identity{});
    } else if (view < std::ssize(footage.masks) && !footage.masks[view].empty()) {
      detail::shrink(footage.masks[view], tile_,
                     [](std::uint8_t value) { return value != 0 ? silhouette : backdrop; });
    } else {
      std::ranges::fill(tile_.pixels, backdrop);
    }
    Status best = Status::lost;
    for (const auto& [person, figures] : scene_->people) {
      const auto figure = figures.find(frame);
      if (figure == figures.end() || figure->second.status == Status::lost) continue;
      best = std::min(best, figure->second.status);
      draw_figure(camera, figure->second, person);
    }
    if (view < std::ssize(footage.keypoints)) {
      for_each_keypoint(footage.keypoints[view], [&](const Vec2<float>& pixel) {
        const Vec2<float> at = in_tile(pixel);
        draw_line(tile_, at, at + Vec2<float>{0.1F, 0}, 1.8F, {255, 255, 255});
      });
    }
    std::string label = scene_->camera_names.at(view);
    if (view == 0) label += joined("  frame ", frame, "  ", to_string(best));
    detail::draw_text(tile_, {8, 8}, label);
  }

  void draw_figure(const Camera<float>& camera, const Scene::Figure& figure, int person) {
    static constexpr std::array<Rgb, 3> colours{{{60, 230, 90}, {255, 140, 0}, {40, 150, 255}}};
    std::optional<Vec2<float>> top;
    for (const Bone& bone : scene_->bones) {
      const auto from = project(camera, figure.joints[bone.from]);
      const auto to = project(camera, figure.joints[bone.to]);
      if (!from || !to) continue;
      draw_line(tile_, *from, *to, figure.status == Status::tracked ? 1.8F : 0.8F,
                colours.at(static_cast<std::size_t>(bone.side)));
      if (!top || to->y < top->y) top = to;
    }
    if (top && scene_->people.size() > 1)
      detail::draw_text(tile_, *top - Vec2<float>{5, 24}, std::to_string(person));
  }

  /// Nothing behind the camera, nor so far aside that the lens model folds it back.
  [[nodiscard]] std::optional<Vec2<float>> project(const Camera<float>& camera,
                                                   const Eigen::Vector3f& joint) const {
    const Vec3<float> point = camera.to_camera(from_eigen(joint));
    if (!camera.faces(point)) return std::nullopt;
    const Vec2<float> pixel = camera.to_pixel(point);
    const Vec3<float> back = camera.rotation * camera.ray(pixel).direction;
    return dot(back, point) > 0.99F * norm(point) ? std::optional(in_tile(pixel)) : std::nullopt;
  }

  [[nodiscard]] Vec2<float> in_tile(const Vec2<float>& pixel) const {
    return zoom_ * pixel + Vec2<float>{(zoom_ - 1) / 2, (zoom_ - 1) / 2};
  }

  const Scene* scene_;
  int columns_, rows_;
  Vec2<int> cell_;
  VideoWriter writer_;
  ColourImage whole_, tile_;
  float zoom_ = 1;
};

}  // namespace hypersample::io
