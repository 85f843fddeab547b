// The yardstick for compile time: Eigen, and a small solve.
#include <Eigen/Dense>

using Vector = Eigen::Vector<float, 6>;

Vector solve(const Eigen::Matrix<float, 6, 6>& matrix, const Vector& right) {
  return matrix.ldlt().solve(right);
}
