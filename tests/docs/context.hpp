// What the manual's code samples take for granted. A page's own namespace hides the common names.
#pragma once

#include "hypersample/body/human.hpp"
#include "hypersample/body/scaling.hpp"
#include "hypersample/capture/crowd.hpp"
#include "hypersample/capture/units.hpp"
#include "hypersample/io/body_file.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/mask_source.hpp"
#include "hypersample/io/pose_outputs.hpp"
#include "hypersample/learn/prior.hpp"
#include "hypersample/likelihood/joints.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/likelihood/lambda.hpp"
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/pose_filter.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace manual {

using Keypoints = std::vector<std::vector<float>>;

extern std::vector<hs::Camera<float>> cameras;
extern std::vector<std::pair<double, Keypoints>> frames;
extern Keypoints keypoints;
extern std::vector<Eigen::Vector3f> joints;
extern std::vector<hs::MaskView> masks;
extern std::vector<std::string> names;
extern std::vector<hs::io::Path> paths;
extern hs::Body<float> body;
extern hs::KeypointLayout layout;
extern hs::Estimate<float> estimate;
extern decltype(hs::make_tracker(hs::human_body(),
                                 hs::KeypointLikelihood{cameras, layout})) tracker;
extern int frame, frame_count;
extern double fps, metres_per_unit;

const Keypoints& read(int frame);
const Keypoints& read_frame(int frame);
void use(const auto&... /*values*/) {}
void draw(const auto&... /*values*/) {}
void save(const auto&... /*values*/) {}
void report(const std::string& line);

namespace calibration_page {
extern std::vector<Keypoints> takes;
}

namespace diagnosis_page {
extern int frames;
extern std::vector<int> frames_per_camera;
std::span<const float> read_view(int view, int frame);
}  // namespace diagnosis_page

namespace extending_page {
extern hs::JointLikelihood<float> mine;
extern std::vector<Eigen::Vector3f> frame;
extern hs::PoseDynamics<double> dynamics;
extern hs::GpPrediction<double> prediction;
extern std::vector<hs::PoseClip> clips;
extern float floor;
extern int argc;
extern char** argv;
}  // namespace extending_page

namespace regression_page {
/// Training takes a matrix, and prediction one frame.
struct Features : Eigen::MatrixXd {
  operator std::span<const float>() const;
};
extern Features features;
extern Eigen::MatrixXd poses, new_features;
extern std::vector<int> sequence_starts;
}  // namespace regression_page

namespace sensors_page {
extern std::array<Eigen::Quaternionf, 1> readings;
extern Eigen::Quaternionf world;
extern std::vector<Eigen::Vector3f> points;
}  // namespace sensors_page

namespace video_page {
std::span<const hs::ImageView<hs::Rgb>> read_images(int frame);
}  // namespace video_page

}  // namespace manual
