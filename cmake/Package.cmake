set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the rayscope authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "real-time OpenCL path tracer")
set(CPACK_PACKAGE_DESCRIPTION "It renders glTF, OBJ and other models on any OpenCL device, shows where each
frame's time goes, and settles by experiment which way of feeding or scheduling
a kernel is faster.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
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

include(CPack)
