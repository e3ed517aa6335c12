// The interface of a user's own kernel, from what the driver says of its arguments.

#include <algorithm>
#include <regex>

#include "backends/opencl/program.hpp"

namespace cc::opencl {
namespace {

using Kind = Binding::Kind;

/// The layout of a scalar or vector argument.
std::optional<Layout> value_layout(const std::string& name, const std::string& type) {
  static const std::regex pattern(
      R"((u|unsigned ?)?(char|short|int|long|half|float|double)(2|3|4|8|16)?)");
  static const std::map<std::string, std::uint8_t> bits = {
      {"char", 8},  {"short", 16}, {"int", 32},   {"long", 64},
      {"half", 16}, {"float", 32}, {"double", 64}};
  std::smatch parts;
  if (!std::regex_match(type, parts, pattern)) return std::nullopt;
  Scalar scalar{.kind = parts[1].matched ? Scalar::Kind::uint : Scalar::Kind::sint,
                .bits = bits.at(parts[2])};
  if (parts[2] == "half" || parts[2] == "float" || parts[2] == "double")
    scalar.kind = Scalar::Kind::floating;
  const std::size_t count = parts[3].matched ? std::stoul(parts[3]) : 1;
  return Layout{.fields = {{.name = name,
                            .scalar = scalar,
                            .rows = {.count = count, .stride = scalar.size_bytes()}}},
                .head_bytes = (count == 3 ? 4 : count) * scalar.size_bytes()};
}

Binding reflect_argument(cl_kernel kernel, cl_uint index, const Interface& replaced) {
  const auto name = query<std::string>(CL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_NAME);
  const auto type =
      query<std::string>(CL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  const auto space =
      query<cl_uint>(CL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto qualifiers =
      query<cl_bitfield>(CL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  Binding binding{.names = {name}, .slot = index, .used = true, .reads = true};
  const auto twin = std::ranges::find_if(replaced.bindings, [&](const Binding& other) {
    return std::ranges::count(other.names, name) != 0;
  });
  const bool is_block = twin != replaced.bindings.end() && twin->holds_uniforms();
  if (twin != replaced.bindings.end()) {
    binding.names = twin->names;
    binding.layout = twin->layout;
  }
  if (type == "sampler_t") {
    binding.kind = Kind::separate_sampler;
  } else if (type.starts_with("image")) {
    binding.writes =
        query<cl_uint>(CL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER) !=
        CL_KERNEL_ARG_ACCESS_READ_ONLY;
    binding.kind = binding.writes ? Kind::storage_image : Kind::texture;
    binding.shape = {.dimensions = static_cast<std::uint32_t>(type.at(5) - '0'),
                     .layered = type.find("array") != std::string::npos};
  } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL || space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    binding.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local_memory : Kind::value;
    const auto layout = value_layout(name, binding.kind == Kind::value ? type : "uint");
    if (!layout && !is_block)
      throw Unsupported(
          "argument '{}' has type {}, which is neither a scalar nor a vector, and no block of "
          "uniforms has its name",
          name, type);
    binding.layout = layout.value_or(binding.layout);
  } else if (is_block) {
    binding.kind = Kind::uniform_block;
  } else {
    binding.writes =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL && (qualifiers & CL_KERNEL_ARG_TYPE_CONST) == 0;
  }
  binding.used_fields.assign(binding.layout.fields.size(), true);
  return binding;
}

}  // namespace

std::vector<Binding> reflect_arguments(cl_kernel kernel, const Interface& replaced) {
  std::vector<Binding> bindings(query<cl_uint>(CL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS));
  for (cl_uint index = 0; index < bindings.size(); ++index)
    bindings[index] = reflect_argument(kernel, index, replaced);
  return bindings;
}

std::vector<KernelArgument> native_arguments(const std::vector<Binding>& bindings) {
  std::vector<KernelArgument> arguments;
  for (const Binding& binding : bindings) {
    KernelArgument argument{.binding = arguments.size()};
    if (binding.is_image()) argument.role = KernelArgument::Role::image;
    if (binding.has_sampler()) argument.role = KernelArgument::Role::sampler;
    if (binding.kind == Kind::value) argument.role = KernelArgument::Role::value;
    if (binding.kind == Kind::local_memory) argument.role = KernelArgument::Role::local_memory;
    arguments.push_back(argument);
  }
  return arguments;
}

}  // namespace cc::opencl
