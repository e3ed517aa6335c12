#pragma once

#include "compiler/front/source.hpp"
#include "compiler/interface/interface.hpp"

namespace cc {

/// A dispatch with too many groups along some axis, rearranged to fit the device.
struct Fold {
  Size3 wanted;
  Size3 launched;
  auto operator<=>(const Fold&) const = default;
};

/// Throws Unsupported if there are too many groups in all.
Fold fold_groups(const Size3& wanted, const Size3& limit);

/// Makes the built-in IDs those of the wanted dispatch, and idles the surplus groups.
void apply_fold(Source& source, const Fold& fold);

}  // namespace cc
