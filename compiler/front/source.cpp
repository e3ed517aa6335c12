#include "compiler/front/source.hpp"

#include <algorithm>
#include <optional>

#include "compiler/glsl/text_edits.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr std::size_t max_lines = 1'000'000;
constexpr std::size_t max_depth = 64;
constexpr std::size_t max_includes = 10'000;

/// GLSL ends a line with CR, LF or both.
std::string with_line_feeds(std::string text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  std::erase(text, '\r');
  return text;
}

/// Drivers differ on what a comment may hold, and directives inside comments must not count.
std::string without_comments(const std::string& text, const Path& file) {
  glsl::TextEdits edits(text);
  for (const glsl::Comment& comment : glsl::comments_of(text)) {
    if (comment.is_unclosed())
      throw InputError("{}:{}: this comment never ends; close it with */", file.generic_string(),
                       comment.line);
    std::string blank = " ";
    for (const char letter : comment.text) {
      if (letter == '\n') blank += comment.is_in_directive ? "\\\n" : "\n";
    }
    edits.replace(comment.at, comment.at + comment.text.size(), blank);
  }
  return edits.applied();
}

/// The line's tokens after its `#`. A line that is not a directive gives none.
std::vector<glsl::Token> directive_of(const std::string& line) {
  const std::size_t first = line.find_first_not_of(" \t");
  if (first == std::string::npos || line[first] != '#') return {};
  std::vector<glsl::Token> tokens = glsl::tokenize(line);
  tokens.erase(tokens.begin());
  return tokens;
}

/// Whether the tokens are exactly the pattern.
bool are(glsl::Tokens tokens, std::initializer_list<std::string_view> pattern) {
  return tokens.size() == pattern.size() && glsl::match_at(tokens, 0, pattern);
}

bool is_pragma_once(const std::string& line) { return are(directive_of(line), {"pragma", "once"}); }

/// The stage that a marker such as `#[compute]` or `#type compute` starts. `#endshader` gives "".
std::optional<std::string_view> stage_marked(glsl::Tokens words) {
  using glsl::any_word;
  if (are(words, {"[", any_word, "]"})) return words[1].text;
  if (are(words, {"endshader"}) || are(words, {"end_shader"})) return "";
  const bool names_stage =
      are(words, {any_word, any_word}) &&
      (words[0] == "type" || words[0] == "stage" || words[0].text.ends_with("shader"));
  if (names_stage || are(words, {"pragma", "stage", any_word}) ||
      are(words, {"pragma", "stage", ":", any_word}))
    return words.back().text;
  return std::nullopt;
}

/// Some hosts keep several stages in a file, each under a marker of their own. This blanks the
/// markers and the other stages.
void keep_compute_section(std::vector<std::string>& lines) {
  bool wanted = true;
  for (std::string& line : lines) {
    const std::optional<std::string_view> stage = stage_marked(directive_of(line));
    if (stage) wanted = lower_case(std::string(*stage)).starts_with("comp");
    if (stage || !wanted) line.clear();
  }
}

bool is_version(glsl::Tokens words) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  return glsl::match_at(words, 0, {"version", glsl::any_word}) && words[1].text.size() == 3 &&
         std::ranges::all_of(words[1].text, is_digit) &&
         (words.size() == 2 ||
          (words.size() == 3 &&
           (words[2] == "core" || words[2] == "compatibility" || words[2] == "es")));
}

/// The file that the line includes. Engines also write `#pragma include`, end the line with a
/// semicolon, or leave out the quotes.
std::optional<std::string> included_name(const std::string& line, glsl::Tokens words) {
  if (glsl::match_at(words, 0, {"pragma", "include"})) words = words.subspan(1);
  if (!words.empty() && words.back() == ";") words = words.first(words.size() - 1);
  if (words.size() < 2 || words[0] != "include") return std::nullopt;
  if (words[1] != "\"" && words[1] != "<")
    return line.substr(words[1].at, words.back().end() - words[1].at);
  if (words.size() < 4 || (words.back() != "\"" && words.back() != ">")) return std::nullopt;
  return line.substr(words[1].end(), words.back().at - words[1].end());
}

/// We expand includes and number lines ourselves, so no compiler needs to see these.
bool is_redundant(glsl::Tokens words) {
  if (glsl::match_at(words, 0, {"extension", glsl::any_word}))
    return words[1].text.starts_with("GL_GOOGLE_") || words[1] == "GL_ARB_shading_language_include";
  return !words.empty() && (words[0] == "line" || words[0] == "VERSION_DEFINES");
}

class Expander {
public:
  Expander(Source& source, const std::vector<Path>& include_dirs,
           const std::map<Path, std::string>& texts,
           const std::function<void(const Path&)>& seeking)
      : source_(source), include_dirs_(include_dirs), texts_(texts), seeking_(seeking) {}

  Unit expand_unit(const Path& file) {
    unit_ = {.file = file.lexically_normal().generic_string(),
             .first_line = source_.origins.size() + 1};
    expand(file.lexically_normal());
    return unit_;
  }

private:
  void expand(const Path& file) {
    const std::string text =
        texts_.contains(file) ? without_byte_order_mark(texts_.at(file)) : read_text(file);
    if (text.find('\0') != std::string::npos) {
      throw InputError(
          "{}: this is not UTF-8 text: it holds a zero byte. If it is UTF-16, which some editors "
          "call Unicode, save it as UTF-8",
          file.generic_string());
    }
    open_files_.push_back(file);
    std::vector<std::string> lines = split(without_comments(with_line_feeds(text), file), '\n');
    keep_compute_section(lines);
    // The pragma only defines the guard, since it may stand in a branch that is not taken.
    const bool guarded = std::ranges::any_of(lines, is_pragma_once);
    if (guarded) emit("#ifndef " + once_guard(), {.file = file.generic_string()});
    for (std::size_t number = 0; const std::string& line : lines)
      expand_line(line, {.file = file.generic_string(), .line = ++number});
    if (guarded) emit("#endif", {.file = file.generic_string()});
    open_files_.pop_back();
  }

  std::string once_guard() const {
    return once_guard_prefix + stable_hash(open_files_.back().generic_string());
  }

  void expand_line(const std::string& line, const SourceLocation& where) {
    const std::vector<glsl::Token> words = directive_of(line);
    if (is_version(words)) {
      if (open_files_.size() == 1) {
        unit_.version = std::stoi(std::string(words[1].text));
        unit_.es = words.back() == "es";
      }
      emit("", where);
    } else if (const auto name = included_name(line, words)) {
      include_file(*name, where);
    } else if (is_pragma_once(line)) {
      emit("#define " + once_guard(), where);
    } else {
      emit(is_redundant(words) ? "" : line, where);
    }
  }

  void include_file(const std::string& name, const SourceLocation& where) {
    const auto file = find_include(name);
    if (!file) {
      emit(fmt::format("#error cannot find the included file \"{}\"", name), where);
    } else if (std::ranges::count(open_files_, *file) > 1) {
      // A guarded cycle is harmless: its second expansion is inactive, and so is this line.
      emit(fmt::format("#error include cycle through \"{}\"", name), where);
    } else if (open_files_.size() >= max_depth) {
      throw InputError(
          "{}: includes nest deeper than the limit of {}; look for a cycle that has no include "
          "guard",
          where, max_depth);
    } else if (++includes_ > max_includes) {
      throw InputError("{}: the shader exceeds the limit of {} includes; add include guards", where,
                       max_includes);
    } else {
      expand(*file);
    }
  }

  std::optional<Path> find_include(const std::string& name) const {
    Path written;
    try {
      written = name;
    } catch (const std::filesystem::filesystem_error&) {
      // On Windows, a name that is not UTF-8 is no file's.
      return std::nullopt;
    }
    std::vector<Path> candidates = {open_files_.back().parent_path() / written};
    // ARB_shading_language_include spells its names from a root of "/".
    for (const Path& folder : include_dirs_) candidates.push_back(folder / written.relative_path());
    const auto found = std::ranges::find_if(candidates, [&](const Path& file) {
      if (seeking_) seeking_(file);
      return is_file(file);
    });
    return found == candidates.end() ? std::nullopt : std::optional(found->lexically_normal());
  }

  void emit(const std::string& line, const SourceLocation& where) {
    if (source_.origins.size() >= max_lines) {
      throw InputError("{}: the shader and its includes exceed the limit of {} lines", where,
                       max_lines);
    }
    unit_.body += line + '\n';
    source_.origins.push_back(where);
  }

  Source& source_;
  const std::vector<Path>& include_dirs_;
  const std::map<Path, std::string>& texts_;
  const std::function<void(const Path&)>& seeking_;
  std::vector<Path> open_files_;
  std::size_t includes_ = 0;
  Unit unit_;
};

}  // namespace

SourceLocation Source::locate(std::size_t line) const {
  return line >= 1 && line <= origins.size() ? origins[line - 1] : SourceLocation{.file = name};
}

std::vector<glsl::Token> Source::tokens() const {
  std::vector<glsl::Token> all;
  for (const Unit& unit : units) std::ranges::copy(unit.tokens(), std::back_inserter(all));
  return all;
}

bool is_numthreads(glsl::Tokens tokens, std::size_t at) {
  return glsl::match_at(tokens, at, {"[", glsl::any_word, "("}) &&
         lower_case(std::string(tokens[at + 1].text)) == "numthreads";
}

bool is_hlsl(const Source& source) {
  if (source.units.empty()) return false;
  if (lower_case(Path(source.name).extension().string()) == ".hlsl") return true;
  const std::vector<glsl::Token> tokens = source.units.front().tokens();
  bool has_numthreads = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text.starts_with("local_size_")) return false;
    has_numthreads = has_numthreads || is_numthreads(tokens, at);
  }
  return has_numthreads;
}

Source load_source(const std::vector<Path>& files, const std::vector<Path>& include_dirs,
                   const std::map<Path, std::string>& texts,
                   const std::function<void(const Path&)>& seeking) {
  Source source{.name = files.front().lexically_normal().generic_string()};
  Expander expander(source, include_dirs, texts, seeking);
  for (const Path& file : files) source.units.push_back(expander.expand_unit(file));
  return source;
}

}  // namespace cc
