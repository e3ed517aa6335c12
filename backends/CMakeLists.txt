add_library(compare_device STATIC)
compare_sources(compare_device device *.cpp monitors/*.cpp ../recorder/common/recording.cpp)
target_link_libraries(compare_device PUBLIC compare_compiler PRIVATE nlohmann_json::nlohmann_json)
if(WIN32)
  # Windows's headers define macros with common names, such as `interface`.
  compare_sources(compare_device system monitors/windows/*.cpp)
else()
  compare_sources(compare_device device monitors/posix/*.cpp)
  # Only its headers: it is opened at run time.
  pkg_check_modules(DRM REQUIRED libdrm)
  target_include_directories(compare_device SYSTEM PRIVATE ${DRM_INCLUDE_DIRS})
endif()

# NAME/api.cpp defines NAME_api(). It needs none of the API's headers, and is in every build.
foreach(name IN LISTS COMPARE_APIS)
  target_sources(compare_device PRIVATE ${name}/api.cpp)
  set_source_files_properties(${name}/api.cpp PROPERTIES UNITY_GROUP device)
  string(APPEND DECLARATIONS "#include \"backends/${name}/api.hpp\"\n")
  string(APPEND API_CALLS "&${name}_api(), ")
endforeach()

# `port` and `emit` print this plan, so it is in every build too.
target_sources(compare_device PRIVATE vulkan/plan.cpp)
set_source_files_properties(vulkan/plan.cpp PROPERTIES UNITY_GROUP device)

# The rest of the folder NAME builds the target compare_NAME, which defines NAME_backend().
foreach(name IN LISTS COMPARE_BACKENDS)
  add_subdirectory(${name})
  string(APPEND DECLARATIONS "namespace cc { Backend ${name}_backend(); }\n")
  string(APPEND BACKEND_CALLS "${name}_backend(), ")
  list(APPEND backend_targets compare_${name})
endforeach()
configure_file(registry.cpp.in registry.cpp @ONLY)
add_library(compare_backends STATIC ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp)
target_link_libraries(compare_backends PUBLIC compare_device PRIVATE ${backend_targets})
