find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
# Debian 12's CMake package for cpuinfo names files that do not exist.
find_library(CPUINFO cpuinfo REQUIRED)
find_package(muparser REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
find_library(TINYEXR tinyexr REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_library(compare_harness STATIC)
# Folders share a unit where they share the heavy headers.
compare_sources(compare_harness workload
  workload/*.cpp data/*.cpp job/*.cpp peak/*.cpp pictures/*.cpp)
compare_sources(compare_harness measure execute/*.cpp verify/*.cpp tune/*.cpp measure/*.cpp probes/*.cpp)
compare_sources(compare_harness check output/*.cpp check/*.cpp witness/*.cpp inspect/*.cpp)
compare_sources(compare_harness guess guess/*.cpp catalog/*.cpp barriers/*.cpp)
compare_sources(compare_harness codegen codegen/*.cpp difference/*.cpp)
compare_sources(compare_harness count count/*.cpp profile/*.cpp)
compare_sources(compare_harness results results/*.cpp isolate/*.cpp)
compare_sources(compare_harness report report/*.cpp report/*/*.cpp)
compare_sources(compare_harness commands commands/*/*.cpp explain/*.cpp)
compare_sources(compare_harness cli
  cli/*.cpp program/*.cpp commands/*/command.cpp commands/run/*.cpp commands/ab/*.cpp)
target_compile_definitions(compare_harness PRIVATE COMPARE_VERSION="${PROJECT_VERSION}")
target_link_libraries(compare_harness
  PUBLIC compare_backends
  PRIVATE benchmark::benchmark CLI11::CLI11 ${CPUINFO} muparser::muparser
          nlohmann_json::nlohmann_json simdjson::simdjson tomlplusplus::tomlplusplus PkgConfig::STB ${TINYEXR} PkgConfig::ZSTD)

add_library(compare_run OBJECT library.cpp)
target_link_libraries(compare_run PUBLIC compare_harness)

add_executable(compute-compare main.cpp)
target_link_libraries(compute-compare PRIVATE compare_run compare_kernels)

# The shared library and the bundle are for Linux.
if(WIN32)
  return()
endif()

add_library(compute_compare SHARED)
target_link_libraries(compute_compare PRIVATE compare_run)
target_compile_features(compute_compare INTERFACE cxx_std_20)
target_link_options(compute_compare PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(compute_compare PROPERTIES SOVERSION 0 INSTALL_RPATH_USE_LINK_PATH ON)

# A bundle keeps its libraries in lib/, beside the program.
# Linking with the final path avoids CMake's padding, an empty entry that means the current folder.
set_target_properties(compute-compare PROPERTIES
  INSTALL_RPATH "$ORIGIN/lib" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
# RPATH, unlike RUNPATH, also serves what those libraries need in their turn.
target_link_options(compute-compare PRIVATE LINKER:--disable-new-dtags)
