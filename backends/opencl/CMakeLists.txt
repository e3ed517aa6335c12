find_package(OpenCLHeaders REQUIRED)
add_library(compare_opencl STATIC)
compare_sources(compare_opencl opencl *.cpp)
# The loader is opened at run time, so that a machine without one loses OpenCL alone.
target_compile_definitions(compare_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(compare_opencl PRIVATE compare_device OpenCL::Headers)
