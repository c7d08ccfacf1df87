find_package(TBB REQUIRED)
rayscope_tests(accel accel render import TBB::tbb)
