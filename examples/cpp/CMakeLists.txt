cmake_minimum_required(VERSION 3.25)
project(coverage LANGUAGES CXX)

find_package(rayscope 0.2 REQUIRED)
add_executable(coverage coverage.cpp)
target_link_libraries(coverage PRIVATE rayscope::rayscope)
