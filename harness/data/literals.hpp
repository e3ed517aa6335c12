// Turns a list of values in a workload file, such as `init = [1, 2, 3]`, into the bytes of a block.
#pragma once

#include "harness/data/resource.hpp"

namespace cc {

/// A range of a block of `size_bytes`, with its scalars set from `values` in the order of their
/// places. There is a value for each, or one for all, or one for each scalar of an element. Throws
/// InputError, which starts with `subject`.
Bytes literal_bytes(const Layout& layout, std::size_t size_bytes, const Range& range,
                    const std::vector<double>& values, const std::string& subject);

/// The numbers of a Data whose expressions have been worked out.
std::vector<double> numbers_of(const Data& data);

}  // namespace cc
