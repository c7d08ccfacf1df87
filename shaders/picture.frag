#version 330 core

uniform sampler2D picture;
uniform vec2 size;
in vec2 place;
out vec4 color;

// The picture is already sRGB. A chequerboard shows where it is transparent.
void main() {
    vec4 pixel = texture(picture, min(place * size, size - 0.5) / textureSize(picture, 0));
    ivec2 square = ivec2(gl_FragCoord.xy) / 12;
    float backdrop = ((square.x ^ square.y) & 1) == 0 ? 0.35 : 0.45;
    color = vec4(mix(vec3(backdrop), pixel.rgb, pixel.a), 1.0);
}
