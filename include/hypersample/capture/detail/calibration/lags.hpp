// The clocks under which two views' poses move alike, whatever the turn between the views.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <span>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "hypersample/capture/detail/calibration/lanes.hpp"

namespace hypersample::detail::calibration {

/// One clock's reading, given another's.
struct LinearClock {
  double offset = 0, rate = 1;

  [[nodiscard]] double operator()(double time) const { return offset + rate * time; }
  [[nodiscard]] LinearClock after(const LinearClock& inner) const {
    return {(*this)(inner.offset), rate * inner.rate};
  }
  [[nodiscard]] LinearClock inverse() const { return {-offset / rate, 1 / rate}; }
};

/// A guess that two lanes show one person.
struct LaneMatch {
  int first = 0, second = 0;
  LinearClock clock;  ///< the second view's, given the first's
  double score = 0;
};

/// The spectra of a lane's motion about its running mean, on a common clock's steps.
class LaneSpectrum {
 public:
  using Series = std::vector<float>;
  using Spectrum = std::vector<std::complex<float>>;

  LaneSpectrum(const Lane& lane, double step, int size, Eigen::FFT<float>& fft) {
    const auto count =
        std::min(static_cast<int>(lane.step * static_cast<double>(lane.poses.size()) / step), size);
    Series energy(size);
    Series seen(size);
    for (int k = 0; k < std::ssize(moving_points); ++k) {
      std::array<Series, 3> axes{Series(size), Series(size), Series(size)};
      for (int i = 0; const Vec3<float>& v : motion(lane, moving_points[k], step, count)) {
        axes[0][i] = v.x, axes[1][i] = v.y, axes[2][i] = v.z;
        energy[i] += dot(v, v);
        seen[i] = energy[i] > 0 ? 1 : 0;
        ++i;
      }
      for (int axis = 0; axis < 3; ++axis) fft.fwd(joints_[3 * k + axis], axes[axis]);
    }
    fft.fwd(energy_[0], energy);
    fft.fwd(seen_[0], seen);
  }

  /// Per lag of the other, cyclically: the norm of the two motions' 3x3 cross-covariance, which no
  /// turn changes. It is scaled to a correlation, times the fourth root of the shared motion.
  [[nodiscard]] Series likeness(const LaneSpectrum& other, Eigen::FFT<float>& fft) const {
    const Series own = correlate(energy_, other.seen_, 1, fft);
    const Series theirs = correlate(seen_, other.energy_, 1, fft);
    Series result(own.size());
    for (int cell = 0; cell < 9; ++cell) {
      const Series entry = correlate(std::span(joints_).subspan(cell / 3),
                                     std::span(other.joints_).subspan(cell % 3), 3, fft);
      for (std::size_t i = 0; i < result.size(); ++i) result[i] += square(entry[i]);
    }
    const float least = 0.02F * std::ranges::max(own) * 0.02F * std::ranges::max(theirs);
    for (std::size_t i = 0; i < result.size(); ++i) {
      const float both = own[i] * theirs[i];
      result[i] = both > least ? std::sqrt(result[i] * std::sqrt(std::sqrt(both)) / both) : 0;
    }
    return result;
  }

 private:
  static constexpr std::array moving_points{0, 2, 3, 4, 5, 8, 9, 10, 11, 22};  // of `view_points`

  static std::vector<Vec3<float>> motion(const Lane& lane, int joint, double step, int count) {
    constexpr float furthest = 0.5F;  // metres
    const auto reach = static_cast<int>(2 / step);
    std::vector<Vec3<float>> values(count);
    std::vector<Vec3<float>> sums(count + 1);
    std::vector<float> counts(count + 1);
    for (int i = 0; i < count; ++i) {
      const RoughPose* pose = lane.at(lane.first + i * step);
      if (pose != nullptr && pose->has(joint)) values[i] = pose->points[joint] - pose->shoulders();
      sums[i + 1] = sums[i] + values[i];
      counts[i + 1] = counts[i] + (dot(values[i], values[i]) > 0 ? 1.0F : 0.0F);
    }
    for (int i = 0; i < count; ++i) {
      if (counts[i + 1] == counts[i]) continue;
      const int from = std::max(i - reach, 0);
      const int to = std::min(i + reach + 1, count);
      values[i] -= (1 / (counts[to] - counts[from])) * (sums[to] - sums[from]);
      values[i] = (furthest / std::max(norm(values[i]), furthest)) * values[i];
    }
    return values;
  }

  static Series correlate(std::span<const Spectrum> a, std::span<const Spectrum> b,
                          std::size_t stride, Eigen::FFT<float>& fft) {
    const auto array = [](auto& own) { return Eigen::ArrayXcf::Map(own.data(), std::ssize(own)); };
    Spectrum sum(a[0].size());
    for (std::size_t k = 0; k < a.size(); k += stride)
      array(sum) += array(a[k]).conjugate() * array(b[k]);
    Series result;
    fft.inv(result, sum);
    return result;
  }

  std::array<Spectrum, 3 * moving_points.size()> joints_;
  std::array<Spectrum, 1> energy_, seen_;
};

/// A view's frame rate over another's, if both were taken to be the same. The rest is drift.
inline constexpr std::array rate_ratios{25.0 / 24, 6.0 / 5, 5.0 / 4, 1.5, 5.0 / 3,
                                        2.0,       2.4,     2.5,     3.0, 4.0};
/// What a score is multiplied by, if it needs the rates to differ.
inline constexpr double odd_rate_share = 0.9;

class LagSearch {
 public:
  /// Likely matches, the likeliest first.
  static std::vector<LaneMatch> between(std::span<const Lane> first, std::span<const Lane> second) {
    if (first.empty() || second.empty()) return {};
    LagSearch search(first, second);
    search.scan(1, second.size());
    for (const double ratio : rate_ratios) {
      search.scan(ratio, 1);
      search.scan(1 / ratio, 1);
    }
    return search.choose();
  }

 private:
  LagSearch(std::span<const Lane> first, std::span<const Lane> second)
      : first_(first),
        second_(second),
        step_(first[0].step),
        size_(static_cast<int>(std::bit_ceil(
            2 * std::max(first[0].poses.size(),
                         static_cast<std::size_t>(second[0].step / step_ *
                                                  static_cast<double>(second[0].poses.size()))) +
            4))) {
    fft_.SetFlag(Eigen::FFT<float>::HalfSpectrum);
    for (const Lane& lane : first) spectra_.emplace_back(lane, step_, size_, fft_);
  }

  void scan(double rate, std::size_t lanes) {
    for (int b = 0; b < static_cast<int>(lanes); ++b) {
      const LaneSpectrum other(second_[b], rate * step_, size_, fft_);
      for (int a = 0; a < std::ssize(first_); ++a) {
        note_peaks({a, b, {second_[b].first - rate * first_[a].first, rate}},
                   spectra_[a].likeness(other, fft_));
      }
    }
  }

  void note_peaks(const LaneMatch& aligned, const LaneSpectrum::Series& likeness) {
    const double rate = aligned.clock.rate;
    const auto at = [&](long lag) -> double { return likeness[(lag % size_ + size_) % size_]; };
    const auto length = std::ssize(first_[0].poses);
    for (long lag = 1 - length; lag < size_ - length; ++lag) {
      const double before = at(lag - 1);
      const double after = at(lag + 1);
      if (!(at(lag) > before && at(lag) >= after)) continue;
      LaneMatch match = aligned;
      match.clock.offset +=
          rate * step_ *
          (static_cast<double>(lag) + (after - before) / (4 * at(lag) - 2 * before - 2 * after));
      match.score = at(lag) * (rate == 1 ? 1 : odd_rate_share);
      if (is_plausible(match.clock)) peaks_.push_back(match);
    }
    if (rate != 1) return;
    const double score = at(std::lround(-aligned.clock.offset / step_));
    if (score >= in_step_.score) in_step_ = {aligned.first, aligned.second, {}, score};
  }

  // Over a brief overlap, any two motions can be made to agree.
  [[nodiscard]] bool is_plausible(const LinearClock& clock) const {
    constexpr double furthest_lag = 75;  // seconds
    constexpr double ample_overlap = 3;
    const LinearClock back = clock.inverse();
    const Lane& a = first_[0];
    const Lane& b = second_[0];
    const double overlap = std::min(a.last(), back(b.last())) - std::max(a.first, back(b.first));
    const double shorter = std::min(a.last() - a.first, back(b.last()) - back(b.first));
    return abs(clock.offset) < furthest_lag * std::max(clock.rate, 1.0) &&
           overlap > std::min(ample_overlap, 0.4 * shorter);
  }

  // Cameras that are in step are always tried: somebody who hardly moves shows no peak.
  std::vector<LaneMatch> choose() {
    constexpr std::size_t most = 5;
    sort_by(peaks_, [](const LaneMatch& match) { return -match.score; });
    std::vector<LaneMatch> chosen;
    bool in_step = false;
    int odd = 0;
    for (const LaneMatch& match : peaks_) {
      if (chosen.size() == most || match.score < 0.75 * peaks_[0].score) break;
      if (match.clock.rate != 1 && ++odd > 2) continue;
      chosen.push_back(match);
      in_step |= match.clock.rate == 1 && abs(match.clock.offset) < step_ &&
                 match.first == in_step_.first && match.second == in_step_.second;
    }
    if (!in_step) chosen.push_back(in_step_);
    return chosen;
  }

  std::span<const Lane> first_, second_;
  double step_;
  int size_;
  Eigen::FFT<float> fft_;
  std::vector<LaneSpectrum> spectra_;
  std::vector<LaneMatch> peaks_;
  LaneMatch in_step_;
};

}  // namespace hypersample::detail::calibration
