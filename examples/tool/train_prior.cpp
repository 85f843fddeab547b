// `hypersample train prior`, `postures` and `lifter`: BVH clips to a header, for the human preset,
// of joint priors, of the detector's mixtures, or of the network that gives one camera depths.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "hypersample/io/bvh.hpp"
#include "hypersample/io/training/lifter_header.hpp"
#include "hypersample/io/training/prior_header.hpp"
#include "hypersample/learn/lifter.hpp"
#include "hypersample/learn/postures.hpp"
#include "hypersample/learn/retarget.hpp"
#include "identifier.hpp"
#include "progress.hpp"
#include "train_prior_options.hpp"

namespace {

/// `runner_prior.hpp` and `runner.hpp` both define `runner_joint_priors`.
std::string prior_name(const std::filesystem::path& output, std::string_view ending = "_prior") {
  std::string name = output.stem().string();
  if (name.ends_with(ending)) name.erase(name.rfind('_'));
  return identifier(name);
}

std::vector<hs::PoseClip> read_clips(const TrainPriorOptions& options) {
  std::vector<hs::PoseClip> clips;
  Progress progress("reading", static_cast<int>(options.clips.size()), "clips");
  for (const auto& path : options.clips) {
    const auto clip = hs::retarget_to_human(hs::io::read_bvh(path), options.skip_frames);
    if (!clip) throw hs::io::FileError(path, std::string(clip.error().message));
    clips.push_back(*clip);
    progress.advance();
  }
  return clips;
}

}  // namespace

void run_train_postures(const TrainPriorOptions& options) {
  const auto postures = hs::learn_postures(read_clips(options));
  if (!postures) throw hs::io::FileError(options.clips[0], postures.error().message);
  const std::string name = prior_name(options.output, "_postures");
  hs::io::write_postures_header(options.output, name, postures->view());
  std::cerr << "wrote " << options.output.string() << "; give hs::" << name
            << "_postures to a Detector\n";
}

void run_train_lifter(const TrainPriorOptions& options) {
  const std::vector<hs::PoseClip> clips = read_clips(options);
  hs::LifterTraining training;
  training.steps = options.steps.value_or(training.steps);
  Progress progress("training", training.steps, "steps");
  const auto lifter = hs::learn_lifter(clips, training, [&] { progress.advance(); });
  if (!lifter) throw hs::io::FileError(options.clips[0], lifter.error().message);
  const std::string name = prior_name(options.output, "_lifter");
  hs::io::write_lifter_header(options.output, name, lifter->network());
  std::cerr << "wrote " << options.output.string()
            << "; use it with likelihood.set_lifter(hs::" << name << "_lifter)\n";
}

void run_train_prior(const TrainPriorOptions& options) {
  const std::vector<hs::PoseClip> clips = read_clips(options);
  const auto body = hs::human_body<double>();
  const auto prior = hs::learn_prior(body.skeleton(), clips);
  if (!prior) {
    const hs::Error& error = prior.error();
    throw hs::io::FileError(options.clips[std::max(error.index, 0)], std::string(error.message));
  }
  const std::string name = prior_name(options.output);
  hs::io::write_prior_header(options.output, name, body.skeleton(), *prior);
  std::cerr << "wrote " << options.output.string() << "; use it with body.set_priors(hs::" << name
            << "_joint_priors, hs::" << name << "_motion_prior)\n";
}
