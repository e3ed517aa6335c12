// Lets C++ code make a workload's inputs, and say what one iteration must have computed. The
// built-in workloads use this header too. docs/library.md has an example.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace cc {

/// The largest relative error of one fp32 operation, whichever way it rounds.
inline constexpr double float_epsilon = 0x1p-23;

struct Expected {
  double value = 0;
  double tolerance = 0;  ///< The largest difference from it that is still right.
};

/// The values of a workload's `[params]` and `[tune]` in one case.
class Parameters {
public:
  Parameters() = default;
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;
  virtual ~Parameters() = default;

  /// Throws for a name that the workload lacks.
  virtual double param(const std::string& name) const = 0;
  std::size_t count(const std::string& name) const { return static_cast<std::size_t>(param(name)); }
};

/// A buffer or an image to fill. It starts as zeros.
class InputData : public Parameters {
public:
  /// All of it, padding included.
  template <typename T>
  std::span<T> values() {
    return {reinterpret_cast<T*>(bytes().data()), bytes().size() / sizeof(T)};
  }

protected:
  virtual std::span<std::byte> bytes() = 0;
};

/// One iteration's inputs and outputs, by their names in the workload file.
class Audit : public Parameters {
public:
  /// What the resource held before the iteration.
  template <typename T>
  std::span<const T> initial(const std::string& name) {
    return as<T>(initial_bytes(name));
  }

  /// What it held after.
  template <typename T>
  std::span<const T> result(const std::string& name) {
    return as<T>(result_bytes(name));
  }

  /// Compares the first `size` scalars of a result with `expected(index)`, which any thread may
  /// call.
  template <typename T, typename Function>
  void expect(const std::string& name, std::size_t size, const Function& expected) {
    expect_sample<T>(name, size, size, expected);
  }

  /// For a slow reference: checks the first, the last and some `samples` scalars spread between
  /// them, and that none of the rest still has its `init = "poison"`.
  template <typename T, typename Function>
  void expect_sample(const std::string& name, std::size_t size, std::size_t samples,
                     const Function& expected) {
    const std::span<const T> found = result<T>(name);
    hold({.name = name, .scalar_bytes = sizeof(T), .size = size, .samples = samples},
         [&](std::size_t i) {
           return Reading{.found = static_cast<double>(found[i]), .expected = expected(i)};
         });
  }

protected:
  struct Scalars {
    std::string name;
    std::size_t scalar_bytes = 0;
    std::size_t size = 0;
    std::size_t samples = 0;
  };
  struct Reading {
    double found = 0;
    Expected expected;
  };

  virtual std::span<const std::byte> initial_bytes(const std::string& name) = 0;
  virtual std::span<const std::byte> result_bytes(const std::string& name) = 0;
  virtual void hold(const Scalars& scalars, const std::function<Reading(std::size_t)>& at) = 0;

private:
  template <typename T>
  static std::span<const T> as(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

}  // namespace cc
