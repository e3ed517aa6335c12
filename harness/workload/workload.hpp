// A Workload is a workload file as it was written, with its expressions not yet evaluated.
// docs/workloads.md describes each member. harness/job/job.hpp has the next form, with every number
// worked out.
#pragma once

#include <compute_compare/run.hpp>
#include <optional>

#include "backends/vulkan/plan.hpp"
#include "compiler/front/source.hpp"
#include "compiler/interface/image.hpp"
#include "compiler/interface/interface.hpp"
#include "harness/workload/expression.hpp"
#include "support/os/files.hpp"

namespace cc {

struct Tolerance {
  double relative = 0;
  double absolute = 0;
  bool operator==(const Tolerance&) const = default;
};

struct OutputCheck {
  bool enabled = true;
  bool unordered = false;
  std::optional<Tolerance> tolerance;  ///< Absent: the default for each type.
  double outliers = 0;                 ///< The share of the elements that may miss it.
  std::optional<double> psnr;          ///< In decibels. It takes the tolerance's place.
  bool operator==(const OutputCheck&) const = default;
};

enum class Fill : std::uint8_t { zero, iota, random, poison, undefined };
constexpr auto spellings(Fill) {
  return std::array{"zero", "iota", "random", "poison", "undefined"};
}

/// An `init` or an `expect`: files, one for each level of an image, or else literal values.
struct Data {
  std::vector<Path> files;
  std::vector<Expr> values;

  bool empty() const { return files.empty() && values.empty(); }
  bool operator==(const Data&) const = default;
};

/// A `[buffers.X]` or `[images.X]` table.
struct Declaration {
  std::string name;
  SourceLocation where;
  bool is_image = false;
  Fill fill = Fill::zero;
  Data init;                  ///< If there is one, it takes the place of `fill`.
  std::optional<Expr> below;  ///< The bound of random integers.
  /// Values that replace those of `fill`, by member. The name "" stands for every member. A list
  /// has one expression for all components, or one for each.
  std::map<std::string, std::vector<Expr>> formula;
  Data expect;
  OutputCheck check;
  bool reset = false;
  std::string alias_of;  ///< In the application, the two are one memory.

  std::optional<Expr> count;
  std::optional<Expr> bytes;  ///< In place of a count.
  bool on_host = false;
  Expr pinned = literal("0");
  std::uint64_t address = 0;  ///< If it is not 0, other buffers may point here with this address.
  std::string block;          ///< The type of those references.

  std::vector<Expr> size;
  const ImageFormat* format = nullptr;
  std::optional<Shape> shape;
  std::optional<Expr> levels;  ///< The text "all" is a whole chain.
  std::optional<Expr> samples;
  SamplerSpec sampler;
  bool operator==(const Declaration&) const = default;
};

/// A `[samplers.X]` table.
struct NamedSampler {
  std::string name;
  SourceLocation where;
  SamplerSpec spec;
  bool operator==(const NamedSampler&) const = default;
};

/// Which part of a resource is meant: in the file as expressions, and in a job as numbers.
template <typename Number>
struct Extents {
  std::optional<Number> level;
  std::optional<Number> levels;  ///< From `level` on; 1 if only that is given.
  std::optional<Number> layer;
  std::optional<Number> offset;
  std::optional<Number> size;
  auto operator<=>(const Extents&) const = default;
};

/// The keys of Extents, and its members.
template <typename Number>
inline constexpr std::array extent_keys = {
    std::pair{"level", &Extents<Number>::level}, std::pair{"levels", &Extents<Number>::levels},
    std::pair{"layer", &Extents<Number>::layer}, std::pair{"offset", &Extents<Number>::offset},
    std::pair{"size", &Extents<Number>::size}};

/// A resource, or a part of one, as a pass names it. A separate sampler's `name` is a sampler's.
struct Selection {
  std::string name;
  Extents<Expr> extents;
  std::string sampler;  ///< In place of the image's own.

  bool is_range() const { return extents.offset || extents.size; }
  bool operator==(const Selection&) const = default;
};

enum class Action : std::uint8_t { copy, clear, mipmaps };
constexpr auto spellings(Action) { return std::array{"copy", "clear", "mipmaps"}; }

struct Define {
  Expr value;
  bool is_text = false;
  bool operator==(const Define&) const = default;
};

/// A user's own version of a pass for one API.
struct Port {
  std::vector<Path> files;
  bool is_native = false;  ///< In the API's own language rather than GLSL or SPIR-V.
  std::string kernel;
  std::map<std::string, Define> defines;
  std::vector<Expr> local_size;
  std::map<std::string, Expr> local_bytes;
  bool operator==(const Port&) const = default;
};

using NamePair = std::pair<std::string, std::string>;

/// What a step of the recorded program that is not replayed reaches of one resource.
struct OtherUse {
  /// A name that is no resource stands for memory that no pass touches.
  Selection resource;
  MemoryUse use = MemoryUse::storage;
  bool writes = false;
  bool is_coherent = false;      ///< It is through a coherent mapping, which needs no barrier.
  std::set<ShaderStage> stages;  ///< Of a draw's shaders.
  bool operator==(const OtherUse&) const = default;
};

/// A recorded Vulkan program's pipeline barrier, event or subpass dependency.
struct RecordedBarrier {
  vulkan::Dependency dependency;
  std::optional<Selection> resource;  ///< Its accesses are for this alone.
  bool is_wait = false;               ///< It stands for a wait on a semaphore or on the host.
  bool operator==(const RecordedBarrier&) const = default;
};

/// A step of the recorded program that is not replayed. Its barriers are judged with these.
struct OtherStep {
  OtherWork work = OtherWork::draw;
  std::string call;
  SourceLocation where;
  MemoryUses barrier;                              ///< What the program has before it.
  std::vector<RecordedBarrier> pipeline_barriers;  ///< Likewise, in a Vulkan program.
  std::vector<OtherUse> uses;
  bool is_known = true;  ///< `uses` are all that it has.
  bool operator==(const OtherStep&) const = default;
};

/// Where a capture was made. Its `expect`s are that driver's results, and not the truth.
struct RecordingDriver {
  std::string api;
  std::string device;
  std::string driver;
  bool operator==(const RecordingDriver&) const = default;
};

/// A dispatch, a transfer, or a group of passes.
struct Pass {
  std::string label;  ///< "pass 2", or "pass 2.1" inside a group.
  SourceLocation where;
  Expr repeat = literal("1");
  std::string counter = "i";
  std::vector<NamePair> swaps;
  std::optional<MemoryUses> barrier;  ///< What the application has before it, if known.
  std::optional<std::vector<RecordedBarrier>> pipeline_barriers;  ///< Likewise, on Vulkan.
  std::set<OtherWork> follows;    ///< Work of unknown uses, which that barrier may be for.
  std::vector<OtherStep> before;  ///< They come before that barrier.
  /// What resources held in the recorded program after the last repeat, if a later pass changes it.
  std::map<std::string, Data> recorded;

  std::vector<Path> shader;
  std::map<std::string, Port> ports;  ///< By API.
  std::vector<Expr> extent;
  bool extent_in_groups = false;
  std::optional<Selection> indirect;
  std::string entry;
  BufferLayout buffer_layout = BufferLayout::std430;
  std::vector<Expr> local_size;
  std::map<std::string, Define> defines;
  std::map<std::string, Expr> constants;
  std::map<std::string, std::vector<Expr>> uniforms;
  std::map<std::string, Selection> addresses;  ///< The uniforms that point into buffers.
  std::map<std::string, Selection> bind;

  std::optional<Action> action;
  std::vector<Selection> operands;  ///< The last is written.
  std::vector<Expr> value;          ///< Of a clear; none for zero.
  std::vector<Pass> passes;
  bool operator==(const Pass&) const = default;
};

/// Several values, or a range, make a sweep.
struct Param {
  std::string name;
  std::vector<Expr> values;
  bool is_range = false;  ///< The values are the first, the limit and the factor.

  bool is_sweep() const { return values.size() > 1; }
  bool operator==(const Param&) const = default;
};

struct Tunable {
  std::string name;
  std::vector<double> candidates;  ///< The first is the default.
  bool is_float = false;
  bool operator==(const Tunable&) const = default;
};

/// One more row on one API, which runs code of its own in place of the shaders that the APIs share.
/// Its parameters select the passes that hold that code.
struct OwnKernel {
  std::string api;
  std::string architecture;  ///< "sm_90"; empty for every device.
  Params params;
  bool operator==(const OwnKernel&) const = default;
};

enum class MemoryKind : std::uint8_t { device, shared, host };
constexpr auto spellings(MemoryKind) { return std::array{"device", "shared", "host"}; }

enum class Precision : std::uint8_t {
  fp32,
  fp64,
  fp16,
  int32,
  int8,
  matrix_fp16,
  matrix_bf16,
  matrix_int8,
  special,  ///< Roots, powers and trigonometry.
  texels    ///< Bilinear fetches.
};
constexpr auto spellings(Precision) {
  return std::array{"fp32",        "fp64",        "fp16",        "int32",   "int8",
                    "matrix_fp16", "matrix_bf16", "matrix_int8", "special", "texels"};
}

inline bool counts_floats(Precision precision) {
  return precision != Precision::int32 && precision != Precision::int8 &&
         precision < Precision::matrix_int8;
}

/// The other kinds of work count a multiply-add as two operations.
inline bool counts_single_results(Precision precision) { return precision >= Precision::special; }

inline const char* rate_unit(Precision precision) {
  if (precision == Precision::texels) return "GTexels/s";
  return counts_floats(precision) ? "GFLOPS" : "GOPS";
}

struct Cost {
  std::optional<Expr> flops;
  std::optional<Expr> bytes;
  std::optional<Expr> working_set;
  std::optional<Expr> units;
  std::optional<Expr> steps;
  std::optional<Expr> items;
  std::string step = "step";
  Precision precision = Precision::fp32;
  MemoryKind memory = MemoryKind::device;

  bool is_declared() const { return flops || bytes || steps || items; }
  bool operator==(const Cost&) const = default;
};

/// A parameter that starts small and is raised towards its own value while iterations are brief.
struct Growth {
  std::string param;
  double first = 1;  ///< The least that it may be.
  double factor = 2;
  /// The least value from which `full` can be reached.
  double smallest(double full) const {
    while (full / factor >= first) full /= factor;
    return full;
  }

  bool operator==(const Growth&) const = default;
};

/// What the interpreter showed of a guessed workload.
struct GuessEvidence {
  std::size_t lines_run = 0;
  std::set<SourceLocation> lines_missed;
  /// The keys of its findings on a small grid. Those that the guess may have caused have a sentence
  /// that says why.
  std::map<std::string, std::string> findings;
  /// The numbers of the lines that the small grid ran in full. Any other finding on one of them is
  /// due to the guessed size.
  std::set<std::size_t> settled_lines;
  bool operator==(const GuessEvidence&) const = default;
};

/// What the command line says of every shader: -D, -I, --link and --entry.
struct ShaderOptions {
  std::map<std::string, std::string> defines;
  std::vector<Path> include_dirs;
  std::vector<Path> links;
  std::string entry;

  /// A shader's own files, and then those of `links` that are not among them.
  std::vector<Path> linked(std::vector<Path> files) const;
  bool operator==(const ShaderOptions&) const = default;
};

/// Which of the versions that `ab` compares a workload is.
struct Variant {
  std::string name;                 ///< A file or a revision; empty outside `ab`.
  Path shader;                      ///< It takes the place of the file's own,
  std::vector<std::string> passes;  ///< in the passes with these labels.
  bool operator==(const Variant&) const = default;
};

struct Workload {
  std::string name;
  std::string about;
  Path file;
  std::string text;  ///< What it was read from.
  std::string hash;  ///< Empty until it is about to be measured.
  std::vector<Path> include_dirs;
  std::vector<Param> params;  ///< In the file's order, which is the order of evaluation.
  std::vector<Param> quick;
  std::vector<Tunable> tune;
  /// By API: the combination that the tuner tries straight after the defaults.
  std::map<std::string, Params> tune_first;
  double tune_seconds = 2;
  std::optional<OwnKernel> own_kernel;
  std::vector<Declaration> resources;
  std::vector<NamedSampler> samplers;
  std::vector<Pass> passes;
  std::vector<OtherStep> afterwards;  ///< To the end of the frame, and through the next.
  std::optional<RecordingDriver> recorded;
  Cost cost;
  bool robust = false;
  Expr wait_each = literal("0");
  const Registration* registration = nullptr;  ///< If the program was built with it.
  std::vector<std::string> assumptions;        ///< Of one that was guessed from a shader.
  std::optional<Growth> growth;                ///< Likewise.
  GuessEvidence evidence;                      ///< Likewise.
  std::set<std::string> set_as_float;          ///< Parameters that the command line makes real.
  ShaderOptions given;
  Variant variant;

  bool has_reference() const { return registration != nullptr && registration->reference; }

  /// Where includes are looked for: the command line's folders, and then the file's.
  std::vector<Path> search_path() const {
    std::vector<Path> folders = given.include_dirs;
    folders.insert(folders.end(), include_dirs.begin(), include_dirs.end());
    return folders;
  }
  bool operator==(const Workload&) const = default;
};

/// By its name. Anything else is a shader.
bool is_workload_file(const Path& file);

/// `file` is where the text came from. Throws InputError with the file, line and cause.
Workload parse_workload(const std::string& text, const Path& file);

/// Comments for a file, by the dotted path of a key or a table: "pass.uniforms.dt".
using Remarks = std::map<std::string, std::string>;

/// The text that parse_workload reads back as this workload, given its `file`. A key with its
/// default value is left out unless it has a remark.
std::string write_workload(const Workload& workload, const Remarks& remarks = {});

/// A hash of its text and of every file that it reads.
std::string hash_workload(const Workload& workload);

}  // namespace cc
