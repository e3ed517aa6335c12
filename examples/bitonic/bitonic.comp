#version 430
// One step of a bitonic sort: each thread puts in order two keys that lie `gap` apart.
layout(local_size_x = GROUP) in;

layout(std430, binding = 0) buffer Keys { uint keys[]; };

uniform uint run;  // The length of the runs being merged; they rise and fall by turns.
uniform uint gap;

void main() {
  uint pair = gl_GlobalInvocationID.x;
  uint low = 2u * pair - (pair & (gap - 1u));
  if (low + gap >= uint(keys.length())) return;
  uint a = keys[low];
  uint b = keys[low + gap];
  if ((a > b) == ((low & run) == 0u)) {
    keys[low] = b;
    keys[low + gap] = a;
  }
}
