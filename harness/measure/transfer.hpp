#pragma once

#include "backends/device.hpp"

namespace cc {

/// Ordinary memory of this process, as one end of a transfer.
std::unique_ptr<Storage> create_pageable(std::size_t size_bytes);

/// Copies from each first to each second, in place of dispatches. Only the host times them.
std::unique_ptr<Sequence> record_transfers(Device& device,
                                           std::vector<std::pair<Storage*, Storage*>> copies,
                                           const Settings& settings);

}  // namespace cc
