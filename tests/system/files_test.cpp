#include "support/os/files.hpp"

#include <gmock/gmock.h>

#include "support/error.hpp"
#include "support/file_names.hpp"
#include "support/os/file_watch.hpp"
#include "support/os/platform.hpp"

namespace cc {
namespace {

class Files : public testing::Test {
protected:
  Files() { create_directory(folder_); }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (const Path& file : std::filesystem::directory_iterator(folder_))
      found.push_back(file.filename().string());
    return found;
  }

  TemporaryFolder temporary_;
  Path folder_ = temporary_.path() / "Größe 画像 🙂";
  Path file_ = folder_ / "данные.bin";
};

TEST_F(Files, AreReplacedWholeWithTheirBytesUnchanged) {
  const std::string bytes("a\nb\r\n\x1A\0c", 8);
  write_file(file_, "an older and longer text");
  write_file(file_, bytes);
  EXPECT_EQ(read_file(file_), bytes);
  EXPECT_EQ(MappedFile(file_).bytes(), bytes);
  EXPECT_THAT(names(), testing::ElementsAre("данные.bin"));
}

TEST_F(Files, ThatCannotBeReplacedLeaveNothingBehind) {
  create_directory(file_);
  write_file(file_ / "kept", "");
  EXPECT_THROW(write_file(file_, "text"), Error);
  EXPECT_THAT(names(), testing::ElementsAre("данные.bin"));
  EXPECT_EQ(MappedFile(file_ / "kept").bytes(), "");
  EXPECT_THROW(MappedFile{file_}, InputError);
}

TEST_F(Files, HaveOneIdUnderEveryName) {
  write_file(file_, "1");
  write_file(folder_ / "other", "1");
  create_hard_link(file_, folder_ / "link");
  ASSERT_TRUE(file_id(file_));
  EXPECT_EQ(file_id(folder_ / "link"), file_id(file_));
  EXPECT_NE(file_id(folder_ / "other"), file_id(file_));
  EXPECT_FALSE(file_id(folder_));
}

TEST_F(Files, AreSeenToChangeThoughTheirSizeStays) {
  write_file(file_, "1");
  FileWatch watch;
  watch.add({file_});
  EXPECT_FALSE(watch.changed());
  write_file(file_, "2");
  EXPECT_EQ(watch.changed(), file_);
}

TEST_F(Files, AFolderHasOneLockAtATime) {
  {
    const FolderLock first(folder_);
    EXPECT_FALSE(first.is_busy());
    EXPECT_TRUE(FolderLock(folder_ / ".").is_busy());
    EXPECT_FALSE(FolderLock(temporary_.path()).is_busy());
    EXPECT_THAT(names(), testing::IsEmpty());
  }
  EXPECT_FALSE(FolderLock(folder_).is_busy());
}

TEST(NullDevice, IsWrittenToAndNeverReplaced) {
  const Path device = for_this_system({.posix = "/dev/null", .windows = "NUL"});
  require_writable(device);
  write_file(device, "text");
  EXPECT_FALSE(is_file(device));
}

TEST(PortableFileNames, StayApartWhereCaseIsIgnoredAndAreNoDevices) {
  PortableFileNames names;
  EXPECT_EQ(names.take("Data.npy"), "Data.npy");
  EXPECT_EQ(names.take("data.npy"), "_data.npy");
  EXPECT_EQ(names.take("aux.expected.npy"), "_aux.expected.npy");
  EXPECT_EQ(names.take("auxiliary.npy"), "auxiliary.npy");
}

}  // namespace
}  // namespace cc
