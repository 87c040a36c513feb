# A user's project, which takes sprig from a git repository or from where it is installed.
cmake_minimum_required(VERSION 3.21)
project(assemble LANGUAGES C)

if(SPRIG_REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(sprig GIT_REPOSITORY "${SPRIG_REPOSITORY}" GIT_TAG "${SPRIG_COMMIT}")
    FetchContent_MakeAvailable(sprig)
else()
    find_package(sprig 0.1 REQUIRED)
    add_executable(assemble_shared assemble.c)
    target_link_libraries(assemble_shared PRIVATE sprig::shared)
endif()

add_executable(assemble assemble.c)
target_link_libraries(assemble PRIVATE sprig::sprig)
