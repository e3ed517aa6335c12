// The one call of CreateProcess, which starts both workers and other programs.
#pragma once

#include <functional>

#include "support/os/running_program.hpp"
#include "support/os/windows/win32.hpp"

namespace cc::win32 {

/// Starts `file` with this process's standard input and error, and with `output` as its standard
/// output. `prepare` is called before any of its code has run. Throws InputError.
NativeHandle spawn(const Path& file, std::wstring command_line, const Variables& variables,
                   HANDLE output, const std::function<void(const PROCESS_INFORMATION&)>& prepare);

/// A job object for processes, with these JOB_OBJECT_LIMIT flags.
Handle create_job(DWORD limit_flags);

/// Nothing if the process still runs after that many milliseconds.
std::optional<Ending> wait_for(NativeHandle process, DWORD milliseconds);

/// Ends the process at once, and waits until it has gone.
void kill(NativeHandle process);

}  // namespace cc::win32
