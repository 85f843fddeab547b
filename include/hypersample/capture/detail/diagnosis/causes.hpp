// The usual mistakes, which no small change of a camera makes up for.
#pragma once

#include <algorithm>
#include <numeric>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/diagnosis/findings.hpp"
#include "hypersample/capture/detail/diagnosis/health.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::detail {

struct Mistake {
  Fault fault = Fault::none;
  double amount = 0;  ///< the video's size over the calibration's, or its quarter turns clockwise
  std::vector<int> views{};
  std::vector<int> owners{};  ///< if exchanged: per view, the camera that its frames are from
  bool certain = true;        ///< no other fits nearly as well

  void undo(Scene& scene) const {
    std::vector<int> sources;
    sources.reserve(views.size());
    for (const int view : views)
      sources.push_back(scene.correction(view).source < 0 ? view : scene.correction(view).source);
    for (std::size_t i = 0; i < views.size(); ++i) {
      scene.change(owners.empty() ? views[i] : owners[i], [&](CameraCorrection& own) {
        if (fault == Fault::exchanged) {
          own.source = sources[i];
        } else if (fault == Fault::camera_to_world) {
          own.camera.translation = own.camera.position();
          own.camera.rotation = transposed(own.camera.rotation);
        } else {
          own.pixels = pixels(own.camera.width, own.camera.height);
        }
      });
    }
  }

 private:
  [[nodiscard]] PixelMap pixels(double width, double height) const {
    if (fault == Fault::mirrored) return {{-1, 0}, {0, 1}, {width - 1, 0}};
    if (fault == Fault::normalised) return {{width, 0}, {0, height}};
    if (fault == Fault::rescaled) return {{1 / amount, 0}, {0, 1 / amount}};
    if (amount == 1) return {{0, -1}, {1, 0}, {0, height - 1}};
    return amount == 2 ? PixelMap{{-1, 0}, {0, -1}, {width - 1, height - 1}}
                       : PixelMap{{0, 1}, {-1, 0}, {width - 1, 0}};
  }
};

/// Whether the linear map that best takes a typical pose, an outline's point at a time, to what two
/// members see is a reflection. Cameras that stand symmetrically about the subject agree just as
/// well when exchanged, but on the body's mirror image.
inline bool is_reflected(const Scene& scene, const RigProbe& probe) {
  const std::vector<Vec3<double>>& typical = scene.typical;
  std::vector<std::pair<Vec3<double>, Vec3<double>>> points;  // on the body, and in the world
  Vec3<double> sum;
  for (int k = 0; k < std::ssize(typical); ++k) {
    std::array<SightLine<double>, 2> lines;
    for (const int m : {0, 1}) {
      const RigProbe::Member& own = probe.members[m];
      lines[m] = {{cast<double>(own.outline[k].direction), double{own.outline[k].precision}},
                  scene.camera(own.view).position(),
                  double{own.outline.bearing.spread}};
    }
    const Meeting<double> meeting(lines);
    if (lines[0].precision * lines[1].precision == 0 || meeting.misfit > stray_misfit) continue;
    points.emplace_back(typical[k], meeting.point);
    sum += typical[k];
  }
  Mat3<double> moment;
  for (const auto& [body, world] : points) {
    const Vec3<double> from = body - (1 / static_cast<double>(points.size())) * sum;
    const Vec3<double> to = world - points[0].second;
    moment = moment + Mat3<double>{from.x * to, from.y * to, from.z * to};
  }
  return points.size() >= 12 && dot(cross(moment.x, moment.y), moment.z) < 0;
}

/// Tries each mistake on a few probes, and keeps the one that reconciles the cameras.
class MistakeSearch {
 public:
  MistakeSearch(Scene& scene, const Survey& whole) : scene_(&scene), views_(scene.views()) {
    std::erase_if(views_, [&](int view) { return whole.health(view).shown == 0; });
    if (views_.empty()) return;
    instants_ = spaced(whole.instants, 12);
    given_ = misfits(instants_, reflected);
    suspects_ = views_;
    sort_by(suspects_, [&](int view) { return -given_[view]; });
    const bool doubted =
        given_[suspects_[0]] > 0.6 * clean_misfit || whole.health(suspects_[0]).doubtful();
    if (views_.size() > few)
      std::erase_if(suspects_, [&](int view) { return given_[view] < clean_misfit; });
    std::vector<int> strays = suspects_;
    std::erase_if(strays, [&](int view) { return given_[view] < gross_misfit; });
    suspects_.resize(std::min(suspects_.size(), 2 * few));
    std::ranges::sort(suspects_);
    std::ranges::sort(strays);
    if (doubted || views_.size() == 2) try_exchanges();
    if (!doubted) return;
    std::set<std::vector<int>> subsets{views_, strays};
    for (const int view : suspects_) {
      subsets.insert({view});
      std::vector<int> others = views_;
      std::erase(others, view);
      if (views_.size() <= few) subsets.insert(others);
    }
    for (const std::vector<int>& views : subsets) {
      if (!views.empty()) try_others(views);
    }
  }

  Mistake best;
  double misfit = HUGE_VAL;  ///< the mean, with it undone
  bool reflected = false;    ///< the body is its own mirror image as it is

 private:
  static constexpr std::size_t few = 4;  // cameras, of which every order is tried

  void try_exchanges() {
    const auto try_owners = [&](std::span<const int> views, std::span<const int> owners) {
      Mistake mistake{Fault::exchanged};
      for (std::size_t i = 0; i < views.size(); ++i) {
        if (views[i] == owners[i]) continue;
        mistake.views.push_back(views[i]);
        mistake.owners.push_back(owners[i]);
      }
      consider(mistake);
    };
    std::vector<int> owners = suspects_;
    if (owners.size() <= few) {
      while (std::ranges::next_permutation(owners).found) try_owners(suspects_, owners);
      return;
    }
    for (std::size_t i = 0; i < owners.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        try_owners(std::array{owners[j], owners[i]}, std::array{owners[i], owners[j]});
    }
  }

  void try_others(const std::vector<int>& views) {
    for (const Fault fault : {Fault::camera_to_world, Fault::mirrored}) consider({fault, 0, views});
    consider({Fault::rotated, 2, views});
    // A mask's size is known, and is the calibration's.
    if (scene_->silhouettes) return;
    consider({Fault::normalised, 0, views});
    for (const double turns : {1, 3}) consider({Fault::rotated, turns, views});
    const Camera<double>& camera = scene_->camera(views[0]);
    std::set<double> factors{1 / 4., 1 / 3., 1 / 2., 2 / 3., 3 / 2., 2, 3, 4};
    for (const double lines : {240, 288, 360, 480, 540, 576, 720, 1080, 1440, 2160})
      factors.insert(lines / std::min(camera.width, camera.height));
    for (const double factor : factors) {
      if (std::abs(std::log(factor)) > 0.15) consider({Fault::rescaled, factor, views});
    }
  }

  [[nodiscard]] std::vector<double> misfits(std::span<const int> instants,
                                            bool& mirror_image) const {
    const std::vector<RigProbe> probes = probes_at(*scene_, instants);
    const Survey survey(probes, cameras_of(*scene_));
    double votes = 0;
    for (const RigProbe& probe : probes) {
      if (views_.size() == 2 && probe.members.size() == 2 && is_reflected(*scene_, probe)) ++votes;
    }
    mirror_image = votes > 0.7 * static_cast<double>(probes.size());
    const double penalty = mirror_image ? 1.7 : 1;
    std::vector<double> result(scene_->size());
    for (const int view : views_) {
      const Health health = survey.health(view);
      result[view] = health.shown == 0 && !given_.empty() ? given_[view] : penalty * health.overall;
    }
    return result;
  }

  void consider(const Mistake& mistake) {
    const auto worst = [&](const std::vector<double>& all) {
      return all[std::ranges::max(mistake.views, {}, [&](int view) { return all[view]; })];
    };
    std::vector<CameraCorrection> before;
    before.reserve(mistake.views.size());
    for (const int view : mistake.views) before.push_back(scene_->correction(view));
    mistake.undo(*scene_);
    bool mirror_image = false;
    std::vector<double> after = misfits(spaced(instants_, 3), mirror_image);
    if (worst(after) < std::min(1.2 * worst(given_), gross_misfit))
      after = misfits(instants_, mirror_image);
    for (std::size_t i = 0; i < before.size(); ++i) scene_->correct(mistake.views[i], before[i]);
    if (worst(after) > std::min(0.8 * worst(given_), rough_misfit)) return;
    // A symmetric rig lets several fit, so the rarer ones must fit better.
    const bool some = mistake.views.size() > 1 && mistake.views.size() < views_.size();
    const double rarity = mistake.fault == Fault::exchanged
                              ? 1 + 0.1 * static_cast<double>(mistake.views.size() - 2)
                          : some ? 1.4
                                 : 1.2;
    const double mean =
        std::accumulate(after.begin(), after.end(), 0.0) / static_cast<double>(views_.size());
    const double score = rarity * mean;
    const bool tie = std::abs(score - least_) <
                     0.05 * rarity * worst(after) *
                         std::min(1.0, 1.0 * few / static_cast<double>(views_.size()));
    if (score < least_) {
      best = mistake;
      misfit = mean;
      least_ = score;
    }
    if (tie) best.certain = false;
  }

  Scene* scene_;
  std::vector<int> views_, suspects_, instants_;
  std::vector<double> given_;
  double least_ = HUGE_VAL;
};

}  // namespace hypersample::detail
