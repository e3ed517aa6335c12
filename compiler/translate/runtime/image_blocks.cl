// One texel, number `index` of 16, from a block of BC1 to BC5.

INLINE float4 unpack_565(uint code) {
  return (float4)(convert_float3((uint3)(code >> 11, code >> 5, code) & (uint3)(31, 63, 31)) /
                      (float3)(31.0f, 63.0f, 31.0f),
                  1.0f);
}

// Only BC1 has the mode of three colours and a hole.
INLINE float4 block_colour(uint2 block, uint index, bool may_have_holes) {
  const uint first = block.x & 0xFFFF, second = block.x >> 16;
  const uint choice = (block.y >> (2 * index)) & 3;
  const bool three = may_have_holes && first <= second;
  if (three && choice == 3) return (float4)(0.0f);
  const float weight = choice < 2 ? (float)choice : three ? 0.5f : (choice - 1) / 3.0f;
  return mix(unpack_565(first), unpack_565(second), weight);
}

INLINE float block_channel(uint2 block, uint index, bool is_signed) {
  const int first = is_signed ? (int)(char)block.x : (int)(block.x & 255);
  const int second = is_signed ? (int)(char)(block.x >> 8) : (int)((block.x >> 8) & 255);
  const uint choice = (uint)(upsample(block.y, block.x) >> (16 + 3 * index)) & 7;
  const float lowest = is_signed ? -1.0f : 0.0f;
  if (first <= second && choice >= 6) return choice == 7 ? 1.0f : lowest;
  const float weight = choice < 2 ? (float)choice : (choice - 1) / (first > second ? 7.0f : 5.0f);
  const float2 ends = fmax((float2)(first, second) / (is_signed ? 127.0f : 255.0f), lowest);
  return mix(ends.x, ends.y, weight);
}

INLINE float4 block_texel(Image image, __global const uint2* block, uint index) {
  if (image.blocks == 1) {
    const float4 colour = block_colour(block[0], index, true);
    return (float4)(colour.xyz, image.channels == 4 ? colour.w : 1.0f);
  }
  if (image.blocks == 2) {
    const uint alpha = (uint)(upsample(block[0].y, block[0].x) >> (4 * index)) & 15;
    return (float4)(block_colour(block[1], index, false).xyz, alpha / 15.0f);
  }
  const bool is_signed = image.kind == KIND_SNORM;
  const float first = block_channel(block[0], index, is_signed);
  if (image.blocks == 3) return (float4)(block_colour(block[1], index, false).xyz, first);
  return (float4)(first, image.blocks == 5 ? block_channel(block[1], index, is_signed) : 0.0f, 0.0f,
                  1.0f);
}
