# What both recorders have. They live in other people's programs, which may bring other versions of
# any library but C's.
add_library(compare_recorder STATIC)
compare_sources(compare_recorder shared *.cpp ${PROJECT_SOURCE_DIR}/compiler/interface/*.cpp ${COMPARE_SYSTEM}/*.cpp)
target_compile_options(compare_recorder PUBLIC -ffunction-sections)
target_link_libraries(compare_recorder
  PUBLIC compare_flags fmt::fmt-header-only SPIRV-Headers::SPIRV-Headers
  PRIVATE nlohmann_json::nlohmann_json)
target_link_options(compare_recorder INTERFACE -static-libstdc++ -static-libgcc LINKER:--gc-sections)

# Makes a library of the folder's sources that exports only what its exports.map or exports.def lists.
function(compare_add_recorder target)
  add_library(${target} MODULE ${ARGN})
  compare_sources(${target} recorder *.cpp ${COMPARE_SYSTEM}/*.cpp)
  target_link_libraries(${target} PRIVATE compare_recorder)
  if(WIN32)
    target_sources(${target} PRIVATE exports.def)
  else()
    target_link_options(${target} PRIVATE
      LINKER:-Bsymbolic,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  endif()
  set_target_properties(${target} PROPERTIES PREFIX lib LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${target} LIBRARY DESTINATION lib/compute-compare)
endfunction()
