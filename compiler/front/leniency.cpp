#include "compiler/front/leniency.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "compiler/front/dialect.hpp"
#include "compiler/interface/image_format.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr const char* formatless_loads = "GL_EXT_shader_image_load_formatted";

struct Complaint {
  std::size_t line = 0;
  std::string token;
  std::string text;

  bool says(std::string_view words) const { return text.find(words) != std::string::npos; }
};

/// Applies `edit` to that line, or else to the nearest one before it that `edit` changes.
template <typename Edit>
bool edit_near(Source& source, std::size_t line, std::size_t reach, const Edit& edit) {
  const auto unit = std::ranges::find_if(source.units.rbegin(), source.units.rend(),
                                         [&](const Unit& each) { return each.first_line <= line; });
  if (unit == source.units.rend()) return false;
  std::vector<std::string> lines = split(unit->body, '\n');
  const std::size_t end = std::min(line - unit->first_line + 1, lines.size());
  for (std::size_t back = 1; back <= std::min(end, reach); ++back) {
    const std::size_t i = end - back;
    std::string edited = edit(lines[i]);
    if (edited == lines[i]) continue;
    lines[i] = std::move(edited);
    unit->body = fmt::format("{}", fmt::join(lines, "\n"));
    return true;
  }
  return false;
}

bool replace_everywhere(Source& source, const std::regex& pattern, const std::string& replacement) {
  bool changed = false;
  for (Unit& unit : source.units) {
    std::string body = std::regex_replace(unit.body, pattern, replacement);
    changed = changed || body != unit.body;
    unit.body = std::move(body);
  }
  return changed;
}

/// Each of these returns the sentence for the user, or nothing if the complaint is not its own. The
/// sentence is empty if it only follows up an earlier change.
using Fixed = std::optional<std::string>;

Fixed variable_constant(Source& source, const Complaint& complaint) {
  static const std::regex last_const(R"(\bconst\b(?!.*\bconst\b))");
  if (!complaint.says("global const initializers must be constant") ||
      !edit_near(source, complaint.line, 64,
                 [](const std::string& line) { return std::regex_replace(line, last_const, ""); }))
    return std::nullopt;
  return "A global const has an initialiser that is not constant, which GLSL forbids and only some "
         "drivers accept. Drop the const.";
}

Fixed parameter_format(Source& source, const Complaint& complaint) {
  static const std::regex layout(R"(\blayout\s*\(\s*r\w+\s*\))");
  if (!complaint.says("cannot use layout qualifiers on a function parameter") ||
      !edit_near(source, complaint.line, 1,
                 [](const std::string& line) { return std::regex_replace(line, layout, ""); }))
    return std::nullopt;
  return "An image parameter has a format qualifier, which GLSL forbids and only some drivers "
         "accept. Use the image's own name in the function, or a macro.";
}

/// glslang lets a function read an image only if the argument, like the parameter, has no format.
Fixed argument_format(Source& source, const Complaint& complaint) {
  static const std::regex declaration(
      R"(\blayout\s*\(([^()]{0,200})\)([\w\s]{0,100}\b[iu]?image\w+\s([\w\s,\[\]]{1,200});))");
  static const std::regex word(R"([A-Za-z_]\w*)");
  if (!complaint.says("image formats must match")) return std::nullopt;
  const std::size_t before = source.withheld_formats.size();
  for (Unit& unit : source.units) {
    const std::string body = unit.body;
    unit.body = replace_matches(body, declaration, [&](const std::smatch& parts) {
      std::vector<std::string> names;
      for (const std::string& declarator : split(parts.str(3), ',')) {
        if (std::smatch name; std::regex_search(declarator, name, word)) names.push_back(name[0]);
      }
      // An atomic operation needs the format.
      const std::regex atomic(
          fmt::format(R"(imageAtomic\w+\s*\(\s*({})\b)", fmt::join(names, "|")));
      if (std::regex_search(body, atomic)) return parts.str();
      std::vector<std::string> kept;
      for (const std::string& qualifier : split(parts.str(1), ',')) {
        std::smatch first;
        if (std::regex_search(qualifier, first, word) &&
            find_image_format(first.str()) != nullptr) {
          for (const std::string& name : names) source.withheld_formats[name] = first.str();
          // It gives way to a qualifier that any later one overrides.
          kept.insert(kept.begin(), first.prefix().str() + "binding = 0" + first.suffix().str());
        } else {
          kept.push_back(qualifier);
        }
      }
      return fmt::format("layout({}){}", fmt::join(kept, ","), parts.str(2));
    });
  }
  if (source.withheld_formats.size() == before) return std::nullopt;
  source.extensions.insert(formatless_loads);
  return "A function reads an image that it is passed, which GLSL allows only for images with no "
         "format. Use the image's own name in the function, or a macro.";
}

Fixed own_overload(Source& source, const Complaint& complaint) {
  static const std::regex function(R"((\w+)\s*\()");
  if (!complaint.says("overloaded functions must have the same") &&
      !complaint.says("function already has a body"))
    return std::nullopt;
  std::string name;
  edit_near(source, complaint.line, 8, [&](const std::string& line) {
    if (std::smatch parts; name.empty() && std::regex_search(line, parts, function))
      name = parts[1];
    return line;
  });
  if (name.empty() || name == "main" || name.ends_with("_compare") ||
      !replace_everywhere(source, std::regex("\\b" + name + "(?=\\s*\\()"), name + "_compare"))
    return std::nullopt;
  return fmt::format(
      "'{}' is also a built-in function, which Vulkan's GLSL does not let a shader define. Rename "
      "it.",
      name);
}

/// A call that the shader's own overload does not take was for the built-in one.
Fixed built_in_overload(Source& source, const Complaint& complaint) {
  constexpr std::string_view suffix = "_compare";
  if (!complaint.says("no matching overloaded") || !complaint.token.ends_with(suffix))
    return std::nullopt;
  const std::string name = complaint.token.substr(0, complaint.token.size() - suffix.size());
  const std::regex call(R"((^\s*|[^\w\s]\s*|\breturn\s+))" + complaint.token + "\\b");
  const bool changed = edit_near(source, complaint.line, 8, [&](const std::string& line) {
    return std::regex_replace(line, call, "$1" + name, std::regex_constants::format_first_only);
  });
  return changed ? Fixed("") : std::nullopt;
}

Fixed formatless_load(Source& source, const Complaint& complaint) {
  if (!complaint.says("without a format layout qualifier") ||
      !source.extensions.insert(formatless_loads).second)
    return std::nullopt;
  return fmt::format(
      "An image that is not writeonly has no format qualifier, which needs {}. Give it one.",
      formatless_loads);
}

Fixed later_version(Source& source, const Complaint& complaint) {
  if (!complaint.says("no matching overloaded") && !complaint.says("ambiguous") &&
      !complaint.says("required extension not requested") &&
      !complaint.says("not supported for this version"))
    return std::nullopt;
  bool raised = false;
  for (Unit& unit : source.units) {
    if (unit.es || unit.version >= 460) continue;
    unit.version = 460;
    raised = true;
  }
  if (!raised) return std::nullopt;
  return fmt::format(
      "This use of '{}' needs a later #version than the shader has, which only some drivers "
      "overlook. Raise it to 460.",
      complaint.token);
}

/// The last resort, since the branch for other vendors is the better one wherever it compiles.
Fixed nvidia_branch(Source& source, const Complaint& /*complaint*/) {
  static const std::regex test(R"((#[ \t]*(?:if|elif)[^\n]{0,500}\b)GL_NV_gpu_shader5\b)");
  if (!replace_everywhere(source, test, "$1GL_EXT_shader_explicit_arithmetic_types"))
    return std::nullopt;
  return "This compiles only where GL_NV_gpu_shader5 is defined, so it was taken as defined. Other "
         "vendors' OpenGL takes the other branch.";
}

}  // namespace

bool fix_leniency(Source& source, const std::string& log, std::vector<Leniency>& found) {
  static const std::regex error(R"(ERROR: \d+:(\d{1,9}): '([^\n]{0,200}?)' : ([^\n]{0,300}))");
  std::smatch parts;
  if (!std::regex_search(log, parts, error)) return false;
  const Complaint complaint{
      .line = std::stoul(parts[1]), .token = parts[2], .text = parts.str(2) + " " + parts.str(3)};
  for (const auto mend : {variable_constant, parameter_format, argument_format, own_overload,
                          built_in_overload, formatless_load, later_version, nvidia_branch}) {
    const Fixed text = mend(source, complaint);
    if (!text) continue;
    if (!text->empty()) add_once(found, {.where = source.locate(complaint.line), .text = *text});
    return true;
  }
  return false;
}

}  // namespace cc
