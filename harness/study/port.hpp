#pragma once

#include "harness/measure/supervisor.hpp"
#include "harness/report/console.hpp"
#include "harness/study/portability.hpp"

namespace cc {

struct PortRequest {
  const Workload* workload = nullptr;
  const PhysicalDevice* device = nullptr;
  std::vector<const Backend*> backends;
  Overrides overrides;
  bool quick = false;
};

/// One axis on one API. The first row is the usual value.
struct Choice {
  std::string axis;
  Rows rows;
};

struct PortStudy {
  const PhysicalDevice* device = nullptr;
  Job job;
  Rows main;  ///< Every API, untuned and with plain buffers, each taken apart.
  std::vector<Choice> choices;
  std::string swept;
  std::vector<Rows> sweep;  ///< In order of size.
  std::vector<Hazard> hazards;
  bool interrupted = false;
};

/// Defeats the drivers' disk caches for the rest of this process.
PortStudy study_port(const PortRequest& request, RunOptions options, const Listener& listener);

/// The answers, a sentence each: whether outputs agree, which is faster, and why.
std::vector<std::string> port_conclusions(const PortStudy& study);

Document port_document(const PortStudy& study);

std::string port_json(const PortStudy& study);

}  // namespace cc
