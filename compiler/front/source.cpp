#include "compiler/front/source.hpp"

#include <algorithm>
#include <optional>
#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr std::size_t max_lines = 1'000'000;
constexpr std::size_t max_depth = 64;
constexpr std::size_t max_includes = 10'000;
constexpr std::size_t max_directive_bytes = 4096;

std::size_t line_comment_end(const std::string& text, std::size_t start) {
  std::size_t end = text.find('\n', start);
  while (end != std::string::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

/// Drivers differ on what a comment may hold, and directives inside comments must not count.
std::string without_comments(std::string text, const Path& file) {
  std::erase(text, '\r');
  std::string code;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < text.size();) {
    std::size_t end = i;
    if (text.compare(i, 2, "//") == 0) end = line_comment_end(text, i);
    if (text.compare(i, 2, "/*") == 0) {
      end = text.find("*/", i + 2);
      if (end == std::string::npos) {
        throw InputError("{}:{}: this comment never ends", file.string(),
                         std::ranges::count(code, '\n') + 1);
      }
      end += 2;
    }
    if (end == i) {
      code += text[i];
      if (text[i++] == '\n' && !code.ends_with("\\\n")) line_start = code.size();
      continue;
    }
    const std::size_t first = code.find_first_not_of(" \t", line_start);
    const bool in_directive = first != std::string::npos && code[first] == '#';
    code += ' ';
    for (; i < end; ++i) {
      if (text[i] == '\n') code += in_directive ? "\\\n" : "\n";
    }
  }
  return code;
}

class Expander {
public:
  Expander(Source& source, const std::vector<Path>& include_dirs)
      : source_(source), include_dirs_(include_dirs) {}

  Unit expand_unit(const Path& file) {
    unit_ = {.first_line = source_.origins.size() + 1};
    expand(file.lexically_normal());
    return unit_;
  }

private:
  void expand(const Path& file) {
    const std::string text = read_text(file);
    if (text.find('\0') != std::string::npos) {
      throw InputError("{}: this is not UTF-8 text: it holds a zero byte", file.string());
    }
    open_files_.push_back(file);
    std::size_t number = 0;
    bool guarded = false;
    for (const std::string& line : split(without_comments(text, file), '\n')) {
      const std::string where = fmt::format("{}:{}", file.string(), ++number);
      const std::size_t first = line.find_first_not_of(" \t");
      if (first == std::string::npos || line[first] != '#' || line.size() > max_directive_bytes) {
        emit(line, where);
      } else {
        directive(line, where, guarded);
      }
    }
    if (guarded) emit("#endif", file.string());
    open_files_.pop_back();
  }

  void directive(const std::string& line, const std::string& where, bool& guarded) {
    static const std::regex version(R"(\s*#\s*version\s+(\d{3})\s*(core|compatibility|es)?\s*)");
    static const std::regex include(R"(\s*#\s*include\s*["<]([^">]+)[">]\s*)");
    static const std::regex once(R"(\s*#\s*pragma\s+once\s*)");
    static const std::regex ours(
        R"(\s*#\s*(line\s|extension\s+GL_(GOOGLE_|ARB_shading_language_include)).*)");
    std::smatch parts;
    if (std::regex_match(line, parts, version)) {
      if (open_files_.size() == 1) {
        unit_.version = std::stoi(parts[1]);
        unit_.es = parts[2] == "es";
      }
      emit("", where);
    } else if (std::regex_match(line, parts, include)) {
      include_file(parts[1], where);
    } else if (!guarded && std::regex_match(line, once)) {
      const std::string guard = once_guard_prefix + stable_hash(open_files_.back().string());
      emit("#ifndef " + guard, where);
      emit("#define " + guard, where);
      guarded = true;
    } else {
      emit(std::regex_match(line, ours) ? "" : line, where);
    }
  }

  void include_file(const std::string& name, const std::string& where) {
    const auto file = find_include(name);
    if (!file) {
      emit(fmt::format("#error cannot find the included file \"{}\"", name), where);
    } else if (std::ranges::count(open_files_, *file) > 1) {
      // A guarded cycle is harmless: its second expansion is inactive, and so is this line.
      emit(fmt::format("#error include cycle through \"{}\"", name), where);
    } else if (open_files_.size() >= max_depth) {
      throw InputError("{}: includes nest deeper than the limit of {}", where, max_depth);
    } else if (++includes_ > max_includes) {
      throw InputError("{}: the shader passes the limit of {} includes", where, max_includes);
    } else {
      expand(*file);
    }
  }

  std::optional<Path> find_include(const std::string& name) const {
    std::vector<Path> candidates = {open_files_.back().parent_path() / name};
    // ARB_shading_language_include spells its names from a root of "/".
    for (const Path& folder : include_dirs_)
      candidates.push_back(folder / Path(name).relative_path());
    const auto found = std::ranges::find_if(candidates, is_file);
    return found == candidates.end() ? std::nullopt : std::optional(found->lexically_normal());
  }

  void emit(const std::string& line, const std::string& where) {
    if (source_.origins.size() >= max_lines) {
      throw InputError("{}: the shader and its includes pass the limit of {} lines", where,
                       max_lines);
    }
    unit_.body += line + '\n';
    source_.origins.push_back(where);
  }

  Source& source_;
  const std::vector<Path>& include_dirs_;
  std::vector<Path> open_files_;
  std::size_t includes_ = 0;
  Unit unit_;
};

}  // namespace

std::string Source::locate(std::size_t line) const {
  return line >= 1 && line <= origins.size() ? origins[line - 1] : name;
}

Source load_source(const std::vector<Path>& files, const std::vector<Path>& include_dirs) {
  Source source{.name = files.front().lexically_normal().string()};
  Expander expander(source, include_dirs);
  for (const Path& file : files) source.units.push_back(expander.expand_unit(file));
  return source;
}

}  // namespace cc
