// The vertical and the floor of any world, from how people stand and where they put their feet.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/camera/camera.hpp"
#include "hypersample/capture/detail/footprints.hpp"

namespace hypersample {

struct Floor {
  Vec3<double> up{0, 0, 1};       ///< unit
  std::optional<double> level{};  ///< along `up`, in the joints' unit; empty if no feet were seen
};

/// Three witnesses, of which any may be wrong: over time a body is balanced above its feet, planted
/// feet lie in a level plane, and an edge of each camera's image is level. Lengths may be in any
/// unit. It keeps 32 bytes per pose.
class FloorFinder {
 public:
  FloorFinder() = default;
  /// For poses that are rougher than several cameras': the error of a foot's height, in legs.
  explicit FloorFinder(double foot_noise) : feet_(foot_noise) {}

  /// Optional.
  template <class S>
  void add_camera(const Camera<S>& camera) {
    cameras_.push_back(cast<double>(camera.rotation));
  }

  /// `joints` has a position for each landmark, NaN if unknown; `time` is in seconds. Only a
  /// person's shoulders, hips, knees and ankles count.
  template <class S, class Joints>
  void add_pose(const Skeleton<S>& skeleton, const Joints& joints, double time) {
    const auto at = [&](std::string_view side, std::string_view name) -> Vec3<double> {
      const int k = skeleton.find_landmark(Name(side, name).view());
      if (k < 0) return {std::numeric_limits<double>::quiet_NaN(), 0, 0};
      return AnyVec3<double>(joints[k]);
    };
    const auto middle = [&](std::string_view name) {
      return 0.5 * (at("L", name) + at("R", name));
    };
    const Vec3<double> hips = middle("Hip");
    const Vec3<double> knees = middle("Knee");
    const Vec3<double> ankles = middle("Ankle");
    const Vec3<double> trunk = middle("Shoulder") - hips;
    if (!std::isnormal(norm(trunk))) return;
    const double leg = norm(hips - knees) + norm(knees - ankles);
    if (!std::isnormal(leg)) return add_lean(trunk, 0.25);
    // The more a body is folded, the likelier that it rests on something other than its feet.
    const double fold = norm(normalised(trunk) - normalised(hips - knees));
    constexpr double usual_lean = 0.06;  // rad: people's weight is ahead of their ankles
    const Vec3<double> rise = hips + trunk - ankles;
    const Vec3<double> ahead = cross(normalised(at("L", "Hip") - at("R", "Hip")), rise);
    add_lean(rise - usual_lean * ahead, 0.04 + 0.25 * fold);
    feet_.add(time, at("L", "Ankle"), at("R", "Ankle"), leg);
  }

  /// Empty without a person. If the world may have been laid out along `axis`, that is the answer
  /// unless the witnesses together speak clearly against it: a ramp or a leaning person does not.
  [[nodiscard]] std::optional<Floor> floor(const std::optional<Vec3<double>>& axis = {}) const {
    if (!(norm(lean_) > 0)) return std::nullopt;
    const Vec3<double> lean = normalised(lean_);
    const Sym3<double> balance = (norm(lean_) / poses_) * detail::across(lean);
    const auto plane = feet_.plane(lean, balance);
    const auto witnesses = [&](const Vec3<double>& up) {
      std::vector<Witness> all{{balance, 2}, {plane.second, 2}};
      for (const Mat3<double>& camera : cameras_) all.push_back(level_edge(camera, up));
      return all;
    };
    const auto cost = [&](const Vec3<double>& up) {
      double sum = 0;
      for (const Witness& witness : witnesses(up)) sum += witness.cost(up);
      return sum;
    };
    // Each witness gets a start of its own, as the others may be far off. Most images are upright.
    Sym3<double> edges = balance;
    for (const Mat3<double>& camera : cameras_)
      edges += level_edge(camera, transposed(camera).y).form;
    std::array found{lean, plane.first, detail::least_direction(edges, lean)};
    for (Vec3<double>& up : found) {
      for (int iteration = 0; iteration < 20; ++iteration) {
        Sym3<double> sum;
        for (const Witness& witness : witnesses(up)) sum += witness.weight(up) * witness.form;
        up = detail::least_direction(sum, up);
      }
    }
    Vec3<double> up = std::ranges::min(found, {}, cost);
    constexpr double odds_of_axis = 8;  // a logarithm: one direction against all others
    if (axis && dot(*axis, up) > 0 && cost(*axis) < cost(up) + odds_of_axis) up = *axis;
    return Floor{up, feet_.level(up)};
  }

 private:
  /// Cauchy's density on the squared deviations `up' form up`.
  struct Witness {
    Sym3<double> form;
    double dimensions;

    [[nodiscard]] double cost(const Vec3<double>& up) const {
      return (1 + dimensions) / 2 * std::log1p(dot(up, form * up));
    }
    [[nodiscard]] double weight(const Vec3<double>& up) const {
      return (1 + dimensions) / (1 + dot(up, form * up));
    }
  };

  static Witness level_edge(const Mat3<double>& rotation, const Vec3<double>& up) {
    constexpr double usual_roll = 0.05;  // rad
    const Mat3<double> axes = transposed(rotation);
    const Vec3<double> edge = abs(dot(axes.x, up)) < abs(dot(axes.y, up)) ? axes.x : axes.y;
    return {Sym3<double>::outer((1 / square(usual_roll)) * edge, edge), 1};
  }

  /// A person's lean lasts, so more poses do not make it surer. `deviation` is in radians.
  void add_lean(const Vec3<double>& direction, double deviation) {
    const Vec3<double> weighted = (1 / square(deviation)) * normalised(direction);
    if (!std::isfinite(norm(weighted))) return;
    lean_ += weighted;
    ++poses_;
  }

  std::vector<Mat3<double>> cameras_;
  detail::Footprints feet_{0.02};
  Vec3<double> lean_;
  double poses_ = 0;
};

}  // namespace hypersample
