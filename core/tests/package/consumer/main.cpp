#include <tenspeed/tenspeed.hpp>

int main() {
  using namespace tenspeed;
  std::vector<int> values{0, 1, 2, 3};
  const Tensor<int, 2> matrix(values.data(), {2, 2});
  if (getNumDevices() == 0) {
    transpose(matrix, 0, 1, matrix);
  } else {
    transpose(toDevice(matrix, nullptr), 0, 1, matrix, nullptr);
  }
  return values == std::vector{0, 2, 1, 3} ? 0 : 1;
}
