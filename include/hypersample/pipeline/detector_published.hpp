// The detector as Daubney et al. published it (algorithm 1): a 100 mm grid of roots at 16 headings,
// rule lists on the parts, an SVM on each cell's responses, mean shift, and a refinement.
#pragma once

#include "hypersample/likelihood/detail/appearance/published_refinement.hpp"
#include "hypersample/math/detail/sort_by.hpp"
#include "hypersample/pipeline/detail/detector/modes.hpp"
#include "hypersample/pipeline/detail/detector/published_cell.hpp"

namespace hypersample {

/// For one camera above a known floor. The paper searches a given 2200 mm square; this searches as
/// many cells, taking those of the visible floor around which the torso's and the head's rules
/// fire most. The model must outlive the detector.
class PublishedDetector {
 public:
  template <class S>
  PublishedDetector(const Camera<S>& camera, const DetectorModel& model,
                    DetectorOptions options = {})
      : rig_(std::array{camera}), model_(&model), options_(std::move(options)) {}

  /// `images` holds one `ColourView`. The people in it, the surest first.
  template <class Images>
  Result<std::vector<Detection>> detect(const Images& images) {
    for (const Error error :
         {options_.validate(), rig_.validate(), model_->validate(), check_images(rig_, images)}) {
      if (error) return error;
    }
    if (!options_.ground.height_of_viewpoint(rig_[0].position()))
      return Error{"the camera is not above the floor"};
    std::vector<Detection> people;
    if (images[0].empty()) return people;
    pyramid_.compute(images[0]);
    std::vector<Cell> cells = promising_cells();
    for (Cell& cell : cells) cell.score = logistic(sharpness * classify(cell.foot)[0]);
    std::erase_if(cells, [&](const Cell& cell) { return cell.score < options_.least_score; });
    for (const Cell& mode : mean_shift(cells)) people.push_back(refine(mode, images[0]));
    return people;
  }

 private:
  static constexpr float pitch = 0.1F;   // metres
  static constexpr float sharpness = 3;  // log odds per unit of an SVM's margin

  struct Cell {
    Vec3<float> foot;
    float score = 0;
    float density = 0;  ///< of the scores around it
  };

  static float sparseness(const Cell& cell) { return -cell.density; }
  [[nodiscard]] GradientView view() const { return {rig_.data(), &pyramid_}; }
  Network::Outputs classify(const Vec3<float>& foot) {
    return model_->published.cell(
        search_(model_->published, view(), options_.ground, foot, Random(options_.seed)));
  }

  /// How well the torso and the head of somebody who stands here fit, if they would be in view.
  float trunk_score(const Vec3<float>& foot) {
    const Camera<float>& camera = rig_[0];
    const RootPose<float> root = CellSearch::root_at(foot, options_.ground, camera);
    const Vec3<float> point = camera.to_camera(root.position);
    const Vec2<float> pixel = camera.to_pixel(point);
    const bool framed = point.z > 1 && min(pixel.x, pixel.y) > 0 &&
                        pixel.x < static_cast<float>(camera.width) &&
                        pixel.y < static_cast<float>(camera.height) && camera.ray(pixel).valid &&
                        dot(normalised(camera.ray(pixel).direction),
                            normalised(root.position - camera.position())) > 0.99F;
    if (!framed || pixels_per_metre(camera, root.position) < 42) return 0;
    const Skeleton<float> skeleton = search_.limbs().skeleton;
    const PlacedPose<float> placed =
        kinematics_.place(skeleton, HumanPose::typical(skeleton, root));
    float product = 1;
    for (const int part : {0, human_limbs[4][0]})
      product *= rule_likelihood(model_->published, view(), placed.part(part));
    return std::sqrt(product);
  }

  std::vector<Cell> promising_cells() {
    constexpr std::size_t count = 22UL * 22;
    constexpr int reach = 300, side = 2 * reach;  // cells from the camera
    const Ground& ground = options_.ground;
    const Vec3<float> origin =
        rig_[0].position() - ground.height_of_viewpoint(rig_[0].position()).value_or(0) * ground.up;
    const auto foot = [&](int index) {
      const Vec3<int> steps{index % side - reach, 0, index / side - reach};
      return origin + pitch * (ground.facing(0) * cast<float>(steps));
    };
    std::vector<float> scores(1UL * side * side);
    for (int index = 0; index < side * side; ++index) scores[index] = trunk_score(foot(index));
    std::vector<Cell> cells;
    for (int index = side + 1; index < side * (side - 1) - 1; ++index) {
      if (scores[index] == 0) continue;
      Cell& cell = cells.emplace_back(Cell{foot(index), 0});
      for (const int row : {index - side, index, index + side})
        cell.density += scores[row - 1] + scores[row] + scores[row + 1];
    }
    sort_by(cells, sparseness);
    cells.resize(std::min(cells.size(), count));
    return cells;
  }

  /// The modes of the detections' density on the floor, the densest first.
  [[nodiscard]] std::vector<Cell> mean_shift(const std::vector<Cell>& cells) const {
    constexpr float bandwidth = 0.25F;  // metres
    std::vector<Cell> modes = cells;
    for (Cell& mode : modes) {
      for (int step = 0; step < 20; ++step) {
        Vec3<float> pull;
        mode.density = 0;
        for (const Cell& cell : cells) {
          const float weight = square(square(cell.score)) *
                               std::exp(-square(norm(cell.foot - mode.foot) / bandwidth) / 2);
          pull += weight * (cell.foot - mode.foot);
          mode.density += weight;
          if (norm(cell.foot - mode.foot) < bandwidth) mode.score = max(mode.score, cell.score);
        }
        mode.foot += (1 / (mode.density + 1e-9F)) * pull;
      }
    }
    sort_by(modes, sparseness);
    keep_distinct(modes, options_.most_people, [](const Cell& a, const Cell& b) {
      return norm(a.foot - b.foot) < 2 * bandwidth;
    });
    return modes;
  }

  /// The SVM's headings, each with its heaviest components after the refinement.
  Detection refine(const Cell& cell, const ColourView& image) {
    using Sample = CellSearch::Sample;
    const Network::Outputs margins = classify(cell.foot);
    const Limbs<float, 2> limbs = search_.limbs();
    const auto set = search_.refined(each_lane(RefinedPartScore{&model_->published, view(), image}),
                                     Random(options_.seed));

    std::array<float, heading_bins> weights{};
    for (int k = 0; k < heading_bins; ++k) weights[k] = 2 * sharpness * margins[1 + k];
    normalise_log_weights(weights);
    std::vector<Hypothesis> poses;
    for (int k = 0; const Sample& sample : set.samples()) {
      HumanPose pose = HumanPose::typical(limbs.skeleton, sample.root);
      for (int limb = 0; limb < sample.parts.size(); ++limb)
        set_limb(limbs.skeleton, limb, sample.parts[limb].centre(), pose);
      poses.push_back(
          {pose, 1, joints_of(kinematics_.place(limbs.skeleton, pose)), std::exp(weights[k++])});
    }
    const Hypothesis best = *std::ranges::max_element(poses, {}, &Hypothesis::weight);
    Detection found = summarise_poses(std::move(poses), 0.2F);
    found.score = cell.score;
    found.pose = best.pose;
    for (int k = 0; k < human_size.landmarks; ++k) found.joints[k] = to_eigen(best.joints[k]);
    found.doubt_distance(rig_[0].position(), options_.ground);
    return found;
  }

  Rig<float> rig_;
  const DetectorModel* model_;
  DetectorOptions options_;
  GradientPyramid pyramid_;
  CellSearch search_;
  Kinematics<float, human_size> kinematics_;
};

}  // namespace hypersample
