// One camera's sights over a take: keypoints in a table, and masks in a temporary file.
#pragma once

#include <libdeflate.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <utility>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/capture/detail/sight_blender.hpp"
#include "hypersample/io/entry.hpp"

namespace hypersample::io::detail {

/// Frames between two looks get what lies between them.
class SightStore {
 public:
  explicit SightStore(const KeypointLayout& layout) : blender_(blender_for(layout)) {
    table_->points = layout.size();
    if (!file_) throw system_error("a temporary file", "cannot be made");
  }

  /// `number` is the entry's own, and rises. `follows` says that the last look was a moment ago.
  void add(std::int64_t number, const Sight& sight, bool follows) {
    follows = follows && !looks_.empty();
    for (std::int64_t own = follows ? looks_.back().number + 1 : number; own < number; ++own) {
      add_row(own, blender_.keypoints(last_, sight, share(looks_.back().number, number, own)));
    }
    add_row(number, sight.keypoints);
    const BasicImage<std::uint8_t>& cells = sight.mask.cells;
    packed_.resize(libdeflate_deflate_compress_bound(packer_.get(), cells.pixels.size()));
    const std::size_t size =
        cells.pixels.empty()
            ? 0
            : libdeflate_deflate_compress(packer_.get(), cells.pixels.data(), cells.pixels.size(),
                                          packed_.data(), packed_.size());
    if (std::fwrite(packed_.data(), 1, size, file_.get()) != size ||
        std::fflush(file_.get()) != 0) {
      throw system_error("a temporary file", "cannot be written");
    }
    looks_.push_back({number,
                      follows,
                      sight.region,
                      sight.mask.corner,
                      sight.mask.step,
                      {cells.width, cells.height},
                      std::exchange(written_, written_ + size),
                      size});
    last_ = sight;
  }

  [[nodiscard]] std::shared_ptr<const KeypointTable> table() const { return table_; }

  /// For `Entry::draw`. Each copy has buffers of its own.
  static auto drawer(const std::shared_ptr<const SightStore>& store, int width, int height) {
    return [store, width, height, blender = store->blender_, held = std::array<Held, 2>{}](
               std::int64_t number, Image& mask) mutable {
      const std::vector<Look>& looks = store->looks_;
      const auto next = std::ranges::lower_bound(looks, number, {}, &Look::number);
      if (next == looks.end() || (next->number > number && !next->follows)) return false;
      const auto sight = [&](std::ptrdiff_t index) -> const Sight& {
        Held& own = held[index % 2];
        if (own.index != index) own = {index, store->read(looks[index])};
        return own.sight;
      };
      const std::ptrdiff_t index = next - looks.begin();
      const SoftMask soft = next->number == number
                                ? sight(index).mask
                                : blender.mask(sight(index - 1), sight(index),
                                               share(next[-1].number, next->number, number));
      if (!soft.empty()) soft.draw(width, height, mask);
      return !soft.empty();
    };
  }

 private:
  struct Look {
    std::int64_t number = 0;
    bool follows = false;
    Region region;
    Vec2<float> corner;
    float step = 0;
    Vec2<int> cells;
    std::size_t place = 0, size = 0;  // in the file
  };
  struct Held {
    std::ptrdiff_t index = -1;
    Sight sight;
  };

  static hs::detail::SightBlender blender_for(const KeypointLayout& layout) {
    return {human_body<float, BodySize{}>().skeleton(), layout};
  }
  static float share(std::int64_t first, std::int64_t second, std::int64_t between) {
    return static_cast<float>(between - first) / static_cast<float>(second - first);
  }

  void add_row(std::int64_t number, const std::vector<float>& keypoints) {
    if (keypoints.empty()) return;
    std::vector<float>& values = table_->values;
    table_->rows.push_back({number, values.size(), values.size() + keypoints.size()});
    values.insert(values.end(), keypoints.begin(), keypoints.end());
  }

  [[nodiscard]] Sight read(const Look& look) const {
    Sight sight{1, look.region, {}, {look.corner, look.step, {look.cells.x, look.cells.y, {}}}};
    table_->copy_frame(look.number, sight.keypoints);
    if (look.size == 0) return sight;
    std::vector<std::uint8_t> packed(look.size);
    std::vector<std::uint8_t>& cells = sight.mask.cells.pixels;
    cells.resize(static_cast<std::size_t>(look.cells.x) * look.cells.y);
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
        unpacker(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (::pread(::fileno(file_.get()), packed.data(), look.size, static_cast<off_t>(look.place)) !=
            std::ssize(packed) ||
        libdeflate_deflate_decompress(unpacker.get(), packed.data(), look.size, cells.data(),
                                      cells.size(), nullptr) != LIBDEFLATE_SUCCESS) {
      throw system_error("a temporary file", "cannot be read");
    }
    return sight;
  }

  hs::detail::SightBlender blender_;
  std::shared_ptr<KeypointTable> table_ = std::make_shared<KeypointTable>();
  std::vector<Look> looks_;
  Sight last_;
  FileHandle file_{std::tmpfile()};
  std::size_t written_ = 0;
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> packer_{
      libdeflate_alloc_compressor(1), libdeflate_free_compressor};
  std::vector<std::uint8_t> packed_;
};

}  // namespace hypersample::io::detail
