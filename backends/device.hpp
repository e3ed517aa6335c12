#pragma once

// The seam between the harness and the APIs. Whatever a Device creates must be destroyed before it.
// Every call returns when its work is done. Calls throw Unsupported, DeviceLost or Error.

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "backends/plan.hpp"
#include "backends/settings.hpp"
#include "backends/shader/shader.hpp"
#include "support/stopwatch.hpp"

namespace cc {

/// A base for what owns an API's handles.
class Owner {
public:
  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  virtual ~Owner() = default;
};

/// A buffer or an image. Transfers cover all of it; an image's rows are packed, y = 0 first.
class Storage : public Owner {
public:
  virtual void write(ByteView contents) = 0;
  virtual void read(ByteSpan contents) = 0;
};

enum class Placement : std::uint8_t { device, pinned_host };

struct BufferSpec {
  std::size_t size_bytes = 0;
  Placement placement = Placement::device;
  Settings settings;
};

/// A user's own kernel in an API's own language.
struct NativeKernel {
  Path file;
  std::string source;
  std::string name;  ///< Empty if the source holds only one.
  Defines defines;
  std::vector<Path> include_dirs;
  std::optional<Size3> local_size;
  bool operator==(const NativeKernel&) const = default;
};

struct ProgramSpec {
  std::shared_ptr<const Shader> shader;
  std::optional<NativeKernel> native;  ///< Runs in the shader's place.
  /// By index in the shader's bindings: the images that it will be given. Their sizes may change.
  std::map<std::size_t, ImageSpec> images;
  Settings settings;
};

struct ProgramInfo {
  Interface interface;
  std::string route;  ///< How the source reached the driver.
  Settings settings;  ///< With `automatic` choices made.
  std::vector<std::string> warnings;
  std::map<std::string, double> statistics;  ///< What the driver says of the compiled code.
  Seconds optimise_time{};
  std::size_t module_bytes = 0;  ///< The size of the SPIR-V that it started from, if any.
};

class Program : public Owner {
public:
  const ProgramInfo& info() const { return info_; }

protected:
  ProgramInfo info_;
};

/// Dispatches [first, first + count) of a plan, `repeats` times over.
struct Batch {
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t repeats = 1;
  std::size_t stamps = 0;  ///< An index into the timer's placements.
  bool operator==(const Batch&) const = default;
};

struct Timing {
  std::uint64_t start_ticks = 0;
  std::uint64_t end_ticks = 0;
  Seconds host_time{};   ///< From handing the batch over until it is known to be done.
  Seconds issue_time{};  ///< Spent in the calls that record and submit it.
};

/// A plan made ready to run. It refers to the plan's programs and storage.
class Sequence : public Owner {
public:
  virtual Timing run(const Batch& batch) = 0;
};

struct Limits {
  Size3 groups = {65535, 65535, 65535};
  Size3 local_size = {1024, 1024, 64};
  std::size_t invocations = 1024;
  std::size_t shared_bytes = 32768;
  std::size_t buffer_bytes = std::size_t{1} << 27U;
  std::size_t uniform_bytes = 16384;
  std::array<std::uint32_t, 3> image_side = {4096, 4096, 256};  ///< Of 1D, 2D and 3D images.
  std::uint32_t image_layers = 256;
};

struct Timer {
  double period_ns = 1;
  unsigned valid_bits = 64;  ///< 0 if there is no timer.
  /// Where an API lets the timestamps go, if it gives a choice. The first is the sound one.
  std::vector<std::string> placements;
};

struct DeviceTraits {
  Limits limits;
  Timer timer;
  Settings fastest;  ///< What built-in workloads use unless told otherwise.
  bool indirect_through_host = false;
  bool has_window = false;
};

class Device : public Owner {
public:
  const DeviceTraits& traits() const { return traits_; }

  virtual std::unique_ptr<Storage> create_buffer(const BufferSpec& spec) = 0;
  virtual std::unique_ptr<Storage> create_image(const ImageSpec& spec) = 0;
  virtual std::unique_ptr<Program> create_program(const ProgramSpec& spec) = 0;
  virtual std::unique_ptr<Sequence> record(const Plan& plan) = 0;

  /// Between two buffers of one size.
  virtual void copy(Storage& from, Storage& to, const Settings& settings) = 0;

  /// With `has_window`: shows 2D images of one size in a row, until the user closes the window.
  /// Calls `shown` once they are on the screen.
  virtual void show(const std::string& /*title*/, const std::vector<Storage*>& /*images*/,
                    const std::function<void()>& /*shown*/) {}

protected:
  DeviceTraits traits_;
};

}  // namespace cc
