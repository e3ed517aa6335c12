// Converts rows and devices to and from JSON, for results files and for workers' messages.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/peak/physical_device.hpp"
#include "harness/results/row.hpp"

namespace cc {

using Json = nlohmann::json;

void to_json(Json& json, const Row& row);
void from_json(const Json& json, Row& row);
void to_json(Json& json, const Candidate& candidate);
void from_json(const Json& json, Candidate& candidate);
void to_json(Json& json, const DeviceInfo& info);
void from_json(const Json& json, DeviceInfo& info);
void to_json(Json& json, const PhysicalDevice& device);
void from_json(const Json& json, PhysicalDevice& device);

/// Bytes that are not UTF-8, as a driver's or a path's may be, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

}  // namespace cc
