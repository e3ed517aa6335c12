// UNROLL goes before a loop with constant bounds. X4 and its like repeat a statement in place, for
// the drivers that have no way to be asked.
#pragma once
#extension GL_EXT_control_flow_attributes : enable
#pragma optionNV(unroll all)

#ifdef GL_EXT_control_flow_attributes
#define UNROLL [[unroll]]
#else
#define UNROLL
#endif

#define X4(statement) statement statement statement statement
#define X8(statement) X4(statement) X4(statement)
#define X16(statement) X8(statement) X8(statement)
#define X64(statement) X4(X16(statement))
