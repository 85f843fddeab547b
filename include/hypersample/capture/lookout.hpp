// Follows one person through the images of several cameras with a pose network, and tells the
// network where to look.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/capture/detail/consensus.hpp"
#include "hypersample/capture/detail/outfit.hpp"
#include "hypersample/capture/keypoint_sample.hpp"
#include "hypersample/inference/any_executor.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample {

/// A view is cropped where the 3D pose is about to be. That pose is the one given to `expect`, or
/// else the one that most views agree on. A view that fits no such pose goes by its own last look,
/// so that it takes no calibration, nor a good one, nor cameras in step. A view in which somebody
/// of other colours takes the subject's place sees nobody, until it finds the subject again.
template <PoseNetwork Network>
class Lookout {
 public:
  /// There is a network for each of the executor's workers; they must outlive the lookout.
  /// `cameras` are in any unit, and empty if they are not known.
  Lookout(std::span<Network> networks, std::vector<Camera<float>> cameras,
          AnyExecutor executor = {})
      : networks_(networks), cameras_(std::move(cameras)), executor_(std::move(executor)) {
    require(std::ssize(networks_) >= executor_.workers(), "a worker has no network");
  }

  /// Gives the next look a tracker's last joints, one for each landmark.
  void expect(const Skeleton<float>& skeleton, std::span<const Eigen::Vector3f> joints) {
    pose_.clear();
    for (const std::string_view name : layout().points) {
      const int k = skeleton.find_landmark(name);
      pose_.push_back(k < 0 ? Vec3<float>{NAN, NAN, NAN} : from_eigen(joints[k]));
    }
    told_ = true;
  }

  /// One sight for each image, valid until the next call. A view without an image is left as it is
  /// for its next turn. `time` is in seconds.
  std::span<const Sight> look(double time, std::span<const ImageView<Rgb>> images) {
    require(cameras_.empty() || cameras_.size() == images.size(), "a camera has no image");
    views_.resize(images.size());
    found_.assign(images.size(), {});
    if (time - posed_ > memory && !told_) pose_.clear();
    executor_(static_cast<int>(images.size()), [&](int v, int worker) {
      if (!images[v].empty()) found_[v] = gather(networks_[worker], v, time, images[v]);
    });
    const detail::Consensus agreed = detail::find_consensus(cameras_, layout(), found_, pose_);
    sights_.assign(images.size(), {});
    for (int v = 0; v < std::ssize(images); ++v) {
      if (images[v].empty()) continue;
      if (!found_[v].empty()) sights_[v] = std::move(found_[v][std::max(agreed.choices[v], 0)]);
      if (!sights_[v].empty() && (agreed.choices[v] >= 0 || cameras_.size() < 2)) {
        views_[v].subject.remember({layout(), sights_[v], images[v]}, sights_[v].region,
                                   views_[v].ahead(time), time);
      }
      if (sights_[v].clarity(layout()) >= 0.4F) views_[v].clear = time;
      views_[v].remember(sights_[v], time, agreed.choices[v] >= 0);
      views_[v].size = {images[v].width, images[v].height};
    }
    if (!agreed.pose.empty()) pose_ = agreed.pose, posed_ = time;
    told_ = false;
    return sights_;
  }

  /// The last look as a tracker takes it: see `make_fused_tracker`.
  std::tuple<const KeypointFrame&, const std::vector<MaskView>&> observation() {
    keypoints_.resize(sights_.size());
    masks_.assign(sights_.size(), {});
    for (std::size_t v = 0; v < sights_.size(); ++v) {
      keypoints_[v] = sights_[v].keypoints;
      if (sights_[v].mask.empty()) continue;
      sights_[v].mask.draw(views_[v].size.x, views_[v].size.y, views_[v].mask);
      masks_[v] = views_[v].mask.view();
    }
    return {keypoints_, masks_};
  }

  [[nodiscard]] KeypointLayout layout() const { return networks_[0].layout(); }

 private:
  static constexpr double memory = 0.5;  // seconds for which a place is worth a look

  struct View {
    Region region;         // of the last sight
    Vec2<float> velocity;  // pixels a second
    double seen = -INFINITY, looked = -INFINITY, clear = -INFINITY;
    double searched = -INFINITY, patience = 0;  // seconds until the next close search
    bool agrees = false;
    Vec2<int> size;
    BasicImage<std::uint8_t> mask;
    detail::Acquaintance subject;

    /// Not valid if the last look saw nobody.
    [[nodiscard]] Region ahead(double time) const {
      if (seen != looked || time - seen > memory) return {};
      return {region.centre + static_cast<float>(time - seen) * velocity, region.side};
    }

    void remember(const Sight& sight, double time, bool agreed) {
      const bool followed = !sight.empty() && seen == looked && time > seen &&
                            time - seen < memory && region.distance(sight.region) < 0.25F;
      velocity = followed
                     ? static_cast<float>(1 / (time - seen)) * (sight.region.centre - region.centre)
                     : Vec2<float>{};
      looked = time;
      agrees = agreed;
      if (agreed) patience = 0;
      if (!sight.empty()) region = sight.region, seen = time;
    }

    /// Searches that mend nothing become rarer.
    bool may_search(double time, double longest_wait) {
      if (time - searched < min(patience, longest_wait)) return false;
      searched = time;
      patience = max(2 * patience, 0.25);
      return true;
    }
  };

  /// Where the last pose is in that view, if both are known.
  [[nodiscard]] Region expected_in(int v) const {
    if (pose_.empty() || cameras_.empty()) return {};
    return detail::region_of(cameras_[v], layout(), pose_);
  }

  /// Those who are `wanted` in the `guesses`. If there are none, or to be `thorough`, it also
  /// searches the image, halved up to so many times.
  static std::vector<Sight> search_for(Network& network, const ImageView<Rgb>& image,
                                       std::span<const Region> guesses, int halvings, bool thorough,
                                       auto wanted) {
    std::vector<Sight> found;
    const auto look_in = [&](std::span<const Region> regions) {
      for (Sight& sight : look_around(network, image, regions)) {
        if (wanted(sight)) found.push_back(std::move(sight));
      }
    };
    look_in(guesses);
    for (int level = 1; level <= halvings && (found.empty() || thorough); ++level)
      look_in(propose_people(network, image, level));
    return found;
  }

  /// Who may be the subject; first, whoever the view would follow by itself.
  std::vector<Sight> gather(Network& network, int v, double time, const ImageView<Rgb>& image) {
    View& view = views_[v];
    const Region expected = expected_in(v);
    const bool recent = time - view.seen < memory;
    const bool guided = expected.valid() && (view.agrees || told_ || !recent);
    const auto may_be = [&](const Sight& sight) {
      // It takes a clear sight to start on somebody, unless the other views have them.
      const bool vouched = expected.valid() || time - view.clear < 1;
      return !sight.empty() && (vouched || sight.clarity(layout()) >= 0.5F) &&
             !view.subject.is_stranger({layout(), sight, image}, sight.region, view.ahead(time),
                                       time);
    };
    std::vector<Sight> people;
    if (guided || recent) {
      Region aim = guided ? expected : view.region;
      if (recent) aim.centre = aim.centre + static_cast<float>(time - view.seen) * view.velocity;
      if (Sight sight = look_at(network, image, aim); may_be(sight))
        people.push_back(std::move(sight));
    }
    const bool followed = !people.empty();
    if (followed && (view.agrees || told_ || cameras_.size() < 2)) return people;

    const bool search = view.may_search(time, followed ? 8 : 1);
    // With no pose to go by, whoever comes into view is not kept waiting.
    if (!search && (followed || recent || expected.valid())) return people;
    std::vector<Region> guesses = propose_people(network, image, 0);
    if (expected.valid() && !guided) guesses.insert(guesses.begin(), expected);
    if (!followed && !guided && !recent) guesses.push_back(view.region);
    const int closer = followed || expected.valid() ? 1 : 2;
    std::vector<Sight> others =
        search_for(network, image, guesses, search ? closer : 0, followed, may_be);
    // A stranger does not stand in for somebody who was here a moment ago.
    if (!followed && recent) {
      std::erase_if(others,
                    [&](const Sight& other) { return other.region.distance(view.region) > 0.25F; });
    }
    sort_by(others, [](const Sight& sight) { return -detail::prominence(sight); });
    std::ranges::move(others, std::back_inserter(people));
    return people;
  }

  std::span<Network> networks_;
  std::vector<Camera<float>> cameras_;
  AnyExecutor executor_;
  std::vector<View> views_;
  std::vector<Vec3<float>> pose_;  // one for each point of the layout, or none
  double posed_ = 0;
  bool told_ = false;
  std::vector<std::vector<Sight>> found_;
  std::vector<Sight> sights_;
  KeypointFrame keypoints_;
  std::vector<MaskView> masks_;
};

}  // namespace hypersample
