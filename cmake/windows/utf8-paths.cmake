# In GCC 12.1 and 12.2 for Windows, std::filesystem::path reads a string as Latin-1 and gives it back
# as UTF-8 (GCC's bug 95048). Where the header has that fault, this builds with a corrected copy.
find_file(PATH_HEADER bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
if(PATH_HEADER)
  file(READ ${PATH_HEADER} header)
  string(REPLACE "struct _UCvt : std::codecvt<wchar_t, char, std::mbstate_t>"
    "struct _UCvt : std::codecvt_utf8_utf16<wchar_t>" corrected "${header}")
  if(NOT corrected STREQUAL header)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/corrected/bits/fs_path.h CONTENT "@corrected@" @ONLY)
    target_include_directories(compare_flags SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/corrected)
  endif()
endif()
