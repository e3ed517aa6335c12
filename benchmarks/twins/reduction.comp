#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly restrict buffer Values { vec4 values[]; };
layout(std430, binding = 1) writeonly restrict buffer Sums { float sums[]; };
shared float partial[256];

void main() {
  uint thread = gl_LocalInvocationID.x;
  uint first = gl_WorkGroupID.x * 1024u + thread;
  vec4 v = values[first] + values[first + 256u] + values[first + 512u] + values[first + 768u];
  partial[thread] = v.x + v.y + v.z + v.w;
  for (uint gap = 128u; gap > 0u; gap >>= 1) {
    barrier();
    if (thread < gap) partial[thread] += partial[thread + gap];
  }
  if (thread == 0u) sums[gl_WorkGroupID.x] = partial[0];
}
