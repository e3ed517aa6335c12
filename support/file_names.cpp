#include "support/file_names.hpp"

#include <regex>

#include "support/text.hpp"

namespace cc {

bool is_device_name(const std::string& name) {
  static const std::regex device(R"((con|prn|aux|nul|com\d|lpt\d) *(\..*)?)", std::regex::icase);
  return std::regex_match(name, device);
}

std::string PortableFileNames::take(const std::string& name) {
  std::string portable = name;
  while (is_device_name(portable) || !taken_.insert(lower_case(portable)).second)
    portable.insert(0, "_");
  return portable;
}

}  // namespace cc
