#include "support/os/windows/spawn.hpp"

#include <cwchar>

#include "support/error.hpp"

namespace cc::win32 {
namespace {

struct IgnoringCase {
  bool operator()(const std::wstring& a, const std::wstring& b) const {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

/// This process's environment with the variables added, sorted by name as Windows requires.
std::wstring environment_block(const Variables& variables) {
  std::map<std::wstring, std::wstring, IgnoringCase> all;
  for (const auto& [name, value] : variables) all[wide(name)] = wide(value);
  wchar_t* own = GetEnvironmentStringsW();
  for (const wchar_t* entry = own; *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    // The hidden variables that hold each drive's current folder have names that start with "=".
    if (const wchar_t* sign = std::wcschr(entry + 1, L'='))
      all.try_emplace(std::wstring(entry, sign), sign + 1);
  }
  FreeEnvironmentStringsW(own);
  std::wstring block;
  for (const auto& [name, value] : all)
    block.append(name).append(L"=").append(value).push_back(L'\0');
  return block;
}

Handle inheritable(HANDLE handle) {
  HANDLE copy = nullptr;
  if (handle != INVALID_HANDLE_VALUE)
    DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                    DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

}  // namespace

NativeHandle spawn(const Path& file, std::wstring command_line, const Variables& variables,
                   HANDLE output, const std::function<void(const PROCESS_INFORMATION&)>& prepare) {
  const Handle its_input = inheritable(GetStdHandle(STD_INPUT_HANDLE));
  const Handle its_output = inheritable(output);
  const Handle its_errors = inheritable(GetStdHandle(STD_ERROR_HANDLE));
  STARTUPINFOW startup{.cb = sizeof(STARTUPINFOW),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = its_input.get(),
                       .hStdOutput = its_output.get(),
                       .hStdError = its_errors.get()};
  std::wstring settings = environment_block(variables);
  PROCESS_INFORMATION process{};
  if (CreateProcessW(file.c_str(), command_line.data(), nullptr, nullptr, TRUE,
                     CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, settings.data(), nullptr,
                     &startup, &process) == 0) {
    const std::error_code error = last_error();
    throw InputError("cannot run {}: {}", file.generic_string(), error.message());
  }
  const Handle thread(process.hThread);
  prepare(process);
  ResumeThread(process.hThread);
  return reinterpret_cast<NativeHandle>(process.hProcess);
}

Handle create_job(DWORD limit_flags) {
  Handle job = own(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = limit_flags;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof(limits));
  return job;
}

std::optional<Ending> wait_for(NativeHandle process, DWORD milliseconds) {
  auto* const handle = reinterpret_cast<HANDLE>(process);
  DWORD status = 0;
  if (WaitForSingleObject(handle, milliseconds) != WAIT_OBJECT_0 ||
      GetExitCodeProcess(handle, &status) == 0)
    return std::nullopt;
  return Ending{.status = static_cast<int>(status)};
}

void kill(NativeHandle process) {
  TerminateProcess(reinterpret_cast<HANDLE>(process), 1);
  wait_for(process, INFINITE);
}

}  // namespace cc::win32
