// Dense linear algebra, whose kernels are intrinsics and inline assembly on most targets.
#include <stdexcept>
#define eigen_assert(condition) \
  if (!(condition)) throw std::logic_error(#condition)
#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <Eigen/LU>
#include <cstdio>
#include <thread>

template <class Matrix> static Matrix filled(int rows, int columns) {
  Matrix matrix(rows, columns);
  for (int i = 0; i < rows * columns; i++) matrix(i) = (i * 7 + i / rows) % 11 - 5;
  return matrix;
}

int main() {
  using namespace Eigen;
  double solved = 0;
  std::thread solver([&] {
    MatrixXd a = filled<MatrixXd>(37, 37);
    MatrixXd positive = a * a.transpose() + MatrixXd::Identity(37, 37);
    solved = positive.llt().solve(VectorXd::LinSpaced(37, 0, 1)).sum();
  });
  MatrixXf product = filled<MatrixXf>(45, 29) * filled<MatrixXf>(29, 33);
  std::printf("%.0f %.0f\n", product.sum(), product.cwiseAbs().maxCoeff());
  std::printf("%.2f\n", (product.array() / 400).exp().log1p().sqrt().mean());
  std::printf("%d\n", filled<MatrixXi>(20, 19).cwiseMax(-2).colwise().sum().minCoeff());

  Quaternionf turn(AngleAxisf(0.5f, Vector3f::UnitZ()));
  Matrix4f placed = (Translation3f(1, 2, 3) * (turn * turn)).matrix().inverse();
  std::printf("%.3f %.3f\n", placed.trace(), placed(0, 3));
  try {
    product += filled<MatrixXf>(3, 3);
  } catch (const std::logic_error &) {
    std::puts("the sizes differ");
  }
  solver.join();
  std::printf("%.4f\n", solved);
}
