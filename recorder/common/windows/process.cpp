#include "recorder/common/process.hpp"

#include "recorder/common/windows/imports.hpp"

namespace cc::recorder {
namespace {

void (*before_drivers_end)() = nullptr;

/// Vulkan's loader frees a layer with its instance, and the frame may end later.
[[maybe_unused]] const HMODULE pinned_recorder =
    win32::pinned_module_at(reinterpret_cast<void*>(&process_id));

void WINAPI exit_process(UINT status) {
  before_drivers_end();
  ExitProcess(status);
}

}  // namespace

std::filesystem::path path_in_environment(const char* name) { return win32::variable(name); }

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

bool create_locked(const std::filesystem::path& file) {
  // The handle is never closed, and nobody else can open the file for writing while it is open.
  return CreateFileW(file.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                     CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr) != INVALID_HANDLE_VALUE;
}

std::uintmax_t file_size_limit() { return UINTMAX_MAX; }

// A DLL's own exit handlers run only after Windows has killed the drivers' threads.
void call_before_drivers_end(void (*function)()) {
  before_drivers_end = function;
  Redirections hooks;
  add_kernel_hook(hooks, "ExitProcess", reinterpret_cast<void*>(&exit_process));
  redirect_imports(hooks, Importers::all);
}

}  // namespace cc::recorder
