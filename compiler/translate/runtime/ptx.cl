// For NVIDIA's compiler, whose native_ functions spend three more instructions on denormals than
// its GLSL does, whatever the build options say.
#define PTX_FUNCTION(name) \
  static inline float ptx_##name(float x) { float y; asm(#name ".approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x)); return y; }
PTX_FUNCTION(rcp)
PTX_FUNCTION(sqrt)
PTX_FUNCTION(rsqrt)
PTX_FUNCTION(ex2)
PTX_FUNCTION(lg2)
#define native_sqrt(x) ptx_sqrt(x)
#define native_rsqrt(x) ptx_rsqrt(x)
#define native_exp2(x) ptx_ex2(x)
#define native_log2(x) ptx_lg2(x)
#define native_exp(x) ptx_ex2((x) * M_LOG2E_F)
#define native_log(x) (ptx_lg2(x) * M_LN2_F)
#define native_powr(x, y) ptx_ex2(ptx_lg2(x) * (y))
#define native_divide(x, y) ((x) * ptx_rcp(y))
