// Somebody on whom the cameras roughly agree at an instant, and each camera's residuals there.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>
#include <span>
#include <vector>

#include "hypersample/capture/detail/diagnosis/scene.hpp"

namespace hypersample::detail {

/// Its points are a body's, with the same sides in every view; or a
/// silhouette's centre, and its tangents with the next two views.
class RigProbe {
 public:
  struct Member {
    int view = 0;
    Outline outline;
    std::vector<Sighting<double>> rays{};  ///< per point, on the camera's own axes
  };

  /// The view whose `turn` it is chooses the person, so that each gets a say. A `doubted` view
  /// joins with its likeliest person, however unlike.
  RigProbe(Scene& scene, int when, int turn, int doubted = -1) : instant(when) {
    std::vector<Outlines> people(scene.size());
    std::vector<int> showing;
    for (const int view : scene.views()) {
      people[view] = scene.people(view, instant);
      if (!people[view].empty()) showing.push_back(view);
    }
    constexpr std::size_t tries = 3;
    for (std::size_t i = 0; i < std::min(showing.size(), tries) && members.empty(); ++i) {
      const int view = showing[(turn + i) % showing.size()];
      double most = 0;
      for (std::size_t k = 0; view != doubted && k < std::min(people[view].size(), tries); ++k)
        gather(scene, people, {view, people[view][k]}, doubted, most);
    }
    if (!members.empty()) scene.silhouettes ? add_tangents(scene) : add_sides(scene);
  }

  [[nodiscard]] bool has(int view) const {
    return std::ranges::find(members, view, &Member::view) != members.end();
  }

  /// Through one of its points, from each member that sees it.
  void find_lines(std::size_t point, std::span<const Camera<double>> cameras,
                  std::vector<SightLine<double>>& lines) const {
    lines.clear();
    for (const Member& own : members) {
      if (point >= own.rays.size() || !(own.rays[point].precision > 0)) continue;
      const Camera<double>& camera = cameras[own.view];
      lines.push_back(
          {{transposed(camera.rotation) * own.rays[point].direction, own.rays[point].precision},
           camera.position(),
           double{own.outline.bearing.spread},
           own.view});
    }
  }

  int instant;
  std::set<int> compared;  ///< the views that have enough in common with another to tell
  std::vector<Member> members;

 private:
  void gather(const Scene& scene, std::span<const Outlines> people, const Member& first,
              int doubted, double& most) {
    std::vector<Member> group{first};
    double support = 0;
    for (int view = 0; view < scene.size(); ++view) {
      if (view == first.view || people[view].empty()) continue;
      const auto [partner, cost] =
          scene.partner(first.outline, people[view], scene.baseline(first.view, view));
      const double margin = square(alike_misfit) - double{cost};
      if (partner != nullptr) compared.insert({first.view, view});
      if (partner == nullptr || (margin < 0 && view != doubted)) continue;
      group.push_back({view, *partner});
      support += std::max(margin, 1e-9);
    }
    if (support > most) members = std::move(group);
    most = std::max(support, most);
  }

  static Sighting<double> own_ray(const Scene& scene, const Member& member, int point) {
    const Sighting<float> own = member.outline[point];
    if (own.precision == 0) return {};
    return {normalised(scene.camera(member.view).rotation * cast<double>(own.direction)),
            double{own.precision}};
  }

  /// How far some members' lines miss a slot's two points, with the sides of those in `swaps`
  /// swapped.
  [[nodiscard]] double miss(const Scene& scene, int left, std::span<const int> chosen,
                            unsigned swaps) const {
    double sum = 0;
    for (const unsigned side : {0U, 1U}) {
      Storage<SightLine<double>, 3> lines;
      for (std::size_t i = 0; i < chosen.size(); ++i) {
        const Member& own = members[chosen[i]];
        const Sighting<float> ray = own.outline[left + static_cast<int>(side ^ (swaps >> i & 1U))];
        if (ray.precision > 0)
          lines.push_back({{cast<double>(ray.direction)},
                           scene.camera(own.view).position(),
                           double{own.outline.bearing.spread}});
      }
      sum += lines.size() < 2 ? square(gross_misfit) : square(Meeting<double>(lines).misfit);
    }
    return sum * (1 + std::popcount(swaps));
  }

  /// The first three members settle each slot's sides together, and the rest follow the first two.
  void add_sides(const Scene& scene) {
    const auto count = static_cast<int>(members.size());
    for (int left = 0; const auto& [point, mirror] : scene.slots) {
      std::vector<unsigned> swapped(count);
      for (int last = std::min(2, count - 1); last < count && point != mirror; ++last) {
        const std::array all{0, 1, last};
        const auto chosen = std::span(all).first(std::min(count, 3));
        const auto cost = [&](unsigned swaps) { return miss(scene, left, chosen, swaps); };
        if (swapped[1] == 0 && cost(0) < 2 * square(clean_misfit)) continue;
        const unsigned best =
            last == 1   ? std::ranges::min({0U, 2U}, {}, cost)
            : last == 2 ? std::ranges::min({0U, 2U, 4U, 6U}, {}, cost)
                        : std::ranges::min({2 * swapped[1], 2 * swapped[1] + 4}, {}, cost);
        swapped[1] = best >> 1 & 1U;
        if (last > 1) swapped[last] = best >> 2;
      }
      for (int m = 0; m < count; ++m) {
        for (unsigned side = 0; side < (point == mirror ? 1U : 2U); ++side)
          members[m].rays.push_back(
              own_ray(scene, members[m], left + static_cast<int>(side ^ swapped[m])));
      }
      left += 2;
    }
  }

  void add_tangents(const Scene& scene) {
    constexpr double centre_weight = 0.1;  // it is no fixed point of the body
    const std::size_t count = members.size();
    const std::size_t pairs = count < 5 ? count * (count - 1) / 2 : 2 * count;
    for (Member& own : members) {
      own.rays.resize(1 + 2 * pairs);
      own.rays[0] = own_ray(scene, own, 0);
      own.rays[0].precision *= centre_weight;
    }
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      Member& a = members[pair % count];
      Member& b = members[(pair % count + 1 + pair / count) % count];
      const Epipoles planes(a.outline, b.outline, scene.baseline(a.view, b.view));
      for (std::size_t point = 1 + 2 * pair; const Vec2<int>& touch : planes.tangents()) {
        if (touch.x > 0) a.rays[point] = own_ray(scene, a, touch.x);
        if (touch.y > 0) b.rays[point] = own_ray(scene, b, touch.y);
        ++point;
      }
    }
  }
};

/// One camera at one probe, in shares of the subject's spread.
struct ViewResidual {
  double misfit = NAN;  ///< the worst if its people are like nobody else's
  Vec3<double> shift;   ///< from where it sees the subject to where the others do
};

/// Each camera's residual against the points that all of a probe's members give.
struct ProbeFit {
  ProbeFit(const RigProbe& probe, std::span<const Camera<double>> cameras) : views(cameras.size()) {
    for (const int view : probe.compared) views[view].misfit = worst_misfit;
    if (probe.members.empty()) return;
    std::vector<Sums> sums(cameras.size());
    std::vector<SightLine<double>> lines;
    double points = 0;
    for (std::size_t k = 0; k < probe.members[0].rays.size(); ++k) {
      probe.find_lines(k, cameras, lines);
      if (lines.size() < 2) continue;
      Meeting<double> meeting(lines);
      // Enough others outvote an outlier, which then counts against its own camera alone.
      if (std::span kept = lines; lines.size() > 3 && meeting.misfit > gross_misfit) {
        if (const auto robust = triangulate(kept); robust && kept.size() > 2) meeting = *robust;
      }
      for (const SightLine<double>& line : lines) sums[line.view].add(line, meeting);
      size += std::abs(meeting.size);
      ++points;
    }
    size /= points;
    for (const RigProbe::Member& own : probe.members) views[own.view] = sums[own.view].residual();
  }

  std::vector<ViewResidual> views;
  double size = 0;  ///< the subject's spread, in the calibration's unit

 private:
  struct Sums {
    static constexpr double scale = 0.03;  // of the robust loss

    void add(const SightLine<double>& line, const Meeting<double>& meeting) {
      const Vec3<double> relative = meeting.point - line.origin;
      const Mat3<double> across =
          (Sym3<double>::isotropic(1) - Sym3<double>::outer(line.direction, line.direction)).full();
      // What the other lines say of this one: the rest of its residual went into the point.
      const Sym3<double> told =
          Sym3<double>::upper(across) - congruence(across, meeting.covariance);
      const Vec3<double> miss = (1 / meeting.size) * line.offset(relative);
      const bool ahead = dot(relative, line.direction) > 0;
      const double squared = ahead ? dot(miss, miss) / std::max(trace(told), 0.1) : 1;
      const double own = line.precision * trace(told);
      loss += own * std::log1p(std::min(squared, square(worst_misfit)) / square(scale));
      weight += own;
      const double trust = line.precision / (1 + squared / square(0.25));
      information += trust * told;
      pull += trust * miss;
    }

    [[nodiscard]] ViewResidual residual() const {
      if (!(weight > 0)) return {};
      const Ldl3<double> damped(information + Sym3<double>::isotropic(0.01 * trace(information)));
      return {std::min(scale * std::sqrt(std::expm1(loss / weight)), 0.99 * worst_misfit),
              damped.inverse() * pull};
    }

    double loss = 0, weight = 0;
    Sym3<double> information;
    Vec3<double> pull;
  };
};

}  // namespace hypersample::detail
