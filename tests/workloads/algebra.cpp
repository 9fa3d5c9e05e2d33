// Dense products and decompositions, and small fixed matrices, with Eigen.

#include <Eigen/Dense>
#include <cstdio>

int main(int argc, char **) {
  const int size = 95 + argc;
  Eigen::MatrixXd a(size, size);
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) a(i, j) = (i * 31 + j * 17) % 23 / 23.0 + (i == j) * size;
  double sum = 0;
  for (int pass = 0; pass < 120; pass++) {
    const Eigen::MatrixXd square = a * a.transpose();
    const Eigen::VectorXd wanted = a.col(pass % size);
    sum += square.llt().solve(wanted).sum() + a.partialPivLu().solve(wanted).sum();
    sum += a.householderQr().solve(wanted).norm();
  }
  const Eigen::Matrix3f turn = Eigen::AngleAxisf(0.01f * argc, Eigen::Vector3f::UnitZ()).matrix();
  Eigen::Vector3f point(1, 2, 3);
  for (int step = 0; step < 2000000; step++) point = (turn * point).normalized();
  std::printf("%.3f %.1f\n", sum, point.norm());
}
