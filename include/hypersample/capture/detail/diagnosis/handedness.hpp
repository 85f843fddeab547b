// Exchanging two cameras that stand symmetrically about the subject leaves their rays meeting, but
// reverses depth: the body becomes its mirror image, with the left hand on its right.
#pragma once

#include <optional>
#include <vector>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/capture/detail/diagnosis/agreement.hpp"

namespace hypersample::detail {

/// Whether the linear map that best takes the typical pose to the pair's points is a reflection.
template <class S>
std::optional<bool> is_reflected(const PlacedPose<S>& typical, const WholeFigure<S>& first,
                                 const WholeFigure<S>& second) {
  std::vector<std::pair<Vec3<S>, Vec3<S>>> points;  // on the body, and in the world
  Vec3<S> sum;
  for (int k = 0; k < first.points.size(); ++k) {
    const std::array lines{first.line(first.points[k]), second.line(second.points[k])};
    if (lines[0].precision == 0 || lines[1].precision == 0) continue;
    const Meeting<S> meeting(lines);
    if (meeting.misfit > S(stray_misfit)) continue;
    points.emplace_back(typical.landmark(k), meeting.point);
    sum += typical.landmark(k);
  }
  if (points.size() < 12) return std::nullopt;
  Mat3<S> moment;
  for (const auto& [body, world] : points) {
    const Vec3<S> from = body - (1 / static_cast<S>(points.size())) * sum;
    const Vec3<S> to = world - points[0].second;
    moment = moment + Mat3<S>{from.x * to, from.y * to, from.z * to};
  }
  return dot(cross(moment.x, moment.y), moment.z) < 0;
}

/// The share of frames in which two views show a mirror image of the body; a half if unknown.
template <class S>
double reflected_share(const Skeleton<S>& skeleton, const ViewGroup<S>& pair) {
  Kinematics<S> kinematics;
  const PlacedPose<S> typical = kinematics.place(skeleton, Pose<S>::typical(skeleton));
  MidpointAgreement<S> agreement;
  double reflected = 1;
  double count = 2;
  const int frames = pair[0]->sample().size();
  for (int index = 0; index < frames; index += 1 + frames / 64) {
    for (const SampledFigure<S>& figure : pair[0]->people(index)) {
      const auto match = follow(pair, figure, index, agreement);
      if (match.misfit > S(gross_misfit)) continue;
      if (const auto vote = is_reflected(typical, figure, pair[1]->people(index)[match.person])) {
        reflected += *vote ? 1 : 0;
        ++count;
      }
    }
  }
  return reflected / count;
}

/// Whether two views fit each other's cameras as well as their own, and only then show the body
/// the right way round.
template <class S>
bool fit_as_mirror_image(const Skeleton<S>& skeleton, SampledView<S>& a, SampledView<S>& b) {
  SampledView<S> other_a = a.through(b.camera());
  SampledView<S> other_b = b.through(a.camera());
  const ViewGroup<S> given{&a, &b};
  const ViewGroup<S> exchanged{&other_a, &other_b};
  return judge(exchanged).mean < 1.1 * judge(given).mean &&
         reflected_share(skeleton, given) > 0.7 && reflected_share(skeleton, exchanged) < 0.3;
}

}  // namespace hypersample::detail
