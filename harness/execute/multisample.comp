#version 430
// Copies between the samples of an image and the layers of a plain one.
layout(local_size_x = 8, local_size_y = 8) in;
layout(FORMAT, binding = 0) uniform IMAGE image;
layout(FORMAT, binding = 1) uniform PLANES planes;

void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(at, imageSize(planes)))) return;
  PLACE place = PLACE(ivec3(at.xy, at.z / SAMPLES));
#if INTO_IMAGE
  imageStore(image, place, at.z % SAMPLES, imageLoad(planes, at));
#else
  imageStore(planes, at, imageLoad(image, place, at.z % SAMPLES));
#endif
}
