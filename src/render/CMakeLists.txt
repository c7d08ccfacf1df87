rayscope_module(render PUBLIC scene accel compute)
rayscope_embed(render embedded_kernels ${PROJECT_SOURCE_DIR}/kernels *.h *.cl)

set(weights ${PROJECT_SOURCE_DIR}/assets/denoiser.bin)
set_source_files_properties(network_weights.cpp PROPERTIES COMPILE_DEFINITIONS RAYSCOPE_WEIGHTS="${weights}"
                            OBJECT_DEPENDS ${weights} SKIP_UNITY_BUILD_INCLUSION ON)
