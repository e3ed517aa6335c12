#pragma once

// A workload file as it was written: docs/workloads.md describes each member.

#include <optional>

#include "backends/shader/image_format.hpp"
#include "harness/workload/expression.hpp"
#include "kernels/reference.hpp"
#include "support/files.hpp"

namespace cc {

struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct Check {
  bool enabled = true;
  bool unordered = false;
  std::optional<Tolerance> tolerance;  ///< Absent: the default for each type.
};

enum class Fill : std::uint8_t { zero, iota, random, poison, file };

/// A `[buffers.X]` or `[images.X]` table.
struct Declaration {
  std::string name;
  std::string where;
  bool is_image = false;
  Fill fill = Fill::zero;
  Path init;
  Path expect;
  Check check;
  bool reset = false;

  std::optional<Expr> count;
  bool on_host = false;
  Expr pinned{.text = "0"};

  std::vector<Expr> size;
  const ImageFormat* format = nullptr;
  Filter filter = Filter::nearest;
  Wrap wrap = Wrap::clamp;
  std::array<float, 4> border = {};
};

struct Define {
  Expr value;
  bool is_text = false;
};

/// A user's own version of a pass for one API.
struct Port {
  std::vector<Path> files;
  bool is_native = false;  ///< In the API's own language rather than GLSL or SPIR-V.
  std::string kernel;
  std::map<std::string, Define> defines;
  std::vector<Expr> local_size;
  std::map<std::string, Expr> local_bytes;
};

using NamePair = std::pair<std::string, std::string>;

/// A dispatch, a transfer, or a group of passes.
struct Pass {
  std::string label;  ///< "pass 2", or "pass 2.1" inside a group.
  std::string where;
  Expr repeat{.text = "1"};
  std::string counter = "i";
  std::vector<NamePair> swaps;

  std::vector<Path> shader;
  std::map<std::string, Port> ports;  ///< By API.
  std::vector<Expr> extent;
  bool extent_in_groups = false;
  std::string indirect;
  std::map<std::string, Define> defines;
  std::map<std::string, Expr> constants;
  std::map<std::string, std::vector<Expr>> uniforms;
  std::map<std::string, std::string> bind;

  std::optional<NamePair> copy;
  std::vector<Pass> passes;
};

/// Several values, or a range, make a sweep.
struct Param {
  std::string name;
  std::vector<Expr> values;
  bool is_range = false;  ///< The values are the first, the limit and the factor.

  bool is_sweep() const { return values.size() > 1; }
};

struct Tunable {
  std::string name;
  std::vector<double> candidates;  ///< The first is the default.
};

enum class MemoryKind : std::uint8_t { device, shared, host };

struct Cost {
  std::optional<Expr> flops;
  std::optional<Expr> bytes;
  std::optional<Expr> working_set;
  std::optional<Expr> units;
  std::optional<Expr> steps;
  std::string step = "step";
  std::string precision = "fp32";
  MemoryKind memory = MemoryKind::device;
};

struct Workload {
  std::string name;
  std::string about;
  Path file;
  std::string hash;
  std::vector<Path> include_dirs;
  std::vector<Param> params;  ///< In the file's order, which is the order of evaluation.
  std::vector<Param> quick;
  std::vector<Tunable> tune;
  double tune_seconds = 2;
  std::vector<Declaration> resources;
  std::vector<Pass> passes;
  Cost cost;
  bool robust = false;
  Expr wait_each{.text = "0"};
  Reference reference = nullptr;         ///< Built-in workloads have one.
  std::vector<std::string> assumptions;  ///< Of one that was guessed from a shader.
};

/// The values of `precision`.
const std::vector<std::string>& precisions();

/// `file` is where the text came from. Throws InputError with the file, line and cause.
Workload parse_workload(const std::string& text, const Path& file);

/// A hash of the text and of every file that the workload reads.
std::string hash_workload(const Workload& workload, std::string text);

}  // namespace cc
