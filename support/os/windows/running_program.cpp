#include "support/os/running_program.hpp"

#include <span>

#include "support/error.hpp"
#include "support/os/windows/injection.hpp"
#include "support/os/windows/spawn.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// A name such as "game.exe" or "bin/game" is sought from the current folder first. A bare name
/// such as "git" is sought only on the PATH, so that no file in a project can stand in for it.
Path find_program(const std::string& name) {
  const Path given = name;
  const bool is_bare = !given.has_parent_path() && !given.has_extension();
  for (const Path& file : {Path(name + ".exe"), given}) {
    if (!is_bare && is_file(file)) return absolute(file);
  }
  const std::wstring folders = win32::variable("PATH");
  std::wstring found = win32::filled_text([&](wchar_t* text, DWORD size) {
    return SearchPathW(folders.c_str(), given.c_str(), L".exe", size, text, nullptr);
  });
  if (!found.empty()) return found;
  throw InputError("cannot run {}: there is no such program{}", name,
                   is_bare && is_file(name + ".exe")
                       ? " on the PATH; for the one in this folder, add .exe"
                       : "");
}

/// Quotes a word so that the C runtime's parser of command lines gives it back unchanged. The
/// characters that cmd.exe acts on are quoted too, since that is what runs a batch file.
std::string quoted_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"*?&|<>^()") == std::string::npos) return word;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    // Backslashes are escapes only in front of a quotation mark.
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

}  // namespace

std::string Ending::text() const {
  static const std::map<DWORD, const char*> causes = {
      {STATUS_ACCESS_VIOLATION, "an access violation"},
      {STATUS_STACK_OVERFLOW, "a stack overflow"},
      {STATUS_ILLEGAL_INSTRUCTION, "an illegal instruction"},
      {STATUS_INTEGER_DIVIDE_BY_ZERO, "a division by zero"},
      {STATUS_STACK_BUFFER_OVERRUN, "an abort"},
      {STATUS_CONTROL_C_EXIT, "Ctrl-C"},
      {STATUS_DLL_NOT_FOUND, "a missing DLL"}};
  const auto code = static_cast<DWORD>(status);
  if (causes.contains(code))
    return fmt::format("was ended by {} (0x{:08X})", causes.at(code), code);
  // The codes of exceptions have their top bit set, and so does a status of -1.
  return status < -255 ? fmt::format("was ended by the exception 0x{:08X}", code)
                       : fmt::format("exited with status {}", status);
}

RunningProgram::RunningProgram(const std::vector<std::string>& command,
                               const StartOptions& options) {
  Path file = find_program(command.front());
  std::string line = quoted_argument(win32::narrow(file.make_preferred().native()));
  for (const std::string& word : std::span(command).subspan(1)) line += ' ' + quoted_argument(word);
  if (const std::string kind = lower_case(file.extension().string());
      kind == ".bat" || kind == ".cmd") {
    // With /s, cmd.exe removes the outer quotation marks and leaves the rest as they are.
    line = fmt::format(R"(cmd.exe /d /s /c "{}")", line);
    file = win32::variable("ComSpec");
  }
  win32::Handle output;
  if (!options.output.empty()) {
    output = win32::own(CreateFileW(options.output.c_str(), GENERIC_WRITE, FILE_SHARE_READ, nullptr,
                                    CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
    if (const std::error_code error = win32::last_error(); !output)
      throw InputError("cannot write {}: {}", options.output.generic_string(), error.message());
  }
  // A program that asks to start another outside its job must not fail for being in ours.
  job_ = win32::create_job(JOB_OBJECT_LIMIT_BREAKAWAY_OK);
  process_ = win32::spawn(file, win32::wide(line), options.variables,
                          output ? output.get() : GetStdHandle(STD_OUTPUT_HANDLE),
                          [&](const PROCESS_INFORMATION& process) {
                            AssignProcessToJobObject(job_.get(), process.hProcess);
                            if (!options.preloaded.empty())
                              win32::inject(process, options.preloaded);
                          });
}

RunningProgram::~RunningProgram() {
  if (!ending_) win32::kill(process_);
  CloseHandle(reinterpret_cast<HANDLE>(process_));
}

std::optional<Ending> RunningProgram::wait(std::chrono::milliseconds patience) {
  const auto milliseconds = static_cast<DWORD>(patience.count());
  if (ending_) Sleep(milliseconds);
  return ending_ = win32::wait_for(process_, milliseconds);
}

// Windows has no request to end. A program's windows are asked to close, and one that has no window
// is ended at once.
void RunningProgram::ask_to_end() const {
  struct Search {
    DWORD process_id;
    bool has_window = false;
  } search{.process_id = GetProcessId(reinterpret_cast<HANDLE>(process_))};
  const auto close_if_its = [](HWND window, LPARAM address) -> BOOL {
    Search& state = *reinterpret_cast<Search*>(address);
    DWORD owner = 0;
    GetWindowThreadProcessId(window, &owner);
    if (owner == state.process_id && IsWindowVisible(window) != 0)
      state.has_window = PostMessageW(window, WM_CLOSE, 0, 0) != 0;
    return TRUE;
  };
  EnumWindows(close_if_its, reinterpret_cast<LPARAM>(&search));
  if (!search.has_window)
    TerminateProcess(reinterpret_cast<HANDLE>(process_), STATUS_CONTROL_C_EXIT);
}

bool RunningProgram::has_running_descendants() const {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
  QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &counts,
                            sizeof(counts), nullptr);
  return counts.ActiveProcesses > (ending_ ? 0U : 1U);
}

// The holder has the file open, and lets nobody else write to it.
bool is_locked(const Path& file) {
  const win32::Handle opened = win32::own(CreateFileW(
      file.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
      OPEN_EXISTING, 0, nullptr));
  return !opened && GetLastError() == ERROR_SHARING_VIOLATION;
}

Path program_file() { return win32::file_of(nullptr); }

Path own_code_file() {
  return win32::file_of(win32::pinned_module_at(reinterpret_cast<void*>(&own_code_file)));
}

}  // namespace cc
