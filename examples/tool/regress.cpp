// `hypersample train regressor` and `hypersample regress`. They share a unit, and so Eigen's code.
#include <iostream>
#include <list>

#include "hypersample/io/regressed_poses.hpp"
#include "hypersample/io/threads.hpp"
#include "hypersample/io/training/regressor_header.hpp"
#include "hypersample/learn/codebook.hpp"
#include "hypersample/learn/regressor.hpp"
#include "identifier.hpp"
#include "regress_inputs.hpp"

namespace {

namespace io = hs::io;

/// Opened before the work, so that a path that cannot be written fails at once.
std::list<io::OutputFile> open_outputs(const std::vector<io::Path>& paths) {
  std::list<io::OutputFile> files;
  for (const io::Path& path : paths) {
    if (std::ranges::count(paths, path) > 1)
      throw io::FileError(path, "is given as an output twice");
    files.emplace_back(path);
  }
  return files;
}

/// `content(path)` is that of each file but the one for the features.
void commit(std::list<io::OutputFile>& files, const FeatureInputs& inputs,
            const JoinedRows& features, auto content) {
  std::vector<io::OutputFile*> all;
  for (io::OutputFile& file : files) {
    file.write(file.path() == inputs.saved ? io::number_table_csv(features.values)
                                           : content(file.path()));
    all.push_back(&file);
  }
  io::commit_together(all);
  for (const io::OutputFile& file : files) std::cerr << "wrote " << file.path().string() << '\n';
}

void check_rows(const JoinedRows& poses, std::size_t input, const io::Path& path, int count) {
  if (poses.counts[input] == count) return;
  throw io::FileError(poses.paths[input], io::joined("has ", poses.counts[input], " rows, but ",
                                                     path.native(), " has ", count));
}

JoinedRows learn_features(const TrainRegressorOptions& options, const JoinedRows& poses,
                          const hs::AnyExecutor& executor, io::StoredRegressor& stored) {
  auto takes = open_frames(options.inputs);
  for (std::size_t i = 0; i < takes.size(); ++i)
    check_rows(poses, i, takes[i].path(), takes[i].size());
  stored.reads_masks = !options.inputs.masks.empty();
  stored.reads_images = !options.inputs.images.empty();
  auto kind = stored.reads_images ? hs::FeatureKind::hmax : hs::FeatureKind::shape_context;
  if (options.descriptor) kind = static_cast<hs::FeatureKind>(*options.descriptor);

  hs::CodebookLearner learner(kind, options.words, hs::Random(options.seed));
  const int stride = std::clamp(frame_count(takes) / options.words, 1, 20);
  for (auto& take : takes) {
    for (int frame = 0; frame < take.size(); frame += stride) learner.add(take.read(frame));
  }
  const auto codebook = learner.learn();
  if (!codebook) throw io::FileError(takes[0].path(), codebook.error().message);
  stored.codebook = *codebook;
  std::cerr << "learned " << codebook->words.cols() << " words\n";
  return describe(takes, stored.codebook, executor);
}

void name_outside(const hs::PoseSequence& poses) {
  constexpr auto outside = &hs::ExpertPose<double>::outside;
  const auto count = std::ranges::count_if(poses, outside);
  if (count == 0) return;
  std::cerr << count << " of " << poses.size() << " rows, from row "
            << std::ranges::find_if(poses, outside) - poses.begin()
            << " on, are far outside the training data: their poses are guesses, with wide bands\n";
}

}  // namespace

void run_train_regressor(const TrainRegressorOptions& options) {
  auto files = open_outputs(options.outputs);
  const hs::AnyExecutor executor = io::thread_executor(options.threads);
  io::StoredRegressor stored;
  const JoinedRows poses =
      read_tables(options.poses, options.inputs.sequence_starts, nullptr, options.relative_to);
  const JoinedRows features =
      options.inputs.tables.empty()
          ? learn_features(options, poses, executor, stored)
          : read_tables(options.inputs.tables, options.inputs.sequence_starts);
  for (std::size_t i = 0; i < poses.paths.size(); ++i)
    check_rows(poses, i, features.paths[i], features.counts[i]);
  for (std::size_t i = 0; i < features.orders.size(); ++i)
    features.orders[i].check_paired(poses.orders[i]);

  hs::MixtureOptions mixture;
  mixture.training = static_cast<hs::GpTraining>(options.training);
  mixture.kernel = static_cast<hs::GpKernel>(options.kernel);
  mixture.expert_size = options.expert_size.value_or(mixture.expert_size);
  mixture.sweeps = options.sweeps.value_or(mixture.sweeps);
  mixture.random_start = options.random_start;
  mixture.seed = options.seed;
  const auto model = hs::train_regressor(
      features.values, poses.values, features.sequence_starts(options.inputs.sequence_starts),
      mixture, executor, [](std::string_view done) { std::cerr << done << '\n'; });
  if (!model)
    throw io::FileError(features.paths[0].string() + " and " + poses.paths[0].string(),
                        model.error().message);
  stored.regressor = *model;
  stored.feature_names = features.names;
  stored.pose_names = poses.names;
  std::cerr << "experts: " << model->mixture.experts()
            << "; tempering: " << model->dynamics.tempering
            << "; smoothing: " << model->dynamics.smoothing << '\n';

  commit(files, options.inputs, features, [&](const io::Path& path) {
    return io::has_extension(path, ".hpp") ? io::regressor_header(identifier(path.stem()), *model)
                                           : io::regressor_bytes(stored);
  });
}

void run_regress(const RegressOptions& options) {
  auto files = open_outputs(options.outputs);
  const io::StoredRegressor stored = io::read_regressor(options.model);
  const FeatureInputs& inputs = options.inputs;
  if (stored.reads_masks == inputs.masks.empty() || stored.reads_images == inputs.images.empty()) {
    const std::string frames = stored.reads_images ? "--masks and --images" : "--masks";
    const std::string others = stored.reads_images ? "--images" : "--features";
    throw io::FileError(options.model, "was trained on " + (stored.reads_masks ? frames : others) +
                                           ", and needs the same");
  }
  auto takes = open_frames(inputs);
  const JoinedRows features =
      takes.empty() ? read_tables(inputs.tables, inputs.sequence_starts, &stored)
                    : describe(takes, stored.codebook, io::thread_executor(options.threads));

  Progress progress("predicting", static_cast<int>(features.values.cols()));
  const auto in_time = hs::regress(
      stored.regressor, features.values, features.sequence_starts(inputs.sequence_starts),
      {static_cast<hs::FilterKind>(options.filter), options.lag.value_or(hs::whole_sequence)},
      [&] { progress.advance(); });
  if (!in_time) throw io::FileError(features.paths[0], in_time.error().message);
  hs::PoseSequence poses = *in_time;
  for (int row = 0; const int column : features.places) poses[row++] = (*in_time)[column];
  name_outside(poses);
  commit(files, inputs, features, [&](const io::Path& path) {
    return io::has_extension(path, ".svg") ? io::regressed_plot(*in_time, stored.pose_names)
                                           : io::regressed_csv(poses, stored.pose_names);
  });
}
