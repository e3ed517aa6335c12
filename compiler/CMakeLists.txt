# glslang's package needs SPIRV-Tools found first.
find_package(SPIRV-Tools REQUIRED GLOBAL)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)
if(NOT glslang_VERSION OR glslang_VERSION VERSION_LESS 15.3)
  message(WARNING "This glslang is older than 15.3, so shaders cannot use bfloat16, and matrix_bf16 will not run. "
    "Before 12.3 it also lacks KHR's cooperative matrices: hgemm is then slower, and only NVIDIA's matrix units run. "
    "On Debian and Ubuntu, scripts/build fetches a newer one when it can reach Debian's archive.")
endif()
find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)

add_library(compare_compiler STATIC)
compare_sources(compare_compiler shader *.cpp interface/*.cpp spirv/*.cpp glsl/*.cpp front/*.cpp analysis/*.cpp)
compare_sources(compare_compiler translate translate/*.cpp patch/*.cpp)
compare_sources(compare_compiler interpreter interpreter/*/*.cpp)
# The checker's arithmetic must round alike on every machine.
target_compile_options(compare_compiler PRIVATE -ffp-contract=off)
target_link_libraries(compare_compiler
  PUBLIC compare_support SPIRV-Headers::SPIRV-Headers
  PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
          SPIRV-Tools-opt spirv-cross-glsl spirv-cross-core)
