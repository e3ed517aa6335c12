// Lists the members that JSON stores under their own names. The writer and the reader both visit
// these lists, so they cannot drift apart. Renaming a member here changes the results format.
#pragma once

namespace cc {

/// Keys that stand among users' and drivers' names in a file, and apart in a Row.
inline constexpr const char* barriers_key = "barriers";
inline constexpr const char* no_barriers_key = "no barriers";
inline constexpr const char* spirv_bytes_key = "SPIR-V bytes";

#define MEMBER(name) visit(#name, self.name)

void visit_row(auto& self, const auto& visit) {
  MEMBER(name);
  MEMBER(workload);
  MEMBER(workload_hash);
  MEMBER(about);
  MEMBER(api);
  MEMBER(device);
  MEMBER(variant);
  MEMBER(first_variant);
  MEMBER(other_outputs);
  MEMBER(unconfirmed);
  MEMBER(tuned);
  MEMBER(real_tunables);
  MEMBER(tuning);
  MEMBER(reason);
  MEMBER(checked_against);
  MEMBER(unchecked);
  MEMBER(disputed);
  MEMBER(shader_fault);
  MEMBER(first_difference);
  MEMBER(capture_fault);
  MEMBER(symptom);
  MEMBER(unrelated_findings);
  MEMBER(idle);
  MEMBER(restored);
  MEMBER(route);
  MEMBER(images);
  MEMBER(warnings);
  MEMBER(timer);
  MEMBER(timer_period);
  MEMBER(timer_bits);
  MEMBER(iterations);
  MEMBER(samples);
  MEMBER(wall_time);
  MEMBER(issue_time);
  MEMBER(compile_time);
  MEMBER(clock_mhz);
  MEMBER(cost);
  MEMBER(count_error);
  MEMBER(counted_flops);
  MEMBER(counted_bytes);
  MEMBER(flops_by_precision);
  MEMBER(precision);
  MEMBER(flops);
  MEMBER(bytes);
  MEMBER(working_set);
  MEMBER(steps);
  MEMBER(step);
  MEMBER(items);
  MEMBER(items_per_second);
  MEMBER(joules);
  MEMBER(watts);
  MEMBER(gflops);
  MEMBER(gbps);
  MEMBER(peak_gflops);
  MEMBER(peak_gbps);
  MEMBER(percent_of_peak);
  MEMBER(bound);
  MEMBER(memory);
  MEMBER(phases);
  MEMBER(statistics);
  MEMBER(parts);
  MEMBER(barriers);
}

void visit_candidate(auto& self, const auto& visit) {
  MEMBER(values);
  MEMBER(time);
  MEMBER(work);
  MEMBER(rejection);
}

void visit_phases(auto& self, const auto& visit) {
  MEMBER(front_end);
  MEMBER(optimise);
  MEMBER(driver);
  MEMBER(upload);
  MEMBER(first_iteration);
  MEMBER(read_back);
}

void visit_info(auto& self, const auto& visit) {
  MEMBER(api);
  MEMBER(index);
  MEMBER(name);
  MEMBER(driver);
  MEMBER(version);
  MEMBER(is_cpu);
  MEMBER(is_integrated);
  MEMBER(vendor_id);
  MEMBER(product_id);
  MEMBER(uuid);
  MEMBER(luid);
  MEMBER(pci_address);
  MEMBER(architecture);
  MEMBER(units);
  MEMBER(clock_mhz);
  MEMBER(memory_bytes);
  MEMBER(cache_bytes);
  MEMBER(l1_bytes);
  MEMBER(l2_bytes);
  MEMBER(max_buffer_bytes);
  MEMBER(bus_bits);
  MEMBER(memory_mhz);
}

#undef MEMBER

}  // namespace cc
