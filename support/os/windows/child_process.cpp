// The channel is a named pipe with overlapped I/O, since a read of an anonymous pipe cannot time
// out.

#include "support/os/child_process.hpp"

#include <array>
#include <random>

#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/os/windows/spawn.hpp"

// This needs windows.h before it.
#include <mmsystem.h>

namespace cc {
namespace {

constexpr DWORD pipe_buffer_bytes = 65536;

/// Windows ends a job's processes when its last handle closes, which is when this process ends.
HANDLE job_for_workers() {
  static const HANDLE job = win32::create_job(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE).release();
  return job;
}

/// One read or write of the pipe.
struct Transfer {
  win32::Handle event{CreateEventW(nullptr, TRUE, FALSE, nullptr)};
  OVERLAPPED state{.hEvent = event.get()};

  /// Takes what ReadFile or WriteFile returned, and gives the number of bytes that were moved in
  /// that time. It gives nothing if the other end has gone.
  std::optional<DWORD> finish(HANDLE pipe, BOOL is_done, DWORD milliseconds) {
    if (is_done == 0 && GetLastError() != ERROR_IO_PENDING) return std::nullopt;
    if (WaitForSingleObject(event.get(), milliseconds) == WAIT_TIMEOUT) CancelIoEx(pipe, &state);
    DWORD size = 0;
    if (GetOverlappedResult(pipe, &state, &size, TRUE) == 0 &&
        GetLastError() != ERROR_OPERATION_ABORTED)
      return std::nullopt;
    return size;
  }
};

}  // namespace

std::unique_ptr<LineChannel> parent_channel() {
  const std::optional<std::string> number = environment(channel_variable);
  if (!number) return nullptr;
  set_environment(channel_variable, "");
  const auto end = static_cast<NativeHandle>(std::stoll(*number));
  SetHandleInformation(reinterpret_cast<HANDLE>(end), HANDLE_FLAG_INHERIT, 0);
  // The parent gets Ctrl-C too, and decides when its child ends.
  SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
  // A crash ends the worker at once. A dialog would hold it until its timeout.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* exception) -> LONG {
    // GCC raises this for a C++ exception, and goes on to std::terminate if nothing catches it.
    constexpr DWORD gcc_exception = 0x20474343;
    const DWORD code = exception->ExceptionRecord->ExceptionCode;
    if (code != gcc_exception) TerminateProcess(GetCurrentProcess(), code);
    return EXCEPTION_CONTINUE_EXECUTION;
  });
  // A sleep otherwise lasts a multiple of 16 ms, which is too coarse for the energy counter.
  timeBeginPeriod(1);
  return std::make_unique<LineChannel>(end);
}

LineChannel::~LineChannel() { CloseHandle(reinterpret_cast<HANDLE>(end_)); }

void LineChannel::write_all(std::string_view bytes) const {
  auto* const pipe = reinterpret_cast<HANDLE>(end_);
  while (!bytes.empty()) {
    Transfer transfer;
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), pipe_buffer_bytes));
    const auto sent = transfer.finish(
        pipe, WriteFile(pipe, bytes.data(), size, nullptr, &transfer.state), INFINITE);
    if (!sent) return;
    bytes.remove_prefix(*sent);
  }
}

bool LineChannel::read_some(std::chrono::milliseconds patience) {
  auto* const pipe = reinterpret_cast<HANDLE>(end_);
  std::array<char, pipe_buffer_bytes> chunk{};
  Transfer transfer;
  const auto size = transfer.finish(
      pipe, ReadFile(pipe, chunk.data(), pipe_buffer_bytes, nullptr, &transfer.state),
      static_cast<DWORD>(patience.count()));
  ended_ = !size;
  pending_.append(chunk.data(), size.value_or(0));
  return size.value_or(0) != 0;
}

ChildProcess::ChildProcess(const std::vector<std::string>& launcher) : channel_(start(launcher)) {}

NativeHandle ChildProcess::start(const std::vector<std::string>& launcher) {
  if (!launcher.empty())
    throw Error("on Windows, a worker cannot be started through {}", launcher.front());
  const std::wstring name = win32::wide(fmt::format(R"(\\.\pipe\compute-compare-{}-{:08x})",
                                                    GetCurrentProcessId(), std::random_device{}()));
  win32::Handle own_end = win32::own(CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_buffer_bytes, pipe_buffer_bytes, 0,
      nullptr));
  SECURITY_ATTRIBUTES inherited{.nLength = sizeof(SECURITY_ATTRIBUTES), .bInheritHandle = TRUE};
  const win32::Handle childs_end =
      win32::own(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inherited,
                             OPEN_EXISTING, FILE_FLAG_OVERLAPPED, nullptr));
  if (!own_end || !childs_end)
    throw Error("cannot open a channel to a worker: {}", win32::last_error().message());
  process_ = win32::spawn(
      program_file(), GetCommandLineW(),
      {{channel_variable, std::to_string(reinterpret_cast<NativeHandle>(childs_end.get()))}},
      GetStdHandle(STD_ERROR_HANDLE), [](const PROCESS_INFORMATION& process) {
        AssignProcessToJobObject(job_for_workers(), process.hProcess);
      });
  return reinterpret_cast<NativeHandle>(own_end.release());
}

ChildProcess::~ChildProcess() {
  win32::kill(process_);
  CloseHandle(reinterpret_cast<HANDLE>(process_));
}

std::string ChildProcess::finish() {
  // The channel may close a moment before the process has its exit status.
  if (!win32::wait_for(process_, channel_.ended() ? 5000 : 0)) win32::kill(process_);
  return win32::wait_for(process_, 0).value_or(Ending{}).text();
}

}  // namespace cc
