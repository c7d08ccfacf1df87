find_package(nlohmann_json REQUIRED)
rayscope_tests(app image nlohmann_json::nlohmann_json)
rayscope_tests_run_program(app)
