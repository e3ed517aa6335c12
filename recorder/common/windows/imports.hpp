// Hooks functions on Windows by patching import address tables. A program or DLL calls each
// function of another DLL through a slot in its own table, so writing a hook's address there
// redirects its calls. The recorder's own table is left alone, and so its calls reach the real
// functions.
#pragma once

#include <cstdint>
#include <map>

#include "support/os/windows/win32.hpp"

namespace cc::recorder {

/// Each hook, by the address of the function that it replaces.
using Redirections = std::map<void*, void*>;

/// For a function of kernel32.dll, which callers may also get from kernelbase.dll.
void add_kernel_hook(Redirections& hooks, const char* name, void* hook);

enum class Importers : std::uint8_t {
  application,  ///< The program, and the DLLs that are not Windows's own or a driver's.
  all,
};

/// Patches the modules that are loaded now. Patching a module again does no harm.
void redirect_imports(const Redirections& hooks, Importers importers);

}  // namespace cc::recorder
