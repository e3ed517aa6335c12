# The script needs glad's package, so it runs on the Python that glad's own script names.
file(STRINGS ${GLAD} glad_python LIMIT_COUNT 1)
string(REGEX REPLACE "^#! *" "" glad_python "${glad_python}")
separate_arguments(glad_python)
add_custom_command(OUTPUT generated/exports.cpp generated/hooks.hpp
  COMMAND ${glad_python} ${CMAKE_CURRENT_SOURCE_DIR}/generate_exports.py generated
  DEPENDS generate_exports.py VERBATIM)

compare_add_recorder(compute-compare-recorder generated/exports.cpp)
compare_sources(compute-compare-recorder recorder ${PROJECT_SOURCE_DIR}/backends/opengl/formats.cpp)
target_link_libraries(compute-compare-recorder PRIVATE compare_glad)
target_include_directories(compute-compare-recorder SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# With APIENTRY defined, OpenGL's header does not include Windows's.
target_compile_definitions(compute-compare-recorder PRIVATE GL_GLEXT_PROTOTYPES APIENTRY=)
# The hook of dlsym depends on a tail call.
target_compile_options(compute-compare-recorder PRIVATE -O1 -foptimize-sibling-calls)
