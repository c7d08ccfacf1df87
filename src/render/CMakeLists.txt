rayscope_module(render PUBLIC scene accel compute)
rayscope_embed(render embedded_kernels ${PROJECT_SOURCE_DIR}/kernels *.h *.cl)
