rayscope_module(api PUBLIC import export job)

# The library finds the program, which reads FBX and COLLADA files for it, by this path from its own folder.
if(SKBUILD)
    set(program_from_library rayscope)
else()
    file(RELATIVE_PATH program_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR}/rayscope)
endif()
target_compile_definitions(api PRIVATE RAYSCOPE_PROGRAM_FROM_LIBRARY="${program_from_library}")

# The shared library exports only what include/rayscope declares.
file(CONFIGURE OUTPUT library.cpp CONTENT "")
add_library(library SHARED ${CMAKE_CURRENT_BINARY_DIR}/library.cpp)
target_link_libraries(library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,api>)
target_include_directories(library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(library INTERFACE cxx_std_20)
set_target_properties(library PROPERTIES OUTPUT_NAME rayscope EXPORT_NAME rayscope VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} EXCLUDE_FROM_ALL $<BOOL:${SKBUILD}>)
