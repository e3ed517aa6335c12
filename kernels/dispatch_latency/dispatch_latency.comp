#version 430
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Count { uint count; };

void main() { count += 1u; }
