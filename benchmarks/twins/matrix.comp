#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) readonly restrict buffer A { float a[]; };
layout(std430, binding = 1) readonly restrict buffer B { float b[]; };
layout(std430, binding = 2) writeonly restrict buffer C { float c[]; };
uniform uint side;
shared float a_tile[16][16];
shared float b_tile[16][16];

void main() {
  uvec2 here = gl_LocalInvocationID.xy;
  uvec2 at = gl_GlobalInvocationID.xy;
  float sum = 0.0;
  for (uint start = 0u; start < side; start += 16u) {
    a_tile[here.y][here.x] = a[at.y * side + start + here.x];
    b_tile[here.y][here.x] = b[(start + here.y) * side + at.x];
    barrier();
    for (uint k = 0u; k < 16u; ++k) sum += a_tile[here.y][k] * b_tile[k][here.x];
    barrier();
  }
  c[at.y * side + at.x] = sum;
}
