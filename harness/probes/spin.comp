#version 430
// A chain of dependent steps: work whose length is known.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Counts { uint counts[]; };
layout(std430, binding = 1) buffer State { uint state[]; };
uniform uint steps;

void main() {
  uint i = gl_GlobalInvocationID.x;
  uint value = state[i];
  uint count = 0u;
  // The count hangs on the chain, which is never 0, so no compiler can work it out.
  for (uint step = 0u; step < steps; ++step) {
    value = (value * value + (value >> 7)) | 1u;
    count += min(value, 1u);
  }
  state[i] = value;
  counts[i] = count;
}
