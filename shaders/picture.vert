#version 330 core

out vec2 place;

// One triangle that covers the window. The picture's rows run from the top.
void main() {
    place = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0);
}
