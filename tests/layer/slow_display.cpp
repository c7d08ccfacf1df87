// Preloaded, this makes each frame of the window last long enough for a test to press a key within it.

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <chrono>
#include <thread>

#include "preload.hpp"

void glfwSwapBuffers(GLFWwindow* window) {
    REAL(glfwSwapBuffers)(window);
    std::this_thread::sleep_for(std::chrono::seconds(1));
}
