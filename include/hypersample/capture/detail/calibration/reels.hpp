// Every camera's film and lanes, in each of the ways in which its sides may be meant.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/detail/calibration/lanes.hpp"

namespace hypersample::detail::calibration {

/// Of a lens of which only the image's size is known. Wider formats show more at the sides, so the
/// shorter side tells most: phones, webcams and laboratory cameras span about 40 degrees across it.
inline double usual_focal(const Camera<double>& camera) {
  return 1.4 * std::min(camera.width, camera.height);
}

/// Of the logarithm of a focal length about the usual one.
inline constexpr double focal_spread = 0.3;

/// At the origin, looking along +z.
inline Camera<double> first_lens(Camera<double> lens, bool known) {
  lens.rotation = Mat3<double>::identity();
  lens.translation = {};
  if (known) return lens;
  return Camera<double>::looking_at({0, 0, 0}, {0, 0, 1}, {0, -1, 0}, lens.width, lens.height,
                                    usual_focal(lens));
}

/// A detector may take left for right throughout, and a phone's front camera mirrors its video.
enum class Reading : std::uint8_t { plain, swapped, mirrored };

/// What a score is multiplied by, if it needs that reading.
inline double odds_of(Reading reading) {
  return std::array{1.0, 0.8, 0.7}[static_cast<int>(reading)];
}

struct Reel {
  int view = 0;
  Reading reading = Reading::plain;
  Camera<double> lens;
  bool known_lens = false;
  Film film;
  std::vector<Lane> lanes;
};

/// A reel stays where it is for as long as this lives.
class Reels {
 public:
  Reels(std::span<const Camera<double>> cameras, bool known_lenses, const KeypointFootage& footage,
        const SketchReader& reader) {
    for (const Camera<double>& camera : cameras) {
      const Camera<double> lens = first_lens(camera, known_lenses);
      Reel plain{size(), Reading::plain, lens, known_lenses, Film(footage, size(), reader), {}};
      plain.lanes = lift_lanes(plain.film, lens);
      reels_.emplace_back()[0] = std::move(plain);
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(reels_.size()); }

  const Reel& operator()(int view, Reading reading = Reading::plain) {
    std::optional<Reel>& own = reels_[view][static_cast<int>(reading)];
    if (own) return *own;
    Reel& other = own.emplace((*this)(view));
    other.reading = reading;
    const auto middle = static_cast<float>(other.lens.width - 1) / 2;
    other.film.swap_sides(reading == Reading::mirrored ? std::optional(middle) : std::nullopt);
    other.lanes = lift_lanes(other.film, other.lens);
    return other;
  }

 private:
  std::vector<std::array<std::optional<Reel>, 3>> reels_;
};

}  // namespace hypersample::detail::calibration
