# What `make bench` needs besides the programs. None of it is part of the default build.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_compile_definitions(_GNU_SOURCE)

add_executable(launch launch.c)
add_custom_target(bench_tools DEPENDS launch)
