__kernel void saxpy(__global const float4* restrict x, __global float4* restrict y, float a, uint n) {
  const uint i = get_global_id(0);
  if (i < n / 4) y[i] = a * x[i] + y[i];
}
