add_executable(render_clips render_clips.cpp)
target_link_libraries(render_clips PRIVATE import render)
rayscope_warnings(render_clips)
