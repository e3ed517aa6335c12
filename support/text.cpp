#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>

namespace cc {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates) {
  std::string hint;
  std::size_t nearest = std::min(name.size(), std::max<std::size_t>(3, (name.size() / 3) + 1));
  for (const auto& candidate : candidates) {
    const std::size_t distance =
        edit_distance(lower_case(std::string(name)), lower_case(candidate));
    if (distance < nearest) {
      nearest = distance;
      hint = fmt::format(" (did you mean '{}'?)", candidate);
    }
  }
  return hint;
}

std::string printable(std::string_view text) {
  std::string result(text);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const auto byte = static_cast<unsigned char>(result[i]);
    if ((byte < 0x20 && byte != '\n') || byte == 0x7F) result[i] = ' ';
    // U+0080 to U+009F are control characters too.
    if (i > 0 && result[i - 1] == '\xC2' && byte >= 0x80 && byte < 0xA0)
      result.replace(i - 1, 2, "  ");
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string upper_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string with_commas(double value) {
  std::string digits = fmt::format("{:.0f}", value);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

std::string format_bytes(double bytes) {
  constexpr std::array units = {"bytes", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, units.at(unit));
}

std::string format_time(double nanoseconds) {
  constexpr std::array units = {"ns", "us", "ms", "s"};
  std::size_t unit = 0;
  for (; std::abs(nanoseconds) >= 999.95 && unit + 1 < units.size(); ++unit) nanoseconds /= 1000;
  return fmt::format("{:#.4g} {}", nanoseconds, units.at(unit));
}

std::string format_params(const std::map<std::string, double>& params) {
  std::string text;
  for (const auto& [name, value] : params)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, format_number(value));
  return text;
}

std::string format_number(double value, bool as_float) {
  const bool whole = value == std::floor(value) && std::abs(value) < 1e19;
  // Adding zero turns -0 into 0.
  return whole ? fmt::format("{:.{}f}", value + 0.0, as_float ? 1 : 0) : fmt::format("{}", value);
}

std::string add_distinct(std::vector<std::string>& names, const std::string& name) {
  std::string free = name;
  for (int number = 2; std::ranges::count(names, free) != 0; ++number)
    free = fmt::format("{} #{}", name, number);
  return names.emplace_back(free);
}

std::string stable_hash(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

}  // namespace cc
