// The tracker of a body with sizes chosen at run time. It compiles once, in any_tracker.cpp.
#pragma once

#include <memory>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/camera/camera.hpp"
#include "hypersample/pipeline/estimate.hpp"

namespace test {

class AnyTracker {
 public:
  using Cameras = std::vector<hs::Camera<float>>;
  using Frame = std::vector<std::vector<float>>;

  AnyTracker(const hs::Body<float>& body, const Cameras& cameras, const hs::KeypointLayout& layout);

  const hs::Estimate<float>& update(double time, const Frame& frame);
  [[nodiscard]] const hs::Body<float>& body() const;
  [[nodiscard]] hs::Skeleton<float> skeleton() const { return body().skeleton(); }

  /// `hs::subject_size` in these frames, or zero.
  static float size(const hs::Body<float>& body, const Cameras& cameras,
                    const hs::KeypointLayout& layout, const std::vector<Frame>& frames);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace test
