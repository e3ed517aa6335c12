// One image instruction in the interpreter. image_access.cpp gathers its operands while lowering,
// and texel_operations.cpp has what each invocation does when it runs.
#pragma once

#include "compiler/interpreter/ops/builder.hpp"
#include "compiler/interpreter/ops/memory_instruction.hpp"

namespace cc::interpreter {

/// Where each of an instruction's operands stands among the inputs of its operation. One that the
/// instruction lacks is zero.
namespace image_input {
constexpr std::size_t image = 0;
constexpr std::size_t sampler = 1;
constexpr std::size_t position = 2;  // 4
constexpr std::size_t level = 6;
constexpr std::size_t sample = 7;
constexpr std::size_t reference = 8;      // Or the channel that is gathered.
constexpr std::size_t slopes = 9;         // 2 of 3
constexpr std::size_t offsets = 15;       // 4 of 3
inline constexpr std::size_t texel = 27;  // 4
}  // namespace image_input

/// One instruction's access to an image.
class ImageAccess {
public:
  /// Its image operands start at operand `first`.
  ImageAccess(Builder& out, const Instruction& instruction, const Value& image, std::size_t first);

  Value fetch(Builder& out, const Instruction& instruction);
  Value look_up(Builder& out, const Instruction& instruction, bool compares, bool projects);
  void store(Builder& out, const Value& texel);
  /// Its offset in what is bound.
  Slot locate(Builder& out);

private:
  struct Operands;
  struct Found;

  const std::string& name() const { return binding_.name(); }
  std::size_t coordinates() const {
    return binding_.is_sampled() ? 0 : binding_.shape.coordinates();
  }

  void check_bounds(Builder& out, const char* fix);
  Value emit(Builder& out, Id type, void (ImageAccess::*run)(Workgroup&, const Operation&) const,
             std::uint32_t weight);

  // What the lanes of a workgroup then do, in texel_operations.cpp.
  Found find(const Operands& in, bool is_poisoned) const;
  void deliver(const Operands& in, const Texel& texel, Poison poison, std::size_t channels) const;
  Texel gathered(const Operands& in, Lookup& lookup) const;
  Texel sampled(const Operands& in, Lookup& lookup) const;
  Poison stored_texel(const Operands& in, const ImageFormat& format, Texel& texel) const;
  void run_fetch(Workgroup& group, const Operation& self) const;
  void run_look_up(Workgroup& group, const Operation& self) const;
  void run_store(Workgroup& group, const Operation& self) const;
  void run_locate(Workgroup& group, const Operation& self) const;

  SourceLineId line_;
  const Binding& binding_;
  Value inputs_;
  MemoryInstruction memory_;
  Scalar result_;
  std::uint32_t bounds_site_ = 0;
  std::uint32_t range_site_ = 0;
  bool has_slopes_ = false;
  bool has_four_offsets_ = false;
  bool gathers_ = false;
  bool compares_ = false;
};

}  // namespace cc::interpreter
