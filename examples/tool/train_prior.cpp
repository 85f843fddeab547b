// `hypersample train prior`: BVH clips to a header of joint priors for the human preset.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "hypersample/io/bvh.hpp"
#include "hypersample/io/prior_header.hpp"
#include "hypersample/learn/retarget.hpp"
#include "identifier.hpp"
#include "progress.hpp"
#include "train_prior_options.hpp"

namespace {

/// `runner_prior.hpp` and `runner.hpp` both define `runner_joint_priors`.
std::string prior_name(const std::filesystem::path& output) {
  std::string name = output.stem().string();
  if (name.ends_with("_prior")) name.erase(name.rfind('_'));
  return identifier(name);
}

}  // namespace

void run_train_prior(const TrainPriorOptions& options) {
  std::vector<hs::PoseClip> clips;
  Progress progress("reading", static_cast<int>(options.clips.size()), "clips");
  for (const auto& path : options.clips) {
    const auto clip = hs::retarget_to_human(hs::io::read_bvh(path), options.skip_frames);
    if (!clip) throw hs::io::FileError(path, std::string(clip.error().message));
    clips.push_back(*clip);
    progress.advance();
  }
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
