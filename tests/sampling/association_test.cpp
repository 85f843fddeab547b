#include "hypersample/likelihood/detail/lane_association.hpp"
#include "scene.hpp"

namespace association_test {

/// Scores parts on any lanes, but can only be associated with a pose of scalars.
struct ScalarAssociating {
  hs::PlacedPose<float> pose;

  template <class L>
  L operator()(const hs::PlacedPart<L>& part) const {
    return part.tip().y + (pose.known() ? 10 * pose.landmark(0).x + pose.part(0).pivot().y : 0.0F);
  }
  static ScalarAssociating associate(const hs::PlacedPose<float>& placed) { return {placed}; }
};

TEST_CASE("a scorer that associates only scalars is given each lane's own pose") {
  using L = hs::Lanes<float, 4>;
  const auto body = scene::crane<float>();
  const auto skeleton = body.skeleton();
  const L shift = hs::make_lanes<L>([](int lane) { return static_cast<float>(lane); });
  const hs::Pose<L> poses{{shift, 2 * shift, 0}, hs::Storage<hs::Quat<L>>(5)};
  hs::Kinematics<L> kinematics;
  const auto placed = kinematics.place(skeleton, poses);
  hs::LaneAssociation<L> association;
  association.prepare(skeleton);
  const L scores = association(ScalarAssociating{}, placed)(placed.part(1));
  for (int lane = 0; lane < 4; ++lane) CHECK(hs::get_lane(scores, lane) == Approx(14 * lane + 8));
}

}  // namespace association_test
