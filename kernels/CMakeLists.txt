# Objects rather than an archive: nothing refers to a reference, which registers itself.
file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_library(compare_kernels OBJECT ${sources})
# Each workload has a namespace of its own, so a unity build can take them all at once.
set_target_properties(compare_kernels PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(compare_kernels PUBLIC compare_support)
# The references round exactly where they say, and in the mode that they set.
target_compile_options(compare_kernels PRIVATE -O2 -ffp-contract=off -frounding-math)
