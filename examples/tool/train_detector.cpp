// `hypersample train detector`: labelled takes to a model for `detect --images`.
#include <iostream>
#include <optional>
#include <string>

#include "detect_options.hpp"
#include "hypersample/io/detector_model.hpp"
#include "hypersample/io/threads.hpp"
#include "hypersample/io/training/labelled_takes.hpp"
#include "hypersample/io/training/skin_table.hpp"
#include "hypersample/learn/detector.hpp"
#include "progress.hpp"

void run_train_detector(const TrainDetectorOptions& options) {
  hs::io::OutputFile output(options.output);
  const hs::Ground ground{hs::cast<float>(options.up.value_or(hs::Vec3<double>{0, 0, 1}))};
  hs::io::LabelledTakes takes(options.takes, ground, options.metres_per_unit.value_or(1));
  std::optional<Progress> progress;
  std::string_view stage;
  const auto model = hs::train_detector(
      {.images = takes.size(),
       .read = [&](int index) { return takes.read(index); },
       .progress =
           [&](std::string_view name, int steps) {
             if (std::exchange(stage, name) != name)
               progress.emplace(std::string(name), steps, "steps");
             if (progress) progress->advance();
           },
       .skin = options.skin.empty()
                   ? hs::io::decode_detector_model(shipped_detector_bytes(), "the shipped model")
                         .published.skin
                   : hs::io::read_skin_table(options.skin),
       .seed = options.seed,
       .executor = hs::io::thread_executor(options.threads)});
  if (!model) throw hs::io::FileError(options.takes[0], model.error().message);
  output.write(hs::io::encode_detector_model(*model));
  output.commit();
  std::cerr << "wrote " << options.output.string() << "; use it with detect --model\n";
}
