// GLSL images and samplers on plain buffers. OpenCL 1.2's own images cannot be read and written by
// one kernel, have no atomics and lack several formats. Everything in an Image but `texels` and
// `size` is a constant, so once these functions are inlined only one format's code is left.
// A texel is passed as four words: the bits of floats, or integers.

#define INLINE static inline __attribute__((always_inline))

enum { KIND_UINT, KIND_SINT, KIND_REAL, KIND_UNORM, KIND_SNORM };
enum { WRAP_CLAMP, WRAP_REPEAT, WRAP_MIRROR, WRAP_BORDER };

typedef struct {
  __global uchar* texels;
  int4 size;
  float4 border;
  int dimensions;  // A coordinate after these is an array's layer.
  int kind;
  int bits;  // Of the first channel; 10 and 11 mean that all share one word.
  int channels;
  int linear;
  int wrap;
} Image;

INLINE bool is_packed(Image image) { return image.bits % 8 != 0; }

INLINE bool is_inside(Image image, int3 at) {
  return (uint)at.x < (uint)image.size.x && (uint)at.y < (uint)image.size.y &&
         (uint)at.z < (uint)image.size.z;
}

INLINE __global uchar* texel_at(Image image, int3 at) {
  const ulong index = (uint)at.x + (uint)image.size.x * (ulong)(uint)(at.y + image.size.y * at.z);
  return image.texels + index * (is_packed(image) ? 4 : image.channels * image.bits / 8);
}

INLINE int channel_bits(Image image, int channel) {
  return is_packed(image) ? min(image.bits, 32 - channel * image.bits) : image.bits;
}

INLINE uint decode_channel(Image image, int channel, uint code) {
  if (channel >= image.channels) {
    return channel < 3 ? 0 : image.kind <= KIND_SINT ? 1 : as_uint(1.0f);
  }
  const int bits = channel_bits(image, channel);
  const uint mask = ~0u >> (32 - bits);
  const int signed_code = (int)(code << (32 - bits)) >> (32 - bits);
  if (bits == 32) return code;
  if (image.kind == KIND_UINT) return code & mask;
  if (image.kind == KIND_SINT) return signed_code;
  if (image.kind == KIND_UNORM) return as_uint((float)(code & mask) / mask);
  if (image.kind == KIND_SNORM) return as_uint(fmax((float)signed_code / (mask >> 1), -1.0f));
  // Floats of 10 and 11 bits are halves with no sign and a shorter mantissa.
  const ushort half_bits = bits == 16 ? code : (code & mask) << (15 - bits);
  return as_uint(vload_half(0, (const half*)&half_bits));
}

INLINE uint encode_channel(Image image, int channel, uint word) {
  if (channel >= image.channels) return 0;
  const int bits = channel_bits(image, channel);
  const uint mask = ~0u >> (32 - bits);
  const int highest = mask >> 1;
  const float value = as_float(word);
  if (bits == 32) return word;
  if (image.kind == KIND_UINT) return min(word, mask);
  if (image.kind == KIND_SINT) return clamp((int)word, -highest - 1, highest) & mask;
  if (image.kind == KIND_UNORM) return (uint)rint(fmin(fmax(value, 0.0f), 1.0f) * mask);
  if (image.kind == KIND_SNORM) {
    // Texture units store a NaN as 0.
    return isnan(value) ? 0 : (int)rint(fmin(fmax(value, -1.0f), 1.0f) * highest) & mask;
  }
  ushort half_bits;
  if (bits == 16) {
    vstore_half_rte(value, 0, (half*)&half_bits);
    return half_bits;
  }
  vstore_half_rtz(value < 0 ? 0.0f : value, 0, (half*)&half_bits);
  return (half_bits >> (15 - bits)) & mask;
}

INLINE uint4 read_codes(Image image, __global const uchar* texel) {
  if (is_packed(image)) return (uint4)(*(__global const uint*)texel) >> (uint4)(0, 1, 2, 3) * (uint)image.bits;
#define READ(T)                                                                              \
  (image.channels == 4   ? convert_uint4(*(__global const T##4*)texel)                       \
   : image.channels == 2 ? (uint4)(convert_uint2(*(__global const T##2*)texel), 0u, 0u)      \
                         : (uint4)((uint)(*(__global const T*)texel), 0u, 0u, 0u))
  return image.bits == 8 ? READ(uchar) : image.bits == 16 ? READ(ushort) : READ(uint);
#undef READ
}

INLINE uint4 read_texel(Image image, int3 at) {
  const uint4 codes = read_codes(image, texel_at(image, at));
  return (uint4)(decode_channel(image, 0, codes.x), decode_channel(image, 1, codes.y),
                 decode_channel(image, 2, codes.z), decode_channel(image, 3, codes.w));
}

INLINE uint4 image_load(Image image, int3 at) {
  if (is_inside(image, at)) return read_texel(image, at);
  return (uint4)(0, 0, 0, decode_channel(image, 3, 0));
}

INLINE void image_store(Image image, int3 at, uint4 words) {
  if (!is_inside(image, at)) return;
  __global uchar* texel = texel_at(image, at);
  const uint4 codes = (uint4)(encode_channel(image, 0, words.x), encode_channel(image, 1, words.y),
                              encode_channel(image, 2, words.z), encode_channel(image, 3, words.w));
#define WRITE(T)                                                                  \
  if (image.channels == 4) *(__global T##4*)texel = convert_##T##4(codes);        \
  if (image.channels == 2) *(__global T##2*)texel = convert_##T##2(codes.xy);     \
  if (image.channels == 1) *(__global T*)texel = (T)codes.x;
  if (is_packed(image)) {
    const uint4 placed = codes << (uint4)(0, 1, 2, 3) * (uint)image.bits;
    *(__global uint*)texel = placed.x | placed.y | placed.z | placed.w;
  } else if (image.bits == 8) {
    WRITE(uchar)
  } else if (image.bits == 16) {
    WRITE(ushort)
  } else {
    WRITE(uint)
  }
#undef WRITE
}

INLINE int wrap_axis(Image image, int axis, int at, int size) {
  if (axis >= image.dimensions || image.wrap == WRAP_CLAMP) return clamp(at, 0, size - 1);
  if (image.wrap == WRAP_BORDER) return at;
  const int period = image.wrap == WRAP_MIRROR ? 2 * size : size;
  const int within = at % period + (at % period < 0 ? period : 0);
  return within < size ? within : period - 1 - within;
}

INLINE uint4 wrapped_texel(Image image, int3 at) {
  at = (int3)(wrap_axis(image, 0, at.x, image.size.x), wrap_axis(image, 1, at.y, image.size.y),
              wrap_axis(image, 2, at.z, image.size.z));
  if (image.wrap != WRAP_BORDER || is_inside(image, at)) return read_texel(image, at);
  const uint4 border = image.kind <= KIND_SINT ? as_uint4(convert_int4(image.border)) : as_uint4(image.border);
  return (uint4)(border.x, image.channels > 1 ? border.y : 0, image.channels > 2 ? border.z : 0,
                 image.channels > 3 ? border.w : decode_channel(image, 3, 0));
}

// In texels, less `shift`; a layer is rounded instead.
INLINE float3 texel_space(Image image, float3 at, float shift) {
  const float3 scaled = at * convert_float3(image.size.xyz) - shift;
  return (float3)(scaled.x, image.dimensions > 1 ? scaled.y : rint(at.y),
                  image.dimensions > 2 ? scaled.z : rint(at.z));
}

INLINE float4 blend_row(Image image, int3 at, float weight) {
  return mix(as_float4(wrapped_texel(image, at)), as_float4(wrapped_texel(image, at + (int3)(1, 0, 0))), weight);
}

INLINE float4 blend_plane(Image image, int3 at, float2 weights) {
  const float4 first = blend_row(image, at, weights.x);
  if (image.dimensions < 2) return first;
  return mix(first, blend_row(image, at + (int3)(0, 1, 0), weights.x), weights.y);
}

INLINE uint4 image_sample(Image image, float3 at, int3 offset) {
  const float3 position = texel_space(image, at, image.linear ? 0.5f : 0.0f);
  const int3 corner = convert_int3(floor(position)) + offset;
  if (!image.linear) return wrapped_texel(image, corner);
  const float3 weights = position - floor(position);
  const float4 first = blend_plane(image, corner, weights.xy);
  if (image.dimensions < 3) return as_uint4(first);
  return as_uint4(mix(first, blend_plane(image, corner + (int3)(0, 0, 1), weights.xy), weights.z));
}

INLINE uint gather_one(Image image, int3 at, uint channel) {
  const uint4 texel = wrapped_texel(image, at);
  return channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w;
}

INLINE uint4 image_gather(Image image, float3 at, int3 offset, uint channel) {
  const int3 corner = convert_int3(floor(texel_space(image, at, 0.5f))) + offset;
  return (uint4)(gather_one(image, corner + (int3)(0, 1, 0), channel), gather_one(image, corner + (int3)(1, 1, 0), channel),
                 gather_one(image, corner + (int3)(1, 0, 0), channel), gather_one(image, corner, channel));
}
