// The inverse of parse.cpp. toml++ keeps neither the order of keys nor comments, so it spells only
// the strings.

#include <fmt/format.h>

#include "backends/opengl/api.hpp"
#include "harness/workload/toml.hpp"
#include "harness/workload/workload.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string toml_key(const std::string& name) {
  return is_identifier(name) ? name : toml_string(name);
}

std::string toml_value(const std::string& text) { return toml_string(text); }
std::string toml_value(bool flag) { return flag ? "true" : "false"; }
std::string toml_value(float number) { return fmt::format("{}", number); }
std::string toml_value(double number) { return fmt::format("{}", number); }
std::string toml_value(const Expr& expr) {
  return expr.is_literal ? expr.text : toml_string(expr.text);
}
std::string toml_value(Spelled auto value) { return toml_string(name_of(value)); }
std::string toml_value(const std::optional<Expr>& expr) { return expr ? toml_value(*expr) : ""; }

std::string toml_value(const NamePair& pair) {
  return fmt::format("[{}, {}]", toml_string(pair.first), toml_string(pair.second));
}

std::string toml_value(const Define& define) {
  return define.is_text ? fmt::format("{{ text = {} }}", toml_string(define.value.text))
                        : toml_value(define.value);
}

std::string toml_value(const OutputCheck& check) {
  if (!check.enabled) return R"("none")";
  if (check.psnr) return fmt::format("{{ psnr = {} }}", *check.psnr);
  if (check.outliers == 0 && !check.tolerance) return check.unordered ? R"("unordered")" : "";
  if (check == OutputCheck{.tolerance = Tolerance{}}) return R"("exact")";
  std::vector<std::string> keys;
  if (check.tolerance)
    keys = {
        fmt::format("rel = {}, abs = {}", check.tolerance->relative, check.tolerance->absolute)};
  if (check.outliers != 0) keys.push_back(fmt::format("outliers = {}", check.outliers));
  if (check.unordered) keys.emplace_back("unordered = true");
  return fmt::format("{{ {} }}", fmt::join(keys, ", "));
}

std::string toml_value(const Selection& selection) {
  if (selection == Selection{.name = selection.name}) return toml_string(selection.name);
  std::string text = fmt::format("{{ {} = {}", selection.is_range() ? "buffer" : "image",
                                 toml_string(selection.name));
  for (const auto& [key, member] : extent_keys<Expr>) {
    if (const auto& value = selection.extents.*member)
      text += fmt::format(", {} = {}", key, toml_value(*value));
  }
  if (!selection.sampler.empty()) text += ", sampler = " + toml_string(selection.sampler);
  return text + " }";
}

/// A list of one is that value alone.
template <typename Value>
std::string toml_value(const std::vector<Value>& values) {
  std::vector<std::string> items;
  items.reserve(values.size());
  for (const Value& value : values) items.push_back(toml_value(value));
  return items.size() == 1 ? items.front() : fmt::format("[{}]", fmt::join(items, ", "));
}

std::string toml_value(const MemoryUses& barrier) {
  std::vector<std::string> words;
  for (const MemoryUse use : barrier)
    words.push_back(opengl::bit_names().at(static_cast<std::size_t>(use)));
  return words.empty() ? R"("none")" : toml_value(words);
}

std::string toml_value(const OtherUse& use) {
  std::string text =
      fmt::format("{{ of = {}, as = {}", toml_value(use.resource),
                  use.use == MemoryUse::mipmaps ? R"("mipmaps")" : toml_value(MemoryUses{use.use}));
  if (use.writes) text += ", writes = true";
  if (use.is_coherent) text += ", coherent = true";
  if (!use.stages.empty())
    text += ", stages = " + toml_value(std::vector(use.stages.begin(), use.stages.end()));
  return text + " }";
}

std::string toml_value(const RecordedBarrier& barrier) {
  std::vector<std::string> keys;
  const auto add = [&](const char* key, const auto& flags) {
    if (!flags.empty())
      keys.push_back(
          fmt::format("{} = {}", key, toml_value(std::vector(flags.begin(), flags.end()))));
  };
  add("src_stages", barrier.dependency.before.stages);
  add("src_access", barrier.dependency.before.accesses);
  add("dst_stages", barrier.dependency.after.stages);
  add("dst_access", barrier.dependency.after.accesses);
  if (barrier.resource) keys.push_back("of = " + toml_value(*barrier.resource));
  if (barrier.is_wait) keys.emplace_back("wait = true");
  return fmt::format("{{ {} }}", fmt::join(keys, ", "));
}

std::string address_value(const Selection& target) {
  const std::optional<Expr>& offset = target.extents.offset;
  return fmt::format("{{ address = {}{} }}", toml_string(target.name),
                     offset ? ", offset = " + toml_value(*offset) : "");
}

std::string toml_value(const Param& param) {
  if (!param.is_range) return toml_value(param.values);
  return fmt::format("{{ from = {}, to = {}, factor = {} }}", toml_value(param.values.at(0)),
                     toml_value(param.values.at(1)), toml_value(param.values.at(2)));
}

std::string toml_value(const Tunable& tunable) {
  std::vector<Expr> candidates;
  candidates.reserve(tunable.candidates.size());
  for (const double value : tunable.candidates)
    candidates.push_back(literal(format_number(value, tunable.is_float)));
  return toml_value(candidates);
}

class WorkloadWriter {
public:
  WorkloadWriter(const Workload& workload, const Remarks& remarks)
      : workload_(workload), remarks_(remarks) {}

  std::string write() {
    const Workload usual;
    key("name", workload_.name);
    key("about", workload_.about, usual.about);
    key("include_dirs", paths(workload_.include_dirs), {});
    key("robust", workload_.robust, usual.robust);
    key("wait_each", workload_.wait_each, usual.wait_each);
    key("tune_seconds", workload_.tune_seconds, usual.tune_seconds);
    if (const auto& recorded = workload_.recorded) {
      table("recorded");
      key("api", recorded->api);
      key("device", recorded->device);
      key("driver", recorded->driver);
    }
    params("params", workload_.params);
    params("quick", workload_.quick);
    if (!workload_.tune.empty()) table("tune");
    for (const Tunable& tunable : workload_.tune) key(tunable.name, tunable);
    for (const auto& [api, values] : workload_.tune_first) {
      table("tune_first." + api);
      for (const auto& [name, value] : values) key(name, value);
    }
    if (workload_.own_kernel) own_kernel(*workload_.own_kernel);
    for (const Declaration& declared : workload_.resources) resource(declared);
    for (const NamedSampler& named : workload_.samplers) {
      table("samplers." + toml_key(named.name));
      sampler(named.spec);
    }
    for (const Pass& each : workload_.passes) pass(each, "pass");
    other_steps("afterwards", workload_.afterwards);
    if (workload_.cost != usual.cost) cost(workload_.cost);
    return text_;
  }

private:
  void line(const std::string& text, const std::string& path) {
    text_ += text + (remarks_.contains(path) ? "  # " + remarks_.at(path) : "") + "\n";
  }

  void table(const std::string& path, bool in_list = false) {
    prefix_ = path + ".";
    line(in_list ? "\n[[" + path + "]]" : "\n[" + path + "]", path);
  }

  void key(const std::string& name, const auto& value) {
    line(toml_key(name) + " = " + toml_value(value), prefix_ + name);
  }

  template <typename Value>
  void key(const std::string& name, const Value& value, const std::type_identity_t<Value>& usual) {
    if (value != usual || remarks_.contains(prefix_ + name)) key(name, value);
  }

  void entries(const std::string& path, const auto& map) {
    if (!map.empty()) table(path);
    for (const auto& [name, value] : map) key(name, value);
  }

  /// A list of inline tables, one to a line.
  void tables(const std::string& name, const auto& list) {
    text_ += name + (list.empty() ? " = [" : " = [\n");
    for (const auto& item : list) text_ += "  " + toml_value(item) + ",\n";
    text_ += "]\n";
  }

  std::string path(const Path& file) const {
    return file.empty() ? ""
                        : file.lexically_proximate(workload_.file.parent_path()).generic_string();
  }

  std::vector<std::string> paths(const std::vector<Path>& files) const {
    std::vector<std::string> texts;
    texts.reserve(files.size());
    for (const Path& file : files) texts.push_back(path(file));
    return texts;
  }

  void params(const char* name, const std::vector<Param>& list) {
    if (!list.empty()) table(name);
    for (const Param& param : list) key(param.name, param);
  }

  void own_kernel(const OwnKernel& own) {
    table("own_kernel");
    key("api", own.api);
    key("architecture", own.architecture, "");
    table("own_kernel.params");
    for (const auto& [name, value] : own.params) key(name, value);
  }

  void resource(const Declaration& declared) {
    const Declaration usual;
    table((declared.is_image ? "images." : "buffers.") + toml_key(declared.name));
    prefix_ = (declared.is_image ? "images." : "buffers.") + declared.name + ".";
    key("count", declared.count, usual.count);
    key("bytes", declared.bytes, usual.bytes);
    key("size", declared.size, usual.size);
    if (declared.format != nullptr) key("format", std::string(declared.format->name));
    if (declared.shape) key("shape", name_of(*declared.shape));
    key("levels", declared.levels, usual.levels);
    key("samples", declared.samples, usual.samples);
    declared.init.empty() ? key("init", declared.fill, usual.fill) : data("init", declared.init);
    key("below", declared.below, usual.below);
    formula(declared.formula);
    data("expect", declared.expect);
    key("reset", declared.reset, usual.reset);
    key("alias_of", declared.alias_of, usual.alias_of);
    key("check", declared.check, usual.check);
    key("host", declared.on_host, usual.on_host);
    key("pinned", declared.pinned, usual.pinned);
    if (declared.address != 0) key("address", fmt::format("{:#x}", declared.address));
    key("block", declared.block, usual.block);
    sampler(declared.sampler);
  }

  void formula(const std::map<std::string, std::vector<Expr>>& members) {
    for (const auto& [member, values] : members)
      line(fmt::format("formula{} = {}", member.empty() ? "" : "." + toml_key(member),
                       toml_value(values)),
           prefix_ + "formula");
  }

  void data(const std::string& name, const Data& given) {
    key(name, paths(given.files), {});
    if (given.values.size() == 1) {
      line(fmt::format("{} = [{}]", toml_key(name), toml_value(given.values)), prefix_ + name);
    } else {
      key(name, given.values, {});
    }
  }

  void sampler(const SamplerSpec& spec) {
    const SamplerSpec usual;
    const auto& border = spec.border;
    key("filter", spec.filter, usual.filter);
    if (spec.min_filter) key("min_filter", *spec.min_filter);
    key("mip_filter", spec.mip_filter, usual.mip_filter);
    key("lod_bias", spec.lod_bias, usual.lod_bias);
    key("min_lod", spec.min_lod, usual.min_lod);
    key("max_lod", spec.max_lod, usual.max_lod);
    key("anisotropy", spec.anisotropy, usual.anisotropy);
    key("seamless", spec.seamless, usual.seamless);
    key("unnormalized", spec.unnormalized, usual.unnormalized);
    if (spec.compare) key("compare", *spec.compare);
    key("reduction", spec.reduction, usual.reduction);
    std::vector wraps(spec.wrap.begin(), spec.wrap.end());
    while (wraps.size() > 1 && wraps.back() == wraps[wraps.size() - 2]) wraps.pop_back();
    key("wrap", wraps, {usual.wrap[0]});
    key("border", std::vector<double>(border.begin(), border.end()), {0, 0, 0, 0});
  }

  void pass(const Pass& pass, const std::string& list) {
    const Pass usual;
    table(list, true);
    if (pass.barrier) key("barrier", *pass.barrier);
    if (pass.pipeline_barriers) tables("pipeline_barriers", *pass.pipeline_barriers);
    key("follows", std::vector(pass.follows.begin(), pass.follows.end()), {});
    key("shader", paths(pass.shader), {});
    for (const auto& [api, port] : pass.ports) {
      if (!port.is_native) key(api, paths(port.files));
    }
    key(pass.extent_in_groups ? "groups" : "threads", pass.extent, usual.extent);
    if (pass.indirect) key("indirect", *pass.indirect);
    key("entry", pass.entry, usual.entry);
    key("buffer_layout", pass.buffer_layout, usual.buffer_layout);
    key("local_size", pass.local_size, usual.local_size);
    if (pass.action) key(name_of(*pass.action), pass.operands);
    key("value", pass.value, usual.value);
    key("repeat", pass.repeat, usual.repeat);
    key("counter", pass.counter, usual.counter);
    key("swap", pass.swaps, usual.swaps);
    entries(list + ".defines", pass.defines);
    entries(list + ".constants", pass.constants);
    entries(list + ".uniforms", pass.uniforms);
    if (pass.uniforms.empty() && !pass.addresses.empty()) table(list + ".uniforms");
    for (const auto& [name, target] : pass.addresses)
      line(toml_key(name) + " = " + address_value(target), prefix_ + name);
    entries(list + ".bind", pass.bind);
    for (const auto& [api, port] : pass.ports) {
      if (port.is_native) native_port(port, fmt::format("{}.{}", list, api));
    }
    if (!pass.recorded.empty()) table(list + ".recorded");
    for (const auto& [name, contents] : pass.recorded) data(name, contents);
    other_steps(list + ".before", pass.before);
    for (const Pass& inner : pass.passes) this->pass(inner, list + ".pass");
  }

  void other_steps(const std::string& list, const std::vector<OtherStep>& steps) {
    for (const OtherStep& step : steps) {
      table(list, true);
      key("barrier", step.barrier, {});
      if (!step.pipeline_barriers.empty()) tables("pipeline_barriers", step.pipeline_barriers);
      key("work", step.work);
      key("call", step.call, "");
      key("known", step.is_known, true);
      if (!step.uses.empty()) tables("uses", step.uses);
    }
  }

  void native_port(const Port& port, const std::string& name) {
    table(name);
    key("file", paths(port.files));
    key("kernel", port.kernel, "");
    key("local_size", port.local_size, {});
    entries(name + ".defines", port.defines);
    entries(name + ".local_bytes", port.local_bytes);
  }

  void cost(const Cost& cost) {
    const Cost usual;
    table("cost");
    key("flops", cost.flops, usual.flops);
    key("bytes", cost.bytes, usual.bytes);
    key("precision", cost.precision, usual.precision);
    key("memory", cost.memory, usual.memory);
    key("working_set", cost.working_set, usual.working_set);
    key("units", cost.units, usual.units);
    key("steps", cost.steps, usual.steps);
    key("step", cost.step, usual.step);
    key("items", cost.items, usual.items);
  }

  const Workload& workload_;
  const Remarks& remarks_;
  std::string prefix_;  ///< Of the paths of the current table's keys.
  std::string text_;
};

}  // namespace

std::string write_workload(const Workload& workload, const Remarks& remarks) {
  return WorkloadWriter(workload, remarks).write();
}

}  // namespace cc
