cmake_minimum_required(VERSION 3.25)
project(compute-compare VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" OFF)
option(COMPARE_WERROR "Treat compiler warnings as errors" OFF)
option(COMPARE_SYSTEM_LAYER_ONLY "Build only the code that calls the operating system, and its tests" OFF)
set(COMPARE_APIS vulkan opengl opencl)
set(COMPARE_BACKENDS ${COMPARE_APIS} CACHE STRING "The folders of backends/ to build")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The same objects make the program and the shared library, which shows one function.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Code that differs between systems is in folders of these two names.
if(WIN32)
  set(COMPARE_SYSTEM windows)
else()
  set(COMPARE_SYSTEM posix)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SPIRV-Headers REQUIRED)

# What every target of ours is built with.
add_library(compare_flags INTERFACE)
# Not -I, under which the launcher would be taken for the standard header <compare>.
target_compile_options(compare_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-iquote${PROJECT_SOURCE_DIR}>)
target_compile_options(compare_flags INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers>
  $<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${COMPARE_WERROR}>>:-Werror -Wno-error=deprecated-declarations>)
if(WIN32)
  target_compile_definitions(compare_flags INTERFACE NOMINMAX=1 WIN32_LEAN_AND_MEAN UNICODE _WIN32_WINNT=0x0A00)
  # A unity unit has more sections than an ordinary object file of Windows can hold.
  target_compile_options(compare_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
  include(cmake/windows/utf8-paths.cmake)
endif()
add_library(compare_options INTERFACE)
target_include_directories(compare_options INTERFACE include)
target_compile_options(compare_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fvisibility=hidden>)
target_link_libraries(compare_options INTERFACE compare_flags fmt::fmt Threads::Threads)

# Gives a target the C++ files that match the patterns. In a unity build they are the unit `unit`.
function(compare_sources target unit)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/backends/[^/]+/(api|plan)\\.cpp$")
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
endfunction()

add_subdirectory(support)
if(opengl IN_LIST COMPARE_BACKENDS)
  include(cmake/glad.cmake)
endif()
if(NOT COMPARE_SYSTEM_LAYER_ONLY)
  add_subdirectory(compiler)
  add_subdirectory(backends)
  add_subdirectory(kernels)
  add_subdirectory(harness)
endif()
add_subdirectory(recorder)
# For Windows, scripts/windows makes a zip instead.
if(NOT WIN32 AND NOT COMPARE_SYSTEM_LAYER_ONLY)
  add_subdirectory(packaging)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/system)
  if(NOT COMPARE_SYSTEM_LAYER_ONLY)
    add_subdirectory(tests)
  endif()
endif()
