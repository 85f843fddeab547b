// Decodes every image of a recording and runs the landmark network on it, and does nothing else:
// the least that a pose network costs any program which looks at them all.
#include <exception>
#include <iostream>

#include "hypersample/io/blazepose.hpp"
#include "hypersample/io/scan.hpp"

int main(int count, char** arguments) try {
  const auto weights = hs::io::find_blazepose();
  if (count != 2 || !weights) throw std::runtime_error("give a folder of videos; it needs weights");
  hs::io::BlazePose network(*weights);
  const hs::io::Recording recording =
      hs::io::detail::images_to_scan({.folders = {.images = arguments[1]}});
  hs::io::ImageSource source(recording);
  hs::BasicImage<hs::Rgb> crop;
  int images = 0;
  for (int frame = 0; frame < recording.frame_count(); ++frame) {
    for (const hs::ImageView<hs::Rgb>& image : source.read(frame)) {
      if (image.empty()) continue;
      if (images++ == 0) hs::cut_out(image, {{128, 128}, 256}, network.crop_size(), crop);
      network(crop.view());
    }
  }
  std::cout << images << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
