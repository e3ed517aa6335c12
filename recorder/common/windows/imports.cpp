#include "recorder/common/windows/imports.hpp"

#include <array>
#include <mutex>
#include <vector>

// This needs windows.h before it.
#include <psapi.h>

namespace cc::recorder {
namespace {

constexpr std::array kernel_libraries = {L"kernel32.dll", L"kernelbase.dll"};

std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules;
  DWORD bytes = 0;
  do {
    modules.resize(bytes / sizeof(HMODULE));
    K32EnumProcessModules(GetCurrentProcess(), modules.data(), bytes, &bytes);
  } while (bytes / sizeof(HMODULE) != modules.size());
  return modules;
}

/// Drivers are installed under the system's folder. Mesa may also lie beside a program.
bool is_system_or_driver(HMODULE module) {
  static const std::wstring& system_folder =
      *new std::wstring(win32::filled_text([](wchar_t* text, DWORD size) {
                          return GetSystemDirectoryW(text, size);
                        }) +
                        L'\\');
  if (module == GetModuleHandleW(nullptr)) return false;
  const std::filesystem::path file = win32::file_of(module);
  return _wcsnicmp(file.c_str(), system_folder.c_str(), system_folder.size()) == 0 ||
         _wcsicmp(file.filename().c_str(), L"opengl32.dll") == 0 ||
         _wcsicmp(file.filename().c_str(), L"libgallium_wgl.dll") == 0;
}

/// A hook calls the kernel's libraries, so it would call itself if their tables were patched.
bool must_stay_unpatched(HMODULE module) {
  for (const wchar_t* name : kernel_libraries) {
    if (module == GetModuleHandleW(name)) return true;
  }
  return module == win32::pinned_module_at(&kernel_libraries);
}

void write_slot(void** slot, void* hook) {
  // Two threads must not restore each other's protection of a page.
  static auto& mutex = *new std::mutex;
  const std::scoped_lock lock(mutex);
  // The page may hold code that another thread is running.
  DWORD protection = 0;
  if (VirtualProtect(static_cast<void*>(slot), sizeof(*slot), PAGE_EXECUTE_READWRITE,
                     &protection) == 0)
    return;
  InterlockedExchangePointer(slot, hook);
  VirtualProtect(static_cast<void*>(slot), sizeof(*slot), protection, &protection);
}

void patch_module(HMODULE module, const Redirections& hooks) {
  auto* const base = reinterpret_cast<std::byte*>(module);
  const auto* header = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
  // A .NET assembly may have the header of a 32-bit DLL.
  if (header->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC) return;
  const IMAGE_DATA_DIRECTORY& imports =
      header->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT];
  if (imports.VirtualAddress == 0) return;
  for (const auto* library =
           reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(base + imports.VirtualAddress);
       library->Name != 0 && library->FirstThunk != 0; ++library) {
    for (auto** slot = reinterpret_cast<void**>(base + library->FirstThunk); *slot != nullptr;
         ++slot) {
      if (const auto hook = hooks.find(*slot); hook != hooks.end()) write_slot(slot, hook->second);
    }
  }
}

}  // namespace

void add_kernel_hook(Redirections& hooks, const char* name, void* hook) {
  for (const wchar_t* library : kernel_libraries) {
    if (const FARPROC real = GetProcAddress(GetModuleHandleW(library), name))
      hooks[reinterpret_cast<void*>(real)] = hook;
  }
}

void redirect_imports(const Redirections& hooks, Importers importers) {
  for (HMODULE listed : loaded_modules()) {
    // The reference keeps another thread from unloading it meanwhile.
    HMODULE module = nullptr;
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           reinterpret_cast<const wchar_t*>(listed), &module) == 0)
      continue;
    if (!must_stay_unpatched(module) &&
        (importers == Importers::all || !is_system_or_driver(module)))
      patch_module(module, hooks);
    FreeLibrary(module);
  }
}

}  // namespace cc::recorder
