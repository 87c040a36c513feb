# Each NAME.c becomes the program example-NAME, which tests/lit/examples runs.

foreach(name saxpy strength_reduce)
    add_executable(example-${name} ${name}.c)
    target_link_libraries(example-${name} PRIVATE sprig::sprig)
endforeach()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_executable(example-collatz collatz.cpp)
    target_compile_features(example-collatz PRIVATE cxx_std_11)
    target_link_libraries(example-collatz PRIVATE sprig::sprig)
endif()
