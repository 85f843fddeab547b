// Reads the coming frames on other threads while the caller works on this one.
#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "hypersample/io/threads.hpp"

namespace hypersample::io::detail {

/// A frame has an item from each of several streams. A stream is read by one thread at a time, and
/// in rising order while the caller's frames rise. Nothing is read before the first `seek`.
template <class Item>
class ReadAhead {
 public:
  /// Replaces the item, which is one that it filled before or else a new one.
  using Read = std::function<void(int frame, Item&)>;

  /// Holds `depth` frames at once. The caller's thread is one of `threads`.
  ReadAhead(std::vector<Read> reads, int frames, int threads, int depth)
      : frames_(frames),
        depth_(threads > 1 ? depth : 1),
        streams_(reads.size()),
        helpers_(std::min(threads - 1, static_cast<int>(reads.size())),
                 [this](Lock& lock) { return step(lock); }) {
    const Lock lock = helpers_.lock();
    for (std::size_t i = 0; i < reads.size(); ++i) {
      streams_[i].read = std::move(reads[i]);
      streams_[i].slots.resize(depth_);
    }
  }

  /// Makes `frame` the current one. What its reading threw is thrown here, and no sooner.
  void seek(int frame) {
    Lock lock = helpers_.lock();
    if (frame != current_ + 1) {
      end_ = 0;
      while (std::ranges::any_of(streams_, &Stream::busy)) helpers_.wait(lock);
      for (Stream& stream : streams_) {
        stream.next = frame < current_ ? frame : std::max(stream.next, frame);
      }
    }
    current_ = frame;
    end_ = std::max(std::min(frame + depth_, frames_), frame + 1);
    helpers_.announce();
    while (std::ranges::any_of(streams_, [&](const Stream& s) { return s.next <= frame; })) {
      if (!step(lock)) helpers_.wait(lock);
    }
    for (const Stream& stream : streams_) {
      if (const auto& error = stream.slots[place(frame)].error) std::rethrow_exception(error);
    }
  }

  /// Of the current frame.
  const Item& operator[](std::size_t stream) const {
    return streams_[stream].slots[place(current_)].item;
  }

 private:
  using Lock = Helpers::Lock;

  struct Slot {
    Item item;
    std::exception_ptr error;
  };
  struct Stream {
    Read read;
    std::vector<Slot> slots;
    int next = 0;
    bool busy = false;
  };

  [[nodiscard]] int place(int frame) const { return (frame % depth_ + depth_) % depth_; }

  /// Reads the earliest item that is wanted and free.
  bool step(Lock& lock) {
    const auto stream = std::ranges::min_element(
        streams_, {}, [this](const Stream& own) { return own.busy ? end_ : own.next; });
    if (stream->busy || stream->next >= end_) return false;
    stream->busy = true;
    Slot& slot = stream->slots[place(stream->next)];
    lock.unlock();
    try {
      stream->read(stream->next, slot.item);
      slot.error = nullptr;
    } catch (...) {
      slot.error = std::current_exception();
    }
    lock.lock();
    stream->busy = false;
    ++stream->next;
    helpers_.announce();
    return true;
  }

  int frames_, depth_;
  int current_ = -1, end_ = 0;
  std::vector<Stream> streams_;
  Helpers helpers_;
};

}  // namespace hypersample::io::detail
