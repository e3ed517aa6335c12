// Leads a Windows program's OpenGL calls to the recorder. What it imports from opengl32.dll is
// patched in its import tables, as is each DLL that it loads later. What it looks up with
// GetProcAddress or wglGetProcAddress, it gets from here. A program that it starts gets the
// recorder too.

#include "recorder/opengl/lookup.hpp"

#include <cstring>
#include <string_view>

#include "recorder/common/windows/imports.hpp"
#include "recorder/opengl/frame.hpp"
#include "recorder/opengl/windows/wgl_hooks.hpp"
#include "support/non_copyable.hpp"
#include "support/os/windows/injection.hpp"

namespace cc::recorder {
namespace {

void patch_loaded_modules();

/// Null unless the program has loaded a library that exports the function.
void* exported_function(const char* name) {
  const wchar_t* file = std::string_view(name) == "SwapBuffers" ? L"gdi32.dll" : L"opengl32.dll";
  // Its functions are kept, so it must outlast a FreeLibrary.
  HMODULE library = nullptr;
  if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, file, &library) == 0) return nullptr;
  return reinterpret_cast<void*>(GetProcAddress(library, name));
}

/// Some drivers answer wglGetProcAddress with -1 to 3 for a function that they lack.
bool is_function(const void* address) {
  const auto value = reinterpret_cast<std::intptr_t>(address);
  return value < -1 || value > 3;
}

void* WINAPI get_opengl_address(const char* name);

void* opengl_hook_named(const char* name) {
  if (std::strcmp(name, "wglGetProcAddress") == 0)
    return reinterpret_cast<void*>(&get_opengl_address);
  for (const auto hooks : {opengl_hooks(), wgl_hooks()}) {
    for (const NamedHook& each : hooks) {
      if (std::strcmp(name, each.name) == 0) return each.hook;
    }
  }
  return nullptr;
}

void* WINAPI get_opengl_address(const char* name) {
  void* real = reinterpret_cast<void*>(REAL(wglGetProcAddress)(name));
  void* hook = is_function(real) ? opengl_hook_named(name) : nullptr;
  if (hook == nullptr) return real;
  remember_function(name, real);
  return hook;
}

/// Calls `load()`, and patches whatever that has brought into the process.
HMODULE load_and_patch(bool is_new, const auto& load) {
  const HMODULE library = load();
  if (library == nullptr || !is_new) return library;
  // The program must see the error code of its own call.
  const DWORD error = GetLastError();
  patch_loaded_modules();
  SetLastError(error);
  return library;
}

HMODULE WINAPI load_library_ex_w(const wchar_t* name, HANDLE file, DWORD flags) {
  return load_and_patch(name != nullptr && GetModuleHandleW(name) == nullptr,
                        [&] { return LoadLibraryExW(name, file, flags); });
}

HMODULE WINAPI load_library_ex_a(const char* name, HANDLE file, DWORD flags) {
  return load_and_patch(name != nullptr && GetModuleHandleA(name) == nullptr,
                        [&] { return LoadLibraryExA(name, file, flags); });
}

HMODULE WINAPI load_library_w(const wchar_t* name) { return load_library_ex_w(name, nullptr, 0); }
HMODULE WINAPI load_library_a(const char* name) { return load_library_ex_a(name, nullptr, 0); }

/// Calls `create(flags)`, which starts a process, so that the recorder is in it from its start.
BOOL with_recorder(DWORD flags, const PROCESS_INFORMATION* process, const auto& create) {
  if (create(flags | CREATE_SUSPENDED) == FALSE) return FALSE;
  if (!frame_recorder().is_done())
    win32::inject(*process,
                  win32::file_of(win32::pinned_module_at(reinterpret_cast<void*>(&is_function))));
  if ((flags & CREATE_SUSPENDED) == 0) ResumeThread(process->hThread);
  return TRUE;
}

BOOL WINAPI create_process_w(const wchar_t* file, wchar_t* command,
                             SECURITY_ATTRIBUTES* process_security,
                             SECURITY_ATTRIBUTES* thread_security, BOOL inherits, DWORD flags,
                             void* environment, const wchar_t* folder, STARTUPINFOW* startup,
                             PROCESS_INFORMATION* process) {
  return with_recorder(flags, process, [&](DWORD with) {
    return CreateProcessW(file, command, process_security, thread_security, inherits, with,
                          environment, folder, startup, process);
  });
}

BOOL WINAPI create_process_a(const char* file, char* command, SECURITY_ATTRIBUTES* process_security,
                             SECURITY_ATTRIBUTES* thread_security, BOOL inherits, DWORD flags,
                             void* environment, const char* folder, STARTUPINFOA* startup,
                             PROCESS_INFORMATION* process) {
  return with_recorder(flags, process, [&](DWORD with) {
    return CreateProcessA(file, command, process_security, thread_security, inherits, with,
                          environment, folder, startup, process);
  });
}

/// A program that ends itself in this way runs no exit handlers.
BOOL WINAPI terminate_process(HANDLE process, UINT status) {
  if (GetProcessId(process) == GetCurrentProcessId()) frame_recorder().note_exit();
  return TerminateProcess(process, status);
}

void* WINAPI get_address(HMODULE library, const char* name);

/// These go into Windows's own DLLs too, since system() and ShellExecute start programs from there.
const Redirections& process_hooks() {
  static const Redirections& hooks = *[] {
    auto* all = new Redirections;
    add_kernel_hook(*all, "CreateProcessW", reinterpret_cast<void*>(&create_process_w));
    add_kernel_hook(*all, "CreateProcessA", reinterpret_cast<void*>(&create_process_a));
    return all;
  }();
  return hooks;
}

const Redirections& kernel_hooks() {
  static const Redirections& hooks = *[] {
    auto* all = new Redirections(process_hooks());
    add_kernel_hook(*all, "GetProcAddress", reinterpret_cast<void*>(&get_address));
    add_kernel_hook(*all, "LoadLibraryA", reinterpret_cast<void*>(&load_library_a));
    add_kernel_hook(*all, "LoadLibraryW", reinterpret_cast<void*>(&load_library_w));
    add_kernel_hook(*all, "LoadLibraryExA", reinterpret_cast<void*>(&load_library_ex_a));
    add_kernel_hook(*all, "LoadLibraryExW", reinterpret_cast<void*>(&load_library_ex_w));
    add_kernel_hook(*all, "TerminateProcess", reinterpret_cast<void*>(&terminate_process));
    return all;
  }();
  return hooks;
}

void* WINAPI get_address(HMODULE library, const char* name) {
  void* real = reinterpret_cast<void*>(GetProcAddress(library, name));
  if (real == nullptr || IS_INTRESOURCE(name)) return real;
  if (kernel_hooks().contains(real)) return kernel_hooks().at(real);
  // Another library may have a function of that name, as ANGLE does.
  void* hook = opengl_hook_named(name);
  return hook != nullptr && real == exported_function(name) ? hook : real;
}

void patch_loaded_modules() {
  Redirections hooks = kernel_hooks();
  const auto add = [&](const NamedHook& named) {
    if (void* real = exported_function(named.name)) hooks[real] = named.hook;
  };
  add({"wglGetProcAddress", reinterpret_cast<void*>(&get_opengl_address)});
  for (const auto list : {opengl_hooks(), wgl_hooks()}) {
    for (const NamedHook& each : list) add(each);
  }
  redirect_imports(hooks, Importers::application);
  redirect_imports(process_hooks(), Importers::all);
}

/// It is made when the recorder is injected, and destroyed when the program exits.
const struct Lifetime final : NonCopyable {
  Lifetime() {
    // The environment is read now, before the program can clear it.
    frame_recorder();
    patch_loaded_modules();
  }
  ~Lifetime() override { frame_recorder().note_exit(); }
} lifetime{};

}  // namespace

void* find_real_function(const char* name) {
  if (void* exported = exported_function(name)) return exported;
  if (void* remembered = remembered_function(name)) return remembered;
  const auto lookup =
      reinterpret_cast<void*(WINAPI*)(const char*)>(exported_function("wglGetProcAddress"));
  void* found = lookup == nullptr ? nullptr : lookup(name);
  return is_function(found) ? found : nullptr;
}

}  // namespace cc::recorder
