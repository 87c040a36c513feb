# What `make bench` needs besides the programs. None of it is part of the default build.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_compile_definitions(_GNU_SOURCE)

add_executable(launch launch.c)
add_custom_target(bench_tools DEPENDS launch)

set(peer_prefix "${PROJECT_SOURCE_DIR}/.tools")
find_library(SPRIG_PEER_LIBRARY SPIRV-Tools HINTS "${peer_prefix}/lib")
find_library(SPRIG_PEER_OPTIMIZER SPIRV-Tools-opt HINTS "${peer_prefix}/lib")
find_path(SPRIG_PEER_HEADERS spirv-tools/libspirv.h HINTS "${peer_prefix}/include")
if(SPRIG_PEER_LIBRARY AND SPRIG_PEER_OPTIMIZER AND SPRIG_PEER_HEADERS)
    add_executable(in_process in_process.c)
    target_include_directories(in_process SYSTEM PRIVATE "${SPRIG_PEER_HEADERS}")
    target_link_libraries(in_process PRIVATE "${SPRIG_PEER_OPTIMIZER}" "${SPRIG_PEER_LIBRARY}")
    sprig_link_optimized(in_process)
    add_dependencies(bench_tools in_process)
endif()
