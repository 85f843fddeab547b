#!/bin/sh
# Each combination that cannot work stops at one compiler error, which says what to do.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

cat >misuse.cpp <<'END'
#include "hypersample/body/human.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/likelihood/lambda.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/pose_filter.hpp"
#include "hypersample/pipeline/smoother.hpp"

struct Unkept {
  static hs::NoEvidence bind(float) { return {}; }
};

void misuse(const std::vector<hs::Camera<double>>& cameras,
            const std::vector<Eigen::Matrix<double, 26, 3>>& frame) {
  const auto body = hs::human_body();
  const hs::KeypointLikelihood keypoints{cameras, hs::halpe26};
  const hs::LambdaLikelihood parts([](const hs::PlacedPart<float>&, float) { return 0.F; });

  hs::make_tracker(body, keypoints).update(0, 1.F);
  hs::make_tracker(body, parts).update(0, 1.F);
  hs::make_tracker(body, Unkept{}, hs::paper_method()).update(0, 1.F);

  hs::Smoother sampled(hs::make_tracker(body, parts, hs::paper_method()));
  sampled.update(0, 1.F);
  sampled.smooth();

  const hs::SumLikelihood sum{hs::Weighted{keypoints}, hs::Weighted{Unkept{}}};
  hs::Smoother summed(hs::make_tracker(body, sum));
  summed.update(0, std::tuple(frame, 1.F));
  summed.smooth();
}

struct NoRule {};

void cells(const std::vector<hs::Camera<double>>& cameras, const std::vector<std::vector<float>>& frame,
           const hs::PoseDynamics<double>& dynamics, const hs::GpPrediction<double>& prediction) {
  const auto body = hs::human_body();
  const hs::KeypointLikelihood keypoints{cameras, hs::halpe26};
  const hs::KeypointCue cue(cameras, hs::halpe26);

  hs::make_method<hs::Dirac, hs::SigmaPoint>();
  hs::make_method<hs::Gaussian, hs::GaussNewton>(0);
  hs::make_method<hs::Gaussian, NoRule>();

  hs::make_tracker(body, keypoints, hs::make_method<hs::Dirac, hs::GaussNewton>());
  hs::make_tracker(body, keypoints, hs::make_method<hs::GpExpertMixture, hs::GaussNewton>());
  hs::make_tracker(body, keypoints, hs::make_method<hs::GpExpertMixture, hs::Stochastic>(0)).update(0, frame);
  hs::make_detector(cue, hs::make_method<hs::Gaussian, hs::Conjugate>()).detect(frame);
  hs::make_detector(cue, Unkept{}).detect(frame);

  hs::make_pose_filter(dynamics, hs::make_method<hs::Gaussian, hs::GaussNewton>());
  hs::make_pose_filter(dynamics, hs::make_method<hs::Dirac, hs::Stochastic>());
  hs::make_pose_filter(dynamics, hs::make_method<hs::GpExpertMixture, hs::Conjugate>());
  const hs::LambdaLikelihood outputs([](int, double, float) { return 0.; });
  hs::make_pose_filter(dynamics, outputs, hs::make_method<hs::Gaussian, hs::Conjugate>())
      .push(prediction, 1.F, [](const auto&) {});
}
END

! "${CXX:-c++}" -std=c++20 -fsyntax-only -w -I"$source/include" -isystem /usr/include/eigen3 \
  misuse.cpp 2>log || fail "the misuses compile"
grep ' error: ' log >errors
for advice in "cannot bind this frame" "pass hs::paper_method()" "must take a PlacedPart" \
  "cannot follow a sampling method" "every term of a sum" \
  "sigma points need" "name hs::GpExpertMixture" "a proposal needs" "a point has none" "needs a regressor" \
  "experts cannot read" "hs::Conjugate needs" "cue cannot read" "filter has none" "too few for points" \
  "likelihood already" "needs the experts alone"; do
  [ "$(grep -cF "$advice" errors)" -eq 1 ] || fail "not one error says: $advice"
done
[ "$(wc -l <errors)" -eq 17 ] || fail "other errors follow"
