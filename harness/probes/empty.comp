#version 430
// Does nothing, so that a dispatch of it costs only what any dispatch does.
layout(local_size_x = 1) in;
void main() {}
