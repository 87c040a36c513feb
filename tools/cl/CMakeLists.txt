# sprig-cl, if LLVM 22's headers and static libraries are installed. The shared libLLVM would take
# longer to load than most kernels take to compile.

macro(sprig_find_llvm)
    find_program(SPRIG_LLVM_CONFIG NAMES llvm-config-22 llvm-config HINTS /usr/lib/llvm-22/bin
                 DOC "The llvm-config of the LLVM 22 that sprig-cl links")
    set(answers "")
    if(SPRIG_LLVM_CONFIG)
        execute_process(COMMAND "${SPRIG_LLVM_CONFIG}" --version --includedir --libdir
                        OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    string(REPLACE "\n" ";" answers "${answers}")
    list(POP_FRONT answers llvm_version llvm_headers llvm_libraries)
endmacro()

sprig_find_llvm()
# An earlier build may have cached that of another LLVM, or one that is gone.
if(SPRIG_LLVM_CONFIG AND NOT llvm_version MATCHES "^22\\.")
    message(STATUS "${SPRIG_LLVM_CONFIG} is not that of LLVM 22; looking for another")
    unset(SPRIG_LLVM_CONFIG CACHE)
    sprig_find_llvm()
endif()
include(CheckLanguage)
if(llvm_version MATCHES "^22\\." AND EXISTS "${llvm_headers}/llvm-c/Core.h"
   AND EXISTS "${llvm_libraries}/libLLVMCore.a")
    check_language(CXX)
    set(has_llvm ON)
endif()
if(NOT has_llvm OR NOT CMAKE_CXX_COMPILER)
    # Forget what was found, or the next build would not look for what is installed by then.
    unset(SPRIG_LLVM_CONFIG CACHE)
    if(NOT CMAKE_CXX_COMPILER)
        unset(CMAKE_CXX_COMPILER CACHE)
    endif()
    sprig_leave_out(cl "LLVM 22 and a C++ linker")
    return()
endif()
enable_language(CXX)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sprig-cl ${sources} ../sprig/emit.c)
target_include_directories(sprig-cl PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(sprig-cl SYSTEM PRIVATE "${llvm_headers}")
target_link_libraries(sprig-cl PRIVATE sprig_cli)
sprig_link_optimized(sprig-cl)

# Target and Analysis hold the C interfaces to data layouts and to the verifier. The linker must
# drop the rest of them, which would need more libraries.
foreach(name IRReader BitReader AsmParser Target Analysis Core Remarks BitstreamReader BinaryFormat
        TargetParser Support Demangle)
    target_link_libraries(sprig-cl PRIVATE "${llvm_libraries}/libLLVM${name}.a")
endforeach()
target_link_libraries(sprig-cl PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(sprig-cl PROPERTIES LINKER_LANGUAGE CXX)
target_link_options(sprig-cl PRIVATE "LINKER:$<IF:$<PLATFORM_ID:Darwin>,-dead_strip,--gc-sections>")

# Relocating takes most of the time for a small kernel.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT SPRIG_SANITIZE)
    target_link_options(sprig-cl PRIVATE -static-libstdc++ -static-libgcc -no-pie)
endif()
