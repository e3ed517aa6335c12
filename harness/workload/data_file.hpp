#pragma once

// Resources' contents as .npy, .bin, .png and .jpg files.

#include "harness/workload/resource.hpp"
#include "support/bytes.hpp"

namespace cc {

struct Array {
  std::string type;  ///< NumPy's code with no byte order, such as "f4"; empty for raw bytes.
  std::vector<std::size_t> shape;
  Bytes bytes;
};

bool is_picture(const Path& file);

/// A picture comes as 8-bit RGBA. Throws InputError.
Array read_array(const Path& file);

/// The bytes of a .npy file. Throws InputError, citing `name`.
Array parse_npy(std::string_view file, const std::string& name);

/// How many elements of the resource's unsized array the file holds. Throws InputError if that is
/// no whole number, or if its values seem packed where the array has padding.
std::size_t count_elements(const Path& file, const Resource& resource);

/// Throws InputError unless the file has the resource's size and the layout's type.
Bytes read_contents(const Path& file, const Resource& resource, const Layout& layout);

/// Writes NAME.npy in `folder`, and NAME.png for a flat 8-bit image.
void write_contents(const Path& folder, const Resource& resource, ByteView contents);

}  // namespace cc
