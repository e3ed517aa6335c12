// Multiply-adds for chains.glsl. Which shape runs at full rate differs between vendors and types.
// With the values that the workloads give m and z, each stays finite and is moving at its end.

uniform float m;
uniform float z;

#if SHAPE == 0
#define STEP(v) v = MAD(v, LANE(m), LANE(z));
#elif SHAPE == 1
#define STEP(v) v = MAD(v, v, LANE(z));
#elif SHAPE == 2
#define STEP(v) v = MAD(v, v, v);
#else
#error SHAPE must be 0, 1 or 2
#endif
#define ROUND(a, b) STEP(a) STEP(b)

// Between -0.75 and -0.25, and exact in every float type.
float start_value(uint key) { return float(256u + key) * (-1.0 / 1024.0); }
