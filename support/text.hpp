#pragma once

#include <cstdint>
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

/// "48 KiB", "1.5 GiB".
std::string format_bytes(double bytes);

/// The shortest text that reads back as `value`; whole numbers have no exponent.
std::string format_number(double value);

/// 16 hexadecimal digits (FNV-1a) that are the same on every machine and in every release.
std::string stable_hash(std::string_view bytes);

}  // namespace cc
