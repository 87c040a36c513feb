# `sprig_llvm`, if LLVM 22's headers and static libraries are installed. The shared libLLVM would
# take longer to load than most kernels take to compile.

macro(sprig_find_llvm)
    find_program(SPRIG_LLVM_CONFIG NAMES llvm-config-22 llvm-config HINTS /usr/lib/llvm-22/bin
                 DOC "The llvm-config of the LLVM 22 that sprig_llvm links")
    set(answers "")
    if(SPRIG_LLVM_CONFIG)
        execute_process(COMMAND "${SPRIG_LLVM_CONFIG}" --version --includedir --libdir
                        OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    string(REPLACE "\n" ";" answers "${answers}")
    list(POP_FRONT answers llvm_version llvm_headers llvm_libraries)
endmacro()

if(CMAKE_CROSSCOMPILING)
    return() # The llvm-config that can run here describes the wrong LLVM.
endif()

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
    return()
endif()
enable_language(CXX)

add_library(sprig_llvm STATIC ${SPRIG_LLVM_SOURCES})
add_library(sprig::llvm ALIAS sprig_llvm)
set_target_properties(sprig_llvm PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(sprig_llvm PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(sprig_llvm SYSTEM PUBLIC "${llvm_headers}")
target_link_libraries(sprig_llvm PUBLIC sprig_core)

# Target and Analysis hold the C interfaces to data layouts and to the verifier. The linker must
# drop the rest of them, which would need more libraries.
foreach(name IRReader BitReader AsmParser Target Analysis Core Remarks BitstreamReader BinaryFormat
        TargetParser Support Demangle)
    target_link_libraries(sprig_llvm PUBLIC "${llvm_libraries}/libLLVM${name}.a")
endforeach()
target_link_libraries(sprig_llvm PUBLIC ${CMAKE_DL_LIBS})
target_link_options(sprig_llvm INTERFACE
    "LINKER:$<IF:$<PLATFORM_ID:Darwin>,-dead_strip,--gc-sections>")
