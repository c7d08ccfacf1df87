rayscope_module(measure PUBLIC render)
