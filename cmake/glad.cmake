# Generates compare_glad, the loader of OpenGL's functions. The recorder uses its header too.
find_program(GLAD glad REQUIRED)
set(extensions GL_ARB_buffer_storage GL_ARB_clear_texture GL_ARB_gl_spirv
  GL_EXT_texture_compression_s3tc GL_EXT_texture_filter_minmax GL_EXT_texture_sRGB GL_ARB_sparse_buffer
  GL_EXT_memory_object GL_EXT_memory_object_win32
  GL_EXT_texture_filter_anisotropic GL_ARB_seamless_cubemap_per_texture GL_ARB_texture_mirror_clamp_to_edge
  GL_KHR_robustness GL_NV_shader_thread_group GL_NVX_gpu_memory_info)
list(JOIN extensions , extensions)
add_custom_command(OUTPUT glad/src/gl.c glad/include/glad/gl.h
  COMMAND ${GLAD} --quiet --reproducible --api gl:core=4.3 --extensions ${extensions} --out-path glad c
  VERBATIM)
add_library(compare_glad STATIC ${CMAKE_CURRENT_BINARY_DIR}/glad/src/gl.c)
target_include_directories(compare_glad SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/glad/include)
set_target_properties(compare_glad PROPERTIES C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)

if(NOT WIN32)
  # EGL is opened at run time, so only its headers are needed.
  pkg_check_modules(EGL REQUIRED egl)
  target_include_directories(compare_glad SYSTEM INTERFACE ${EGL_INCLUDE_DIRS})
  target_compile_definitions(compare_glad INTERFACE EGL_NO_X11)
endif()
