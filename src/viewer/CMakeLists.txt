find_package(glfw3 3.3 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS GLX)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
# The system's copy comes first, since a Python environment on the PATH may hold glad 1.
find_program(GLAD glad HINTS /usr/bin REQUIRED)
find_file(RAYSCOPE_FONT Roboto-Regular.ttf PATHS /usr/share/fonts/truetype/roboto/unhinted/RobotoTTF
          DOC "The TrueType font that is embedded for the overlay" REQUIRED)

# glad's Vulkan loader opens libvulkan at run time, so the program starts without it.
set(glad_folder ${CMAKE_CURRENT_BINARY_DIR}/glad)
set(glad_files src/gl.c src/vulkan.c include/glad/gl.h include/glad/vulkan.h)
list(TRANSFORM glad_files PREPEND ${glad_folder}/)
add_custom_command(
    OUTPUT ${glad_files}
    COMMAND ${GLAD} --quiet --reproducible --api gl:core=3.3,vulkan=1.1 --out-path ${glad_folder}
            --extensions GL_EXT_memory_object,GL_EXT_memory_object_fd,VK_KHR_external_memory_fd c --loader
    VERBATIM)
add_library(glad STATIC ${glad_files})
target_include_directories(glad SYSTEM PUBLIC ${glad_folder}/include)
target_link_libraries(glad PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(glad PROPERTIES UNITY_BUILD OFF)

rayscope_module(viewer PUBLIC tuning export PRIVATE job glad PkgConfig::imgui glfw OpenGL::GLX nlohmann_json::nlohmann_json)
target_compile_definitions(viewer PRIVATE GLFW_INCLUDE_NONE RAYSCOPE_FONT="${RAYSCOPE_FONT}")
rayscope_embed(viewer embedded_shaders ${PROJECT_SOURCE_DIR}/shaders *.vert *.frag)
