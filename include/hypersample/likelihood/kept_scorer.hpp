// Copies of scorers that own their data, so that a smoother can come back to a frame.
#pragma once

#include <memory>
#include <span>
#include <vector>

namespace hypersample {

/// Owns copies of what a scorer's spans refer to. A scorer that can be kept has
/// `kept(Keeper&) const`, which returns itself with every span replaced by the keeper's copy.
class Keeper {
 public:
  template <class T>
  std::span<T> copy(std::span<const T> items) {
    auto own = std::make_shared<std::vector<T>>(items.begin(), items.end());
    blocks_.push_back(own);
    return *own;
  }

 private:
  std::vector<std::shared_ptr<const void>> blocks_;
};

template <class Scorer>
concept Keepable = requires(const Scorer& scorer, Keeper& keeper) { scorer.kept(keeper); };

}  // namespace hypersample
