// Records what is bound to the texture units and image units that a dispatch uses. Each function
// adds that to the frame, or throws Unsupported.
#pragma once

#include "recorder/opengl/texture.hpp"

namespace cc::recorder {

recording::Operand record_texture_unit(GLuint unit, const TextureTarget& target);

recording::Operand record_image_unit(GLuint unit);

/// Those that a module's variables name. A driver need not tell of them.
std::vector<recording::Operand> record_spirv_units(const std::string& module);

}  // namespace cc::recorder
