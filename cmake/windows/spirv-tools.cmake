# scripts/windows-dependencies includes this in the build of SPIRV-Tools, which has precompiled
# headers for Visual Studio alone. They halve the time of the longest build.
cmake_language(DEFER CALL target_precompile_headers SPIRV-Tools-opt PRIVATE source/opt/pch_source_opt.h)
cmake_language(DEFER CALL target_precompile_headers SPIRV-Tools-static PRIVATE source/pch_source.h)
