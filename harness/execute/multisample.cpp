#include "harness/execute/multisample.hpp"

namespace cc {
namespace {

ImageSpec planes_of(const ImageSpec& spec) {
  return {.shape = {.layered = true},
          .size = {spec.size[0], spec.size[1], spec.size[2] * spec.samples},
          .format = spec.format,
          .stored = true};
}

void move_samples(DeviceSession& session, const ImageSpec& spec, Storage& image, Storage& planes,
                  bool into_image) {
  const ImageFormat* format = storable_format(*spec.format);
  const char* prefix =
      std::array{"u", "i", "", "", ""}.at(static_cast<std::size_t>(format->scalar.kind));
  const auto built = session.build(
      {.shader = session.shaders().get(
           {.files = {built_in_path("harness/execute/multisample.comp")},
            .defines = {
                {"FORMAT", std::string(format->name)},
                {"IMAGE", fmt::format("{}image2DMS{}", prefix, spec.shape.layered ? "Array" : "")},
                {"PLACE", spec.shape.layered ? "ivec3" : "ivec2"},
                {"PLANES", fmt::format("{}image2DArray", prefix)},
                {"SAMPLES", std::to_string(spec.samples)},
                {"INTO_IMAGE", into_image ? "1" : "0"}}})});
  Call call{.program = built->program.get()};
  const Interface& interface = call.program->info().interface;
  for (const Binding& binding : interface.bindings) {
    const bool is_planes = binding.name() == "planes";
    const ImageSpec seen = is_planes ? planes_of(spec) : spec;
    call.arguments.push_back({.storage = is_planes ? &planes : &image,
                              .part = {.levels = {.count = 1}, .layers = {.count = seen.layers()}},
                              .view = {.shape = seen.shape, .format = format}});
  }
  Dispatch dispatch{.groups = planes_of(spec).size};
  for (std::size_t axis = 0; axis < dispatch.groups.size(); ++axis)
    dispatch.groups.at(axis) = static_cast<std::uint32_t>(
        divide_up(dispatch.groups.at(axis), interface.local_size.at(axis)));
  session.device().record({.calls = {call}, .commands = {{.work = dispatch}}})->run({.count = 1});
}

}  // namespace

void write_samples(DeviceSession& session, const ImageSpec& spec, Storage& image,
                   ByteView contents) {
  const auto planes = session.device().create_image(planes_of(spec));
  planes->write(contents);
  move_samples(session, spec, image, *planes, true);
}

void read_samples(DeviceSession& session, const ImageSpec& spec, Storage& image,
                  ByteSpan contents) {
  const auto planes = session.device().create_image(planes_of(spec));
  move_samples(session, spec, image, *planes, false);
  planes->read(contents);
}

}  // namespace cc
