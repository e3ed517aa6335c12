// A temporary folder of files for a unit test.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "harness/catalog/catalog.hpp"
#include "harness/job/job.hpp"
#include "harness/job/resolve.hpp"
#include "harness/workload/points.hpp"
#include "kernels/built_in.hpp"

namespace cc {

/// A folder that lasts for one test.
class Scratch {
public:
  Scratch() { std::filesystem::create_directories(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  Path write(const std::string& name, std::string_view text) const {
    write_file(folder_ / name, text);
    return folder_ / name;
  }

private:
  Path folder_ = Path(testing::TempDir()) / ("compare-" + std::to_string(std::random_device{}()));
};

inline Workload open_workload(const Path& file) {
  ShaderCache shaders;
  return open_workload(file, shaders, {}, built_in_workloads());
}

inline Job job_of(const Workload& workload) {
  ShaderCache shaders;
  return resolve(workload, params_at(workload, {}, {}), shaders);
}

}  // namespace cc
