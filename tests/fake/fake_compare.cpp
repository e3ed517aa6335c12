// The whole program on three fake APIs, "red", "green" and "blue", which share two fake GPUs.
// They compute nothing but a 7 in each word of each output, and a dispatch takes 1 ms of imaginary
// time. FAKE_RED and its like name the way in which one of them misbehaves.

#include <algorithm>
#include <csignal>
#include <thread>

#include "harness/program/entry_point.hpp"
#include "kernels/built_in.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"

namespace cc::fake {
namespace {

/// SIGKILL leaves no core file, and no sanitizer catches it. Windows lacks it.
void crash() {
#ifdef SIGKILL
  std::raise(SIGKILL);
#else
  *static_cast<volatile int*>(nullptr) = 1;
#endif
}

class Memory final : public Storage {
public:
  Memory(std::size_t size, bool corrupts) : bytes_(size), corrupts_(corrupts) {}
  void write(ByteView contents) override {
    std::ranges::copy(contents, bytes_.begin());
    is_marked_ = false;
  }
  void read(ByteSpan contents) override {
    std::ranges::copy(ByteView(bytes_).first(contents.size()), contents.begin());
    if (corrupts_) contents[4] ^= std::byte{1};
  }

  void mark() {
    for (std::size_t at = 0; at < bytes_.size() && !is_marked_; at += 4) bytes_[at] = std::byte{7};
    is_marked_ = true;
  }

private:
  Bytes bytes_;
  bool corrupts_;
  bool is_marked_ = false;
};

class Inert final : public Program {
public:
  Inert(const ProgramSpec& spec, bool is_first) : is_first_build(is_first) {
    info_ = {.interface = spec.shader->interface, .route = Route::spirv, .settings = spec.settings};
    info_.statistics["Registers"] = spec.shader->interface.local_size[0] == 32 ? 40 : 24;
  }

  bool is_first_build;
};

class Clockwork final : public Sequence {
public:
  Clockwork(std::string fault, Timer timer, const Plan& plan, std::uint64_t number)
      : Sequence(plan),
        fault_(std::move(fault)),
        timer_(std::move(timer)),
        seed_(scramble(number)) {
    if (plan.calls.empty()) throw Unsupported("it cannot copy");
    // Only a workload with groups of 13 sets off a fault of the device, groups of 32 are fast, and
    // those of 97 gain 3%.
    const auto group = plan.calls.front().program->info().interface.local_size[0];
    unlucky_ = group == 13;
    dispatch_ns_ = (group == 32 ? 0.5e6 : 1e6) * (fault_ == "slow" ? 1.25 : 1);
    if (group == 97) dispatch_ns_ *= 0.97;
    // As if its code had landed in a good place, the first time that it was built.
    if (fault_ == "lucky" &&
        dynamic_cast<const Inert&>(*plan.calls.front().program).is_first_build && group == 16)
      dispatch_ns_ /= 2;
  }

  Timing submit(const Batch& batch) override {
    for (const Call& call : plan_.calls) {
      for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        if (call.program->info().interface.bindings[i].writes)
          dynamic_cast<Memory&>(*call.arguments[i].storage).mark();
      }
    }
    double ns = dispatch_ns_ * static_cast<double>(batch.count * batch.repeats);
    if (ns > 200e6) throw DeviceLost("the watchdog reset the device");
    if (unlucky_ && fault_ == "lost") throw DeviceLost("the device was lost");
    if (unlucky_ && fault_ == "killed") crash();
    if (unlucky_ && fault_ == "hangs") std::this_thread::sleep_for(std::chrono::hours(1));
    // This driver works inside its calls, and its timer passes the test but misses other work.
    const bool sly = unlucky_ && fault_ == "sly";
    if (fault_ == "jittery")
      ns *= 0.7 + (0.6 * static_cast<double>(scramble(++runs_) % 1000) / 1000);
    if (fault_ == "unsteady")
      ns *= 0.98 + (0.04 * static_cast<double>(scramble(++runs_ + seed_) % 1000) / 1000);
    double read_ns = fault_ == "stuck" ? 1000 : ns;
    if (fault_ == "fast-clock") read_ns *= 3;
    if (sly) read_ns /= 5;
    const std::uint64_t mask = UINT64_MAX >> (64 - timer_.valid_bits);
    const std::uint64_t start = mask - 10;
    return {.start_ticks = start,
            .end_ticks = (start + static_cast<std::uint64_t>(read_ns / timer_.period_ns)) & mask,
            .host_time = Seconds((ns * 1e-9) + 20e-6),
            .issue_time = Seconds(sly ? ns * 1e-9 : 5e-6)};
  }

private:
  std::string fault_;
  Timer timer_;
  std::uint64_t seed_;
  bool unlucky_;
  double dispatch_ns_;
  std::uint64_t runs_ = 0;
};

class FakeDevice final : public Device {
public:
  explicit FakeDevice(std::string fault) : fault_(std::move(fault)) {
    if (fault_ == "period") traits_.timer.period_ns = 40;
    if (fault_ == "narrow") traits_.timer.valid_bits = 36;
  }
  std::unique_ptr<Storage> create_buffer(const BufferSpec& spec) override {
    return std::make_unique<Memory>(spec.size_bytes, fault_.ends_with("wrong"));
  }
  std::unique_ptr<Storage> create_image(const ImageSpec& spec) override {
    return create_buffer({.size_bytes = spec.size_bytes()});
  }
  std::unique_ptr<Program> create_program(const ProgramSpec& spec) override {
    return std::make_unique<Inert>(spec, built_.insert(spec.shader).second);
  }
  std::unique_ptr<Sequence> record(const Plan& plan) override {
    return std::make_unique<Clockwork>(fault_, traits_.timer, plan, ++sequences_);
  }

private:
  std::string fault_;
  std::uint64_t sequences_ = 0;
  std::set<std::shared_ptr<const Shader>> built_;
};

Backend backend(const std::string& name, const char* variable) {
  const std::string fault = environment(variable).value_or("");
  const auto enumerate = [=](const DeviceOptions&) {
    if (fault == "absent") throw Unsupported("there is no driver; install one");
    if (fault == "crashes-on-load") crash();
    const auto card = [&](std::uint32_t index, const char* model) {
      return DeviceInfo{
          .api = name,
          .index = index,
          .name = model,
          .driver = fault.starts_with("mesa") ? "Mesa" : environment("FAKE_DRIVER").value_or("1.0"),
          .version = "1",
          .uuid = std::string(32, static_cast<char>('a' + index))};
    };
    return std::vector{card(0, "NVIDIA H100 80GB HBM3"), card(1, "Unheard-of")};
  };
  return {.api = {.name = name, .title = name, .axes = {{.axis = &axis_of(Barriers{})}}},
          .enumerate = enumerate,
          .open = [=](const DeviceInfo&,
                      const DeviceOptions&) { return std::make_unique<FakeDevice>(fault); },
          .describe = [](const Barrier&) { return "fake"; }};
}

}  // namespace
}  // namespace cc::fake

int main(int argc, char** argv) {
  using cc::fake::backend;
  const std::vector backends = {backend("red", "FAKE_RED"), backend("green", "FAKE_GREEN"),
                                backend("blue", "FAKE_BLUE")};
  return cc::run_cli(std::vector<std::string>(argv + 1, argv + argc), backends,
                     cc::built_in_workloads());
}
