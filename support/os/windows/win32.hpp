// What all code that calls Windows needs: its header, an owner for handles, the text of its errors,
// and conversions between our UTF-8 and its UTF-16. The recorders include this too, so it is a
// header alone.
#pragma once

#include <windows.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace cc::win32 {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};

using Handle = std::unique_ptr<void, HandleCloser>;

/// Null for either of the values by which Windows reports a failure.
inline Handle own(HANDLE handle) {
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

inline std::wstring wide(const std::string& text) {
  // No UTF-8 text has fewer bytes than it has UTF-16 units.
  std::wstring result(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size));
  return result;
}

inline std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    result.data(), static_cast<int>(result.size()), nullptr,
                                    nullptr));
  return result;
}

/// Calls `fill(buffer, size)`, which returns the length of the text that it wrote, or 0.
std::wstring filled_text(const auto& fill) {
  // This is the longest that a path or an environment variable can be.
  std::wstring text(32768, L'\0');
  text.resize(fill(text.data(), static_cast<DWORD>(text.size())));
  text.shrink_to_fit();
  return text;
}

inline std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

/// Empty if it is not set.
inline std::wstring variable(const char* name) {
  return filled_text([&](wchar_t* text, DWORD size) {
    return GetEnvironmentVariableW(wide(name).c_str(), text, size);
  });
}

inline std::filesystem::path temporary_files_folder() {
  return filled_text([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); });
}

/// The program's own file, if `module` is null.
inline std::filesystem::path file_of(HMODULE module) {
  return filled_text(
      [&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); });
}

/// The program or DLL that holds the address. It then stays loaded until the process ends.
inline HMODULE pinned_module_at(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

}  // namespace cc::win32
