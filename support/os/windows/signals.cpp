#include "support/os/signals.hpp"

#include <atomic>
#include <csignal>

#include "support/os/windows/win32.hpp"

namespace cc {
namespace {

std::atomic<int> last_signal = 0;
std::string_view crash_line;
int crash_status = 0;

/// Windows calls this on a thread of its own.
BOOL WINAPI note_console_event(DWORD event) {
  const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  last_signal = is_key ? SIGINT : SIGTERM;
  // When its console closes, a process ends as soon as this returns, or else after five seconds.
  // That is the time in which the main thread saves the results.
  if (!is_key) Sleep(INFINITE);
  return TRUE;
}

LONG WINAPI report_crash(EXCEPTION_POINTERS* exception) {
  const DWORD code = exception->ExceptionRecord->ExceptionCode;
  if (code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_STACK_OVERFLOW) {
    DWORD written = 0;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), crash_line.data(),
              static_cast<DWORD>(crash_line.size()), &written, nullptr);
    TerminateProcess(GetCurrentProcess(), static_cast<UINT>(crash_status));
  }
  return EXCEPTION_CONTINUE_SEARCH;
}

class CrashHandler final : public NonCopyable {
public:
  explicit CrashHandler(std::string line) : line_(std::move(line)) {
    crash_line = line_;
    // The fault may be that the stack is full.
    ULONG spare_bytes = 65536;
    SetThreadStackGuarantee(&spare_bytes);
  }

  ~CrashHandler() override { RemoveVectoredExceptionHandler(handler_); }

private:
  std::string line_;
  void* handler_ = AddVectoredExceptionHandler(1, report_crash);
};

}  // namespace

void catch_interrupts() {
  SetConsoleCtrlHandler(note_console_event, FALSE);
  SetConsoleCtrlHandler(note_console_event, TRUE);
}

int caught_signal() { return last_signal; }

// Windows has no such limit.
void survive_file_size_limit() {}

std::unique_ptr<NonCopyable> exit_on_crash(std::string line, int status) {
  crash_status = status;
  return std::make_unique<CrashHandler>(std::move(line));
}

}  // namespace cc
