// A program that links OpenGL gets the recorder's functions from the dynamic linker. One that looks
// them up gets them here.

#include "recorder/opengl/lookup.hpp"

#include <EGL/egl.h>
#include <dlfcn.h>

#include <string_view>

namespace cc::recorder {
namespace {

using SymbolLookup = void* (*)(void*, const char*);
using AddressLookup = void* (*)(const char*);

SymbolLookup real_dlsym() {
  static const auto function =
      reinterpret_cast<SymbolLookup>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  return function;
}

/// It leaves nothing for the program's dlerror() to find.
void* quiet_lookup(void* library, const char* name) {
  void* found = real_dlsym()(library, name);
  dlerror();
  return found;
}

Dl_info home_of(const void* address) {
  Dl_info home{.dli_fname = ""};
  dladdr(address, &home);
  return home;
}

/// Its functions are kept, so it must outlast a dlclose().
void* pinned_library(const char* file) {
  void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  dlerror();
  return library;
}

bool is_graphics(std::string_view name) {
  return name.starts_with("gl") || name.starts_with("egl");
}

void* hook_named(const char* name) {
  static const Dl_info own = home_of(reinterpret_cast<void*>(&home_of));
  void* found = quiet_lookup(pinned_library(own.dli_fname), name);
  return home_of(found).dli_fbase == own.dli_fbase ? found : nullptr;
}

/// OpenGL's own libraries look each other's functions up, and would call themselves through a hook.
bool is_driver(const void* caller) {
  std::string_view file = home_of(caller).dli_fname;
  file.remove_prefix(file.rfind('/') + 1);
  for (const char* start :
       {"libGL.", "libGLX", "libGLdispatch", "libGLES", "libEGL", "libOpenGL", "libnvidia"}) {
    if (file.starts_with(start)) return true;
  }
  return false;
}

void* exported_function(const char* name) {
  if (void* found = remembered_function(name)) return found;
  if (void* next = quiet_lookup(RTLD_NEXT, name)) return next;
  for (const char* file : {"libEGL.so.1", "libGLX.so.0", "libGL.so.1"}) {
    void* library = pinned_library(file);
    if (void* found = library == nullptr ? nullptr : quiet_lookup(library, name)) return found;
  }
  return nullptr;
}

void* hook_in_place_of(void* real, const char* name, const void* caller) {
  void* hook = real == nullptr || !is_graphics(name) ? nullptr : hook_named(name);
  if (hook == nullptr || hook == real || is_driver(caller)) return real;
  pinned_library(home_of(real).dli_fname);
  remember_function(name, real);
  return hook;
}

void* address_for(const char* lookup, const char* name, const void* caller) {
  return hook_in_place_of(reinterpret_cast<AddressLookup>(real_function(lookup))(name), name,
                          caller);
}

[[gnu::noinline]] bool is_hooked(const char* name) {
  return is_graphics(name) && hook_named(name) != nullptr;
}

[[gnu::noinline]] void* hooked_symbol(void* library, const char* name, const void* caller) {
  void* real = real_dlsym()(library, name);
  // A program that asks whether OpenGL is loaded must not find the recorder instead.
  if (real != nullptr && real == hook_named(name)) real = real_dlsym()(RTLD_NEXT, name);
  return hook_in_place_of(real, name, caller);
}

}  // namespace

void* find_real_function(const char* name) {
  if (void* exported = exported_function(name)) return exported;
  // These answer for any name that starts with "gl", whatever it is.
  const std::string_view text = name;
  for (const char* lookup : {"eglGetProcAddress", "glXGetProcAddressARB"}) {
    const bool is_egl = *lookup == 'e';
    if (text.starts_with(is_egl ? "glX" : "egl")) continue;
    if (void* function = exported_function(lookup)) {
      if (void* found = reinterpret_cast<AddressLookup>(function)(name)) return found;
    }
  }
  return nullptr;
}

}  // namespace cc::recorder

extern "C" {

/// What dlsym finds depends on who calls it, so other lookups go on by a tail call.
void* dlsym(void* __restrict library, const char* __restrict name) noexcept {
  using namespace cc::recorder;
  if (is_hooked(name)) return hooked_symbol(library, name, __builtin_return_address(0));
  return reinterpret_cast<void* (*)(void*, const char*) noexcept>(real_dlsym())(library, name);
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char* name) {
  return reinterpret_cast<__eglMustCastToProperFunctionPointerType>(
      cc::recorder::address_for("eglGetProcAddress", name, __builtin_return_address(0)));
}

void* glXGetProcAddress(const char* name) {
  return cc::recorder::address_for("glXGetProcAddress", name, __builtin_return_address(0));
}

void* glXGetProcAddressARB(const char* name) {
  return cc::recorder::address_for("glXGetProcAddressARB", name, __builtin_return_address(0));
}
}
