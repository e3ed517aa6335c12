// Finds broken `restrict` promises: one place in memory that a dispatch reaches through two
// variables, of which one is restrict and one writes it. Binding a buffer twice is no fault by
// itself. Shaders often take most of one as vectors and its tail as scalars.
#pragma once

#include <unordered_map>

#include "compiler/interpreter/machine/workgroup.hpp"

namespace cc::interpreter {

class AliasDetector final : public Observer {
public:
  void begin_dispatch(std::size_t number, const Program& program,
                      std::span<const Resource> resources) override;
  Poison load(Workgroup& group, const Access& access) override {
    return touch(group, access, false);
  }
  Poison store(Workgroup& group, const Access& access) override {
    return touch(group, access, true);
  }

  const std::vector<Finding>& findings() const { return findings_; }

private:
  struct Touch {
    const AccessSite* site = nullptr;
    bool has_written = false;
  };

  struct Watched {
    std::vector<std::size_t> aliases;  ///< The other bindings that must not reach what it reaches.
    std::unordered_map<std::size_t, Touch> touched;  ///< By the first byte of each scalar or texel.
  };

  Poison touch(Workgroup& group, const Access& access, bool writes);
  void report(const Program& program, const AccessSite& earlier, const AccessSite& later);

  std::size_t dispatch_ = 0;
  std::vector<Watched> bindings_;
  std::vector<Finding> findings_;
};

}  // namespace cc::interpreter
