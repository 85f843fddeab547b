// Spreads a sequence of steps over frames, without a coroutine's heap.
#pragma once

namespace hypersample {

/// Every frame goes through the whole sequence. It passes over the steps that earlier frames took,
/// and takes as many more as its allowance pays for.
template <bool Gradual>
class Pace {
 public:
  void begin_frame(int allowance) {
    if (!behind()) taken_ = 0;
    reached_ = 0;
    left_ = allowance;
  }

  /// Whether to take the next step now.
  bool due(int cost) {
    if (reached_++ != taken_ || cost > left_) return false;
    left_ -= cost;
    ++taken_;
    return true;
  }

  /// The last step is to be taken again in the next frame.
  void repeat() { --taken_; }

  /// Whether a step is waiting. If none is at the end of a frame, the sequence starts anew.
  [[nodiscard]] bool behind() const { return reached_ > taken_; }
  [[nodiscard]] bool begun() const { return taken_ > 0; }

 private:
  int reached_ = 0, taken_ = 0, left_ = 0;
};

/// Takes every step in one frame.
template <>
class Pace<false> {
 public:
  static void begin_frame(int /*allowance*/) {}
  static bool due(int /*cost*/) { return true; }
  static void repeat() {}
  static bool behind() { return false; }
  static bool begun() { return false; }
};

}  // namespace hypersample
