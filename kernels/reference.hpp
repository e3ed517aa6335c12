#pragma once

// How a built-in workload says what one iteration must have computed.

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "support/bytes.hpp"
#include "support/parallel.hpp"

namespace cc {

/// What `init = "poison"` writes: the top bits of this, which are a NaN in every float type.
inline constexpr std::uint64_t poison_bits = 0x7FF8DEAD7FF8DEAD;

/// The largest relative error of one fp32 operation, whichever way it rounds.
inline constexpr double float_epsilon = 0x1p-23;

struct Expected {
  double value = 0;
  double tolerance = 0;
};

/// How the scalars of one resource compare with what was expected.
struct Tally {
  std::size_t checked = 0;
  std::size_t wrong = 0;
  double largest_error = 0;
  std::size_t first_offset = SIZE_MAX;
  double first_found = 0;
  double first_expected = 0;

  void add(std::size_t offset, double found, Expected expected) {
    ++checked;
    const double error = std::abs(found - expected.value);
    if (error <= expected.tolerance) return;
    merge({.wrong = 1,
           .largest_error = std::isnan(error) ? HUGE_VAL : error,
           .first_offset = offset,
           .first_found = found,
           .first_expected = expected.value});
  }
  void merge(const Tally& other);
};

/// One iteration's parameters, inputs and outputs.
class Audit {
public:
  Audit() = default;
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;
  virtual ~Audit() = default;

  virtual double param(const std::string& name) const = 0;
  std::size_t count(const std::string& name) const { return static_cast<std::size_t>(param(name)); }

  template <typename T>
  std::span<const T> initial(const std::string& name) {
    return as<T>(initial_bytes(name));
  }

  template <typename T>
  std::span<const T> result(const std::string& name) {
    return as<T>(result_bytes(name));
  }

  /// Holds the first `size` scalars of a result to `expected(index)`, which any thread may call.
  template <typename T, typename Function>
  void expect(const std::string& name, std::size_t size, const Function& expected) {
    const auto found = result<T>(name);
    tally(name, std::min(size, found.size()), 1U << 14U,
          [&](std::size_t i, Tally& tally) { tally.add(i * sizeof(T), found[i], expected(i)); });
  }

  /// For a slow reference: checks the first, the last and some `samples` scalars spread between
  /// them, and that none of the rest is still poison.
  template <typename T, typename Function>
  void expect_sample(const std::string& name, std::size_t size, std::size_t samples,
                     const Function& expected) {
    const auto found = result<T>(name).first(size);
    const std::size_t strata = std::min(samples, size);
    tally(name, strata, 1, [&](std::size_t stratum, Tally& tally) {
      const std::size_t begin = size * stratum / strata;
      std::size_t i = begin + (scramble(stratum) % ((size * (stratum + 1) / strata) - begin));
      if (stratum == 0) i = 0;
      if (stratum + 1 == strata) i = size - 1;
      tally.add(i * sizeof(T), found[i], expected(i));
    });
    const auto words = as<std::uint32_t>(std::as_bytes(found));
    const auto poison = std::ranges::find(words, static_cast<std::uint32_t>(poison_bits));
    if (poison == words.end()) return;
    const std::size_t skipped = static_cast<std::size_t>(poison - words.begin()) * 4 / sizeof(T);
    tally(name, 1, 1, [&](std::size_t, Tally& tally) {
      tally.add(skipped * sizeof(T), found[skipped], expected(skipped));
    });
  }

protected:
  virtual ByteView initial_bytes(const std::string& name) = 0;
  virtual ByteView result_bytes(const std::string& name) = 0;
  virtual void report(const std::string& name, const Tally& tally) = 0;

private:
  template <typename T>
  static std::span<const T> as(ByteView bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  template <typename Step>
  void tally(const std::string& name, std::size_t steps, std::size_t grain, const Step& step) {
    Tally total;
    std::mutex mutex;
    parallel_for(steps, grain, [&](std::size_t begin, std::size_t end) {
      Tally part;
      for (std::size_t i = begin; i < end; ++i) step(i, part);
      const std::scoped_lock lock(mutex);
      total.merge(part);
    });
    report(name, total);
  }
};

using Reference = void (*)(Audit&);

/// By the name of the workload's folder NAME, whose C++ file defines `cc::NAME::check`.
const std::map<std::string, Reference>& references();

}  // namespace cc
