__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void reduction(__global const float4* restrict values, __global float* restrict sums) {
  __local float partial[256];
  const uint thread = get_local_id(0);
  const uint first = get_group_id(0) * 1024 + thread;
  const float4 v = values[first] + values[first + 256] + values[first + 512] + values[first + 768];
  partial[thread] = v.x + v.y + v.z + v.w;
  for (uint gap = 128; gap > 0; gap >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < gap) partial[thread] += partial[thread + gap];
  }
  if (thread == 0) sums[get_group_id(0)] = partial[0];
}
