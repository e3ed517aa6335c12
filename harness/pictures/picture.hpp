// Reads picture files: PNG, JPEG, HDR, OpenEXR, DDS and KTX 2. Every function throws InputError,
// and names the file and the cause.
#pragma once

#include <string_view>

#include "compiler/interface/image.hpp"
#include "support/bytes.hpp"
#include "support/os/files.hpp"

namespace cc {

struct Picture {
  ImageSpec spec;
  Bytes bytes;  ///< As `spec` lays them out.
  bool is_alpha_only =
      false;  ///< The file has one channel, which `bytes` holds as the alpha of black.
};

/// By its extension: .png, .jpg, .hdr, .exr, .dds or .ktx2.
bool is_picture(const Path& file);

/// PNG and JPEG come as rgba8, HDR and EXR as rgba32f, and the others as they are stored.
Picture read_picture(const Path& file);

// The formats that keep a GPU's own layout. Neither has a small packaged library.
Picture parse_dds(std::string_view file, const std::string& name);
Picture parse_ktx2(std::string_view file, const std::string& name);

/// Refuses a header that claims more than the host could hold, or than a file of this size could
/// at its format's best compression.
void require_plausible(const ImageSpec& spec, std::size_t file_bytes, double best_ratio,
                       const std::string& name);

}  // namespace cc
