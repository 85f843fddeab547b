// What the commands that may run the pose network were told about it.
#pragma once

#include <functional>
#include <string>

#include "hypersample/io/take_options.hpp"

/// An empty path was not given.
struct NetworkOptions {
  hs::io::Path weights, saved_keypoints;
};

/// Whether the images are all that there is to go by.
inline bool needs_network(const hs::io::RecordingFolders& folders) {
  return !folders.images.empty() && folders.keypoints.empty() && folders.backgrounds.empty();
}

/// Gives `take` the keypoints and masks that the network finds in its images. With `every_image`,
/// no frame is filled in from later ones.
void run_network(hs::io::TakeOptions& take, const NetworkOptions& options, bool every_image,
                 const std::function<void(const std::string&)>& say);
