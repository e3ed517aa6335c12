pkg_check_modules(GLFW REQUIRED glfw3)

add_library(compare_opengl STATIC)
compare_sources(compare_opengl opengl *.cpp ${COMPARE_SYSTEM}/*.cpp)
# GLFW is opened at run time, so only its header is needed here.
target_include_directories(compare_opengl SYSTEM PRIVATE ${GLFW_INCLUDE_DIRS})
target_compile_definitions(compare_opengl PRIVATE GLFW_INCLUDE_NONE)
target_link_libraries(compare_opengl PRIVATE compare_device compare_glad)
