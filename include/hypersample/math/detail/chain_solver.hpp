// Normal equations along a chain of frames, each tied to the two before it, in time linear in the
// chain's length.
#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

#include "hypersample/math/detail/cholesky3.hpp"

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
        links_[t].gradient += vector_;
      }
      step.noalias() = -inverse(t).lazyProduct(links_[t].gradient);
      if (t + 1 < frames_)
        step.noalias() -= gains_[t + 1].transpose().lazyProduct(links_[t + 1].step);
    }
  }

  /// After `solve`, calls `visit(frame, its block of the matrix's inverse)` from the last frame
  /// down to `first`, by Takahashi's recursion.
  template <class Visit>
  void each_covariance(int first, Visit visit) {
    const Eigen::Index size = inverse(0).rows();
    Eigen::MatrixXd next = Eigen::MatrixXd::Zero(size, size);  // of frame t + 1
    Eigen::MatrixXd after = next;                              // of frame t + 2
    Eigen::MatrixXd between = next;                            // of frame t + 2 with t + 1
    Eigen::MatrixXd near = next;
    Eigen::MatrixXd far = next;
    Eigen::MatrixXd& second_gain = first_;
    for (int t = frames_ - 1; t >= first; --t) {
      second_ = inverse(t);
      if (t + 1 < frames_) multiply(near, next, gains_[t + 1], 0);
      if (t + 2 < frames_) {
        apply(links_[t + 2].to_second_last, inverse(t), second_gain);
        multiply(far, between, gains_[t + 1], 0);
        multiply(far, after, second_gain, 1);
        between.transposeInPlace();
        multiply(near, between, second_gain, 1);
        second_gain.transposeInPlace();
        multiply(second_, second_gain, far, 1);
      }
      if (t + 1 < frames_) {
        first_ = gains_[t + 1].transpose();
        multiply(second_, first_, near, 1);
      }
      symmetrise(second_, 1);
      after.swap(next);
      next.swap(second_);
      between.swap(near);
      visit(t, std::as_const(next));
    }
  }

 private:
  Eigen::MatrixXd& inverse(int t) { return links_[t].information; }

  /// target = kept target - a b. Every dense product goes through here, so Eigen's compiles once.
  static void multiply(Eigen::MatrixXd& target, const Eigen::MatrixXd& a, const Eigen::MatrixXd& b,
                       int kept) {
    if (kept == 0) target.setZero(a.rows(), b.cols());
    target.noalias() -= a * b;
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
      link.gradient.noalias() -= first_.lazyProduct(links_[t - 2].gradient);
      first_.transposeInPlace();
      apply(link.to_second_last, first_, second_);
      link.information -= second_;
      first_ = gains_[t - 1].transpose();
      apply(link.to_second_last, first_, second_);
    } else {
      second_.setZero(link.information.rows(), link.information.cols());
    }
    if (t >= 1) {  // second_ becomes minus the block (t, t - 1) after elimination
      for (Eigen::Index g = 0; g < std::ssize(link.to_last); ++g) {
        second_.block<3, 3>(3 * g, 3 * g) -= to_eigen(link.to_last[g]);
      }
      multiply(gains_[t], second_, inverse(t - 1), 0);
      link.gradient.noalias() -= gains_[t].lazyProduct(links_[t - 1].gradient);
      first_ = -second_.transpose();
      multiply(link.information, gains_[t], first_, 1);
    }
    invert(link.information);
  }

  /// The sweep operator, three pivots at a time: several times faster than a general inverse here.
  void invert(Eigen::MatrixXd& a) {
    for (Eigen::Index k = 0; k < a.cols(); k += 3) {
      const Eigen::Matrix3d block = a.block<3, 3>(k, k);
      const Eigen::Matrix3d pivot =
          to_eigen(Cholesky3<double>(Sym3<double>::upper(from_eigen(block))).inverse());
      columns_ = a.middleCols<3>(k);
      scaled_.noalias() = columns_.lazyProduct(pivot);
      for (Eigen::Index j = 0; j < a.cols(); ++j) {
        a.col(j) -= columns_(j, 0) * scaled_.col(0) + columns_(j, 1) * scaled_.col(1) +
                    columns_(j, 2) * scaled_.col(2);
      }
      a.middleCols<3>(k) = scaled_;
      a.middleRows<3>(k) = scaled_.transpose();
      a.block<3, 3>(k, k) = -pivot;
    }
    symmetrise(a, -1);
  }

  /// Rounding in the antisymmetric part would grow from frame to frame.
  void symmetrise(Eigen::MatrixXd& a, double factor) {
    first_ = a.transpose();
    a = factor / 2 * (a + first_);
  }

  int frames_ = 0;
  std::vector<Link> links_;
  std::vector<Eigen::MatrixXd> gains_;  // the blocks (t, t - 1) of L
  Eigen::MatrixXd first_, second_;
  Eigen::MatrixX3d columns_, scaled_;
  Eigen::VectorXd vector_;
};

}  // namespace hypersample
