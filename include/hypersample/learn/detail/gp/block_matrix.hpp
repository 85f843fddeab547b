// Dense algebra on 8 x 8 blocks. At a hundred rows, a general product spends a third of its time
// packing its operands; these stay packed.
#pragma once

#include <Eigen/Core>
#include <cmath>

namespace hypersample::detail {

inline constexpr int block_size = 8;
using Block = Eigen::Matrix<double, block_size, block_size>;
using BlockColumn = Eigen::Array<double, block_size, 1>;

/// Strips of 8 rows, each stored column by column, padded with zeros to whole blocks.
class BlockMatrix {
 public:
  BlockMatrix() = default;
  BlockMatrix(Eigen::Index rows, Eigen::Index columns)
      : rows_(blocks(rows)),
        columns_(blocks(columns)),
        values_(Eigen::VectorXd::Zero(Eigen::Index{rows_} * columns_ * Block::SizeAtCompileTime)) {}
  explicit BlockMatrix(const Eigen::MatrixXd& dense) : BlockMatrix(dense.rows(), dense.cols()) {
    for (int j = 0; j < dense.cols(); ++j) {
      for (int i = 0; i < dense.rows(); ++i) {
        (*this)(i / block_size, j / block_size)(i % block_size, j % block_size) = dense(i, j);
      }
    }
  }

  /// In blocks, as are all indices.
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  Eigen::Map<Block> operator()(int i, int j) { return Eigen::Map<Block>(strip(i) + j * area); }
  double* strip(int i) { return values_.data() + i * area * columns_; }

 private:
  static constexpr Eigen::Index area = Block::SizeAtCompileTime;
  static int blocks(Eigen::Index size) {
    return static_cast<int>((size + block_size - 1) / block_size);
  }

  int rows_ = 0, columns_ = 0;
  Eigen::VectorXd values_;
};

/// Adds a b' to the block at `sum`, or with a `Sign` of -1 subtracts it, for strips of `depth`
/// columns.
template <int Sign = 1>
[[gnu::flatten]] void add_product(const double* a, const double* b, int depth, double* sum) {
  using Column = Eigen::Map<BlockColumn>;
  for (int half = 0; half < block_size; half += 4, sum += 4 * block_size) {
    BlockColumn s0 = Column(sum);
    BlockColumn s1 = Column(sum + block_size);
    BlockColumn s2 = Column(sum + 2 * block_size);
    BlockColumn s3 = Column(sum + 3 * block_size);
    for (int k = 0; k < depth * block_size; k += block_size) {
      const BlockColumn left = Eigen::Map<const BlockColumn>(a + k);
      const auto add = [&](BlockColumn& column, double right) {
        if constexpr (Sign > 0) {
          column += left * right;
        } else {
          column -= left * right;
        }
      };
      add(s0, b[k + half]);
      add(s1, b[k + half + 1]);
      add(s2, b[k + half + 2]);
      add(s3, b[k + half + 3]);
    }
    Column{sum} = s0;
    Column(sum + block_size) = s1;
    Column(sum + 2 * block_size) = s2;
    Column(sum + 3 * block_size) = s3;
  }
}

inline Block block_product(const double* a, const double* b, int depth = block_size) {
  Block sum = Block::Zero();
  add_product(a, b, depth, sum.data());
  return sum;
}

/// Sets `root` so that root root' is the inverse of `pivot`, and returns the pivot's determinant.
inline double inverse_root(Block pivot, Block& root) {
  double determinant = 1;
  root.setIdentity();
  for (int k = 0; k < block_size; ++k) {
    determinant *= pivot(k, k);
    const double inverse = 1 / pivot(k, k);
    for (int j = k + 1; j < block_size; ++j) {
      const double factor = pivot(j, k) * inverse;
      pivot.col(j) -= factor * pivot.col(k);
      root.col(j) -= factor * root.col(k);
    }
    root.col(k) *= std::sqrt(inverse);
  }
  return determinant;
}

/// The sweep operator: from the blocks on and below the diagonal of a positive definite matrix to
/// all of minus its inverse, in N^3 operations. Returns the log determinant. `panel` is workspace,
/// one block wide.
inline double sweep(BlockMatrix& m, BlockMatrix& panel) {
  double log_determinant = 0;
  for (int k = 0; k < m.rows(); ++k) {
    Block root;
    log_determinant += std::log(inverse_root(m(k, k), root));
    const Block transposed = root.transpose();
    for (int i = 0; i < m.rows(); ++i) {
      if (i > k) {
        panel(i, 0) = block_product(m(i, k).data(), transposed.data());
        m(i, k) = block_product(panel.strip(i), root.data());
      } else if (i < k) {
        const Block column = m(k, i).transpose();
        panel(i, 0) = block_product(column.data(), transposed.data());
        m(k, i) = block_product(root.data(), panel.strip(i));
      }
    }
    m(k, k) = -block_product(root.data(), root.data());
    for (int i = 0; i < m.rows(); ++i) {
      for (int j = 0; j <= i && i != k; ++j) {
        if (j != k) add_product<-1>(panel.strip(i), panel.strip(j), block_size, m(i, j).data());
      }
    }
  }
  for (int i = 0; i < m.rows(); ++i) {
    for (int j = 0; j < i; ++j) m(j, i) = m(i, j).transpose();
  }
  return log_determinant;
}

}  // namespace hypersample::detail
