// Loads shader files and expands their includes. Lines are numbered through the whole expanded
// text, and `Source::locate` maps such a number back to the user's file and line.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/glsl/tokens.hpp"
#include "support/diagnostic.hpp"
#include "support/os/files.hpp"
#include "support/spelling.hpp"

namespace cc {

/// How the macros that stand in for `#pragma once` begin.
inline constexpr const char* once_guard_prefix = "COMPARE_ONCE_";

/// Preprocessor macros by name, which may have parameters: "F(x)".
using Defines = std::map<std::string, std::string>;

/// For storage blocks that name none, whose layout OpenGL leaves to the driver.
enum class BufferLayout : std::uint8_t { std430, std140 };
constexpr auto spellings(BufferLayout) { return std::array{"std430", "std140"}; }

/// One shader file with its includes expanded and its comments and `#version` blanked.
struct Unit {
  std::string file;
  int version = 430;
  bool es = false;
  std::size_t first_line = 1;  ///< Lines are numbered through all units of a Source.
  std::string body;

  /// They point into `body`, and have the line numbers that Source::locate takes.
  std::vector<glsl::Token> tokens() const { return glsl::tokenize(body, first_line); }
};

/// The files that link into one shader.
struct Source {
  std::string name;  ///< The first file.
  std::vector<Unit> units;
  Defines defines;
  BufferLayout buffer_layout = BufferLayout::std430;
  std::set<std::string> extensions;  ///< Enabled besides those that the units name.
  /// By image: the format qualifiers that were taken out of the text, to be put back in SPIR-V.
  std::map<std::string, std::string> withheld_formats;
  std::vector<SourceLocation> origins;  ///< Where each line came from, starting with line 1.

  /// The user's file and line for a line number that a compiler gave. An unknown one gives `name`.
  SourceLocation locate(std::size_t line) const;
  /// The tokens of all units, in order.
  std::vector<glsl::Token> tokens() const;
};

/// Throws InputError. A missing or cyclic include becomes an `#error`, since it may be inactive.
/// `texts` stand in for files. `seeking` is called with each path at which an include is sought.
Source load_source(const std::vector<Path>& files, const std::vector<Path>& include_dirs,
                   const std::map<Path, std::string>& texts = {},
                   const std::function<void(const Path&)>& seeking = {});

/// Applications keep HLSL under other extensions too. Then `[numthreads(...)]` gives it away.
bool is_hlsl(const Source& source);

/// Whether an HLSL `[numthreads(` starts at that token. HLSL ignores the case of attributes.
bool is_numthreads(glsl::Tokens tokens, std::size_t at);

}  // namespace cc
