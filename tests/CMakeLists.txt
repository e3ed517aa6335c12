include(GoogleTest)

add_executable(unit-tests)
compare_sources(unit-tests unit unit/*.cpp unit/${COMPARE_SYSTEM}/*.cpp)
target_link_libraries(unit-tests PRIVATE compare_harness compare_kernels GTest::gmock_main)
target_compile_definitions(unit-tests PRIVATE COMPARE_ROOT="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS no-driver)

add_executable(fake-compare fake/fake_compare.cpp)
target_link_libraries(fake-compare PRIVATE compare_harness compare_kernels)

if(vulkan IN_LIST COMPARE_BACKENDS )
  find_library(VULKAN_LOADER NAMES vulkan vulkan-1 REQUIRED)
  find_package(VulkanHeaders REQUIRED)
  add_executable(vulkan-program capture/vulkan_program/main.cpp)
  target_link_libraries(vulkan-program PRIVATE compare_flags ${VULKAN_LOADER} Vulkan::Headers)
endif()

# Debian's Python packages belong to this interpreter, which may not be the first on the path.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
list(JOIN COMPARE_BACKENDS , apis)
file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.py)
if(WIN32)
  list(FILTER suites INCLUDE REGEX "^(files|fake|conformance|windows)/|test_vulkan_layer")
  # These test the repository, or run the program through a Linux driver's launcher.
  list(FILTER suites EXCLUDE REGEX "test_(layout|setup|other_drivers)")
  # The suites run on Linux, and start each program through a script that has its Linux name.
  foreach(name compute-compare fake-compare vulkan-program)
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${name} CONTENT "#!/bin/sh\nexec wine \"$0.exe\" \"$@\"\n"
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endforeach()
  add_executable(git windows/git_bridge.cpp)
  target_link_libraries(git PRIVATE compare_flags)
  set_target_properties(git PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  find_file(VULKAN_LOADER_DLL vulkan-1.dll PATH_SUFFIXES ../bin REQUIRED)
  file(COPY ${VULKAN_LOADER_DLL} DESTINATION ${PROJECT_BINARY_DIR})
else()
  list(FILTER suites EXCLUDE REGEX "^windows/")
endif()
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND ${PYTHON} -B -m pytest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${suite} PROPERTIES
    ENVIRONMENT "COMPARE_PROGRAM=${PROJECT_BINARY_DIR}/compute-compare;COMPARE_APIS=${apis}"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
  if(WIN32)
    # Khronos's validation layer is not built for Windows.
    set_tests_properties(${suite} PROPERTIES
      ENVIRONMENT_MODIFICATION "COMPARE_VALIDATE=set:0;WINEPATH=set:Z:${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  if(suite MATCHES "^(fake|files)/")
    set_tests_properties(${suite} PROPERTIES LABELS no-driver)
  endif()
  # The long ones start first, so that no core idles at the end.
  if(suite MATCHES "conformance/|test_fair_code|test_recording|test_suite|test_own_shaders|test_numbers|test_bad_input|test_check|test_patch|test_witness|test_variants")
    set_tests_properties(${suite} PROPERTIES COST 100)
  endif()
endforeach()
