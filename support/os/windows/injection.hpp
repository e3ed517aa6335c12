// Loads a DLL into another process, as LD_PRELOAD does on Linux. `capture` does this to the user's
// program, and the OpenGL recorder does it to each program which that one starts.
#pragma once

#include "support/os/windows/win32.hpp"

namespace cc::win32 {

/// The process must have been created suspended. Its first thread loads the DLL when it is resumed,
/// after the DLLs that the program links and before the program's entry point. A 32-bit process
/// cannot load ours, and is left as it is.
inline void inject(const PROCESS_INFORMATION& process, const std::filesystem::path& library) {
  if (BOOL is_32_bit = FALSE; IsWow64Process(process.hProcess, &is_32_bit) == 0 || is_32_bit != 0)
    return;
  const std::wstring name = std::filesystem::path(library).make_preferred().wstring();
  const std::size_t size = (name.size() + 1) * sizeof(wchar_t);
  void* copy =
      VirtualAllocEx(process.hProcess, nullptr, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
  if (copy == nullptr ||
      WriteProcessMemory(process.hProcess, copy, name.c_str(), size, nullptr) == 0)
    return;
  // kernel32.dll has the same address in every 64-bit process.
  void* load =
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "LoadLibraryW"));
  QueueUserAPC(reinterpret_cast<PAPCFUNC>(load), process.hThread,
               reinterpret_cast<ULONG_PTR>(copy));
}

}  // namespace cc::win32
