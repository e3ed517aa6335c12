#pragma once

#include "harness/workload/resource.hpp"
#include "support/bytes.hpp"

namespace cc {

/// Resources' initial contents, each made once and shared by the APIs.
class Contents {
public:
  /// Valid until a resource of that name is asked for at another size.
  const Bytes& initial(const Resource& resource);

  /// Room for one result of the resource. Fresh pages cost more than reading a device does.
  Bytes& scratch(const Resource& resource);

private:
  std::map<std::string, Bytes> scratch_;
  std::map<std::string, Bytes> made_;
};

}  // namespace cc
