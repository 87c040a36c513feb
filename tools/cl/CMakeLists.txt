if(NOT TARGET sprig_llvm)
    sprig_leave_out(cl "LLVM 22 and a C++ linker")
    return()
endif()

add_executable(sprig-cl main.c clang.c ../sprig/emit.c)
target_link_libraries(sprig-cl PRIVATE sprig_cli sprig_llvm)
sprig_link_optimized(sprig-cl)
set_target_properties(sprig-cl PROPERTIES LINKER_LANGUAGE CXX)

# Relocating takes most of the time for a small kernel.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT SPRIG_SANITIZE)
    target_link_options(sprig-cl PRIVATE -static-libstdc++ -static-libgcc -no-pie)
endif()
