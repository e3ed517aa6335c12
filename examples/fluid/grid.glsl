// A square grid of cells that wraps round at its edges.
layout(local_size_x = 16, local_size_y = 8) in;

uniform int side;

int cell(ivec2 at) {
  ivec2 wrapped = (at + side) % side;
  return wrapped.y * side + wrapped.x;
}

ivec2 here() { return ivec2(gl_GlobalInvocationID.xy); }
bool outside() { return any(greaterThanEqual(here(), ivec2(side))); }
int beside(int x, int y) { return cell(here() + ivec2(x, y)); }
