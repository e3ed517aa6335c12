// What only Windows needs: its rules for files, and a context from WGL.

#include <gmock/gmock.h>

#include <thread>

#include "backends/opengl/context.hpp"
#include "support/os/platform.hpp"
#include "support/os/windows/win32.hpp"

namespace cc {
namespace {

win32::Handle open_as_a_scanner_does(const Path& file) {
  return win32::own(
      CreateFileW(file.c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
}

TEST(WindowsFiles, AreReplacedOnceAnotherProgramLetsGo) {
  const TemporaryFolder folder;
  const Path file = folder.path() / "results.json";
  write_file(file, "old");
  win32::Handle held = open_as_a_scanner_does(file);
  EXPECT_THROW(require_writable(file), InputError);
  EXPECT_THROW(write_file(file, "new"), Error);
  EXPECT_EQ(read_file(file), "old");
  const std::jthread scanner([&] {
    Sleep(100);
    held.reset();
  });
  write_file(file, "new");
  EXPECT_EQ(read_file(file), "new");
}

TEST(WindowsFiles, HaveOneUsualSpelling) {
  const TemporaryFolder folder;
  write_file(folder.path() / "Common.glsl", "");
  EXPECT_EQ(usual_spelling(folder.path() / "common.GLSL").filename(), "Common.glsl");
  EXPECT_EQ(file_id(folder.path() / "common.GLSL"), file_id(folder.path() / "Common.glsl"));
}

TEST(WindowsFiles, RefuseNamesThatWouldLoseData) {
  EXPECT_NO_THROW(require_file_names({"a", "b", "a", "auxiliary"}));
  EXPECT_THROW(require_file_names({"A", "a"}), InputError);
  EXPECT_THROW(require_file_names({"nul"}), InputError);
  EXPECT_THROW(require_file_names({R"(..\up)"}), InputError);
}

TEST(WindowsFiles, TheCacheIsUnderLocalAppData) {
  set_environment("LOCALAPPDATA", R"(C:\Users\Zoë\AppData\Local)");
  EXPECT_EQ(user_folder(UserFolder::cache).generic_string(),
            "C:/Users/Zoë/AppData/Local/compute-compare");
}

TEST(Wgl, GivesACoreContextAgainAndAgain) {
  for (const bool validate : {false, true}) {
    const auto context = opengl::create_native_context(0, {.validate = validate});
    ASSERT_NE(GLAD_GL_VERSION_4_3, 0);
    GLint flags = 0;
    glGetIntegerv(GL_CONTEXT_FLAGS, &flags);
    EXPECT_EQ((flags & GL_CONTEXT_FLAG_DEBUG_BIT) != 0, validate);
  }
}

}  // namespace
}  // namespace cc
