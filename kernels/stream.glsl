// The frame of the streaming workloads. Only 16-byte accesses fill the memory bus, so each buffer
// is declared twice, as floats and as vec4s, and the floats serve the last n % 4 elements.
//
// The includer defines do_vector(uint) and do_scalar(uint).

layout(local_size_x = GROUP) in;
uniform uint n;

void main() {
  uint first = gl_WorkGroupID.x * uint(GROUP * ITEMS) + gl_LocalInvocationID.x;
  UNROLL for (int item = 0; item < ITEMS; ++item) {
    uint i = first + uint(item * GROUP);
    if (i < n / 4u) do_vector(i);
  }
  if (first < n % 4u) do_scalar(n - 1u - first);
}
