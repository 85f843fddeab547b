// Predicts and filters wrists and ankles in 3D from one image's keypoints, with a mixture of GP
// experts that lies in flash. walker.hpp is a model exported by `io::regressor_header`.
#include <hypersample/pipeline/pose_filter.hpp>

#include "board.hpp"
#include "messages.hpp"
#include "walker.hpp"

int main() {
  hs::GpPredictor<float, hs::walker_sizes> predictor(hs::walker_mixture);
  hs::PoseFilter<float, hs::walker_sizes.outputs, 1> filter(hs::walker_dynamics);  // no lag
  decltype(predictor)::Prediction prediction;
  for (messages::Features features{}; board::receive(features);) {
    messages::Reply reply;
    board::instructions();
    reply.good = !predictor.predict(features, prediction);
    if (reply.good) {
      filter.push(prediction,
                  [&](const auto& pose) { std::ranges::copy(pose.mean, reply.values.begin()); });
    }
    reply.instructions = board::instructions();
    board::send(reply);
  }
  return 0;
}
