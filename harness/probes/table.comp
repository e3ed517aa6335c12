#version 450
layout(local_size_x = 64) in;
layout(std430, set = 0, binding = 0) buffer Found { uint found[]; };

#if PUSHED
layout(push_constant) uniform Table { uint table[32]; };
#else
layout(std140, set = 0, binding = 1) uniform Table { uint table[32]; };
#endif

void main() {
  uint index = VARYING == 1 ? gl_GlobalInvocationID.x : gl_WorkGroupID.x;
  found[gl_GlobalInvocationID.x] = table[index % 32u];
}
