__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void matrix(__global const float* restrict a, __global const float* restrict b,
            __global float* restrict c, uint side) {
  __local float a_tile[16][16];
  __local float b_tile[16][16];
  const uint2 here = (uint2)(get_local_id(0), get_local_id(1));
  const uint2 at = (uint2)(get_global_id(0), get_global_id(1));
  float sum = 0;
  for (uint start = 0; start < side; start += 16) {
    a_tile[here.y][here.x] = a[at.y * side + start + here.x];
    b_tile[here.y][here.x] = b[(start + here.y) * side + at.x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; ++k) sum += a_tile[here.y][k] * b_tile[k][here.x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[at.y * side + at.x] = sum;
}
