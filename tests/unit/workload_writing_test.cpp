#include <gtest/gtest.h>

#include "backends/opengl/api.hpp"
#include "harness/workload/toml.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"
#include "tests/unit/scratch.hpp"

namespace cc::workload_writing_test {
namespace {

/// Makes workloads with every kind of key, and with names that need quoting.
class Generator {
public:
  Generator(unsigned seed, std::vector<Path> files) : random_(seed), files_(std::move(files)) {}

  Workload workload(const Path& file) {
    Workload made{.name = name(), .about = chance() ? text() : "", .file = file};
    made.include_dirs = some(0, 2, [&] { return this->file().parent_path() / identifier(); });
    made.params = some(0, 3, [&] { return param(identifier()); });
    for (const Param& each : made.params) {
      if (chance()) made.quick.push_back(param(each.name));
    }
    made.tune = some(0, 2, [&] {
      return Tunable{.name = identifier(),
                     .candidates = some(1, 4, [&] { return number(); }),
                     .is_float = true};
    });
    if (!made.tune.empty() && chance())
      made.tune_first["opengl"][made.tune.back().name] = made.tune.back().candidates.back();
    if (chance()) made.tune_seconds = 0.1 + std::abs(number());
    if (!made.params.empty() && chance())
      made.own_kernel = {.api = "opencl",
                         .architecture = chance() ? text() : "",
                         .params = {{made.params.front().name, number()}}};
    made.resources = some(0, 3, [&] { return resource(false); });
    for (std::size_t i = below(3); i > 0; --i) made.resources.push_back(resource(true));
    made.samplers = some(0, 2, [&] { return NamedSampler{.name = name(), .spec = sampler()}; });
    made.passes = some(1, 3, [&] { return pass(0); });
    if (chance()) {
      made.cost = {.flops = maybe_expr(),
                   .bytes = maybe_expr(),
                   .working_set = maybe_expr(),
                   .units = maybe_expr(),
                   .steps = maybe_expr(),
                   .step = text(),
                   .precision = any<Precision>(),
                   .memory = any<MemoryKind>()};
    }
    made.robust = chance();
    if (chance()) made.wait_each = expr();
    return made;
  }

private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool chance() { return below(2) == 0; }
  double number() {
    return std::ldexp(static_cast<double>(below(2001)) - 1000, static_cast<int>(below(40)) - 30) /
           3;
  }
  Path file() { return files_[below(files_.size())]; }
  std::string identifier() { return "v" + std::to_string(++names_); }
  std::string name() { return identifier() + std::array{"", "[1]", " é", ".x", "\"'#"}[below(5)]; }
  std::string text() { return name() + std::array{"", "\\", "\t", " = [1]"}[below(4)]; }
  NamePair pair() { return {name(), name()}; }
  std::optional<Expr> maybe_expr() { return chance() ? std::optional(expr()) : std::nullopt; }
  std::vector<Expr> exprs(std::size_t least, std::size_t most) {
    return some(least, most, [&] { return expr(); });
  }
  Define define() {
    return chance() ? Define{.value = expr()} : Define{.value = {.text = text()}, .is_text = true};
  }

  Expr expr() {
    if (chance()) return {.text = std::array{"n", "32", "max(1, n / 2^i)"}[below(3)]};
    return literal(chance() ? std::to_string(below(99)) : toml_float(number()));
  }

  template <Spelled Enum>
  Enum any() {
    return static_cast<Enum>(below(names_of<Enum>().size()));
  }

  template <typename Make>
  std::vector<std::invoke_result_t<Make>> some(std::size_t least, std::size_t most,
                                               const Make& make) {
    std::vector<std::invoke_result_t<Make>> values(least + below(most - least + 1));
    std::ranges::generate(values, make);
    return values;
  }

  Param param(const std::string& name) {
    const bool is_range = chance();
    return {.name = name, .values = is_range ? exprs(3, 3) : exprs(1, 3), .is_range = is_range};
  }

  Data data(bool is_image) {
    if (chance()) return {.values = exprs(1, 3)};
    return {.files = some(1, is_image ? 3 : 1, [&] { return file(); })};
  }

  SamplerSpec sampler() {
    SamplerSpec made{.filter = any<Filter>(),
                     .wrap = {any<Wrap>(), any<Wrap>(), any<Wrap>()},
                     .mip_filter = any<Filter>(),
                     .reduction = any<Reduction>()};
    if (chance()) made.compare = any<Compare>();
    if (chance()) std::ranges::generate(made.border, [&] { return static_cast<float>(number()); });
    return made;
  }

  Selection selection() {
    Selection made{.name = name()};
    if (chance()) return made;
    for (const auto& [key, member] : extent_keys<Expr>) made.extents.*member = maybe_expr();
    if (chance()) made.sampler = name();
    return made;
  }

  Declaration resource(bool is_image) {
    Declaration made{.name = name(), .is_image = is_image, .reset = chance()};
    if (chance())
      made.init = data(is_image);
    else
      made.fill = any<Fill>();
    if (made.fill == Fill::random) made.below = maybe_expr();
    if (chance()) made.expect = data(is_image);
    made.check.enabled = below(4) != 0;
    if (made.check.enabled) made.check.unordered = chance();
    if (made.check.enabled && chance())
      made.check.tolerance =
          chance() ? Tolerance{} : Tolerance{std::abs(number()), std::abs(number())};
    if (made.check.enabled && chance())
      made.check.outliers = 0.001 * static_cast<double>(below(999));
    if (below(8) == 0) made.check = {.psnr = 1 + std::abs(number())};
    if (chance()) made.alias_of = name();
    if (!is_image) {
      (chance() ? made.count : made.bytes) = maybe_expr();
      made.on_host = chance();
      if (chance()) made.pinned = expr();
      return made;
    }
    made.size = exprs(0, 3);
    if (chance()) made.format = &image_formats()[below(image_formats().size())];
    if (chance()) made.shape = shapes()[below(shapes().size())];
    made.levels = maybe_expr();
    made.samples = maybe_expr();
    made.sampler = sampler();
    return made;
  }

  Pass pass(int depth) {
    Pass made;
    if (chance()) made.repeat = expr();
    if (chance()) made.counter = identifier();
    made.swaps = some(0, 2, [&] { return pair(); });
    if (below(4) == 0) {
      made.action = any<Action>();
      made.operands = {made.action == Action::mipmaps ? Selection{.name = name()} : selection()};
      if (made.action == Action::copy) made.operands.push_back(selection());
      if (made.action == Action::clear) made.value = exprs(0, 4);
      return made;
    }
    if (depth < 2 && below(3) == 0) {
      made.passes = some(1, 2, [&] { return pass(depth + 1); });
      return made;
    }
    made.shader = some(1, 2, [&] { return file(); });
    made.buffer_layout = any<BufferLayout>();
    if (chance())
      made.barrier = opengl::uses_in(chance() ? 0 : static_cast<std::uint32_t>(below(65536)));
    if (chance()) made.follows = {any<OtherWork>(), any<OtherWork>()};
    made.extent = exprs(0, 3);
    if (made.extent.empty())
      made.indirect = selection();
    else
      made.extent_in_groups = chance();
    if (chance()) made.defines[identifier()] = define();
    if (chance()) made.constants[name()] = expr();
    if (chance()) made.uniforms = {{name(), exprs(1, 4)}, {name(), exprs(1, 1)}};
    if (chance()) made.bind[name()] = selection();
    if (chance()) made.defines[identifier() + "(x, y)"] = define();
    if (chance()) made.entry = identifier();
    made.local_size = exprs(0, 3);
    if (chance()) made.ports["vulkan"] = {.files = some(1, 2, [&] { return file(); })};
    if (chance()) {
      Port& port = made.ports["opencl"] = {.files = {file()},
                                           .is_native = true,
                                           .kernel = chance() ? identifier() : "",
                                           .local_size = exprs(0, 3)};
      if (chance()) port.defines[identifier()] = define();
      if (chance()) port.local_bytes[identifier()] = expr();
    }
    return made;
  }

  std::mt19937 random_;
  std::vector<Path> files_;
  int names_ = 0;
};

void forget_places(std::vector<Pass>& passes) {
  for (Pass& pass : passes) {
    pass.label = "";
    pass.where = {};
    forget_places(pass.passes);
  }
}

TEST(WorkloadWriting, ReadsBackEqual) {
  const Scratch scratch;
  const std::vector files = {
      scratch.write("a.comp", ""),
      scratch.write(for_this_system({.posix = "b \"é\".bin", .windows = "b 'é'.bin"}), "")};
  const Path file = files.front().parent_path() / "inner/w.toml";
  for (unsigned seed = 0; seed < 500; ++seed) {
    const Workload written = Generator(seed, files).workload(file);
    const std::string text =
        write_workload(written, {{"robust", "A remark."}, {"pass", "Another."}});
    Workload read = parse_workload(text, file);
    read.text.clear();
    for (Declaration& resource : read.resources) resource.where = {};
    for (NamedSampler& sampler : read.samplers) sampler.where = {};
    forget_places(read.passes);
    ASSERT_TRUE(read == written) << "seed " << seed << "\n" << text;
  }
}

}  // namespace
}  // namespace cc::workload_writing_test
