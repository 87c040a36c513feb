# Each NAME.c becomes the program example-NAME, which tests/lit/examples runs.

foreach(name saxpy strength_reduce)
    add_executable(example-${name} ${name}.c)
    target_link_libraries(example-${name} PRIVATE sprig::sprig)
endforeach()
