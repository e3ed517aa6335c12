# The tests of the code that calls the operating system. They need none of the compiler's libraries,
# so that CI can afford to cross-build them for Windows.
find_package(GTest REQUIRED GLOBAL)
include(GoogleTest)

add_executable(system-tests)
compare_sources(system-tests system *.cpp)
target_link_libraries(system-tests PRIVATE compare_support GTest::gmock)
gtest_discover_tests(system-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS no-driver)

if(NOT WIN32 OR NOT opengl IN_LIST COMPARE_BACKENDS)
  return()
endif()

# Two programs for the recorder. One links opengl32.dll, and the other leaves it to GLFW to load.
find_package(glfw3 REQUIRED)
add_executable(wgl-program windows/programs/wgl_program.cpp)
target_link_libraries(wgl-program PRIVATE compare_flags compare_glad opengl32)
add_executable(glfw-program windows/programs/glfw_program.cpp)
target_link_libraries(glfw-program PRIVATE compare_flags compare_glad glfw)
get_target_property(glfw_library glfw LOCATION)
file(COPY ${glfw_library} DESTINATION ${PROJECT_BINARY_DIR})

compare_sources(system-tests windows windows/*.cpp ${PROJECT_SOURCE_DIR}/backends/opengl/windows/*.cpp)
compare_sources(system-tests monitors
  ${PROJECT_SOURCE_DIR}/backends/monitors/windows/*.cpp ${PROJECT_SOURCE_DIR}/backends/device_info.cpp)
target_link_libraries(system-tests PRIVATE compare_glad SPIRV-Headers::SPIRV-Headers)
add_dependencies(system-tests compute-compare-recorder wgl-program glfw-program)
