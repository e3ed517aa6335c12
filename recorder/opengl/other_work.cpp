// These are not recorded, but a barrier may be for one.

#include "recorder/opengl/frame.hpp"
#include "recorder/opengl/lookup.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NOTE(work, result, name, parameters, arguments)                             \
  extern "C" result name parameters {                                               \
    cc::recorder::frame_recorder().note_other_work(cc::recording::OtherWork::work); \
    return REAL(name) arguments;                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

NOTE(draw, void, glDrawArrays, (GLenum a, GLint b, GLsizei c), (a, b, c))
NOTE(draw, void, glDrawArraysIndirect, (GLenum a, const void* b), (a, b))
NOTE(draw, void, glDrawArraysInstanced, (GLenum a, GLint b, GLsizei c, GLsizei d), (a, b, c, d))
NOTE(draw, void, glDrawArraysInstancedBaseInstance,
     (GLenum a, GLint b, GLsizei c, GLsizei d, GLuint e), (a, b, c, d, e))
NOTE(draw, void, glDrawElements, (GLenum a, GLsizei b, GLenum c, const void* d), (a, b, c, d))
NOTE(draw, void, glDrawElementsBaseVertex, (GLenum a, GLsizei b, GLenum c, const void* d, GLint e),
     (a, b, c, d, e))
NOTE(draw, void, glDrawElementsIndirect, (GLenum a, GLenum b, const void* c), (a, b, c))
NOTE(draw, void, glDrawElementsInstanced, (GLenum a, GLsizei b, GLenum c, const void* d, GLsizei e),
     (a, b, c, d, e))
NOTE(draw, void, glDrawElementsInstancedBaseInstance,
     (GLenum a, GLsizei b, GLenum c, const void* d, GLsizei e, GLuint f), (a, b, c, d, e, f))
NOTE(draw, void, glDrawElementsInstancedBaseVertex,
     (GLenum a, GLsizei b, GLenum c, const void* d, GLsizei e, GLint f), (a, b, c, d, e, f))
NOTE(draw, void, glDrawElementsInstancedBaseVertexBaseInstance,
     (GLenum a, GLsizei b, GLenum c, const void* d, GLsizei e, GLint f, GLuint g),
     (a, b, c, d, e, f, g))
NOTE(draw, void, glDrawRangeElements,
     (GLenum a, GLuint b, GLuint c, GLsizei d, GLenum e, const void* f), (a, b, c, d, e, f))
NOTE(draw, void, glDrawRangeElementsBaseVertex,
     (GLenum a, GLuint b, GLuint c, GLsizei d, GLenum e, const void* f, GLint g),
     (a, b, c, d, e, f, g))
NOTE(draw, void, glMultiDrawArrays, (GLenum a, const GLint* b, const GLsizei* c, GLsizei d),
     (a, b, c, d))
NOTE(draw, void, glMultiDrawArraysIndirect, (GLenum a, const void* b, GLsizei c, GLsizei d),
     (a, b, c, d))
NOTE(draw, void, glMultiDrawArraysIndirectCount,
     (GLenum a, const void* b, GLintptr c, GLsizei d, GLsizei e), (a, b, c, d, e))
NOTE(draw, void, glMultiDrawElements,
     (GLenum a, const GLsizei* b, GLenum c, const void* const* d, GLsizei e), (a, b, c, d, e))
NOTE(draw, void, glMultiDrawElementsBaseVertex,
     (GLenum a, const GLsizei* b, GLenum c, const void* const* d, GLsizei e, const GLint* f),
     (a, b, c, d, e, f))
NOTE(draw, void, glMultiDrawElementsIndirect,
     (GLenum a, GLenum b, const void* c, GLsizei d, GLsizei e), (a, b, c, d, e))
NOTE(draw, void, glMultiDrawElementsIndirectCount,
     (GLenum a, GLenum b, const void* c, GLintptr d, GLsizei e, GLsizei f), (a, b, c, d, e, f))
NOTE(draw, void, glClear, (GLbitfield a), (a))
NOTE(draw, void, glBlitFramebuffer,
     (GLint a, GLint b, GLint c, GLint d, GLint e, GLint f, GLint g, GLint h, GLbitfield i,
      GLenum j),
     (a, b, c, d, e, f, g, h, i, j))
NOTE(draw, void, glBlitNamedFramebuffer,
     (GLuint a, GLuint b, GLint c, GLint d, GLint e, GLint f, GLint g, GLint h, GLint i, GLint j,
      GLbitfield k, GLenum l),
     (a, b, c, d, e, f, g, h, i, j, k, l))

NOTE(transfer, void, glBufferData, (GLenum a, GLsizeiptr b, const void* c, GLenum d), (a, b, c, d))
NOTE(transfer, void, glNamedBufferData, (GLuint a, GLsizeiptr b, const void* c, GLenum d),
     (a, b, c, d))
NOTE(transfer, void, glBufferSubData, (GLenum a, GLintptr b, GLsizeiptr c, const void* d),
     (a, b, c, d))
NOTE(transfer, void, glNamedBufferSubData, (GLuint a, GLintptr b, GLsizeiptr c, const void* d),
     (a, b, c, d))
NOTE(transfer, void, glGetBufferSubData, (GLenum a, GLintptr b, GLsizeiptr c, void* d),
     (a, b, c, d))
NOTE(transfer, void, glGetNamedBufferSubData, (GLuint a, GLintptr b, GLsizeiptr c, void* d),
     (a, b, c, d))
NOTE(transfer, void*, glMapBuffer, (GLenum a, GLenum b), (a, b))
NOTE(transfer, void*, glMapNamedBuffer, (GLuint a, GLenum b), (a, b))
NOTE(transfer, void*, glMapBufferRange, (GLenum a, GLintptr b, GLsizeiptr c, GLbitfield d),
     (a, b, c, d))
NOTE(transfer, void*, glMapNamedBufferRange, (GLuint a, GLintptr b, GLsizeiptr c, GLbitfield d),
     (a, b, c, d))
NOTE(transfer, GLsync, glFenceSync, (GLenum a, GLbitfield b), (a, b))
NOTE(transfer, void, glTexImage2D,
     (GLenum a, GLint b, GLint c, GLsizei d, GLsizei e, GLint f, GLenum g, GLenum h, const void* i),
     (a, b, c, d, e, f, g, h, i))
NOTE(transfer, void, glTexImage3D,
     (GLenum a, GLint b, GLint c, GLsizei d, GLsizei e, GLsizei f, GLint g, GLenum h, GLenum i,
      const void* j),
     (a, b, c, d, e, f, g, h, i, j))
NOTE(transfer, void, glTexSubImage1D,
     (GLenum a, GLint b, GLint c, GLsizei d, GLenum e, GLenum f, const void* g),
     (a, b, c, d, e, f, g))
NOTE(transfer, void, glTexSubImage2D,
     (GLenum a, GLint b, GLint c, GLint d, GLsizei e, GLsizei f, GLenum g, GLenum h, const void* i),
     (a, b, c, d, e, f, g, h, i))
NOTE(transfer, void, glTexSubImage3D,
     (GLenum a, GLint b, GLint c, GLint d, GLint e, GLsizei f, GLsizei g, GLsizei h, GLenum i,
      GLenum j, const void* k),
     (a, b, c, d, e, f, g, h, i, j, k))
NOTE(transfer, void, glTextureSubImage1D,
     (GLuint a, GLint b, GLint c, GLsizei d, GLenum e, GLenum f, const void* g),
     (a, b, c, d, e, f, g))
NOTE(transfer, void, glTextureSubImage2D,
     (GLuint a, GLint b, GLint c, GLint d, GLsizei e, GLsizei f, GLenum g, GLenum h, const void* i),
     (a, b, c, d, e, f, g, h, i))
NOTE(transfer, void, glTextureSubImage3D,
     (GLuint a, GLint b, GLint c, GLint d, GLint e, GLsizei f, GLsizei g, GLsizei h, GLenum i,
      GLenum j, const void* k),
     (a, b, c, d, e, f, g, h, i, j, k))
NOTE(transfer, void, glCompressedTexSubImage2D,
     (GLenum a, GLint b, GLint c, GLint d, GLsizei e, GLsizei f, GLenum g, GLsizei h,
      const void* i),
     (a, b, c, d, e, f, g, h, i))
NOTE(transfer, void, glCompressedTextureSubImage2D,
     (GLuint a, GLint b, GLint c, GLint d, GLsizei e, GLsizei f, GLenum g, GLsizei h,
      const void* i),
     (a, b, c, d, e, f, g, h, i))
NOTE(transfer, void, glGetTexImage, (GLenum a, GLint b, GLenum c, GLenum d, void* e),
     (a, b, c, d, e))
NOTE(transfer, void, glGetTextureImage, (GLuint a, GLint b, GLenum c, GLenum d, GLsizei e, void* f),
     (a, b, c, d, e, f))
NOTE(transfer, void, glGetTextureSubImage,
     (GLuint a, GLint b, GLint c, GLint d, GLint e, GLsizei f, GLsizei g, GLsizei h, GLenum i,
      GLenum j, GLsizei k, void* l),
     (a, b, c, d, e, f, g, h, i, j, k, l))
NOTE(transfer, void, glReadPixels,
     (GLint a, GLint b, GLsizei c, GLsizei d, GLenum e, GLenum f, void* g), (a, b, c, d, e, f, g))
