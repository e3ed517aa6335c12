find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
# Debian 12's CMake package for cpuinfo names files that do not exist.
find_library(CPUINFO cpuinfo REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_library(compare_harness STATIC)
compare_sources(compare_harness */*.cpp)
target_compile_definitions(compare_harness PRIVATE COMPARE_VERSION="${PROJECT_VERSION}")
target_link_libraries(compare_harness
  PUBLIC compare_backends
  PRIVATE benchmark::benchmark CLI11::CLI11 ${CPUINFO} muparser::muparser
          nlohmann_json::nlohmann_json simdjson::simdjson tomlplusplus::tomlplusplus PkgConfig::STB)

add_executable(compute-compare main.cpp)
target_link_libraries(compute-compare PRIVATE compare_harness compare_kernels)
# A bundle keeps its libraries in lib/, beside the program.
# Linking with the final path avoids CMake's padding, an empty entry that means the current folder.
set_target_properties(compute-compare PROPERTIES
  INSTALL_RPATH "$ORIGIN/lib" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
# RPATH, unlike RUNPATH, also serves what those libraries need in their turn.
target_link_options(compute-compare PRIVATE LINKER:--disable-new-dtags)
