#version 430
layout(local_size_x = 64) in;

struct Record {
  float a, b, angle, power;
  float quotient, root, sine, exponential;
  float halved, fused;
};

layout(std430, binding = 0) buffer Sums { Record sums[]; };
uniform float smallest_normal;
uniform float half_of_one;
uniform float above_one;
uniform float its_square;

void main() {
  Record r = sums[gl_GlobalInvocationID.x];
  // `precise` keeps the arguments as they are stored, rather than fused into what follows.
  precise float a = r.a * 100.0 + 0.01;
  precise float b = r.b * 100.0 + 0.01;
  precise float angle = (r.angle - 0.5) * 6.28;
  precise float power = (r.power - 0.5) * 20.0;
  sums[gl_GlobalInvocationID.x] = Record(a, b, angle, power, a / b, sqrt(a), sin(angle), exp(power),
                                         smallest_normal * half_of_one,
                                         fma(above_one, above_one, -its_square));
}
