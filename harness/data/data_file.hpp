// Reads and writes buffers' contents as NumPy .npy files and raw .bin files. A file must match the
// shader's layout exactly, because nothing is converted.
#pragma once

#include "harness/data/resource.hpp"
#include "support/bytes.hpp"

namespace cc {

struct Array {
  std::string type;  ///< NumPy's code with no byte order, such as "f4"; empty for raw bytes.
  std::vector<std::size_t> shape;
  ByteView bytes;
  std::shared_ptr<const MappedFile> file;  ///< Which holds them.

  Bytes copy() const;
};

/// NumPy's code for what holds the scalar: "f4".
std::string type_code(Scalar scalar);

/// "f4" as "float32".
std::string type_words(const std::string& code);

/// A .npy file, or raw bytes. Throws InputError.
Array read_array(const Path& file);

/// The bytes of a .npy file, which the array points into. Throws InputError, citing `name`.
Array parse_npy(std::string_view file, const std::string& name);

/// How many elements of the resource's unsized array the file holds. Throws InputError if that is
/// no whole number, or if its values seem packed where the array has padding.
std::size_t count_elements(const Path& file, const Resource& resource);

/// Throws InputError unless the file has the resource's size and the layout's type.
Array read_contents(const Path& file, const Resource& resource, const Layout& layout);

void write_npy(const Path& file, const std::string& type, const std::vector<std::size_t>& shape,
               ByteView contents);

}  // namespace cc
