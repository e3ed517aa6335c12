#include "backends/opencl/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "compiler/translate/ptx_edit.hpp"
#include "support/text.hpp"

namespace cc::opencl {
namespace {

/// The lines of a build log that report errors, or all of it.
std::string errors_in(const std::string& log) {
  std::string errors;
  for (const std::string& line : split(log, '\n')) {
    if (line.find("error") != std::string::npos && errors.size() < 600 &&
        errors.find(line) == std::string::npos)
      errors += (errors.empty() ? "" : "\n") + line;
  }
  return errors.empty() ? log : errors;
}

std::map<std::string, double> statistics_of(cl_kernel kernel, cl_device_id device,
                                            const std::string& log) {
  const auto get = [&](cl_kernel_work_group_info name) {
    return static_cast<double>(query<cl_ulong>(CL(clGetKernelWorkGroupInfo), kernel, device, name));
  };
  std::map<std::string, double> statistics = {{"Local memory", get(CL_KERNEL_LOCAL_MEM_SIZE)},
                                              {"Private memory", get(CL_KERNEL_PRIVATE_MEM_SIZE)}};
  if (std::smatch parts; std::regex_search(log, parts, std::regex(R"(Used (\d+) registers)")))
    statistics["Registers"] = std::stod(parts[1]);
  return statistics;
}

/// NVIDIA's binary is PTX, and no other is text.
std::string ptx_of(cl_program program) {
  std::string binary(query<std::size_t>(CL(clGetProgramInfo), program, CL_PROGRAM_BINARY_SIZES) + 1,
                     '\0');
  char* start = binary.data();
  CL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof(start), static_cast<void*>(&start),
                       nullptr);
  return binary.starts_with("//") ? binary.substr(0, binary.find('\0')) : "";
}

std::string build_log(const Queue& queue, cl_program program) {
  return query<std::string>(CL(clGetProgramBuildInfo), program, queue.device, CL_PROGRAM_BUILD_LOG);
}

/// Nothing promises that a driver takes PTX that it did not write, so a refusal is Unsupported.
Owned<cl_program> load_ptx(const Queue& queue, const std::string& ptx) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(ptx.c_str());
  const std::size_t size = ptx.size() + 1;
  try {
    auto program = create("loading PTX", CL(clCreateProgramWithBinary), queue.context.get(), 1,
                          &queue.device, &size, &bytes, nullptr);
    if (CL(clBuildProgram)(program.get(), 1, &queue.device, "-cl-nv-verbose", nullptr, nullptr) !=
        CL_SUCCESS)
      throw Error("{}", errors_in(build_log(queue, program.get())));
    return program;
  } catch (const Error& error) {
    throw Unsupported("the driver refused the edited PTX: {}", error.what());
  }
}

void require_subgroup_size(const Queue& queue, const Target& target, const ProgramSpec& spec,
                           std::uint32_t size) {
  constexpr cl_device_info sub_group_sizes_intel = 0x4108;
  if (!target.has("cl_intel_required_subgroup_size"))
    throw Unsupported("choosing a subgroup size needs cl_intel_required_subgroup_size");
  if (spec.native) throw Unsupported("a kernel in OpenCL C chooses its subgroup size itself");
  const auto listed =
      device_value<std::array<std::size_t, 32>>(queue.device, sub_group_sizes_intel);
  if (std::ranges::count(listed, size) == 0)
    throw Unsupported("the device's subgroup size must be {}",
                      fmt::join(listed.begin(), std::ranges::find(listed, 0), ", "));
}

}  // namespace

CompiledProgram::CompiledProgram(const Queue& queue, const Target& target,
                                 const ProgramSpec& spec) {
  info_ = {.interface = spec.shader->interface, .settings = spec.settings};
  Target chosen = target;
  chosen.subgroup_size = subgroup_size(spec.settings);
  if (chosen.subgroup_size) require_subgroup_size(queue, target, spec, *chosen.subgroup_size);
  if (spec.native) {
    build_native(queue, *spec.native);
    if (target.compute_capability != 0) {
      if (const auto edited = enable_commented_ptx(ptx_of(program_.get())))
        program_ = load_ptx(queue, *edited);
    }
  } else {
    translate(queue, chosen, spec);
  }
  info_.statistics =
      statistics_of(create_kernel().get(), queue.device, build_log(queue, program_.get()));
  if (queue.lists_code && !queue.is_pocl) info_.assembly = ptx_of(program_.get());
}

Owned<cl_kernel> CompiledProgram::create_kernel() const {
  return create("creating the kernel", CL(clCreateKernel), program_.get(), kernel_name_.c_str());
}

void CompiledProgram::translate(const Queue& queue, const Target& target, const ProgramSpec& spec) {
  const Stopwatch optimising;
  const Spirv spirv = optimise(spec.shader->spirv, spec.settings.get<SpirvOpt>());
  info_.optimise_time = optimising.elapsed();
  const Translation translation = translate_to_opencl(*spec.shader, spirv, spec.bound, target);
  info_.route = Route::translated;
  arguments_ = translation.arguments;
  kernel_name_ = translated_kernel_name;
  program_ =
      build_program(queue, translation.source,
                    fmt::format("{} -w {}", translation.options, target.idioms.build_options));
}

void CompiledProgram::build_native(const Queue& queue, const NativeKernel& native) {
  // Defines go in the source, where spaces in their values need no quoting.
  std::string source;
  for (const auto& [name, value] : native.defines)
    source += fmt::format("#define {} {}\n", name, value);
  source += native.source;
  std::string options = "-cl-kernel-arg-info";
  for (const Path& folder : native.include_dirs) {
    const std::string path = absolute(folder).generic_string();
    options +=
        path.find(' ') == std::string::npos ? " -I " + path : fmt::format(" -I \"{}\"", path);
  }
  program_ = build_program(queue, source, options);

  const auto kernels =
      split(query<std::string>(CL(clGetProgramInfo), program_.get(), CL_PROGRAM_KERNEL_NAMES), ';');
  if (native.name.empty() && kernels.size() != 1)
    throw Error("{} holds {} kernels; choose one with opencl = {{ file, kernel }}",
                native.file.generic_string(), kernels.size());
  kernel_name_ = native.name.empty() ? kernels.front() : native.name;
  if (std::ranges::count(kernels, kernel_name_) == 0)
    throw Error("{} has no kernel '{}'{}", native.file.generic_string(), kernel_name_,
                did_you_mean(kernel_name_, kernels));

  const auto kernel = create_kernel();
  const auto required = query<std::array<std::size_t, 3>>(
      CL(clGetKernelWorkGroupInfo), kernel.get(), queue.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  Interface& interface = info_.interface;
  interface.bindings = reflect_arguments(kernel.get(), interface);
  interface.local_size = native.local_size.value_or(interface.local_size);
  if (required[0] != 0 && !std::ranges::equal(required, interface.local_size)) {
    throw Error("{} requires workgroups of {}x{}x{}; say so with opencl = {{ file, local_size }}",
                native.file.generic_string(), required[0], required[1], required[2]);
  }
  info_.route = Route::source;
  arguments_ = native_arguments(interface.bindings);
}

Owned<cl_program> build_program(const Queue& queue, const std::string& source,
                                const std::string& options) {
  const char* text = source.c_str();
  auto program = create("creating a program", CL(clCreateProgramWithSource), queue.context.get(), 1,
                        &text, nullptr);
  const cl_int status =
      CL(clBuildProgram)(program.get(), 1, &queue.device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw Error("the OpenCL C did not build: {}", errors_in(build_log(queue, program.get())));
  }
  check(status, "building a program");
  return program;
}

}  // namespace cc::opencl
