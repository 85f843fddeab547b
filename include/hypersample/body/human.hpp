// The human preset: 14 parts, the landmarks of the common keypoint layouts, and 21 capsules.
// At rest it stands with its arms hanging: x is to its left, y up and z ahead, and the root lies
// midway between the hips. Proportions are those of an adult 1.73 m tall, measured on MakeHuman
// bodies (CC0). The prior is learned from mocap.cs.cmu.edu (NSF EIA-0196217): see docs/testing.md.
#pragma once

#include "hypersample/body/detail/mirrored_builder.hpp"
#include "hypersample/body/human_prior.hpp"

namespace hypersample {

inline constexpr double human_height = 1.73;  ///< metres

inline constexpr BodySize human_size{.parts = 14,
                                     .sites = 70,
                                     .landmarks = 27,
                                     .capsules = 21,
                                     .shape = 103,
                                     .modes = 197,
                                     .bones = 39,
                                     .slides = false};

namespace detail {

enum HumanGroup : std::uint8_t { arms_group, legs_group, face_group };

template <class Builder>
constexpr void add_human_head(Builder& b, Pair neck) {
  const Pair head = b.part("Head", neck);
  b.landmark("Head", b.joint(head, {0, 0.215, 0.02}, {0, 0.025, 0.025}));
  b.landmark("Nose", b.joint(head, {0, 0.08, 0.135}, {0, 0.02, 0.02}));
  b.landmark("Eye", b.joint(head, {0.031, 0.115, 0.095}, {0.005, 0.02, 0.02}), face_group);
  b.landmark("Ear", b.joint(head, {0.08, 0.105, 0.01}, {0.01, 0.02, 0.02}), face_group);
  const Pair throat = b.ball(head, {0, -0.02, -0.005}, 0.06, {0, 0, 0.015}, 0.012);
  const Pair crown = b.ball(head, {0, 0.135, 0.015}, 0.095, {0, 0.02, 0.015}, 0.012);
  const Pair chin = b.ball(head, {0, 0.05, 0.07}, 0.05, {0, 0.015, 0.015}, 0.012);
  const Pair nape = b.ball(head, {0, 0.08, 0.005}, 0.06, {0, 0, 0.02}, 0.012);
  b.capsule(throat, nape);
  b.capsule(chin, crown);
}

template <class Builder>
constexpr void add_human_arms(Builder& b, Pair shoulder) {
  const Pair upper = b.part("UpperArm", shoulder);
  const Pair elbow = b.landmark("Elbow", b.joint(upper, {0, -0.27, 0}, {0, 0.025, 0}), arms_group);
  const Pair upper_end = b.ball(upper, {0, -0.27, 0}, 0.043, {}, 0.012);
  b.follow(upper_end, elbow);
  b.capsule(b.ball(upper, {0, -0.01, 0}, 0.056, {0.01, 0.015, 0.01}, 0.012), upper_end);

  const Pair fore = b.part("Forearm", elbow);
  const Pair wrist = b.landmark("Wrist", b.joint(fore, {0, -0.245, 0}, {0, 0.02, 0}), arms_group);
  const Pair cuff = b.ball(fore, {0, -0.245, 0}, 0.029, {}, 0.01);
  const Pair fingers = b.ball(fore, {0, -0.365, 0}, 0.036, {0.015, 0.025, 0.015}, 0.01);
  b.follow(cuff, wrist);
  b.follow(fingers, wrist);
  b.capsule(b.ball(fore, {0, -0.02, 0}, 0.045, {}, 0.012), cuff);
  b.capsule(cuff, fingers);
}

template <class Builder>
constexpr void add_human_legs(Builder& b, Pair hip) {
  const Pair thigh = b.part("Thigh", hip);
  const Pair knee = b.landmark("Knee", b.joint(thigh, {0, -0.41, 0}, {0, 0.025, 0}), legs_group);
  const Pair thigh_end = b.ball(thigh, {0, -0.41, 0}, 0.062, {0.008, 0, 0.008}, 0.015);
  b.follow(thigh_end, knee);
  b.capsule(b.ball(thigh, {-0.005, -0.07, 0.01}, 0.095, {0.012, 0, 0.012}, 0.015), thigh_end);

  const Pair shin = b.part("Shin", knee);
  const Pair ankle = b.landmark("Ankle", b.joint(shin, {0, -0.415, 0}, {0, 0.025, 0}), legs_group);
  const Pair shin_end = b.ball(shin, {0, -0.39, 0}, 0.048, {0.008, 0, 0.008}, 0.015);
  b.follow(shin_end, ankle);
  b.capsule(b.ball(shin, {0, -0.11, -0.015}, 0.064, {0.008, 0, 0.01}, 0.015), shin_end);

  const Pair foot = b.part("Foot", ankle);
  b.landmark("BigToe", b.joint(foot, {-0.02, -0.055, 0.175}, {0.015, 0.02, 0.025}), legs_group);
  b.landmark("SmallToe", b.joint(foot, {0.045, -0.055, 0.135}, {0.015, 0.02, 0.025}), legs_group);
  b.landmark("Heel", b.joint(foot, {0, -0.04, -0.05}, {0.01, 0.02, 0.02}), legs_group);
  b.capsule(b.ball(foot, {0, -0.035, -0.01}, 0.045, {0, 0.012, 0.012}, 0.01),
            b.ball(foot, {0.005, -0.05, 0.155}, 0.036, {0.015, 0.015, 0.02}, 0.01));

  // These come last, so that a body saved without them has the same parameters as far as it goes.
  for (const Pair end : {knee, ankle}) b.uneven(end, {0, -1, 0}, 0.002);
}

}  // namespace detail

/// `human_body<double, BodySize{}>()` gives the same body with sizes chosen at run time. As a
/// `constexpr` variable, the body is a table in read-only memory.
template <class S = float, BodySize Size = human_size>
constexpr Body<S, Size> human_body() {
  Body<S, Size> body(Name("Pelvis"));
  MirroredBuilder b(body);

  const Pair pelvis{0};
  const Pair waist = b.joint(pelvis, {0, 0.11, -0.02}, {0, 0.02, 0.02});
  const Pair hip = b.joint(pelvis, {0.1, 0, 0}, {0.015, 0, 0});
  b.landmark("Hip", hip, detail::legs_group);
  b.landmark("Hip", b.joint(pelvis, {0, 0, 0}));
  const Pair seat = b.ball(pelvis, {0.06, -0.01, 0.005}, 0.115, {0.015, 0.02, 0.015}, 0.015);
  b.capsule(seat, b.ball(pelvis, {0.05, 0.1, 0.025}, 0.11, {0.015, 0, 0.02}, 0.02));

  const Pair abdomen = b.part("Abdomen", waist);
  const Pair back = b.joint(abdomen, {0, 0.19, 0}, {0, 0.02, 0});
  b.capsule(b.ball(abdomen, {0.045, 0.04, 0.05}, 0.1, {0.015, 0, 0.02}, 0.02),
            b.ball(abdomen, {0.045, 0.17, 0.05}, 0.105, {0.015, 0, 0.02}, 0.02));

  const Pair chest = b.part("Chest", back);
  const Pair neck = b.joint(chest, {0, 0.29, 0.035}, {0, 0.025, 0.02});
  const Pair shoulder = b.joint(chest, {0.175, 0.165, 0.035}, {0.02, 0.025, 0.02});
  b.landmark("Shoulder", shoulder, detail::arms_group);
  b.landmark("Neck", b.joint(chest, {0, 0.255, 0.025}, {0, 0.03, 0.02}));
  b.landmark("MidShoulder", b.joint(chest, {0, 0.165, 0.035}, {0, 0.025, 0.02}));
  const Pair ribs = b.ball(chest, {0.055, 0.06, 0.05}, 0.115, {0.015, 0, 0.02}, 0.02);
  const Pair collar = b.ball(chest, {0.06, 0.15, 0.025}, 0.09, {0.015, 0.02, 0.015}, 0.015);
  const Pair yoke = b.ball(chest, {0.15, 0.165, 0.03}, 0.055, {0.01, 0.01, 0.01}, 0.012);
  b.follow(yoke, shoulder);
  b.capsule(ribs, collar);
  body.add_capsule(yoke.left, yoke.right);

  detail::add_human_head(b, neck);
  detail::add_human_arms(b, shoulder);
  detail::add_human_legs(b, hip);

  body.set_priors(human_joint_priors, human_motion_prior);
  // Clothes, shoes and real spines bend in ways that the capture's rig does not.
  for (int part = 0; part < human_size.parts; ++part) {
    const Part<S>& own = body.skeleton().parts[part];
    JointPrior<S> prior = own.prior;
    if (own.name.view().ends_with("Foot")) prior.covariance += Sym3<S>::isotropic(square(S(0.15)));
    if (own.name == "Chest") prior.covariance += Sym3<S>::isotropic(square(S(0.05)));
    body.set_prior(part, prior);
  }
  return body;
}

using HumanBody = Body<float, human_size>;

}  // namespace hypersample
