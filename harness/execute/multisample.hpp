// Uploads and downloads multisampled images. No API transfers those directly, so a shader moves the
// samples from or to the layers of a plain image.
#pragma once

#include "harness/execute/device_session.hpp"

namespace cc {

void write_samples(DeviceSession& session, const ImageSpec& spec, Storage& image,
                   ByteView contents);
void read_samples(DeviceSession& session, const ImageSpec& spec, Storage& image, ByteSpan contents);

}  // namespace cc
