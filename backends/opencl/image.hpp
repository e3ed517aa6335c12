// OpenCL's own images and samplers. They lack mip chains, cubes and several sampler states, so
// `why_a_buffer` decides when an image must be held in a plain buffer and filtered by the kernel
// instead.
#pragma once

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

/// One of OpenCL's own images for each level.
class Image final : public Storage {
public:
  Image(const Queue& queue, const ImageSpec& spec);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  const ImageSpec& spec() const { return spec_; }
  cl_mem handle(std::size_t level) const { return levels_.at(level).get(); }

private:
  cl_command_queue commands_;
  ImageSpec spec_;
  std::vector<Owned<cl_mem>> levels_;
};

/// Of an Image, or of Memory that holds one.
const ImageSpec& image_spec_of(const Storage& storage);

/// What a kernel is passed in one of an image's roles.
Bytes image_argument(KernelArgument::Role role, const Argument& argument);

/// Some layers of one level, as OpenCL's calls take them.
struct Box {
  std::array<std::size_t, 3> origin{};
  std::array<std::size_t, 3> region{};
};

Box box_of(const ImageSpec& spec, std::size_t level, const Range& layers);

/// Device::why_a_buffer.
std::string why_a_buffer(const Queue& queue, const Target& target, const ImageSpec& spec,
                         const std::set<ImageDemand>& demands);

Owned<cl_sampler> create_sampler(const Queue& queue, const SamplerSpec& sampler);

}  // namespace cc::opencl
