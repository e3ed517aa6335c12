#include "harness/results/row.hpp"

#include <algorithm>

#include "backends/settings.hpp"
#include "harness/results/statistics.hpp"

namespace cc {

const std::vector<std::string>& status_names() {
  static const std::vector<std::string> names = {"ok", "unsupported", "wrong", "failed"};
  return names;
}

double Row::time() const { return median(samples); }

bool is_axis(const std::string& name) {
  return std::ranges::count(all_axes(), name, &Axis::name) != 0;
}

}  // namespace cc
