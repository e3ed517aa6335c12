find_package(VulkanHeaders REQUIRED)
# The registry that belongs to the headers lies beside them.
get_target_property(headers Vulkan::Headers INTERFACE_INCLUDE_DIRECTORIES)
list(GET headers 0 headers)
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
add_custom_command(OUTPUT generated/commands.cpp generated/commands.hpp
  COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate_commands.py
          ${headers}/../share/vulkan/registry/vk.xml ${headers}/vulkan/vulkan_core.h generated
  DEPENDS generate_commands.py VERBATIM)

compare_add_recorder(compute-compare-layer generated/commands.cpp)
compare_sources(compute-compare-layer recorder ${PROJECT_SOURCE_DIR}/compiler/spirv/module.cpp
  ${PROJECT_SOURCE_DIR}/compiler/spirv/rewrite.cpp ${PROJECT_SOURCE_DIR}/compiler/analysis/usage.cpp)
set_source_files_properties(generated/commands.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(compute-compare-layer SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(compute-compare-layer PRIVATE VK_NO_PROTOTYPES)
target_compile_options(compute-compare-layer PRIVATE -O1)
target_link_libraries(compute-compare-layer PRIVATE Vulkan::Headers SPIRV-Tools-static)
if(NOT WIN32)
  # The loader closes a layer with its instance, and the frame may end later.
  target_link_options(compute-compare-layer PRIVATE LINKER:-z,nodelete)
endif()
