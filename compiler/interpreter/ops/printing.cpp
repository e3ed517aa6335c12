// debugPrintfEXT. Its format is C's, except that `%v3f` prints a vector of three.

#include <fmt/printf.h>
#include <fmt/ranges.h>

#include <regex>

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

/// `options` is the start of a conversion, such as "%8.3".
std::string format_component(const std::string& options, char letter, Word bits, Scalar type) {
  if (std::string_view("aAeEfFgG").find(letter) != std::string_view::npos)
    return fmt::sprintf(options + letter,
                        type == boolean ? static_cast<double>(bits) : decode(bits, type));
  if (!type.is_integer() && letter != 'x' && letter != 'X') return format_scalar(bits, type);
  if ((letter == 'd' || letter == 'i') && type != boolean)
    return fmt::sprintf(options + letter, signed_value(bits, type));
  return fmt::sprintf(options + letter, bits);
}

/// A conversion that has no argument left stays as it is.
std::string formatted(const std::string& format, const std::vector<Value>& arguments,
                      Workgroup& group, const Operation& self, Lane lane) {
  static const std::regex conversion(
      R"(%%|(%[-+ #0]*\d{0,3}(?:\.\d{1,3})?)(?:v[2-4])?l?([diouxXaAeEfFgG]))");
  std::string text;
  auto rest = format.begin();
  auto argument = arguments.begin();
  auto slot = self.in.begin();
  for (std::smatch found; std::regex_search(rest, format.end(), found, conversion);
       rest = found[0].second) {
    text += found.prefix();
    if (!found[2].matched || argument == arguments.end()) {
      text += found[2].matched ? found.str() : "%";
      continue;
    }
    std::vector<std::string> parts;
    for (const Number& number : *argument++) {
      const Slot own = *slot++;
      const Poison poison = group.poison(own, lane);
      parts.push_back(poison == 0                ? format_component(found[1], *found[2].first,
                                                                    group.row(own)[lane], number.type)
                      : poison == unknown_poison ? "unknown"
                                                 : "undefined");
    }
    text += fmt::format("{}", fmt::join(parts, ", "));
  }
  text.append(rest, format.end());
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

void debug_printf(Builder& out, const Instruction& instruction) {
  std::vector<Value> arguments;
  Operation operation{.is_seen_by_others = true};
  for (const Id id : std::span(instruction.operands).subspan(3))
    std::ranges::copy(slots_of(arguments.emplace_back(out.value(id))),
                      std::back_inserter(operation.in));
  operation.run = [format = out.module().def(instruction[2]).text(0), arguments](
                      Workgroup& group, const Operation& self) {
    for (const Lane lane : group.lanes().list)
      group.tracker.print([&] { return formatted(format, arguments, group, self, lane); });
  };
  out.emit(std::move(operation));
}

}  // namespace cc::interpreter
