// Reads the coming frames on other threads while the caller works on this one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "hypersample/io/detail/os/team.hpp"

namespace hypersample::io::detail {

/// A frame has an item from each of several streams. A stream is read by one thread at a time, and
/// in rising order while the caller's frames rise. Nothing is read before the first `seek`.
template <class Item>
class ReadAhead {
 public:
  /// Replaces the item, which is one that it filled before or else a new one.
  using Read = std::function<void(int frame, Item&)>;

  /// Holds `depth` frames at once, at least two: the caller has half while the rest are read. The
  /// caller's thread is one of `threads`.
  ReadAhead(std::vector<Read> reads, int frames, int threads, int depth)
      : reads_(std::move(reads)),
        frames_(frames),
        slots_(reads_.size() * depth),
        depth_(depth),
        threads_(std::min(threads, static_cast<int>(reads_.size()) + 1)) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() { finish(); }

  /// Makes `frame` the current one. What its reading threw is thrown here, and no sooner.
  void seek(int frame) {
    if (!ready_.holds(frame)) advance(frame);
    current_ = frame;
    for (std::size_t stream = 0; stream < reads_.size(); ++stream) {
      if (const auto& error = slots_[place(stream, frame)].error) std::rethrow_exception(error);
    }
  }

  /// Of the current frame.
  const Item& operator[](std::size_t stream) const { return slots_[place(stream, current_)].item; }

 private:
  struct Slot {
    Item item;
    std::exception_ptr error;
  };
  struct Batch {
    int first = 0, end = 0;

    [[nodiscard]] bool holds(int frame) const { return frame >= first && frame < end; }
  };

  [[nodiscard]] std::size_t place(std::size_t stream, int frame) const {
    return stream * depth_ + (team_ ? (frame % depth_ + depth_) % depth_ : 0);
  }

  void advance(int frame) {
    if (threads_ > 1 && !team_) team_.emplace(threads_);
    finish();
    const bool foreseen = coming_.holds(frame);
    if (!foreseen) {
      start({frame, frame + 1});
      finish();
    }
    ready_ = std::exchange(coming_, {});
    // A caller that has skipped frames is likely to skip again.
    if (team_) start({ready_.end, std::min(ready_.end + (foreseen ? depth_ / 2 : 1), frames_)});
  }

  void start(Batch batch) {
    coming_ = batch;
    for (std::size_t stream = 0; stream < reads_.size(); ++stream) {
      team_ ? team_->start(reading_, [this, stream, batch] { read(stream, batch); })
            : read(stream, batch);
    }
  }

  void finish() {
    if (team_) team_->finish(reading_);
  }

  void read(std::size_t stream, Batch batch) {
    for (int frame = batch.first; frame < batch.end; ++frame) {
      Slot& slot = slots_[place(stream, frame)];
      try {
        reads_[stream](frame, slot.item);
        slot.error = nullptr;
      } catch (...) {
        slot.error = std::current_exception();
      }
    }
  }

  std::vector<Read> reads_;
  int frames_;
  std::vector<Slot> slots_;
  int depth_, threads_, current_ = 0;
  Batch ready_, coming_;
  std::optional<Team> team_;
  tbb::task_group reading_;
};

}  // namespace hypersample::io::detail
