// One silhouette leaves open which way a person faces and which limb is which, but few paths
// through many frames' hypotheses are motion. This is the hidden Markov model that weighs them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <vector>

#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/pipeline/detail/detector/modes.hpp"
#include "hypersample/pipeline/detail/lone_mask/guide.hpp"

namespace hypersample {

class HypothesisChain {
 public:
  using Hypotheses = decltype(Detection::hypotheses);

  explicit HypothesisChain(const Ground& ground) : ground_(ground) {
    const HumanBody body = human_body();
    for (int k = 0;
         const char* name : {"LAnkle", "RAnkle", "LKnee", "RKnee", "LHip", "RHip", "LWrist",
                             "RWrist", "LElbow", "RElbow", "LShoulder", "RShoulder"}) {
      limb_joints_[k++] = body.skeleton().find_landmark(name);
    }
  }

  /// One step forwards. The hypotheses are not empty, and the times rise.
  void add(double time, const Vec3<float>& viewpoint, const Hypotheses& hypotheses) {
    Link link{time, viewpoint, hypotheses, {}, {}, {}};
    float total = 0;
    for (const Hypothesis& own : hypotheses) total += own.weight;
    for (Hypothesis& own : link.hypotheses) link.place += (own.weight /= total) * own.pose.position;
    const Vec3<float> onwards = way_of_travel(link);
    for (const Hypothesis& own : link.hypotheses) {
      link.evidence.push_back(std::log(own.weight) + dot(facing(own), onwards));
      Weights paths;
      for (int i = 0; !links_.empty() && i < links_.back().hypotheses.size(); ++i) {
        const Link& last = links_.back();
        paths.push_back(last.forward[i] + log_step(last.hypotheses[i], own, time - last.time));
      }
      link.forward.push_back(link.evidence.back() + (paths.empty() ? 0 : log_sum_exp(paths)));
    }
    normalise_log_weights(link.forward);
    links_.push_back(link);
  }

  void keep_last(std::size_t count) {
    while (links_.size() > count) links_.pop_front();
  }

  /// The size that mostly stands the person on the floor, by at most so many of the last frames.
  [[nodiscard]] float scale(std::size_t count) const {
    std::vector<float> scales;
    for (auto link = links_.rbegin(); link != links_.rend() && scales.size() < count; ++link) {
      scales.push_back(link->hypotheses[0].scale);
    }
    if (scales.empty()) return 1;
    const auto middle = scales.begin() + (std::ssize(scales) - 1) / 2;
    std::ranges::nth_element(scales, middle);
    return *middle;
  }

  /// Of the last frame, for a body of this scale.
  [[nodiscard]] Guide latest(float scale) const {
    return guide(links_.back(), links_.back().forward, scale);
  }

  /// Of every frame, given them all.
  [[nodiscard]] std::vector<Guide> smoothed(float scale) const {
    std::vector<Guide> guides(links_.size());
    Weights later;  // the likelihood of the next frame and all after it
    for (std::size_t t = links_.size(); t-- > 0;) {
      const Link& link = links_[t];
      Weights posterior = link.forward;
      Weights from_here = link.evidence;
      for (int i = 0; !later.empty() && i < posterior.size(); ++i) {
        const Link& next = links_[t + 1];
        Weights paths = later;
        for (int j = 0; j < paths.size(); ++j) {
          paths[j] += log_step(link.hypotheses[i], next.hypotheses[j], next.time - link.time);
        }
        posterior[i] += log_sum_exp(paths);
        from_here[i] += log_sum_exp(paths);
      }
      normalise_log_weights(from_here);
      later = from_here;
      guides[t] = guide(link, posterior, scale);
    }
    return guides;
  }

 private:
  using Weights = Storage<float, 8>;  // logarithms, one per hypothesis
  struct Link {
    double time = 0;
    Vec3<float> viewpoint;
    Hypotheses hypotheses;
    Vec3<float> place;  // the mean root
    Weights evidence, forward;
  };

  static Vec3<float> facing(const Hypothesis& own) {
    return own.pose.rotations[0] * Vec3<float>{0, 0, 1};
  }
  /// From the root, on a body of scale 1.
  static Vec3<float> offset(const Hypothesis& own, int landmark) {
    return (1 / own.scale) * (own.joints[landmark] - own.pose.position);
  }

  /// People mostly go forwards. The length is 1 for a brisk walk, and fades where it may be noise.
  [[nodiscard]] Vec3<float> way_of_travel(const Link& link) const {
    constexpr double span = 0.35;   // seconds
    constexpr float stroll = 0.5F;  // metres a second
    const auto earlier = std::ranges::find_if(links_.rbegin(), links_.rend(), [&](const Link& own) {
      return link.time - own.time > span;
    });
    if (earlier == links_.rend()) return {};
    Vec3<float> velocity =
        static_cast<float>(1 / (link.time - earlier->time)) * (link.place - earlier->place);
    velocity -= dot(velocity, ground_.up) * ground_.up;
    return norm(velocity) / (dot(velocity, velocity) + square(stroll)) * velocity;
  }

  /// The heading and the joints change little, and one foot stays where it is. The tails are heavy,
  /// since a frame may lack the right hypothesis.
  [[nodiscard]] float log_step(const Hypothesis& from, const Hypothesis& to, double seconds) const {
    constexpr float steadiness = 0.5F;                      // seconds
    constexpr float joint_speed = 0.8F, foot_speed = 0.5F;  // metres a second
    constexpr float joint_weight = 0.12F, foot_weight = 0.5F;
    const auto interval = static_cast<float>(seconds);
    float sum = steadiness / interval * dot(facing(from), facing(to));
    for (const int k : limb_joints_) {
      sum -= joint_weight *
             std::log1p(square(norm(offset(to, k) - offset(from, k)) / (joint_speed * interval)));
    }
    const auto moved = [&](int k) { return norm(to.joints[k] - from.joints[k]); };
    const float planted = min(moved(limb_joints_[0]), moved(limb_joints_[1]));
    return sum - foot_weight * std::log1p(square(planted / (foot_speed * interval)));
  }

  /// Each hypothesis stands on the floor at a size of its own. The subject's one size gives another
  /// distance, which is the right one where they differ by much, as in a jump.
  [[nodiscard]] Vec3<float> root(const Link& link, const Hypothesis& own, float scale) const {
    const float by_size = std::log(scale / own.scale);
    const float reach = ground_.height_of_viewpoint(link.viewpoint) ? 0.015F : 0;
    return link.viewpoint + std::exp(by_size - clamp(by_size / 2, -reach, reach)) *
                                (own.pose.position - link.viewpoint);
  }

  /// The mean is of those that face as the likeliest does, since that of both ways is no pose.
  [[nodiscard]] Guide guide(const Link& link, Weights weights, float scale) const {
    const Hypotheses& all = link.hypotheses;
    const Hypothesis& best =
        all[static_cast<int>(std::ranges::max_element(weights) - weights.begin())];
    for (int i = 0; i < all.size(); ++i) {
      if (!detail::face_one_way(all[i].pose, best.pose)) weights[i] = log_zero<float>;
    }
    normalise_log_weights(weights);
    Guide result{link.time, best.pose, {}, {}};
    result.pose.position = {};
    for (int i = 0; float& weight : weights) {
      weight = std::exp(weight);
      result.pose.position += weight * root(link, all[i++], scale);
    }
    for (int k = 0; k < human_size.landmarks; ++k) {
      Guide::Joint& joint = result.joints[k];
      for (int i = 0; i < all.size(); ++i) joint.mean += weights[i] * scale * offset(all[i], k);
      for (int i = 0; i < all.size(); ++i) {
        const Vec3<float> apart = scale * offset(all[i], k) - joint.mean;
        joint.spread += Sym3<float>::outer(weights[i] * apart, apart);
        joint.doubt += 0.3F * all[i].weight * dot(apart, apart);
      }
      joint.mean += result.pose.position;
    }
    const bool floor = ground_.height_of_viewpoint(link.viewpoint).has_value();
    result.depth_deviation = (floor ? 0.015F : 0.06F) * (result.pose.position - link.viewpoint);
    return result;
  }

  Ground ground_;
  std::array<int, 12> limb_joints_{};  // the ankles first
  std::deque<Link> links_;
};

}  // namespace hypersample
