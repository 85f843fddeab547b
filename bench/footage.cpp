#include "footage.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/mask_source.hpp"
#include "simulation/files.hpp"

namespace bench {
namespace {

/// Takes the frame rate and, if it is named, the layout from take.toml.
std::optional<hs::KeypointLayout> read_facts(const hs::io::Path& path, double& rate) {
  const toml::table facts = hs::io::detail::parse_toml(path);
  rate = facts["fps"].value_or(0.0);
  if (!(rate > 0)) throw hs::io::FileError(path, "fps is missing or not positive");
  const auto name = facts["layout"].value<std::string>();
  if (!name) return std::nullopt;
  for (const hs::KeypointLayout& layout : hs::keypoint_layouts) {
    if (layout.name == *name) return layout;
  }
  throw hs::io::FileError(path, "there is no layout called " + *name);
}

}  // namespace

Footage simulate_footage(const simulation::TakeOptions& options, int frames) {
  const simulation::Take take(options);
  Footage footage{take.cameras(), take.options().layout, take.options().rate, {}, {}, {}};
  for (int frame = 0; frame < frames; ++frame) {
    footage.keypoints.push_back(take.keypoints(frame));
    footage.masks.push_back(take.masks(frame));
    footage.truth.push_back(take.joints(frame));
  }
  return footage;
}

Footage read_footage(const std::filesystem::path& folder) {
  Footage footage;
  const hs::io::Recording recording(hs::io::read_calibration(folder / "calibration.toml"),
                                    {folder / "keypoints", folder / "masks"});
  hs::io::KeypointSource keypoints(recording, read_facts(folder / "take.toml", footage.rate));
  hs::io::MaskSource masks(recording);
  footage.layout = keypoints.layout();
  footage.cameras = recording.cameras<float>();
  const int views = std::min(static_cast<int>(footage.cameras.size()), Footage::max_cameras);
  footage.cameras.resize(views);

  footage.truth = simulation::read_joints(folder / "truth.csv");
  footage.truth.resize(std::min({footage.frames(), recording.frame_count(), Footage::max_frames}));
  if (footage.frames() < 2) throw hs::io::FileError(folder, "the take has only one frame");

  for (int frame = 0; frame < footage.frames(); ++frame) {
    footage.keypoints.emplace_back(keypoints.read(frame)).resize(views);
    auto& copies = footage.masks.emplace_back();
    for (const hs::MaskView& mask : std::span(masks.read(frame)).first(views)) {
      if (mask.empty())
        throw hs::io::FileError(folder, "no mask in frame " + std::to_string(frame));
      copies.push_back({mask.width, mask.height, {mask.data, mask.row(mask.height)}});
    }
  }
  return footage;
}

}  // namespace bench
