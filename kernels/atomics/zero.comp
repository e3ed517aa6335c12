#version 430
// Zeroes the counters. A clear would do too, but OpenGL's costs a third as much as the additions.
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly restrict buffer Counters { uint counters[]; };

void main() { counters[gl_GlobalInvocationID.x] = 0u; }
