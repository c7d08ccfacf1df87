// Preloaded, this gives a program what GLX says under Wayland, where windows use EGL.

extern "C" void* glXGetCurrentContext() {  // NOLINT(readability-identifier-naming)
    return nullptr;
}
