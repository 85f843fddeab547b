// The desktop's side of the embedded examples, run in their folder:
//
//   rig train                   writes the models walker.hpp and depths.hpp
//   rig feed PROGRAM [TAKE]     writes input.bin
//   rig check PROGRAM [TAKE]    compares the board's output.bin with host.bin and the truth
//
// TAKE is a folder laid out as the demo's; without it the take is simulated, as it always is
// for `predict` and `lone_experts`, whose models know only the simulated walker.
#include <fstream>
#include <iostream>

#include "../footage.hpp"
#include "embedded/messages.hpp"
#include "hypersample/io/training/regressor_header.hpp"
#include "hypersample/learn/regressor.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "simulation/experts.hpp"
#include "simulation/joint_error.hpp"

namespace {

using bench::Footage;
using messages::Reply;

constexpr double agreement = 0.5;  // mm between the board and the host, in any joint and frame
constexpr double accuracy = 1.02;  // times the desktop's error
constexpr std::uint32_t deadline = 2'000'000;  // instructions in a frame of `track`

template <class Message>
void write(std::ofstream& file, const Message& message) {
  file.write(reinterpret_cast<const char*>(&message), sizeof(message));
}

std::vector<Reply> read_replies(const char* name, std::size_t count) {
  std::vector<Reply> replies(count);
  std::ifstream file(name, std::ios::binary);
  file.read(reinterpret_cast<char*>(replies.data()), std::ssize(std::as_bytes(std::span(replies))));
  if (!file) throw std::runtime_error(std::string(name) + " lacks some frames");
  return replies;
}

simulation::Joints points_of(const Reply& reply) {
  simulation::Joints points;
  for (int i = 0; i < messages::coordinates; i += 3) points.emplace_back(&reply.values[i]);
  return points;
}

/// Prints the board's cost, and returns that of its worst frame.
std::uint32_t most_instructions(const std::vector<Reply>& replies) {
  const auto start = std::ranges::find(replies, 1U, &Reply::good);
  double total = 0;
  for (const Reply& reply : std::span(start, replies.end())) total += reply.instructions;
  const std::uint32_t most = std::ranges::max(replies, {}, &Reply::instructions).instructions;
  std::cout << "The first result is in frame " << start - replies.begin()
            << "\nInstructions: " << std::lround(total / static_cast<double>(replies.end() - start))
            << " on average from then on, and " << most << " at most in any frame\n";
  return most;
}

/// Prints the board's distance from the host; true if that is small.
bool agrees(const std::vector<Reply>& replies) {
  const std::vector<Reply> host = read_replies("host.bin", replies.size());
  double apart = 0;
  for (std::size_t frame = 0; frame < replies.size(); ++frame) {
    const auto ours = points_of(replies[frame]);
    const auto theirs = points_of(host[frame]);
    if (replies[frame].good != host[frame].good) apart = INFINITY;
    for (std::size_t k = 0; k < ours.size(); ++k) {
      const double distance = 1000 * (ours[k] - theirs[k]).norm();
      apart = std::isnan(distance) ? INFINITY : std::max(apart, distance);
    }
  }
  std::cout << "From the host's result: " << apart << " mm at most\n";
  return apart <= agreement;
}

bool as_accurate(double board, double desktop, double margin = accuracy) {
  std::cout << "Mean error: " << board << " mm, and " << desktop << " mm on the desktop\n";
  return board <= margin * desktop;
}

void feed_tracker(const Footage& footage) {
  if (footage.cameras.size() != messages::views || footage.layout.name != hs::halpe26.name) {
    throw std::runtime_error("the take is not of three cameras with HALPE-26 keypoints");
  }
  std::ofstream file("input.bin", std::ios::binary);
  for (const hs::Camera<float>& camera : footage.cameras) write(file, camera);
  for (int index = 0; index < footage.frames(); ++index) {
    messages::Frame frame{.time = index / footage.rate};
    for (int view = 0; view < messages::views; ++view) {
      const std::vector<float>& values = footage.keypoints[index][view];
      const std::size_t count = std::min(values.size(), frame.detections[view].size());
      std::copy_n(values.begin(), count, frame.detections[view].begin());
      frame.people[view] = static_cast<int>(count) / (3 * messages::keypoints);
    }
    write(file, frame);
  }
}

/// The board has its first second to start in, and is judged from then on.
double error_of(const std::vector<Reply>& replies, const Footage& footage,
                simulation::Origin origin = simulation::Origin::world) {
  simulation::JointError error(origin);
  for (auto frame = static_cast<int>(footage.rate); frame < footage.frames(); ++frame) {
    if (replies[frame].good == 0) return INFINITY;
    error.add_joints(points_of(replies[frame]), footage.truth[frame]);
  }
  return error.millimetres();
}

/// The desktop's tracker has the default options, and starts when the board's has: the bones take
/// some seconds to settle.
bool check_tracker(const Footage& footage) {
  const std::vector<Reply> replies = read_replies("output.bin", footage.truth.size());
  auto tracker =
      hs::make_tracker(hs::human_body(), hs::KeypointLikelihood{footage.cameras, footage.layout});
  std::vector<Reply> desktop(std::ranges::find(replies, 1U, &Reply::good) - replies.begin());
  for (auto frame = static_cast<int>(desktop.size()); frame < footage.frames(); ++frame) {
    const auto& estimate = tracker.update(frame / footage.rate, footage.keypoints[frame]);
    Reply& reply = desktop.emplace_back(Reply{0, estimate.status != hs::Status::lost, {}});
    for (int i = 0; i < messages::coordinates; ++i) reply.values[i] = estimate.joints[i / 3][i % 3];
  }
  const bool timely = most_instructions(replies) <= deadline;
  const bool close = agrees(replies);
  return as_accurate(error_of(replies, footage), error_of(desktop, footage)) && timely && close;
}

/// One view leaves depths open, and rounding can tip them: only the errors can be compared.
bool check_lone(const Footage& footage) {
  const auto error = [&](const char* name) {
    return error_of(read_replies(name, footage.truth.size()), footage, simulation::Origin::hips);
  };
  most_instructions(read_replies("output.bin", footage.truth.size()));
  return std::isfinite(error("host.bin")) &&
         as_accurate(error("output.bin"), error("host.bin"), 1.1);
}

/// A column per frame: `messages::Features`, and the wrists and ankles relative to the hips.
struct Examples {
  Eigen::MatrixXd features, poses;

  explicit Examples(std::uint64_t seed, int frames = 150)
      : features(messages::Features().size(), frames), poses(12, frames) {
    const simulation::Take take({.rate = 30, .seed = seed, .shape_spread = 0.3F});
    const hs::Camera<float>& camera = take.cameras()[0];
    hs::Random noise(seed);
    for (int frame = 0; frame < frames; ++frame) {
      const simulation::Joints joints = take.joints(frame);
      const auto joint = [&](std::string_view name) {
        return joints[take.body().skeleton().find_landmark(name)];
      };
      for (int i = 0; const char* name : {"LWrist", "RWrist", "LAnkle", "RAnkle", "LElbow",
                                          "RElbow", "LKnee", "RKnee"}) {
        const Eigen::Vector2f pixels = camera.project(joint(name)) - camera.project(joint("Hip"));
        features.col(frame).segment<2>(2 * i) =
            pixels.cast<double>() + hs::standard_normal<double, 2>(noise);
        if (i < 4) poses.col(frame).segment<3>(3 * i) = (joint(name) - joint("Hip")).cast<double>();
        ++i;
      }
    }
  }
};

hs::Regressor train() {
  const Examples examples(1);
  const auto model =
      hs::train_regressor(examples.features, examples.poses, {}, {.expert_size = 25, .gate = {}});
  if (!model) throw std::runtime_error(std::string(model.error().message));
  return *model;
}

void feed_predictor(const Examples& examples) {
  std::ofstream file("input.bin", std::ios::binary);
  for (const double value : examples.features.reshaped()) write(file, static_cast<float>(value));
}

/// The desktop runs the same filter in double precision.
bool check_predictor(const Examples& examples) {
  const std::vector<Reply> replies = read_replies("output.bin", examples.poses.cols());
  Eigen::MatrixXd board(examples.poses.rows(), examples.poses.cols());
  for (int frame = 0; frame < board.cols(); ++frame) {
    std::copy_n(replies[frame].values.begin(), board.rows(), board.col(frame).begin());
  }
  const auto error = [&](const Eigen::MatrixXd& poses) {
    const Eigen::MatrixXd misses = (poses - examples.poses).reshaped(3, Eigen::AutoSize);
    return 1000 * misses.colwise().norm().mean();
  };
  most_instructions(replies);
  const bool close = agrees(replies);
  const auto filtered = hs::regress(train(), examples.features, {}, {.lag = 0});
  Eigen::MatrixXd desktop = board;
  for (int frame = 0; frame < board.cols(); ++frame) {
    std::ranges::copy((*filtered)[frame].mean, desktop.col(frame).begin());
  }
  return as_accurate(error(board), error(desktop)) && close;
}

}  // namespace

int main(int count, char** words) try {
  const std::string_view command = count > 1 ? words[1] : "";
  const std::string_view program = count > 2 ? words[2] : "";
  const auto footage = [&] {
    return count > 3 && program != "lone_experts" ? bench::read_footage(words[3])
                                                  : bench::simulate_footage();
  };
  if (command == "train") {
    std::ofstream("walker.hpp") << hs::io::regressor_header("walker", train());
    hs::Regressor depths;
    depths.mixture = simulation::train_walking_experts(400, 50);
    std::ofstream("depths.hpp") << hs::io::regressor_header("depths", depths);
  } else if (command == "feed") {
    program == "predict" ? feed_predictor(Examples(2)) : feed_tracker(footage());
  } else if (command == "check") {
    if (program == "predict") return check_predictor(Examples(2)) ? 0 : 1;
    return (program == "track" ? check_tracker : check_lone)(footage()) ? 0 : 1;
  } else {
    throw std::runtime_error("usage: rig train | rig feed|check PROGRAM [TAKE]");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
