#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Counts { uint counts[]; };

void main() { counts[gl_GlobalInvocationID.x] += 1u; }
