// Reads and writes images' contents, as .npy files or as pictures, one mip level to a file.
#pragma once

#include "harness/data/resource.hpp"

namespace cc {

/// NumPy's code for what a level's file holds.
std::string array_type(const ImageFormat& format);

/// The shape of one level as a NumPy array: layers, samples, rows, texels and channels.
std::vector<std::size_t> array_shape(const ImageSpec& spec, std::size_t level);

/// The size that an array's shape gives an image; nothing if it has too few sides.
std::optional<Size3> size_of_array(std::vector<std::size_t> shape, const ImageSpec& spec);

/// The first levels of the image, as many as the files hold. Throws InputError, naming the file.
Bytes read_levels(const std::vector<Path>& files, const ImageSpec& spec);

/// A PNG file of texels that have a byte for each channel.
std::string encode_png(const Size3& size, std::size_t channels, ByteView contents);

/// Writes NAME.npy, and NAME.K.npy for level K; each with a .png if it is flat and of 8 bits.
void write_levels(const Path& folder, const std::string& name, const ImageSpec& spec,
                  ByteView contents);

}  // namespace cc
