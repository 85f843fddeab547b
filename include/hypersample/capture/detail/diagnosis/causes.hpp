// The usual mistakes, each as the cameras that would have seen the keypoints had it been made.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "hypersample/capture/detail/diagnosis/agreement.hpp"

namespace hypersample {

/// Why a recording is refused.
enum class Fault : std::uint8_t {
  none,
  invalid_input,
  nobody,
  wrong_layout,
  no_baseline,
  exchanged,
  camera_to_world,
  rescaled,
  normalised,
  rotated,
  disagreement
};

namespace detail {

struct Mistake {
  Fault fault = Fault::none;
  double amount = 0;  ///< the video's size over the calibration's, or its quarter turns clockwise
  std::vector<int> views{};
  std::vector<int> owners{};  ///< if exchanged: per view, the camera that its keypoints are from
};

template <class S>
Camera<S> mistaken(Camera<S> camera, const Mistake& mistake) {
  const auto resize = [&](S x, S y) {
    camera.focal = {x * camera.focal.x, y * camera.focal.y};
    camera.principal = {x * camera.principal.x, y * camera.principal.y};
    camera.skew *= x;
    camera.width = static_cast<int>(std::ceil(x * static_cast<S>(camera.width)));
    camera.height = static_cast<int>(std::ceil(y * static_cast<S>(camera.height)));
  };
  const auto amount = static_cast<S>(mistake.amount);
  if (mistake.fault == Fault::rescaled) resize(amount, amount);
  if (mistake.fault == Fault::normalised) {
    resize(1 / static_cast<S>(camera.width), 1 / static_cast<S>(camera.height));
  }
  if (mistake.fault == Fault::camera_to_world) {
    camera.translation = camera.position();
    camera.rotation = transposed(camera.rotation);
  }
  for (int turn = 0; mistake.fault == Fault::rotated && turn < mistake.amount; ++turn) {
    const Mat3<S> quarter{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}};
    camera.rotation = quarter * camera.rotation;
    camera.translation = quarter * camera.translation;
    camera.principal = {static_cast<S>(camera.height - 1) - camera.principal.y, camera.principal.x};
    std::swap(camera.focal.x, camera.focal.y);
    std::swap(camera.width, camera.height);
    auto& k = camera.lens.distortion;
    if (camera.lens.model != LensModel::fisheye) k[3] = -std::exchange(k[2], k[3]);
  }
  return camera;
}

/// Keeps the mistake that best reconciles some groups of views, if it does so clearly.
template <class S>
class MistakeSearch {
 public:
  /// Only the `suspects` may have been mistaken.
  MistakeSearch(std::vector<SampledView<S>>& views, std::vector<std::vector<int>> groups,
                std::vector<int> suspects)
      : views_(&views), groups_(std::move(groups)), suspects_(std::move(suspects)) {
    for (const auto& group : groups_) given_.push_back(judge(group_of(views, group)));
  }

  const Mistake& try_exchanges() {
    std::vector<int> owners = suspects_;
    if (owners.size() <= few) {
      while (std::ranges::next_permutation(owners).found) try_owners(owners);
      return best_;
    }
    const std::vector<std::size_t> places = worst_suspects();
    for (std::size_t i = 0; i < places.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        std::swap(owners[places[i]], owners[places[j]]);
        try_owners(owners);
        std::swap(owners[places[i]], owners[places[j]]);
      }
    }
    return best_;
  }

  const Mistake& try_usual() {
    try_exchanges();
    try_subsets({Fault::camera_to_world});
    try_subsets({Fault::normalised});
    for (const double turns : {1, 2, 3}) try_subsets({Fault::rotated, turns});
    for (const double factor : {4.0, 3.0, 2.0, 1.5}) {
      try_subsets({Fault::rescaled, 1 / factor});
      try_subsets({Fault::rescaled, factor});
    }
    return best_;
  }

  /// With so many to choose from, one may fit by chance: it is for input that is refused anyway.
  const Mistake& try_any_size() {
    tolerance_ = clean_misfit;
    ties_ = 0;
    for (int step = -90; step <= 70; ++step) {
      if (std::abs(step) > 4)
        try_subsets({Fault::rescaled, std::pow(1.02, step)}, suspects_.size() > 2);
    }
    return best_;
  }

 private:
  static constexpr std::size_t few = 4;  // suspects, of which every combination is tried
  using Replacements = std::vector<SampledView<S>*>;  // per view, or null

  /// Places in `suspects_`, and a bounded number of them, for their pairs are tried. An exchanged
  /// view spoils even the best of its groups.
  [[nodiscard]] std::vector<std::size_t> worst_suspects() const {
    std::vector<double> least(views_->size(), worst_misfit);
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      for (const int view : groups_[g]) least[view] = std::min(given_[g].mean, least[view]);
    }
    std::vector<std::size_t> places(suspects_.size());
    std::iota(places.begin(), places.end(), 0);
    while (places.size() > 2 * few) {
      places.erase(
          std::ranges::min_element(places, {}, [&](std::size_t i) { return least[suspects_[i]]; }));
    }
    return places;
  }

  /// Makes the mistake in all of the suspects and, if `some`, in only some of them.
  void try_subsets(Mistake mistake, bool some = true) {
    std::vector<SampledView<S>> changed;
    changed.reserve(suspects_.size());
    for (const int view : suspects_) {
      changed.push_back((*views_)[view].through(mistaken((*views_)[view].camera(), mistake)));
    }
    const auto try_where = [&](auto included) {
      Replacements replacements(views_->size());
      mistake.views.clear();
      for (std::size_t i = 0; i < suspects_.size(); ++i) {
        if (!included(i)) continue;
        replacements[suspects_[i]] = &changed[i];
        mistake.views.push_back(suspects_[i]);
      }
      consider(mistake, replacements);
    };
    try_where([](std::size_t) { return true; });
    const std::size_t count = some ? suspects_.size() : 0;
    for (std::size_t bits = 1; count <= few && bits + 1 < (1U << count); ++bits) {
      try_where([&](std::size_t i) { return (bits >> i & 1U) != 0; });
    }
    for (std::size_t one = 0; count > few && one < count; ++one) {
      try_where([&](std::size_t i) { return i == one; });
    }
  }

  void try_owners(const std::vector<int>& owners) {
    Mistake mistake{Fault::exchanged};
    std::vector<SampledView<S>> changed;
    changed.reserve(owners.size());
    Replacements replacements(views_->size());
    for (std::size_t i = 0; i < owners.size(); ++i) {
      if (owners[i] == suspects_[i]) continue;
      changed.push_back((*views_)[suspects_[i]].through((*views_)[owners[i]].camera()));
      replacements[suspects_[i]] = &changed.back();
      mistake.views.push_back(suspects_[i]);
      mistake.owners.push_back(owners[i]);
    }
    consider(mistake, replacements);
  }

  void consider(const Mistake& mistake, const Replacements& replacements) {
    double before = 0;
    double after = 0;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const ViewGroup<S> given = group_of(*views_, groups_[g]);
      ViewGroup<S> group = given;
      for (std::size_t i = 0; i < group.size(); ++i) {
        if (SampledView<S>* other = replacements[groups_[g][i]]) group[i] = other;
      }
      if (!given_[g].known || group == given) continue;
      const auto agreement = judge(group);
      if (!agreement.known || agreement.low > tolerance_) return;
      before += given_[g].mean;
      after += agreement.mean;
    }
    // A symmetric rig lets several mistakes fit: the commoner ones are tried first, and win ties.
    if (after < 0.65 * before && before - after > gain_ + (gain_ > 0 ? ties_ * after : 0)) {
      gain_ = before - after;
      best_ = mistake;
    }
  }

  std::vector<SampledView<S>>* views_;
  std::vector<std::vector<int>> groups_;
  std::vector<int> suspects_;
  std::vector<Verdict> given_;
  Mistake best_;
  double gain_ = 0;
  double ties_ = 0.2;
  double tolerance_ = rough_misfit;  // what may remain
};

}  // namespace detail
}  // namespace hypersample
