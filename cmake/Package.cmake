set(CPACK_GENERATOR DEB)
# Debian requires an address. The project has none, so the default is in the domain that is reserved for examples.
set(CPACK_PACKAGE_CONTACT "The rayscope authors <rayscope@example.org>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_NAME rayscope)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "real-time OpenCL path tracer")
set(CPACK_PACKAGE_DESCRIPTION "It renders glTF, OBJ and other models on any OpenCL device, shows where each
frame's time goes, and settles by experiment which way of feeding or scheduling
a kernel is faster.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
# Every OpenCL driver provides opencl-icd. PoCL comes first, since it runs on any machine.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, ffmpeg")
if(RAYSCOPE_VIEWER)
    # These are opened at run time, so dpkg-shlibdeps does not see them.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libgl1)
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libvulkan1")
else()
    set(CPACK_PACKAGE_NAME rayscope-headless)
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS rayscope)
endif()

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(CONFIGURE OUTPUT changelog CONTENT "${CPACK_PACKAGE_NAME} (${PROJECT_VERSION}) unstable; urgency=medium

  * The project's git history lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")
execute_process(COMMAND gzip -9nf changelog WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
set(package_documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/${CPACK_PACKAGE_NAME})
install(FILES ${PROJECT_BINARY_DIR}/changelog.gz DESTINATION ${package_documents})
install(FILES LICENSE DESTINATION ${package_documents} RENAME copyright)

include(CPack)
