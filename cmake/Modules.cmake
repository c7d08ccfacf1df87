function(rayscope_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                             $<$<BOOL:${RAYSCOPE_WERROR}>:-Werror>)
endfunction()

# rayscope_module(NAME [PUBLIC libraries...] [PRIVATE libraries...])
#
# Makes the current folder the library NAME. Its headers are reached through a folder that holds a link to this
# module alone, so "NAME/file.hpp" compiles only in targets that depend on NAME.
function(rayscope_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    set(headers ${PROJECT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${headers})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${headers})
    target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    rayscope_warnings(${name})
endfunction()
