rayscope_module(accel PUBLIC core)
target_include_directories(accel PUBLIC ${PROJECT_SOURCE_DIR}/kernels)
