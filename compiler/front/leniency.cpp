#include "compiler/front/leniency.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "compiler/glsl/text_edits.hpp"
#include "compiler/interface/image_format.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr const char* formatless_loads = "GL_EXT_shader_image_load_formatted";

constexpr std::string_view overload_suffix = "_compare";

using glsl::TextEdits;
using glsl::Token;
using glsl::Tokens;

/// The first error in glslang's log.
struct CompileError {
  std::size_t line = 0;
  std::string token;
  std::string text;

  bool says(std::string_view words) const { return text.find(words) != std::string::npos; }
};

/// Calls `edit` with the tokens of each unit. Returns whether it changed any text.
bool edit_units(Source& source, const std::function<void(Tokens, TextEdits&)>& edit) {
  bool changed = false;
  for (Unit& unit : source.units) {
    TextEdits edits(unit.body);
    edit(unit.tokens(), edits);
    changed = changed || !edits.empty();
    unit.body = edits.applied();
  }
  return changed;
}

/// glslang reports an error at the end of a construct, which may span lines. This looks back over
/// `reach` lines, nearest first, for a token that `is_wanted(line, index)` accepts.
const Token* find_near(Tokens tokens, std::size_t line, std::size_t reach,
                       const std::function<bool(Tokens, std::size_t)>& is_wanted) {
  for (std::size_t back = 0; back < std::min(line, reach); ++back) {
    const Tokens own = glsl::on_lines(tokens, line - back, line - back);
    for (std::size_t at = 0; at < own.size(); ++at) {
      if (is_wanted(own, at)) return &own[at];
    }
  }
  return nullptr;
}

/// What to tell the user of a change. Both are empty if it only follows up an earlier change.
struct Advice {
  std::string message;
  std::string fix;
};

/// Each of the functions below returns nothing if the error is not the one that it fixes.
using Fixed = std::optional<Advice>;

Fixed variable_constant(Source& source, const CompileError& error) {
  const auto drop_const = [&](Tokens tokens, TextEdits& edits) {
    if (tokens.empty() || tokens.back().line < error.line) return;
    const auto is_last_const = [](Tokens line, std::size_t at) {
      return line[at] == "const" &&
             std::ranges::count(line.subspan(at), "const", &Token::text) == 1;
    };
    if (const Token* token = find_near(tokens, error.line, 64, is_last_const))
      edits.replace(*token, "");
  };
  if (!error.says("global const initializers must be constant") || !edit_units(source, drop_const))
    return std::nullopt;
  return Advice{.message =
                    "A global const has an initialiser that is not constant, which GLSL forbids "
                    "and only some drivers accept.",
                .fix = "Drop the const."};
}

Fixed parameter_format(Source& source, const CompileError& error) {
  const auto drop_formats = [&](Tokens tokens, TextEdits& edits) {
    const Tokens line = glsl::on_lines(tokens, error.line, error.line);
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (glsl::match_at(line, at, {"layout", "(", glsl::any_word, ")"}) &&
          line[at + 2].text.starts_with('r'))
        edits.replace(line.subspan(at, 4), "");
    }
  };
  if (!error.says("cannot use layout qualifiers on a function parameter") ||
      !edit_units(source, drop_formats))
    return std::nullopt;
  return Advice{.message =
                    "An image parameter has a format qualifier, which GLSL forbids and only some "
                    "drivers accept.",
                .fix = "Use the image's own name in the function, or a macro."};
}

/// The names that a declaration such as `uniform image2D a, b[2];` gives. It starts at that token.
std::vector<std::string> declared_names(Tokens tokens, std::size_t at) {
  const std::size_t first = glsl::skip_words(tokens, at) - 1;
  const Tokens rest = tokens.subspan(first);
  std::vector<std::string> names;
  if (first <= at || tokens[first - 1].text.find("image") > 1) return names;
  for (const Tokens declarator : glsl::split_at_commas(rest.first(glsl::find(rest, {";"}))))
    names.emplace_back(declarator.front().text);
  return names;
}

bool is_updated_atomically(Tokens tokens, const std::string& image) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text.starts_with("imageAtomic") && glsl::match_at(tokens, at + 1, {"(", image}))
      return true;
  }
  return false;
}

/// Takes the format qualifier out of the declaration whose `layout` is at that token.
void withhold_format(Source& source, Tokens tokens, std::size_t at, TextEdits& edits) {
  const std::size_t close = glsl::closing_bracket(tokens, at + 1);
  if (close == tokens.size()) return;
  const std::vector<std::string> names = declared_names(tokens, close + 1);
  // An atomic operation needs the format.
  if (names.empty() || std::ranges::any_of(names, std::bind_front(is_updated_atomically, tokens)))
    return;
  const std::vector<Tokens> qualifiers =
      glsl::split_at_commas(glsl::inside_brackets(tokens, at + 1));
  const bool has_binding = std::ranges::any_of(
      qualifiers, [](Tokens qualifier) { return qualifier.front() == "binding"; });
  for (const Tokens& qualifier : qualifiers) {
    if (find_image_format(qualifier.front().text) == nullptr) continue;
    for (const std::string& name : names) source.withheld_formats[name] = qualifier.front().text;
    // A layout cannot be empty, and 0 is the default binding.
    const Token* comma = &qualifier.front() + (&qualifier == qualifiers.data() ? 1 : -1);
    edits.replace(qualifier.front(), has_binding ? "" : "binding = 0");
    if (has_binding) edits.replace(*comma, "");
  }
}

/// glslang lets a function read an image only if the argument, like the parameter, has no format.
Fixed argument_format(Source& source, const CompileError& error) {
  const auto withhold_formats = [&](Tokens tokens, TextEdits& edits) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (glsl::match_at(tokens, at, {"layout", "("})) withhold_format(source, tokens, at, edits);
    }
  };
  if (!error.says("image formats must match") || !edit_units(source, withhold_formats))
    return std::nullopt;
  source.extensions.insert(formatless_loads);
  return Advice{.message =
                    "A function reads an image that it is passed, which GLSL allows only for "
                    "images with no format.",
                .fix = "Use the image's own name in the function, or a macro."};
}

Fixed own_overload(Source& source, const CompileError& error) {
  if (!error.says("overloaded functions must have the same") &&
      !error.says("function already has a body"))
    return std::nullopt;
  const std::vector<Token> all = source.tokens();
  const Token* function = find_near(all, error.line, 8, [](Tokens line, std::size_t at) {
    return glsl::match_at(line, at, {glsl::any_word, "("});
  });
  if (function == nullptr || *function == "main" || function->text.ends_with(overload_suffix))
    return std::nullopt;
  const std::string name(function->text);
  edit_units(source, [&](Tokens tokens, TextEdits& edits) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (glsl::match_at(tokens, at, {name, "("}))
        edits.insert(tokens[at].end(), std::string(overload_suffix));
    }
  });
  return Advice{
      .message = fmt::format(
          "'{}' is also a built-in function, which Vulkan's GLSL does not let a shader define.",
          name),
      .fix = "Rename it."};
}

/// A call that the shader's own overload does not take was for the built-in one.
Fixed built_in_overload(Source& source, const CompileError& error) {
  const auto restore_name = [&](Tokens tokens, TextEdits& edits) {
    // In a definition, the name follows a type.
    const auto is_call = [&](Tokens line, std::size_t at) {
      return line[at] == error.token &&
             (at == 0 || !line[at - 1].is_word() || line[at - 1] == "return");
    };
    if (tokens.empty() || tokens.back().line < error.line) return;
    if (const Token* call = find_near(tokens, error.line, 8, is_call))
      edits.replace(call->end() - overload_suffix.size(), call->end(), "");
  };
  if (!error.says("no matching overloaded") || !error.token.ends_with(overload_suffix) ||
      !edit_units(source, restore_name))
    return std::nullopt;
  return Advice{};
}

Fixed shared_initialiser(Source& source, const CompileError& error) {
  const auto drop_value = [&](Tokens tokens, TextEdits& edits) {
    const Token* shared = find_near(
        tokens, error.line, 8, [](Tokens line, std::size_t at) { return line[at] == "shared"; });
    if (shared == nullptr) return;
    const Tokens rest = tokens.subspan(shared - tokens.data());
    for (const Tokens declarator : glsl::split_at_commas(rest.first(glsl::find(rest, {";"})))) {
      if (const std::size_t value = glsl::find(declarator, {"="}); value != declarator.size())
        edits.blank(declarator.subspan(value));
    }
  };
  if (error.token != "shared" || !error.says("initializ") || !edit_units(source, drop_value))
    return std::nullopt;
  return Advice{.message =
                    "A shared variable has an initialiser, which GLSL forbids. Some drivers accept "
                    "it, and need not use it.",
                .fix = "Drop it, and let one invocation set the variable before a barrier()."};
}

Fixed member_location(Source& source, const CompileError& error) {
  const auto drop_locations = [&](Tokens tokens, TextEdits& edits) {
    const Tokens line = glsl::on_lines(tokens, error.line, error.line);
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (glsl::match_at(line, at, {"layout", "(", "location", "=", glsl::any_word, ")"}))
        edits.blank(line.subspan(at, 6));
    }
  };
  if (!error.says("location on block member") || !edit_units(source, drop_locations))
    return std::nullopt;
  return Advice{.message =
                    "A member of a buffer or uniform block has a location, which GLSL forbids and "
                    "only some drivers accept.",
                .fix = "Drop it."};
}

/// The other copy may come from a macro, so this drops one that the line itself spells out.
Fixed repeated_qualifier(Source& source, const CompileError& error) {
  const auto drop_one = [&](Tokens tokens, TextEdits& edits) {
    const auto is_repeated = [&](Tokens line, std::size_t at) {
      constexpr std::array qualifiers = {"restrict", "coherent", "volatile", "readonly",
                                         "writeonly"};
      if (std::ranges::count(qualifiers, line[at].text) == 0) return false;
      // The declaration's other words, with the macros among them expanded once.
      std::size_t copies = 0;
      for (const Token& word : line) {
        const std::size_t macro = glsl::find(tokens, {"#", "define", word.text});
        copies +=
            macro == tokens.size()
                ? (word == line[at].text ? 1 : 0)
                : std::ranges::count(glsl::on_lines(tokens, tokens[macro].line, tokens[macro].line),
                                     line[at].text, &Token::text);
      }
      return copies > 1;
    };
    if (const Token* token = find_near(tokens, error.line, 1, is_repeated))
      edits.replace(*token, "");
  };
  if (!error.says("replicated qualifiers") || !edit_units(source, drop_one)) return std::nullopt;
  return Advice{
      .message = "A declaration has one memory qualifier twice, which only some drivers accept.",
      .fix = "Drop one of them."};
}

Fixed formatless_load(Source& source, const CompileError& error) {
  if (!error.says("without a format layout qualifier") ||
      !source.extensions.insert(formatless_loads).second)
    return std::nullopt;
  return Advice{.message = fmt::format(
                    "An image that is not writeonly has no format qualifier, which needs {}.",
                    formatless_loads),
                .fix = "Give it one."};
}

Fixed later_version(Source& source, const CompileError& error) {
  if (!error.says("no matching overloaded") && !error.says("ambiguous") &&
      !error.says("required extension not requested") &&
      !error.says("not supported for this version"))
    return std::nullopt;
  bool raised = false;
  for (Unit& unit : source.units) {
    if (unit.es || unit.version >= 460) continue;
    unit.version = 460;
    raised = true;
  }
  if (!raised) return std::nullopt;
  return Advice{.message = fmt::format("This use of '{}' needs a later #version than the shader "
                                       "has, which only some drivers overlook.",
                                       error.token),
                .fix = "Raise it to 460."};
}

/// The last resort, since the branch for other vendors is the better one wherever it compiles.
Fixed nvidia_branch(Source& source, const CompileError& /*error*/) {
  const auto take_branch = [](Tokens tokens, TextEdits& edits) {
    for (const Token& token : tokens) {
      if (token == "GL_NV_gpu_shader5" &&
          (token.directive.starts_with("if") || token.directive == "elif"))
        edits.replace(token, "GL_EXT_shader_explicit_arithmetic_types");
    }
  };
  if (!edit_units(source, take_branch)) return std::nullopt;
  return Advice{.message =
                    "This compiles only where GL_NV_gpu_shader5 is defined, so it was taken as "
                    "defined. Other vendors' OpenGL takes the other branch."};
}

}  // namespace

bool fix_leniency(Source& source, const std::string& log, std::vector<Diagnostic>& found) {
  static const std::regex first_error(
      R"(ERROR: \d+:(\d{1,9}): '([^\n]{0,200}?)' : ([^\n]{0,300}))");
  std::smatch parts;
  if (!std::regex_search(log, parts, first_error)) return false;
  const CompileError error{
      .line = std::stoul(parts[1]), .token = parts[2], .text = parts.str(2) + " " + parts.str(3)};
  for (const auto fix : {variable_constant, parameter_format, argument_format, own_overload,
                         built_in_overload, shared_initialiser, member_location, repeated_qualifier,
                         formatless_load, later_version, nvidia_branch}) {
    const Fixed advice = fix(source, error);
    if (!advice) continue;
    if (!advice->message.empty())
      add_once(found, leniency(source.locate(error.line), advice->message, advice->fix));
    return true;
  }
  return false;
}

}  // namespace cc
