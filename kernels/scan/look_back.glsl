// How a tile learns the sum of all before it, in the same pass. Each tile posts its own sum, and
// later its prefix. No API promises that an earlier group ever runs while a later one waits, so a
// group that has asked TRIES times sums the late tile itself.

#if WINDOW > GROUP
#error WINDOW threads of the group look back at once
#endif

// Two words a tile. Each has the state above half of the value, so they need no order between them.
layout(std430, binding = 4) coherent volatile restrict buffer Posts { uvec2 posts[]; };

const uint nothing = 0u;
const uint own_sum = 1u;
const uint prefix = 2u;

// Places in the window, counted back from its nearest tile.
shared uint first_prefix;
shared uint first_late;
shared uint carried;

void post(uint tile, uint state, uint value) {
  posts[uint(SPACING) * tile] = state << 16 | uvec2(value & 0xFFFFu, value >> 16);
}

// The state and the value.
uvec2 ask(uint tile, int tries) {
  for (int i = 0; i < tries; ++i) {
    uvec2 words = posts[uint(SPACING) * tile];
    uvec2 states = words >> 16;
    if (states.x == states.y && states.x != nothing) return uvec2(states.x, words.y << 16 | (words.x & 0xFFFFu));
  }
  return uvec2(nothing, 0u);
}

// For one thread, with a barrier between it and sum_before.
void prepare_look_back() {
  first_prefix = first_late = uint(WINDOW);
  carried = 0u;
}

// For the whole group.
uint sum_before(uint tile) {
  uint thread = gl_LocalInvocationID.x;
  int tries = TRIES;
  uint remaining = tile;
  while (remaining != 0u) {
    uvec2 found = uvec2(prefix, 0u);
    if (thread < uint(WINDOW)) {
      if (thread < remaining) found = ask(remaining - 1u - thread, tries);
      if (found.x == prefix) atomicMin(first_prefix, thread);
      if (found.x == nothing) atomicMin(first_late, thread);
    }
    barrier();
    uint late = first_late;
    bool done = first_prefix < late;
    uint share = thread < min(first_prefix + 1u, late) ? found.y : 0u;
    remaining = done ? 0u : remaining - late;
    if (!done && late < uint(WINDOW)) {
      // An earlier tile is whole. Unrolled, this would take as many registers again as the scan.
      uint end = remaining * tile_vectors;
      --remaining;
      for (uint vector = place(remaining, 0); vector < min(end, n); vector += uint(GROUP)) {
        uvec4 v = x4[vector];
        share += v.x + v.y + v.z + v.w;
      }
      // The tiles before it have had as long.
      tries = min(tries, 1);
    }
    if (share != 0u) atomicAdd(carried, share);
    barrier();
    if (remaining == 0u) break;
    if (thread == 0u) first_prefix = first_late = uint(WINDOW);
    barrier();
  }
  return carried;
}
