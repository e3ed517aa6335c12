cmake_minimum_required(VERSION 3.25)
project(compute-compare VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" OFF)
option(COMPARE_WERROR "Treat compiler warnings as errors" OFF)
set(COMPARE_BACKENDS vulkan opengl opencl CACHE STRING "The folders of backends/ to build")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)

# What every target of ours is built with.
add_library(compare_options INTERFACE)
target_include_directories(compare_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(compare_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers>
  $<$<BOOL:${COMPARE_WERROR}>:-Werror>)
target_link_libraries(compare_options INTERFACE fmt::fmt Threads::Threads)

add_subdirectory(support)
add_subdirectory(backends)
add_subdirectory(kernels)
add_subdirectory(harness)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
