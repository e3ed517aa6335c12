find_package(VulkanHeaders REQUIRED)
add_library(compare_vulkan STATIC)
compare_sources(compare_vulkan vulkan *.cpp)
# The loader is opened at run time, so that a machine without one loses Vulkan alone.
target_compile_definitions(compare_vulkan PRIVATE VK_NO_PROTOTYPES VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL=0
  VULKAN_HPP_NO_CONSTRUCTORS VULKAN_HPP_NO_SETTERS VULKAN_HPP_NO_SPACESHIP_OPERATOR VULKAN_HPP_NO_SMART_HANDLE)
target_link_libraries(compare_vulkan PRIVATE compare_device Vulkan::Headers)
