# glslang's package needs SPIRV-Tools found first.
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Headers REQUIRED)
find_package(glslang REQUIRED)
find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)

add_library(compare_seam STATIC)
compare_sources(compare_seam *.cpp shader/*.cpp translate/*.cpp)
target_link_libraries(compare_seam
  PUBLIC compare_support SPIRV-Headers::SPIRV-Headers
  PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
          SPIRV-Tools-opt spirv-cross-glsl spirv-cross-core)

# The folder NAME builds the target compare_NAME, which defines NAME_backend().
foreach(name IN LISTS COMPARE_BACKENDS)
  add_subdirectory(${name})
  string(APPEND BACKEND_DECLARATIONS "Backend ${name}_backend();\n")
  string(APPEND BACKEND_CALLS "${name}_backend(), ")
  list(APPEND backend_targets compare_${name})
endforeach()
list(JOIN COMPARE_APIS [[", "]] API_TITLES)
configure_file(registry.cpp.in registry.cpp @ONLY)
add_library(compare_backends STATIC ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp)
target_link_libraries(compare_backends PUBLIC compare_seam PRIVATE ${backend_targets})
