cmake_minimum_required(VERSION 3.25)
project(rayscope VERSION 0.1.0 DESCRIPTION "A real-time OpenCL path tracer" LANGUAGES C CXX)

option(RAYSCOPE_TESTS "Build the tests" ON)
option(RAYSCOPE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Parsing the libraries' headers is most of the compiler's and clang-tidy's work. A unity build does it once a module.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(PkgConfig REQUIRED)
include(cmake/Modules.cmake)
include(cmake/Embed.cmake)

if(RAYSCOPE_TESTS)
    enable_testing()
    include(cmake/Tests.cmake)
endif()

foreach(module core image scene import accel compute render measure viewer app)
    add_subdirectory(src/${module})
    if(RAYSCOPE_TESTS AND EXISTS ${PROJECT_SOURCE_DIR}/tests/${module})
        add_subdirectory(tests/${module})
    endif()
endforeach()
