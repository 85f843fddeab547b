// The published search at one cell of the ground: 16 headings, each with about 600 samples of
// parts drawn from the limbs' mixtures (Daubney et al., sections 4.1 and 4.2).
#pragma once

#include "hypersample/inference/ground_grid.hpp"
#include "hypersample/likelihood/detail/appearance/part_classifiers.hpp"
#include "hypersample/pipeline/detail/detector/limbs.hpp"

namespace hypersample {

class CellSearch {
 public:
  using Sample = LimbSample<LimbMixture>;
  /// Equation 15: for each heading, each part's mean likelihood.
  using Responses = std::array<float, PublishedModel::responses>;
  static constexpr float hip_height = 0.9F;  ///< metres

 private:
  /// Of a part's response among the ten.
  static constexpr std::array<int, human_size.parts> places{0, -1, -1, 1, 2, 3,  4,
                                                            5, 6,  7,  8, 9, -1, -1};

  struct Tally {
    const PublishedModel* model;
    GradientView view;
    Vec3<float> up;
    Responses sums{}, counts{};
  };

  struct Scorer {
    Tally* tally;

    [[nodiscard]] auto associate(const PlacedPose<float>& pose) const {
      const Frame<float>& root = pose.frames[0];
      const int heading = heading_bin(
          heading_seen(root.axes.x, tally->view.camera->position() - root.pivot, tally->up));
      return [own = tally, first = heading * PublishedModel::parts](const PlacedPart<float>& part) {
        if (places[part.index] < 0) return 0.0F;
        const float likelihood = rule_likelihood(*own->model, own->view, part);
        own->sums[first + places[part.index]] += likelihood;
        ++own->counts[first + places[part.index]];
        return std::log(likelihood);
      };
    }
  };

 public:
  CellSearch() {
    for (const auto& limb : human_postures.limbs)
      set_.transition().prior.parts.push_back(limb_mixture(limb));
    set_.transition().headings = heading_bins;
    set_.reset(heading_bins);
  }

  /// The first heading faces the camera. `foot` is on the floor.
  static RootPose<float> root_at(const Vec3<float>& foot, const Ground& ground,
                                 const Camera<float>& camera) {
    const Vec3<float> left = ground.facing(0) * Vec3<float>{1, 0, 0};
    return {foot + hip_height * ground.up,
            ground.facing(-heading_seen(left, camera.position() - foot, ground.up))};
  }

  Responses operator()(const PublishedModel& model, const GradientView& view, const Ground& ground,
                       const Vec3<float>& foot, Random random) {
    GroundGrid<Sample>& grid = set_.transition();
    grid.prior.root = root_at(foot, ground, *view.camera);
    grid.up = ground.up;
    Tally tally{&model, view, ground.up};
    set_.step(limbs(), Scorer{&tally}, {0, random});
    for (std::size_t k = 0; k < tally.sums.size(); ++k) tally.sums[k] /= tally.counts[k];
    return tally.sums;
  }

  /// The local solutions of the last cell, one per heading, after more draws under another scorer.
  template <class Finer>
  [[nodiscard]] auto refined(const Finer& scorer, Random random) const {
    auto set = set_;
    set.proposal() = limb_proposal<LimbMixture>(40, 0.3);
    set.update(limbs(), scorer, {0, random});
    return set;
  }
  [[nodiscard]] Limbs<float, 2> limbs() const { return {body_.skeleton(), human_limbs}; }

 private:
  HumanBody body_ = human_body();
  // The mixtures' components have 57 parts between them.
  HyperSampleSet<Sample, GroundGrid<Sample>, LimbProposal<LimbMixture>> set_{
      GroundGrid<Sample>{}, limb_proposal<LimbMixture>(10, 0.3)};
};

}  // namespace hypersample
