find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(TBB REQUIRED)

rayscope_module(core PUBLIC fmt::fmt glm::glm PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
target_include_directories(core PUBLIC ${PROJECT_SOURCE_DIR}/include)
