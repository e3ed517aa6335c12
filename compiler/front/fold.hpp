// Runs a dispatch that has more workgroups along one axis than the device allows. The workgroups
// are spread over the other axes, and the shader is edited so that its built-in IDs keep their
// original values.
#pragma once

#include "compiler/front/source.hpp"
#include "compiler/interface/interface.hpp"

namespace cc {

/// A dispatch with too many workgroups along some axis, rearranged to fit the device.
struct Fold {
  Size3 wanted;
  Size3 launched;
  auto operator<=>(const Fold&) const = default;
};

/// Throws Unsupported if there are too many workgroups in all.
Fold fold_groups(const Size3& wanted, const Size3& limit);

/// Makes the built-in IDs those of the wanted dispatch, and idles the surplus workgroups.
void apply_fold(Source& source, const Fold& fold);

}  // namespace cc
