// Normal equations along a chain of frames, each tied to the two before it, in time linear in the
// chain's length.
#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

#include "hypersample/math/detail/dense.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// The matrix is block pentadiagonal. Blocks on the diagonal are dense; those off it tie each
/// group of three unknowns only to the same group in the other frame. It is factored as L D L'.
class ChainSolver {
 public:
  using Ties = std::vector<Sym3<double>>;

  struct Link {
    Eigen::MatrixXd information;  ///< both triangles
    Eigen::VectorXd gradient;
    Ties to_last, to_second_last;
    Eigen::VectorXd step;  ///< the result: minus the inverse of the matrix times the gradient
  };

  /// Sets every link to zero. `groups` is a third of the unknowns per frame.
  void reset(int frames, int groups) {
    frames_ = frames;
    if (frames > std::ssize(links_)) {
      links_.resize(frames);
      gains_.resize(frames);
    }
    for (int t = 0; t < frames; ++t) {
      links_[t].information.setZero(3L * groups, 3L * groups);
      links_[t].gradient.setZero(3L * groups);
      links_[t].to_last.assign(groups, {});
      links_[t].to_second_last.assign(groups, {});
    }
  }

  Link& operator[](int frame) { return links_[frame]; }

  /// Fills in every `step`, and overwrites the rest.
  void solve() {
    for (int t = 0; t < frames_; ++t) eliminate(t);
    for (int t = frames_ - 1; t >= 0; --t) {
      Eigen::VectorXd& step = links_[t].step;
      if (t + 2 < frames_) {
        apply(links_[t + 2].to_second_last, links_[t + 2].step, vector_);
        dense::add_scaled(links_[t].gradient, 1, vector_);
      }
      step.setZero(links_[t].gradient.size());
      subtract(step, inverse(t), links_[t].gradient);
      if (t + 1 < frames_) subtract(step, dense::transposed(gains_[t + 1]), links_[t + 1].step);
    }
  }

 private:
  Eigen::MatrixXd& inverse(int t) { return links_[t].information; }

  static void subtract(const dense::Out& target, dense::In a, dense::In b) {
    dense::add_product(target, -1, a, b);
  }

  template <class Dense>
  static void apply(const Ties& ties, const Dense& source, Dense& target) {
    target.resizeLike(source);
    for (Eigen::Index column = 0; column < source.cols(); ++column) {
      const double* from = &source(0, column);
      double* to = &target(0, column);
      for (const Sym3<double>& tie : ties) {
        const Vec3<double> product = tie * Vec3<double>{from[0], from[1], from[2]};
        *to++ = product.x;
        *to++ = product.y;
        *to++ = product.z;
        from += 3;
      }
    }
  }

  void eliminate(int t) {
    Link& link = links_[t];
    if (t >= 2) {
      apply(link.to_second_last, inverse(t - 2), first_);
      subtract(link.gradient, first_, links_[t - 2].gradient);
      apply(link.to_second_last, dense::transposed(first_), second_);
      dense::add_scaled(link.information, -1, second_);
      apply(link.to_second_last, dense::transposed(gains_[t - 1]), second_);
    } else {
      second_.setZero(link.information.rows(), link.information.cols());
    }
    if (t >= 1) {  // second_ becomes minus the block (t, t - 1) after elimination
      for (Eigen::Index g = 0; g < std::ssize(link.to_last); ++g) {
        second_.block<3, 3>(3 * g, 3 * g) -= to_eigen(link.to_last[g]);
      }
      gains_[t].setZero(second_.rows(), second_.cols());
      subtract(gains_[t], second_, inverse(t - 1));
      subtract(link.gradient, gains_[t], links_[t - 1].gradient);
      dense::add_lower_product(link.information, 1, gains_[t], dense::transposed(second_));
    }
    link.information = dense::inverse(std::move(link.information));
  }

  int frames_ = 0;
  std::vector<Link> links_;
  std::vector<Eigen::MatrixXd> gains_;  // the blocks (t, t - 1) of L
  Eigen::MatrixXd first_, second_;
  Eigen::VectorXd vector_;
};

}  // namespace hypersample
