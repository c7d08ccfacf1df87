include(CMakePackageConfigHelpers)
set(assets ${PROJECT_SOURCE_DIR}/assets)

add_custom_command(
    OUTPUT rayscope.1.gz
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/write_manual $<TARGET_FILE:rayscope> ${assets}/manual.in rayscope.1.gz
    DEPENDS rayscope cmake/write_manual ${assets}/manual.in
    VERBATIM)
add_custom_target(manual ALL DEPENDS rayscope.1.gz)

install(TARGETS rayscope)
install(TARGETS library EXPORT rayscope)
install(DIRECTORY include/rayscope TYPE INCLUDE)
install(EXPORT rayscope NAMESPACE rayscope:: FILE rayscope-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rayscope)
write_basic_package_version_file(rayscope-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rayscope-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rayscope)
install(DIRECTORY examples TYPE DOC)
install(PROGRAMS scripts/rayscope-slurm TYPE BIN)
install(FILES ${PROJECT_BINARY_DIR}/rayscope.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${assets}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME rayscope)
install(DIRECTORY scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/rayscope)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)

# The libraries of which code is compiled into the program, by their Debian packages. Each has its notice in the
# system's own words.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/compiled_in.txt compiled_in)
if(RAYSCOPE_VIEWER)
    install(FILES ${assets}/rayscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES ${assets}/rayscope.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
    list(APPEND compiled_in libimgui-dev python3-glad fonts-roboto-unhinted)
endif()
foreach(package IN LISTS compiled_in)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${package} OPTIONAL)
endforeach()
