# The programs. They see only the public API, and share the code in cli/.

find_package(Threads REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_library(sprig_cli STATIC ${cli_sources})
target_include_directories(sprig_cli PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(sprig_cli PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(sprig_cli PUBLIC Threads::Threads)
if(WIN32)
    enable_language(RC)
    set(system "${CMAKE_CURRENT_SOURCE_DIR}/cli/system")
    target_sources(sprig_cli PRIVATE "${system}/windows.c" INTERFACE "${system}/windows.rc")
    target_compile_options(sprig_cli PUBLIC "$<$<COMPILE_LANGUAGE:C>:-include${system}/windows.h>")
    target_link_options(sprig_cli INTERFACE -static)
else()
    target_sources(sprig_cli PRIVATE cli/system/posix.c)
endif()

file(GLOB command_sources CONFIGURE_DEPENDS sprig/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(sprig_commands STATIC ${command_sources})
target_link_libraries(sprig_commands PUBLIC sprig_cli)
add_executable(sprig sprig/main.c)
target_link_libraries(sprig PRIVATE sprig_commands)
set_target_properties(sprig PROPERTIES EXPORT_NAME program)
add_executable(sprig::program ALIAS sprig)
add_executable(sprig-opt sprig-opt.c)
add_executable(sprig-translate sprig-translate.c)
foreach(program sprig sprig-opt sprig-translate)
    target_link_libraries(${program} PRIVATE sprig_cli)
    sprig_link_optimized(${program})
endforeach()

function(sprig_leave_out command needs)
    set_property(GLOBAL APPEND PROPERTY SPRIG_LEFT_OUT COMMAND "${CMAKE_COMMAND}" -E echo
        "Left out 'sprig ${command}', which needs ${needs}. To add it: scripts/build.sh ${command}")
endfunction()

# These look for the large libraries that they need, and define no target without them.
add_subdirectory(cl)
add_subdirectory(run)
