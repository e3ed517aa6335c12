#include <algorithm>
#include <regex>

#include "backends/opengl/image_window.hpp"
#include "backends/opengl/program.hpp"
#include "backends/opengl/sequence.hpp"
#include "backends/opengl/sparse.hpp"
#include "backends/opengl/texture.hpp"
#include "support/text.hpp"

namespace cc {
namespace opengl {
namespace {

/// The DeviceInfo::index of the device that GLFW's window is on; lower ones are EGL's or WGL's.
constexpr std::uint32_t window_index = 1000;

std::unique_ptr<NonCopyable> create_context(std::uint32_t index, const DeviceOptions& options) {
  return index == window_index ? create_window(options) : create_native_context(index, options);
}

DeviceInfo describe_device(std::uint32_t index) {
  const auto context = create_context(index, {});
  DeviceInfo info{
      .api = "opengl",
      .index = index,
      .name = get_string(GL_RENDERER),
      .driver = std::regex_replace(get_string(GL_VERSION),
                                   std::regex(R"(^\S+ (\(Core Profile\) )?)"), ""),
      .version = fmt::format(
          "{}.{} ({})", get_integer(GL_MAJOR_VERSION), get_integer(GL_MINOR_VERSION),
          upper_case(name_of(index == window_index ? ContextSource::glfw : native_source()))),
      .max_buffer_bytes = get_integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE)};
  info.is_cpu = std::regex_search(info.name, std::regex("llvmpipe|softpipe|SwiftShader"));
  const std::string maker = get_string(GL_VENDOR);
  for (const auto& [word, id] : {std::pair{"NVIDIA", vendor::nvidia},
                                 {"AMD", vendor::amd},
                                 {"ATI ", vendor::amd},
                                 {"Intel", vendor::intel},
                                 {"Apple", vendor::apple},
                                 {"ARM", vendor::arm}}) {
    if (maker.starts_with(word)) info.vendor_id = id;
  }
  if (GLAD_GL_EXT_memory_object != 0) {
    std::array<GLubyte, GL_UUID_SIZE_EXT> uuid{};
    glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid.data());
    info.uuid = format_uuid(uuid.data());
  }
  if (GLAD_GL_EXT_memory_object_win32 != 0) {
    std::array<GLubyte, GL_LUID_SIZE_EXT> luid{};
    glGetUnsignedBytevEXT(GL_DEVICE_LUID_EXT, luid.data());
    info.luid = format_luid(luid.data());
  }
  if (index != window_index) info.pci_address = native_pci_address(index);
  if (GLAD_GL_NV_shader_thread_group != 0)
    info.units = static_cast<std::uint32_t>(get_integer(GL_SM_COUNT_NV));
  // Mesa offers the extension too, and has answered 4 KiB.
  if (GLAD_GL_NVX_gpu_memory_info != 0 && info.vendor_id == vendor::nvidia)
    info.memory_bytes = get_integer(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX) * 1024;
  return info;
}

std::vector<DeviceInfo> enumerate(const DeviceOptions& options) {
  std::vector<DeviceInfo> devices;
  std::string first_reason;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const Unsupported& error) {
      if (first_reason.empty()) first_reason = error.what();
    }
  };
  const auto source = options.window ? ContextSource::glfw : options.settings.find<ContextSource>();
  if (source && source != ContextSource::glfw && source != native_source())
    throw Unsupported("this system has no {}; use --gl-context={}, or leave the option out",
                      upper_case(name_of(*source)), name_of(native_source()));
  std::uint32_t count = 0;
  if (source != ContextSource::glfw) attempt([&] { count = native_device_count(); });
  for (std::uint32_t index = 0; index < count; ++index)
    attempt([&] { devices.push_back(describe_device(index)); });
  if (source != native_source() && std::ranges::all_of(devices, &DeviceInfo::is_cpu)) {
    attempt([&] {
      const DeviceInfo info = describe_device(window_index);
      if (devices.empty() || !info.is_cpu) devices.push_back(info);
    });
  }
  if (devices.empty()) throw Unsupported("{}", first_reason);
  return devices;
}

Size3 get_size(GLenum name) {
  Size3 size{};
  for (GLuint axis = 0; axis < size.size(); ++axis) {
    GLint value = 0;
    glGetIntegeri_v(name, axis, &value);
    size.at(axis) = static_cast<std::uint32_t>(value);
  }
  return size;
}

class OpenglDevice final : public Device {
public:
  OpenglDevice(const DeviceInfo& info, const DeviceOptions& options)
      : context_(create_context(info.index, options)) {
    if (options.validate) watch_debug_output();
    const auto side = [](GLenum name) { return static_cast<std::uint32_t>(get_integer(name)); };
    traits_.limits = {
        .groups = get_size(GL_MAX_COMPUTE_WORK_GROUP_COUNT),
        .local_size = get_size(GL_MAX_COMPUTE_WORK_GROUP_SIZE),
        .invocations = get_integer(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        .shared_bytes = get_integer(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .buffer_bytes = get_integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE),
        .uniform_bytes = get_integer(GL_MAX_UNIFORM_BLOCK_SIZE),
        .image_side = {side(GL_MAX_TEXTURE_SIZE), side(GL_MAX_TEXTURE_SIZE),
                       side(GL_MAX_3D_TEXTURE_SIZE)},
        .image_layers = side(GL_MAX_ARRAY_TEXTURE_LAYERS),
        .buffer_texels = get_integer(GL_MAX_TEXTURE_BUFFER_SIZE),
        .storage_alignment = std::max(get_integer(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
                                      get_integer(GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT)),
        .uniform_alignment = get_integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT)};
    // Vulkan always filters across a cube's edges.
    // With that extension, each sampler says so itself.
    if (GLAD_GL_ARB_seamless_cubemap_per_texture == 0) glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    GLint bits = 0;
    glGetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    traits_.timer.valid_bits = static_cast<unsigned>(bits);
    // NVIDIA's large plain buffers lose up to half of the memory's bandwidth.
    if (GLAD_GL_ARB_sparse_buffer != 0 && info.vendor_id == vendor::nvidia)
      traits_.fastest.set(Allocation::sparse);
    // Its copy command crosses the host link about a tenth slower than a shader does.
    if (info.vendor_id == vendor::nvidia) traits_.fastest.set(CopyMethod::kernel);
    traits_.has_window = info.index == window_index;
    check("starting");
  }

  std::unique_ptr<Storage> create_buffer(const BufferSpec& spec) override {
    if (spec.settings.get<Allocation>() == Allocation::plain ||
        spec.placement == Placement::pinned_host)
      return std::make_unique<Buffer>(spec);
    if (!sparse_) sparse_ = std::make_unique<SparsePool>();
    return sparse_->take(spec.size_bytes);
  }
  std::unique_ptr<Storage> create_image(const ImageSpec& spec) override {
    if (spec.shape.kind == Shape::Kind::buffer)
      return std::make_unique<Buffer>(BufferSpec{.size_bytes = spec.size_bytes()});
    return std::make_unique<Texture>(spec);
  }
  std::unique_ptr<Program> create_program(const ProgramSpec& spec) override {
    return std::make_unique<LinkedProgram>(spec);
  }
  std::unique_ptr<Sequence> record(const Plan& plan) override { return opengl::record(plan); }

  void show(const std::string& title, const std::vector<Storage*>& images,
            const std::function<void()>& shown) override {
    show_images(dynamic_cast<Window&>(*context_), title, images, shown);
  }

private:
  std::unique_ptr<NonCopyable> context_;
  std::unique_ptr<SparsePool> sparse_;
};

}  // namespace
}  // namespace opengl

Backend opengl_backend() {
  return {.api = opengl_api(),
          .enumerate = opengl::enumerate,
          .open =
              [](const DeviceInfo& info, const DeviceOptions& options) {
                return std::make_unique<opengl::OpenglDevice>(info, options);
              },
          .describe = opengl::describe};
}

}  // namespace cc
