// The main subject's points in 3D, before anything is known of its form or its size.
#pragma once

#include <deque>
#include <vector>

#include "hypersample/body/body.hpp"
#include "hypersample/learn/detail/body/spanning_tree.hpp"
#include "hypersample/multiview/keypoint_reader.hpp"
#include "hypersample/multiview/matcher.hpp"

namespace hypersample::form {

/// A landmark for each point, and no more: enough to match views by.
inline Body<float> formless_body(const KeypointLayout& layout) {
  Body<float> body;
  for (const std::string_view name : layout.points) {
    body.add_landmark(Name(name), body.add_site(0, {}));
  }
  return body;
}

class PointFinder {
 public:
  template <class Cameras>
  PointFinder(const Cameras& cameras, const KeypointLayout& layout)
      : reader(cameras, layout, {}), body_(formless_body(layout)) {
    reader.attach(body_.skeleton());
  }

  Points operator()(const Detections auto& detections) {
    std::vector<std::deque<Figure<float>>> figures(reader.rig.size());
    reader.weigh_scores(detections);
    matcher_.begin(reader.rig.size());
    for (int view = 0; view < reader.rig.size(); ++view) {
      for (int one = 0; one < std::min(reader.people(detections, view), most_subjects); ++one) {
        reader.read(detections, view, one, sightings_);
        Figure<float>& figure = figures[view].emplace_back();
        figure.outline(body_.skeleton(), reader.rig[view].position(), sightings_);
        matcher_.add(view, figure.bearing.spread > 0 ? &figure : nullptr);
      }
    }
    Points points(reader.layout().size(), from_eigen(unknown_point<double>()));
    const auto matches = matcher_.group();
    for (int k = 0; !matches.empty() && k < std::ssize(points); ++k) {
      std::vector<SightLine<float>> all;
      for (int view = 0; view < reader.rig.size(); ++view) {
        const int one = matcher_.pick(matches[0], view);
        if (one < 0 || !(figures[view][one].midpoint(k).precision > 0)) continue;
        all.push_back(figures[view][one].midpoint(k));
      }
      if (const auto point = meet(all)) points[k] = *point;
    }
    return points;
  }

  KeypointReader<float, dynamic, dynamic> reader;

 private:
  static constexpr int most_subjects = 16;

  /// Views may never agree well on a point that is hard to label, such as the middle of a trunk.
  static std::optional<Vec3<double>> meet(std::span<SightLine<float>> all) {
    for (const float slack : {1.F, 2.5F}) {
      std::span<SightLine<float>> lines = all;
      if (const auto meeting = triangulate(lines, slack)) return cast<double>(meeting->point);
    }
    return std::nullopt;
  }

  Body<float> body_;
  Matcher<float> matcher_;
  Storage<Sighting<float>> sightings_;
};

}  // namespace hypersample::form
