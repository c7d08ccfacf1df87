// Preloaded, this makes each frame of the window last long enough for a test to press a key within it.

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <dlfcn.h>

#include <chrono>
#include <thread>

void glfwSwapBuffers(GLFWwindow* window) {
    reinterpret_cast<decltype(&glfwSwapBuffers)>(dlsym(RTLD_NEXT, "glfwSwapBuffers"))(window);
    std::this_thread::sleep_for(std::chrono::seconds(1));
}
