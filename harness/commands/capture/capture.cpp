#include "harness/commands/capture/capture.hpp"

#include <cmath>

#include "harness/commands/capture/capture_folder.hpp"
#include "harness/commands/capture/recorded_data.hpp"
#include "harness/commands/capture/recorded_passes.hpp"
#include "harness/commands/capture/recorded_values.hpp"
#include "harness/data/range_layout.hpp"
#include "harness/job/job.hpp"
#include "harness/job/resolve.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// A value where the buffer has one type, and else a copy of the bytes.
void spell_clear(const UntypedClear& clear, const Resource* target, Pass& pass,
                 RecordedResources& resources) {
  if (target != nullptr) {
    const std::optional<Scalar> type = type_in(target->layout, target->size_bytes, clear.bytes);
    if (type && type == type_in(target->final_layout, target->size_bytes, clear.bytes) &&
        type->bits == 32 && std::isfinite(load_value(clear.word.data(), *type))) {
      pass.value = {exact_literal(load_value(clear.word.data(), *type), *type)};
      return;
    }
  }
  Bytes bytes(clear.bytes.count);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = clear.word[i % clear.word.size()];
  const std::string& name =
      resources.add(pass.operands[0].name + " cleared", false, bytes).declared.name;
  pass.action = Action::copy;
  pass.operands.insert(pass.operands.begin(), {.name = name});
}

/// A run of passes that comes again and again is written once, with its `repeat`.
std::vector<Pass> with_repeats(std::span<const Pass> passes) {
  constexpr std::size_t longest_run = 16;
  std::vector<Pass> folded;
  while (!passes.empty()) {
    std::size_t length = 1;
    std::size_t repeats = 1;
    for (std::size_t run = 1; run <= longest_run; ++run) {
      std::size_t count = 1;
      while ((count + 1) * run <= passes.size() &&
             std::ranges::equal(passes.first(run), passes.subspan(count * run, run)))
        ++count;
      if (count > 1 && count * run > length * repeats) std::tie(length, repeats) = {run, count};
    }
    folded.push_back(length == 1 ? passes.front()
                                 : Pass{.passes = with_repeats(passes.first(length))});
    folded.back().repeat = whole_literal(repeats);
    passes = passes.subspan(length * repeats);
  }
  return folded;
}

std::size_t commands_in(const Pass& pass) {
  std::size_t each = pass.passes.empty() ? 1 : 0;
  for (const Pass& inner : pass.passes) each += commands_in(inner);
  return each * evaluate_count(pass.repeat, {}, "repeat");
}

/// Gives each of the folded passes the earlier results that still hold at its end.
void add_earlier_results(const RecordedResources& resources, const Resources& typed,
                         DataWriter& data, std::vector<Pass>& passes) {
  std::map<std::size_t, Pass*> by_last;  // By the place that its last command had before folding.
  for (std::size_t count = 0; Pass & pass : passes)
    by_last[(count += commands_in(pass)) - 1] = &pass;
  for (const RecordedResource& resource : resources.all) {
    for (const EarlierResult& result : resource.earlier_results) {
      const auto& [last, pass] = *by_last.lower_bound(result.pass);
      const auto next = std::ranges::upper_bound(resource.writers, result.pass);
      if (next != resource.writers.end() && *next > last)
        pass->recorded[resource.declared.name] =
            data.earlier_result(resource, typed.find(resource.declared.name), result);
    }
  }
}

/// TOML takes only UTF-8, which a program's own words need not be.
std::string ascii(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return text;
}

std::string as_comments(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += "# " + ascii(note) + "\n";
  return text;
}

}  // namespace

std::string frames_text(const recording::Frame& frame) {
  return frame.number == frame.last_number
             ? fmt::format("frame {}", frame.number)
             : fmt::format("frames {} to {}", frame.number, frame.last_number);
}

Capture write_capture(const CaptureRequest& request, ShaderCache& shaders) {
  const recording::Frame& frame = request.frame;
  Capture capture{.notes = frame.notes};
  const Path program = Path(request.program).filename();
  const bool is_exe = lower_case(program.extension().string()) == ".exe";
  const std::string name =
      UniqueNames().take((is_exe ? program.stem() : program).string(), "capture");
  Workload workload{.name = name,
                    .about = fmt::format("{} of {}", frames_text(frame), name),
                    .file = request.folder / capture_file,
                    .recorded = RecordingDriver{.api = frame.is_vulkan ? "vulkan" : "opengl",
                                                .device = ascii(frame.renderer),
                                                .driver = ascii(frame.version)},
                    .robust = frame.is_robust};
  const std::vector<RecordedShader> programs =
      write_shaders(frame, workload, shaders, capture.notes);
  RecordedResources resources(frame, request.recording, workload.passes, capture.notes);
  const std::vector<UntypedClear> clears =
      add_recorded_passes(frame, request.sequel, programs, resources, workload, capture.notes);
  std::set<std::vector<Path>> distinct;
  for (const Pass& pass : workload.passes) {
    if (pass.shader.empty()) continue;
    ++capture.dispatches;
    distinct.insert(pass.shader);
  }
  capture.shaders = distinct.size();
  if (capture.dispatches == 0) return capture;

  // Resolving it without its data gives each resource's types. What fails here fails again below.
  for (const RecordedResource& resource : resources.all)
    workload.resources.push_back(resource.declared);
  Resources typed;
  try {
    typed = resolve(workload, {}, shaders).resources;
  } catch (const Error&) {
    typed = {};
  }
  for (const UntypedClear& clear : clears) {
    Pass& pass = workload.passes[clear.pass];
    spell_clear(clear, typed.find(pass.operands[0].name), pass, resources);
  }
  DataWriter data(request.folder / capture_data);
  workload.resources.clear();
  for (const RecordedResource& resource : resources.all)
    workload.resources.push_back(data.declare(resource, typed.find(resource.declared.name)));
  capture.resources = workload.resources.size();
  workload.passes = with_repeats(workload.passes);
  add_earlier_results(resources, typed, data, workload.passes);

  const std::string text =
      as_comments({fmt::format("Captured on {}. Each `expect` is what the program got there.",
                               frame.renderer)}) +
      as_comments(capture.notes) + write_workload(workload);
  write_file(workload.file, text);
  try {
    resolve(parse_workload(text, workload.file), {}, shaders);
  } catch (const Error& error) {
    capture.fault = error.what();
  }
  return capture;
}

}  // namespace cc
