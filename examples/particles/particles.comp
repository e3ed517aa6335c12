#version 430
// Moves sparks under gravity, bounces them off the floor, and lists those that are still alight.
layout(local_size_x = 128) in;

struct Particle {
  vec3 position;
  float life;
  vec3 velocity;
  uint bounces;
};

layout(std430, binding = 0) buffer Particles { Particle particles[]; };
layout(std430, binding = 1) writeonly buffer Alive { uint alive[]; };
layout(binding = 0, offset = 0) uniform atomic_uint alive_count;

uniform uint count;
uniform float dt;
uniform float floor_height;
uniform vec3 gravity = vec3(0.0, -9.8, 0.0);
uniform float restitution = 0.5;

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= count) return;
  Particle p = particles[i];
  if (p.position.y < floor_height) {
    p.velocity.y = abs(p.velocity.y) * restitution;
    p.bounces += 1u;
  }
  p.velocity += gravity * dt;
  p.position += p.velocity * dt;
  p.life -= dt;
  particles[i] = p;
  if (p.life > 0.0) alive[atomicCounterIncrement(alive_count)] = i;
}
