// Formats numbers, sizes and times for messages, and has a few small helpers for strings and lists.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cc {

/// " (did you mean 'x'?)" for the candidate nearest to `name`, or nothing when none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

/// The text with control characters blanked, so that it cannot steer a terminal.
std::string printable(std::string_view text);

std::vector<std::string> split(std::string_view text, char separator);

std::string lower_case(std::string text);
std::string upper_case(std::string text);

/// To the nearest whole number: "65,535".
std::string with_commas(double value);

/// "48 KiB", "1.5 GiB".
std::string format_bytes(double bytes);

/// Four digits and a unit: "1.052 ms".
std::string format_time(double nanoseconds);

/// "a=1 b=2".
std::string format_params(const std::map<std::string, double>& params);

/// The shortest text that reads back as `value`; whole numbers have no exponent, and a point only
/// with `as_float`.
std::string format_number(double value, bool as_float = false);

/// 16 hexadecimal digits (FNV-1a) that are the same on every machine and in every release.
std::string stable_hash(std::string_view bytes);

/// Adds the name, with " #2" or the like if it is taken, and returns it as it was added.
std::string add_distinct(std::vector<std::string>& names, const std::string& name);

template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

template <typename Value>
void add_once(std::vector<Value>& list, const std::type_identity_t<Value>& value) {
  if (std::ranges::find(list, value) == list.end()) list.push_back(value);
}

}  // namespace cc
