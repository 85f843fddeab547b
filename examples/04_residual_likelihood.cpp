// A likelihood of your own for the default Gauss-Newton method, which needs residuals. Here radio
// beacons measure their distance to a tag on each landmark.
#include <array>
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/residuals.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>
#include <span>
#include <vector>

#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

namespace {

struct Range {
  int landmark = 0;
  hs::Vec3<float> beacon;
  float distance = 0;
};

constexpr float deviation = 0.02F;  // metres

struct RangeLikelihood {
  struct Scorer {
    std::span<const Range> ranges;

    /// Gives `sink` a quadratic model of the cost, and returns the cost. `L` holds one number per
    /// hypothesis, so this runs on all of them at once.
    template <class L, class Sink>
    L linearise(const hs::PlacedPose<L>& pose, const hs::Stage<float>& stage, Sink& sink) const {
      const hs::StudentLoss<float, 1> loss;
      const float precision = 1 / hs::square(deviation * stage.widening);
      L cost = 0;
      for (const Range& range : ranges) {
        const int site = pose.skeleton->landmarks[range.landmark].site;
        const hs::Vec3<L> offset = pose.sites[site] - hs::cast<L>(range.beacon);
        const L miss = norm(offset) - range.distance;
        const L squared = precision * miss * miss;
        const hs::Vec3<L> slope = normalised(offset);  // of `miss`, as the site moves
        const hs::Vec3<L> weighted = (precision * loss.weight(squared)) * slope;
        sink(hs::PointTerm<L>{site, hs::Sym3<L>::outer(weighted, slope), miss * weighted});
        cost += loss.cost(squared);
      }
      return cost;
    }
  };

  static Scorer bind(std::span<const Range> ranges) { return {ranges}; }
};

std::vector<Range> measure(const simulation::Joints& joints, hs::Random& random) {
  constexpr std::array<hs::Vec3<float>, 4> beacons{
      {{3, 0, 3}, {-3, 4, 3}, {-3, 0, -3}, {3, 4, -3}}};
  std::vector<Range> ranges;
  for (int k = 0; k < std::ssize(joints); ++k) {
    for (const hs::Vec3<float>& beacon : beacons) {
      const float distance = norm(hs::from_eigen(joints[k]) - beacon);
      ranges.push_back({k, beacon, distance + deviation * random.normal<float>()});
    }
  }
  return ranges;
}

}  // namespace

int main() {
  const simulation::Take take;
  // The generic body will do: the same residuals fit its shape on the way.
  auto tracker = hs::make_tracker(hs::human_body(), RangeLikelihood{});
  tracker.start(take.pose(0));

  simulation::JointError error;
  hs::Random random(1);
  for (int frame = 0; frame < 300; ++frame) {
    const simulation::Joints truth = take.joints(frame);
    error.add(tracker.update(take.time(frame), measure(truth, random)), truth);
  }

  std::cout << "mean joint error: " << error.millimetres() << " mm\n";
  return error.within(20) ? 0 : 1;
}
