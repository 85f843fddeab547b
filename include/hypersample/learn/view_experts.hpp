// Trains the model of `ViewExperts` on motion capture, seen from random cameras.
#pragma once

#include <span>

#include "hypersample/learn/gp_mixture.hpp"
#include "hypersample/learn/training_views.hpp"
#include "hypersample/pipeline/view_experts.hpp"

namespace hypersample {

/// The clips are poses of `human_body()`, as from `retarget_to_human`. It learns from so many
/// `views` of them.
inline GpExpertModel<double, OwnedArray> train_view_experts(
    std::span<const PoseClip> clips, int views = 3000,
    const MixtureOptions& options = {.expert_size = 200, .sweeps = 3, .gate = {}},
    const AnyExecutor& executor = {}) {
  require(views >= 2 * least_expert_size && !options.validate(),
          "there are too few views, or an option is out of range");
  const auto body = human_body();
  TrainingViews draw(clips);
  Random random(options.seed);
  Eigen::MatrixXd features(ViewExperts<>::inputs, views);
  Eigen::MatrixXd poses(ViewExperts<>::outputs, views);
  for (int row = 0; row < views; ++row) {
    const TrainingView example = draw(random);
    const LevelView::Features values = example.view.features();
    for (int k = 0; k < ViewExperts<>::inputs; ++k) features(k, row) = values[k];
    const auto write = [&](int first, const Vec3<float>& value) {
      poses.col(row).segment<3>(first) = to_eigen(cast<double>(value));
    };
    const Mat3<float> root = transposed(ViewExperts<>::axes_of(example.view, {0, 1, 0})) *
                             example.pose.rotations[0].matrix();
    write(0, root.x);
    write(3, root.y);
    for (int part = 1; part < human_size.parts; ++part) {
      write(ViewExperts<>::root_outputs + 3 * (part - 1),
            local(body.skeleton().parts[part].prior.mean, example.pose.rotations[part]));
    }
  }
  return MixtureTrainer(features, poses, options, executor).model();
}

}  // namespace hypersample
