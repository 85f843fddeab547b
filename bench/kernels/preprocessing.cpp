// The other steps between a frame and a score, the detector's classifiers, and kinematics.
#include "hypersample/image/background.hpp"
#include "hypersample/image/detail/blobs.hpp"
#include "hypersample/image/pose_features.hpp"
#include "hypersample/io/detector_model.hpp"
#include "hypersample/likelihood/detail/appearance/part_classifiers.hpp"
#include "hypersample/likelihood/detail/silhouette/floor_shadows.hpp"
#include "hypersample/likelihood/detail/silhouette/silhouette_field.hpp"
#include "pictures.hpp"

namespace bench {
namespace {

void add_mask_steps(const ImageSize& size) {
  const auto name = [&](const char* kernel) {
    return std::string("image/") + kernel + "/" + size.name + "/ours";
  };
  const auto frames = std::make_shared<const Silhouettes>(size);
  add_on_masks(name("blobs"), frames,
               [finder = hs::BlobFinder()](const Silhouettes& own, int index) mutable {
                 return finder(own.masks[index]).size();
               });
  const simulation::Take take({.width = size.width, .height = size.height});
  add_on_masks(name("silhouette_field"), frames,
               [camera = take.cameras()[0], field = hs::SilhouetteField()](const Silhouettes& own,
                                                                           int index) mutable {
                 field.compute(camera, own.masks[index], {0, 0.95F, 0}, 1);
                 return field(hs::Vec2<float>{}).distance;
               });
  hs::benchmark_kernel(name("erase_shadows"), 3,
                       [rig = hs::Rig<float>(take.cameras()), masks = take.masks(0),
                        eraser = hs::ShadowEraser()]() mutable {
                         return eraser(hs::Ground{{0, 1, 0}}, rig, masks).data();
                       });
  for (const auto& [kernel, kind] : {std::pair{"shape_contexts", hs::FeatureKind::shape_context},
                                     {"sift", hs::FeatureKind::sift},
                                     {"hmax", hs::FeatureKind::hmax}}) {
    hs::benchmark_kernel(name(kernel), 1, [frames, kind = kind] {
      return hs::local_descriptors(kind, {frames->masks[0], {}}).size();
    });
  }
}

void add_colour_steps(const ImageSize& size) {
  const auto texture = std::make_shared<const Texture>(size);
  hs::Background background;
  hs::require(!background.learn(Texture(size, 1).view()), "the background is not valid");
  hs::benchmark_kernel(std::string("image/subtract_background/") + size.name + "/ours", 1,
                       [texture, background = std::move(background)]() mutable {
                         return background.subtract(texture->view())->data;
                       });
  hs::benchmark_kernel(std::string("image/gradient_pyramid/") + size.name + "/ours", 1,
                       [texture, pyramid = hs::GradientPyramid()]() mutable {
                         pyramid.compute(texture->view());
                         return &pyramid;
                       });
}

void add_classifiers() {
  struct Seen {
    hs::DetectorModel model =
        hs::io::read_detector_model(HYPERSAMPLE_SOURCE_DIR "/examples/tool/models/detector.bin");
    Instant<float> instant;
    hs::Skeleton<float> skeleton = instant.body.skeleton();
    hs::Kinematics<float, hs::human_size> kinematics;
    hs::PlacedPart<float> shin =
        kinematics.place(skeleton, instant.pose).part(skeleton.find_part("LShin"));
    hs::GradientPyramid pyramid;
    hs::GradientView view{instant.cameras.data(), &pyramid};
    hs::Patch patch = hs::upright_patch(instant.cameras[0], instant.pose.position, {0, 1, 0});
  };
  const auto seen = std::make_shared<Seen>();
  seen->pyramid.compute(Texture(image_sizes[0]).view());
  hs::benchmark_kernel("image/window_features/77_cells/ours", 1, [seen] {
    return hs::describe_person<hs::scan_features>(seen->pyramid, seen->patch);
  });
  hs::benchmark_kernel("image/window_features/253_cells/ours", 1, [seen] {
    return hs::describe_person<hs::person_features>(seen->pyramid, seen->patch);
  });
  hs::benchmark_kernel("likelihood/part_network/1_part/float_x1", 1,
                       [seen] { return hs::part_log_odds(seen->model, seen->view, seen->shin); });
  hs::benchmark_kernel("likelihood/part_rules/1_part/float_x1", 1, [seen] {
    return hs::rule_likelihood(seen->model.published, seen->view, seen->shin);
  });
}

template <class L>
void add_kinematics() {
  const Instant<hs::ScalarOf<L>> instant;
  hs::benchmark_kernel(
      "body/kinematics/14_parts/" + hs::lane_name<L>(), hs::lane_count<L>,
      [body = instant.body, poses = hs::poses_near<L>(instant.body.skeleton(), instant.pose, 0),
       kinematics = hs::Kinematics<L>()]() mutable {
        return kinematics.place(body.skeleton(), poses).sites.data();
      });
}

}  // namespace

const bool preprocessing_group = add_group([](const Footage& /*footage*/) {
  for (const ImageSize& size : {image_sizes[0], image_sizes[2]}) add_mask_steps(size);
  for (const ImageSize& size : colour_sizes) add_colour_steps(size);
  add_classifiers();
  each_lane_type([]<class L>(L /*type*/) { add_kinematics<L>(); });
});

}  // namespace bench
