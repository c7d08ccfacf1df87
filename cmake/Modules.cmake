function(rayscope_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                             $<$<BOOL:${RAYSCOPE_WERROR}>:-Werror>)
endfunction()

# The current folder's headers are reached through a folder that holds a link to it alone, so "NAME/file.hpp" compiles
# only in targets that depend on TARGET.
function(rayscope_headers target name)
    set(headers ${PROJECT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${headers})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${headers})
endfunction()

# rayscope_module(NAME [PUBLIC libraries...] [PRIVATE libraries...])
#
# Makes the current folder the library NAME.
function(rayscope_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(${name} STATIC ${sources})
    rayscope_headers(${name} ${name})
    target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    # The modules also go into shared libraries, which export only the public API.
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
    rayscope_warnings(${name})
endfunction()
