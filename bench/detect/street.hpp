// Average precision of boxes around detections, on photos with a table of people's boxes.
#pragma once

#include <Eigen/Geometry>

#include "hypersample/io/detail/text/csv.hpp"
#include "scoring.hpp"

namespace bench {

/// Around the landmarks, with room for the flesh.
inline Eigen::AlignedBox2f box_of(const hs::Camera<float>& camera, const hs::Detection& person) {
  Eigen::AlignedBox2f box;
  for (const Eigen::Vector3f& joint : person.joints) box.extend(camera.project(joint));
  const Eigen::Vector2f margin = box.sizes().y() * Eigen::Vector2f(0.07F, 0.02F);
  return {box.min() - margin, box.max() + margin};
}

/// `folder` holds calibration.toml, images/ and people.csv, whose rows start with frame, person,
/// left, top, width and height. `make(camera)` gives a detector with a low threshold.
template <class Make>
void score_boxes(const hs::io::Path& folder, Make make) {
  const hs::io::Recording recording(hs::io::read_calibration(folder / "calibration.toml"),
                                    {.images = folder / "images"});
  hs::io::detail::CsvReader table(folder / "people.csv");
  table.find_header([](const auto& cells) { return cells.size() >= 6; });
  std::vector<std::vector<Eigen::AlignedBox2f>> truth(recording.frame_count());
  double people = 0;
  for (; table.next_row(); ++people) {
    const Eigen::Vector2f corner = Eigen::Vector2d(table.number(2), table.number(3)).cast<float>();
    truth.at(table.whole_number(0, "frame"))
        .emplace_back(corner,
                      corner + Eigen::Vector2d(table.number(4), table.number(5)).cast<float>());
  }
  const hs::Camera<float> camera = recording.cameras<float>()[0];
  auto detector = make(camera);
  hs::io::ImageSource images(recording);
  std::vector<std::pair<float, bool>> ranked;
  for (int frame = 0; frame < recording.frame_count(); ++frame) {
    const auto found = detector.detect(images.read(frame));
    for (const hs::Detection& person : *found) {
      const auto overlap = [own = box_of(camera, person)](const Eigen::AlignedBox2f& box) {
        const float both = box.intersects(own) ? box.intersection(own).volume() : 0;
        return both / (box.volume() + own.volume() - both);
      };
      const auto best = std::ranges::max_element(truth[frame], {}, overlap);
      const bool hit = best != truth[frame].end() && overlap(*best) >= 0.5F;
      if (hit) truth[frame].erase(best);
      ranked.emplace_back(person.score, hit);
    }
  }
  std::ranges::sort(ranked, std::greater{});
  double hits = 0;
  double seen = 0;
  double average = 0;
  std::pair<double, double> by_default;
  for (const auto& [score, hit] : ranked) {
    ++seen;
    if (hit) average += ++hits / seen / people;
    if (score >= hs::DetectorOptions{}.least_score) by_default = {hits / people, hits / seen};
  }
  std::cout << std::setprecision(2) << "average precision " << average
            << "; at the default threshold, recall " << by_default.first << " and precision "
            << by_default.second << '\n';
}

}  // namespace bench
