#include "viewer/present/opengl.hpp"

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {
const TextFiles& embedded_shaders();
}

namespace rayscope::viewer {
namespace {

void attach_shader(GLuint program, GLenum type, const std::string& name) {
    const GLuint shader = glCreateShader(type);
    const char* text = embedded_shaders().at(name).c_str();
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint build_program() {
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, "picture.vert");
    attach_shader(program, GL_FRAGMENT_SHADER, "picture.frag");
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return program;
    std::array<char, 4096> log{};
    glGetProgramInfoLog(program, log.size(), nullptr, log.data());
    throw Error("cannot build the OpenGL shaders: {}", log.data());
}

}  // namespace

Texture::Texture() {
    glGenTextures(1, &name_);
    bind();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

Texture::~Texture() {
    glDeleteTextures(1, &name_);
}

void Texture::bind() const {
    glBindTexture(GL_TEXTURE_2D, name_);
}

void Texture::allocate(ivec2 size, const void* pixels) {
    bind();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.x, size.y, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

ByteImage Texture::read() const {
    bind();
    ivec2 size{0};
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &size.x);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &size.y);
    ByteImage image(size.x, size.y);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
    return image;
}

Fence::~Fence() {
    glDeleteSync(sync_);
}

void Fence::insert() {
    glDeleteSync(sync_);
    sync_ = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

bool Fence::has_passed() const {
    return !sync_ || glClientWaitSync(sync_, GL_SYNC_FLUSH_COMMANDS_BIT, 0) != GL_TIMEOUT_EXPIRED;
}

Screen::Screen() : program_(build_program()) {
    glGenVertexArrays(1, &vertex_array_);
    glGenQueries(timers_.size(), timers_.data());

    // Mesa's software driver compiles shaders at the first draw. Drawing once now keeps that delay from the first
    // picture.
    Texture blank;
    blank.allocate({3, 3});
    draw_picture(blank, {3, 3});
    glFlush();
}

Screen::~Screen() {
    glDeleteQueries(timers_.size(), timers_.data());
    glDeleteVertexArrays(1, &vertex_array_);
    glDeleteProgram(program_);
}

void Screen::begin_drawing(ivec2 size, const Region& area) {
    const GLuint timer = timers_[draw_count_ % timers_.size()];
    GLint is_ready = GL_FALSE;
    if (draw_count_++ >= timers_.size()) glGetQueryObjectiv(timer, GL_QUERY_RESULT_AVAILABLE, &is_ready);
    if (is_ready) {
        GLuint64 nanoseconds = 0;
        glGetQueryObjectui64v(timer, GL_QUERY_RESULT, &nanoseconds);
        draw_ms_ = 1e-6 * static_cast<double>(nanoseconds);
    }
    glBeginQuery(GL_TIME_ELAPSED, timer);

    size_ = size;
    glViewport(area.origin.x, size.y - area.origin.y - area.size.y, area.size.x, area.size.y);
    glClearColor(0.11f, 0.12f, 0.14f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

void Screen::draw_picture(const Texture& picture, ivec2 size) {
    glUseProgram(program_);
    glUniform2f(glGetUniformLocation(program_, "size"), size.x, size.y);
    glBindVertexArray(vertex_array_);
    picture.bind();
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Screen::end_drawing() {
    glEndQuery(GL_TIME_ELAPSED);
}

ByteImage Screen::read() const {
    ByteImage upside_down(size_.x, size_.y), image(size_.x, size_.y);
    glReadPixels(0, 0, size_.x, size_.y, GL_RGBA, GL_UNSIGNED_BYTE, upside_down.pixels.data());
    for (int y = 0; y < size_.y; ++y) {
        for (int x = 0; x < size_.x; ++x) image.at(x, y) = {glm::u8vec3(upside_down.at(x, size_.y - 1 - y)), 255};
    }
    return image;
}

}  // namespace rayscope::viewer
