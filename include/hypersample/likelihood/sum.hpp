// Several likelihoods of one pose, added with weights.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include "hypersample/camera/ground.hpp"
#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

template <class Likelihood>
struct Weighted {
  Likelihood likelihood;
  float weight = 1;
};
template <class Likelihood>
Weighted(Likelihood) -> Weighted<Likelihood>;
template <class Likelihood, class Number>
Weighted(Likelihood, Number) -> Weighted<Likelihood>;

namespace detail {
/// Calls `visit(std::integral_constant<std::size_t, i>)` for each i below `Count`, in order.
template <std::size_t Count, class Visit>
void each_index(Visit visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit(std::integral_constant<std::size_t, I>{}), ...);
  }(std::make_index_sequence<Count>{});
}
}  // namespace detail

template <class... Scorers>
struct SumScorer {
  static constexpr std::size_t count = sizeof...(Scorers);

  std::tuple<Scorers...> scorers;
  std::array<float, count> weights;

  template <class L>
    requires(PartScorer<Scorers, L> && ...)
  L operator()(const PlacedPart<L>& part) const {
    L sum = 0;
    detail::each_index<count>([&](auto i) { sum += weight<L>(i) * L(std::get<i>(scorers)(part)); });
    return sum;
  }

  template <class L>
  [[nodiscard]] auto associate(const PlacedPose<L>& pose) const {
    const auto all = [&](const Scorers&... each) {
      return SumScorer<decltype(hs::associate(each, pose))...>{{hs::associate(each, pose)...},
                                                               weights};
    };
    return std::apply(all, scorers);
  }

  template <class L, class Sink>
    requires(ResidualScorer<Scorers, L> && ...)
  L linearise(const PlacedPose<L>& pose, const Stage<ScalarOf<L>>& stage, Sink& sink) const {
    L cost = 0;
    detail::each_index<count>([&](auto i) {
      const L factor = weight<L>(i);
      auto scaled = [&](const auto& term) { sink(term.scaled(factor)); };
      cost += factor * std::get<i>(scorers).linearise(pose, stage, scaled);
    });
    return cost;
  }

  /// The first term that has an audit gives it, so that no view counts twice.
  template <class S, class Sink>
    requires(Auditable<Scorers, S> || ...)
  void audit(const PlacedPose<S>& pose, Sink& sink) const {
    const auto give = [&]<class Scorer>(const Scorer& scorer) {
      if constexpr (Auditable<Scorer, S>) scorer.audit(pose, sink);
      return Auditable<Scorer, S>;
    };
    std::apply([&](const Scorers&... each) { (give(each) || ...); }, scorers);
  }

  /// See `Keeper`.
  template <class Keeper>
    requires requires(const Scorers&... each, Keeper& keeper) { (each.kept(keeper), ...); }
  [[nodiscard]] auto kept(Keeper& keeper) const {
    const auto all = [&](const Scorers&... each) {
      return SumScorer<decltype(each.kept(keeper))...>{{each.kept(keeper)...}, weights};
    };
    return std::apply(all, scorers);
  }

  /// Weights balance precisions, not amounts of evidence, so they do not count here. Nor does a
  /// term without `support`, such as a prior, which says nothing of whether anybody is in view.
  template <class S>
    requires(HasSupport<Scorers, S> || ...)
  [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
    Support<S> sum;
    const auto add = [&]<class Scorer>(const Scorer& scorer) {
      if constexpr (HasSupport<Scorer, S>) sum = sum + scorer.support(pose);
    };
    std::apply([&](const Scorers&... each) { (add(each), ...); }, scorers);
    return sum;
  }

 private:
  template <class L>
  [[nodiscard]] L weight(std::size_t i) const {
    return static_cast<ScalarOf<L>>(weights[i]);
  }
};

/// The observation is a tuple with one entry per term, such as `std::tie(detections, masks)`. The
/// first term leads: it gives the tuning, and starts the tracker if it can.
template <class First, class... Rest>
class SumLikelihood {
 public:
  static constexpr std::size_t count = 1 + sizeof...(Rest);
  static constexpr bool outlines = SeesOutlines<First>;

  explicit SumLikelihood(Weighted<First> first, Weighted<Rest>... rest)
      : terms_(std::move(first.likelihood), std::move(rest.likelihood)...),
        weights_{first.weight, rest.weight...} {}

  template <class T>
  [[nodiscard]] SumLikelihood<OnScalar<T, First>, OnScalar<T, Rest>...> cast() const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return hs::SumLikelihood(Weighted{on_scalar<T>(std::get<I>(terms_)), weights_[I]}...);
    }(std::make_index_sequence<count>{});
  }

  [[nodiscard]] Error validate() const {
    Error error;
    detail::each_index<count>([&](auto i) {
      if (!error) error = hs::validate(std::get<i>(terms_));
      if (!error && !(weights_[i] >= 0)) error = {"a likelihood's weight is negative", int{i}};
    });
    return error;
  }

  template <class S>
  [[nodiscard]] Error check_body(const Skeleton<S>& skeleton) const {
    Error error;
    detail::each_index<count>([&](auto i) {
      if (!error) error = hs::check_body(std::get<i>(terms_), skeleton);
    });
    return error;
  }

  template <class Observations>
  [[nodiscard]] Error check(const Observations& observations) const {
    Error error;
    detail::each_index<count>([&](auto i) {
      if (!error) error = check_frame(std::get<i>(terms_), std::get<i>(observations));
    });
    return error;
  }

  /// Every term that has cameras takes the same ones.
  Error move_cameras(const auto& cameras) {
    Error error;
    detail::each_index<count>([&](auto i) {
      if (!error) error = hs::move_cameras(std::get<i>(terms_), cameras);
    });
    return error;
  }

  template <class Observations, class Hint>
    requires(std::tuple_size<Observations>::value == count)
  auto bind(const Observations& observations, const Hint& hint) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return SumScorer<decltype(bind_frame(std::get<I>(terms_), std::get<I>(observations),
                                           hint))...>{
          {bind_frame(std::get<I>(terms_), std::get<I>(observations), hint)...}, weights_};
    }(std::make_index_sequence<count>{});
  }

  template <class Observations, class S>
    requires Locating<First>
  auto locate(const Observations& observations, const PlacedPose<S>& pose) {
    return std::get<0>(terms_).locate(std::get<0>(observations), pose);
  }
  [[nodiscard]] const auto& rig() const
    requires requires(const First& first) { first.rig(); }
  {
    return std::get<0>(terms_).rig();
  }
  void set_ground(const Ground& ground)
    requires requires(First& first) { first.set_ground(ground); }
  {
    std::get<0>(terms_).set_ground(ground);
  }
  void confirm()
    requires Locating<First>
  {
    std::get<0>(terms_).confirm();
  }
  void disown()
    requires requires(First& first) { first.disown(); }
  {
    std::get<0>(terms_).disown();
  }

 private:
  std::tuple<First, Rest...> terms_;
  std::array<float, count> weights_;
};

}  // namespace hypersample
