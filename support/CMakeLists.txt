file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/kernels/*.toml ${PROJECT_SOURCE_DIR}/kernels/*.comp
  ${PROJECT_SOURCE_DIR}/kernels/*.glsl ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/compiler/*.cl
  ${PROJECT_SOURCE_DIR}/harness/*.toml ${PROJECT_SOURCE_DIR}/harness/*.comp
  ${PROJECT_SOURCE_DIR}/harness/*.html ${PROJECT_SOURCE_DIR}/harness/*.css
  ${PROJECT_SOURCE_DIR}/harness/*.js ${PROJECT_SOURCE_DIR}/harness/*.in)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}"
          -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

add_library(compare_support STATIC embedded.cpp)
compare_sources(compare_support support *.cpp os/*.cpp os/${COMPARE_SYSTEM}/*.cpp)
target_link_libraries(compare_support PUBLIC compare_options ${CMAKE_DL_LIBS})

if(WIN32)
  set(windows ${CMAKE_CURRENT_SOURCE_DIR}/os/windows)
  set(math_library ${CMAKE_CURRENT_BINARY_DIR}/libmath.a)
  add_custom_command(OUTPUT ${math_library}
    COMMAND ${CMAKE_DLLTOOL} --input-def ${windows}/math.def --output-lib ${math_library}
    DEPENDS ${windows}/math.def VERBATIM)
  target_sources(compare_support PRIVATE ${math_library}
    INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${windows}/program.rc>)
  target_link_libraries(compare_support PUBLIC ${math_library} winmm)
  # Linux gives each thread 8 MiB of stack, and Windows's frames are larger.
  target_link_options(compare_support INTERFACE LINKER:--stack,16777216)
endif()
