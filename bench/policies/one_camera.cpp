// hypersample_experts_bench CLIPS TAKE...: what gives one camera its depths, for docs/extending.md.
// The experts learn from the folder of BVH clips. A take has keypoints in halpe26, at 60 Hz, above
// a floor through the origin.
#include <iomanip>
#include <iostream>

#include "../detect/cpu_time.hpp"
#include "hypersample/camera/up_axis.hpp"
#include "hypersample/io/bvh.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/learn/retarget.hpp"
#include "hypersample/learn/view_experts.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "simulation/joint_error.hpp"

namespace {

/// One camera of a take.
struct View {
  std::vector<hs::Camera<float>> camera;
  hs::Ground ground;
  std::vector<std::array<std::vector<float>, 1>> keypoints{};
  std::vector<std::vector<Eigen::Vector3f>> truth{};
};

void read_views(const hs::io::Path& take, std::vector<View>& views) {
  const hs::io::Recording recording(hs::io::read_calibration(take / "calibration.toml"),
                                    {take / "keypoints"});
  const std::vector<hs::Camera<float>> cameras = recording.cameras<float>();
  const std::size_t first = views.size();
  for (const auto& camera : cameras) views.push_back({{camera}, {hs::up_from_cameras(cameras)}});
  hs::io::KeypointSource source(recording, hs::halpe26);
  const hs::io::PoseTable truth = hs::io::read_pose_csv(take / "truth.csv");
  const hs::HumanBody body = hs::human_body();
  for (const hs::io::PoseRow& row : truth.rows) {
    for (std::size_t k = first; const auto& keypoints : source.read(row.frame)) {
      views[k].keypoints.push_back({keypoints});
      views[k++].truth.push_back(hs::io::landmark_positions(body.skeleton(), truth, row));
    }
  }
}

/// `run(view, add)` calls `add(frame, estimate)` for the frames that it looks at.
void print_row(std::string_view title, std::span<const View> views, auto run) {
  simulation::JointError relative(simulation::Origin::hips);
  int frames = 0;
  const double time = bench::time_of([&] {
    for (const View& view : views) {
      run(view, [&](int frame, const auto& estimate) {
        relative.add(estimate, view.truth[frame]);
        ++frames;
      });
    }
  });
  std::cout << std::fixed << std::setprecision(1) << "| " << title << " | "
            << relative.millimetres() << " | " << 100.0 * relative.lost_frames() / frames << " | "
            << std::setprecision(2) << time / frames << " |\n"
            << std::flush;
}

auto tracking(const hs::Method auto& method, bool with_network) {
  return [=](const View& view, auto add) {
    hs::KeypointLikelihood likelihood{view.camera, hs::halpe26};
    if (!with_network) likelihood.set_lifter({});
    auto tracker = hs::make_tracker(hs::human_body(), likelihood, method, {.ground = view.ground});
    tracker.assume_alone();
    for (int frame = 0; frame < std::ssize(view.truth); ++frame) {
      add(frame, tracker.update(frame / 60.0, view.keypoints[frame]));
    }
  };
}

auto detecting(const hs::Method auto& method) {
  return [=](const View& view, auto add) {
    auto detector = hs::make_detector(hs::KeypointCue(view.camera, hs::halpe26), method,
                                      {.ground = view.ground});
    for (int frame = 0; frame < std::ssize(view.truth); frame += 40) {
      const auto people = detector.detect(view.keypoints[frame]);
      add(frame, people->empty() ? hs::Detection{} : people->front());
    }
  };
}

}  // namespace

int main(int count, char** words) try {
  if (count < 3) throw std::runtime_error("usage: hypersample_experts_bench CLIPS TAKE...");
  std::vector<hs::io::Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(words[1])) {
    if (entry.path().extension() == ".bvh") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  std::vector<hs::PoseClip> clips;
  clips.reserve(files.size());
  for (const auto& file : files) clips.push_back(*hs::retarget_to_human(hs::io::read_bvh(file)));
  const auto model = hs::train_view_experts(clips);
  std::vector<View> views;
  for (int k = 2; k < count; ++k) read_views(words[k], views);

  const auto plain = hs::make_method<hs::Gaussian, hs::GaussNewton>();
  const auto experts =
      hs::make_method<hs::GpExpertMixture, hs::GaussNewton>(hs::ViewExperts(view_of(model)));
  std::cout << "| Depths from | Relative error, mm | Lost frames, % | CPU ms a frame |\n"
               "|---|---|---|---|\n";
  print_row("Tracker: the joints' priors alone", views, tracking(plain, false));
  print_row("Tracker: the experts", views, tracking(experts, false));
  print_row("Tracker: the network, by default", views, tracking(plain, true));
  print_row("Tracker: both", views, tracking(experts, true));
  print_row("Detector: the postures, by default", views, detecting(plain));
  print_row("Detector: the postures and the experts", views, detecting(experts));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
