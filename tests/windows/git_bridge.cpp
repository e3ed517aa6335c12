// Stands in for Git for Windows under Wine, and passes each command on to Linux's git. Wine can
// start a Linux program but cannot wait for one, so the exit status comes back in a file.

#include <process.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
  const std::string file =
      "/tmp/git-bridge-" + std::to_string(_getpid()) + "-" +
      std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
  std::string script = "git";
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc))
    script += " '" + word.substr(word.starts_with("Z:") ? 2 : 0) + "'";
  script = "\"" + script + "; echo $? >" + file + "\"";
  _spawnl(_P_NOWAIT, R"(Z:\usr\bin\dash)", "dash", "-c", script.c_str(), nullptr);
  int status = 0;
  while (!(std::ifstream("Z:" + file) >> status))
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  std::filesystem::remove("Z:" + file);
  return status;
}
