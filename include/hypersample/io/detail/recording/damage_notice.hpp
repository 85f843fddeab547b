// Tells the user of a video with frames that cannot be decoded, which only reading them shows.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <span>
#include <string>

#include "hypersample/io/recording.hpp"

namespace hypersample::io::detail {

inline std::string damage_note(const Entry& video, int frame) {
  return joined(video.path.native(), " is damaged around frame ", frame,
                "; the frames that are spoilt are left out");
}

class DamageNotice {
 public:
  /// `masks` were read for `frame`, from the views' masks or else their images. Each video is named
  /// once.
  void notice(const Recording& recording, int frame, std::span<const MaskView> masks,
              const std::function<void(const std::string&)>& say) {
    for (std::size_t view = 0; view < masks.size(); ++view) {
      const Recording::View& own = recording.views()[view];
      const Entry& entry = recording.folders().masks.empty() ? own.images : own.masks;
      if (!masks[view].empty() || !entry.video || !recording.number(entry, frame)) continue;
      if (!named_.insert(view).second) continue;
      say(damage_note(entry, frame));
    }
  }

 private:
  std::set<std::size_t> named_;
};

}  // namespace hypersample::io::detail
