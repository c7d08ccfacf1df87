rayscope_module(api PUBLIC import export job)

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
