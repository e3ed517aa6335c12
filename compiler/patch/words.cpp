// The changes that leave every line in its place.

#include <fmt/format.h>

#include "compiler/front/glslang.hpp"
#include "compiler/glsl/text_edits.hpp"
#include "compiler/patch/patched_file.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc::patch {
namespace {

using glsl::TextEdits;
using glsl::Token;
using glsl::Tokens;

Tokens on_line(Tokens tokens, std::size_t line) { return glsl::on_lines(tokens, line, line); }

/// Makes a line's tokens those of `wanted`, and keeps what stands around those that differ.
void match_line(TextEdits& edits, Tokens own, const std::string& wanted) {
  const std::vector<Token> all = glsl::tokenize(wanted);
  Tokens others = all;
  if (own.size() == others.size()) {
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i].text != others[i].text) edits.replace(own[i], std::string(others[i].text));
    }
    return;
  }
  while (own.size() > 1 && !others.empty() && own.front().text == others.front().text) {
    own = own.subspan(1);
    others = others.subspan(1);
  }
  while (own.size() > 1 && others.size() > 1 && own.back().text == others.back().text) {
    own = own.first(own.size() - 1);
    others = others.first(others.size() - 1);
  }
  if (!own.empty()) edits.replace(own, TextEdits(wanted).original(others));
}

std::string counter_call(const std::string& function, const std::vector<std::string>& arguments) {
  std::string operation = function.substr(std::string_view("atomicCounter").size());
  if (operation.ends_with("ARB")) operation.resize(operation.size() - 3);
  if (operation.empty()) return fmt::format("atomicAdd({}, 0u)", arguments.front());
  if (operation == "Increment") return fmt::format("atomicAdd({}, 1u)", arguments.front());
  // It alone returns the new value.
  if (operation == "Decrement") return fmt::format("(atomicAdd({}, ~0u) - 1u)", arguments.front());
  if (operation == "Subtract")
    return fmt::format("atomicAdd({}, 0u - ({}))", arguments.front(), arguments.back());
  return fmt::format("atomic{}({})", operation, fmt::join(arguments, ", "));
}

class WordPatch {
public:
  WordPatch(const PatchedFile& file, int least_version)
      : file_(file),
        least_version_(least_version),
        tokens_(glsl::tokenize(file.text)),
        edits_(file.text) {}

  std::string apply() {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (token == "#" && token.directive == "version") patch_version(on_line(tokens_, token.line));
      if (token == "#" && token.directive == "extension")
        patch_extension(on_line(tokens_, token.line));
      if (file_.live_lines.contains(token.line)) at = patch_word(at, edits_);
    }
    return edits_.applied();
  }

private:
  void patch_version(Tokens line) {
    if (line.size() < 3) return;
    if (line.back() != "es" && line[2].text < std::to_string(least_version_))
      edits_.replace(line[2], std::to_string(least_version_));
    if (line.back() == "compatibility") edits_.replace(line.back(), "core");
  }

  void patch_extension(Tokens line) {
    if (line.size() < 3) return;
    const std::string name(line[2].text);
    const std::string known = name == "GL_ARB_shading_language_include"
                                  ? "GL_GOOGLE_include_directive"
                                  : extension_in_glslang(name);
    if (known != name) edits_.replace(line[2], known);
  }

  /// A resource's new name is one that reflection takes for its old one, so workloads still fit.
  std::string unreserved(const std::string& word) const {
    for (const PatchSubject* user : file_.users) {
      for (const Binding& binding : user->shader->interface.bindings) {
        if (std::ranges::count(binding.names, word) != 0 ||
            binding.name().starts_with(word + "[") || select_field(binding.layout, word))
          return word + "_compare";
      }
    }
    return word + "_";
  }

  /// Returns the place of the last token that it took.
  std::size_t patch_word(std::size_t at, TextEdits& edits) const {
    const Token& token = tokens_[at];
    const std::string word(token.text);
    if (file_.users.front()->shader->flavour == Flavour::opengl &&
        std::ranges::count(words_of_vulkan_alone, word) != 0)
      edits.replace(token, unreserved(word));
    if (word == "memoryBarrierAtomicCounter") edits.replace(token, "memoryBarrierBuffer");
    if (!is_counter_function(word) || at + 1 == tokens_.size() || tokens_[at + 1] != "(") return at;
    const std::size_t close = closing_bracket(tokens_, at + 1);
    if (close == tokens_.size() || close == at + 2) return at;
    std::vector<std::string> arguments;
    for (const Tokens argument : split_at_commas(Tokens(tokens_).subspan(at + 2, close - at - 2)))
      arguments.push_back(patched(argument));
    edits.replace(token.at, tokens_[close].end(), counter_call(word, arguments));
    return close;
  }

  static bool is_counter_function(std::string word) {
    static const std::set<std::string> operations = {
        "",    "Increment", "Decrement", "Add", "Subtract", "Min",
        "Max", "And",       "Or",        "Xor", "Exchange", "CompSwap"};
    if (word.ends_with("ARB")) word.resize(word.size() - 3);
    constexpr std::string_view start = "atomicCounter";
    return word.starts_with(start) && operations.contains(word.substr(start.size()));
  }

  std::string patched(Tokens argument) const {
    TextEdits edits(file_.text);
    edits.replace(0, argument.front().at, "");
    edits.replace(argument.back().end(), file_.text.size(), "");
    const auto first = static_cast<std::size_t>(argument.data() - tokens_.data());
    for (std::size_t at = first; at < first + argument.size(); ++at) at = patch_word(at, edits);
    return edits.applied();
  }

  const PatchedFile& file_;
  int least_version_;
  std::vector<Token> tokens_;
  TextEdits edits_;
};

}  // namespace

void patch_leniencies(std::vector<PatchedFile>& files, const PatchSubject& subject) {
  const Shader& shader = *subject.shader;
  if (shader.leniencies.empty()) return;
  const Source written = load_source(subject.request.files, subject.request.include_dirs);
  const Source fixed = compile_glsl(shader.source).fixed;
  if (!fixed.withheld_formats.empty())
    throw InputError("{}: no patch can fix this. {}", shader.leniencies.back().location,
                     shader.leniencies.back().sentences());
  std::map<SourceLocation, std::string> changed;
  for (std::size_t unit = 0; unit < written.units.size(); ++unit) {
    const std::vector<std::string> before = split(written.units[unit].body, '\n');
    const std::vector<std::string> after = split(fixed.units[unit].body, '\n');
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      if (before[i] != after[i])
        changed[written.locate(written.units[unit].first_line + i)] = after[i];
    }
  }
  for (PatchedFile& file : files) {
    const std::vector<Token> tokens = glsl::tokenize(file.text);
    TextEdits edits(file.text);
    for (const std::size_t line : file.live_lines) {
      if (const auto wanted = changed.find({.file = file.path.generic_string(), .line = line});
          wanted != changed.end())
        match_line(edits, on_line(tokens, line), wanted->second);
    }
    file.text = edits.applied();
  }
}

void patch_words(PatchedFile& file, int least_version) {
  file.text = WordPatch(file, least_version).apply();
}

}  // namespace cc::patch
