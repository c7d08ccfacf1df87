rayscope_module(scene PUBLIC image)
