#include "any_tracker.hpp"

#include "hypersample/capture/units.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace test {

struct AnyTracker::State {
  decltype(hs::make_tracker(hs::Body<float>(),
                            hs::KeypointLikelihood{Cameras(), hs::halpe26})) tracker;
};

AnyTracker::AnyTracker(const hs::Body<float>& body, const Cameras& cameras,
                       const hs::KeypointLayout& layout)
    : state_(std::make_shared<State>(
          State{hs::make_tracker(body, hs::KeypointLikelihood{cameras, layout})})) {}

const hs::Estimate<float>& AnyTracker::update(double time, const Frame& frame) {
  return state_->tracker.update(time, frame);
}

const hs::Body<float>& AnyTracker::body() const { return state_->tracker.body(); }

float AnyTracker::size(const hs::Body<float>& body, const Cameras& cameras,
                       const hs::KeypointLayout& layout, const std::vector<Frame>& frames) {
  const auto read = [&](int frame) -> const Frame& { return frames[frame]; };
  return hs::subject_size(body.skeleton(), {cameras, layout}, static_cast<int>(frames.size()), read)
      .value_or(0);
}

}  // namespace test
