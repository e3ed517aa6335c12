#pragma once

// No API transfers a multisampled image, so a shader moves its samples from or to the layers of a
// plain one.

#include "harness/execute/device_session.hpp"

namespace cc {

void write_samples(DeviceSession& session, const ImageSpec& spec, Storage& image,
                   ByteView contents);
void read_samples(DeviceSession& session, const ImageSpec& spec, Storage& image, ByteSpan contents);

}  // namespace cc
