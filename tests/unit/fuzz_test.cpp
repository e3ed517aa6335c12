// Whatever a reader is given, it succeeds or throws InputError. Each test tries a few hundred
// seeded mutations of a good file; COMPARE_FUZZ_SECONDS makes each go on for that long.

#include <gtest/gtest.h>

#include "harness/data/data_file.hpp"
#include "harness/job/resolve.hpp"
#include "harness/peak/model.hpp"
#include "harness/pictures/picture.hpp"
#include "harness/report/formats.hpp"
#include "harness/report/text/diff_document.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"
#include "tests/unit/scratch.hpp"

namespace cc::fuzz_test {
namespace {

std::string mutate(std::string text, std::mt19937& random) {
  static const std::vector<std::string> words = {"0",
                                                 "-1",
                                                 "1e308",
                                                 "4294967296",
                                                 "99999999999999999999",
                                                 "0.5",
                                                 "nan",
                                                 "null",
                                                 "true",
                                                 "\"\"",
                                                 "[]",
                                                 "{}",
                                                 "[[",
                                                 "\"",
                                                 "\n",
                                                 "(",
                                                 ")",
                                                 "^",
                                                 ",",
                                                 "\\",
                                                 "/*",
                                                 "#",
                                                 "\xFF",
                                                 "#include \"part\"\n"};
  const auto below = [&](std::size_t limit) { return random() % std::max<std::size_t>(limit, 1); };
  const auto word_at = [&](std::size_t at) {
    constexpr const char* gaps = " \n,:=[]{}();";
    const std::size_t start = text.find_last_of(gaps, at) + 1;
    return std::pair(start, std::min(text.find_first_of(gaps, start), text.size()) - start);
  };
  for (std::size_t edits = 1 + below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = below(text.size());
    const auto [start, size] = word_at(at);
    const auto [other, other_size] = word_at(below(text.size()));
    switch (below(6)) {
      case 0: text[at] = static_cast<char>(random()); break;
      case 1: text.erase(at, below(40)); break;
      case 2: text.insert(at, text.substr(below(text.size()), below(80))); break;
      case 3: text.replace(start, size, text.substr(other, other_size)); break;
      default: text.replace(start, size, words[below(words.size())]);
    }
  }
  return text;
}

void fuzz(const std::vector<std::string>& seeds,
          const std::function<void(const std::string&)>& read) {
  for (const std::string& seed : seeds) read(seed);
  const Seconds patience(std::stod(environment("COMPARE_FUZZ_SECONDS").value_or("0")));
  const Stopwatch stopwatch;
  std::mt19937 random(1);
  std::size_t refused = 0;
  for (std::size_t turn = 0; turn < 300 || stopwatch.elapsed() < patience; ++turn) {
    const std::string text = mutate(seeds[turn % seeds.size()], random);
    try {
      read(text);
    } catch (const InputError&) {
      ++refused;
    } catch (const std::exception& error) {
      FAIL() << error.what() << "\n" << text;
    }
  }
  EXPECT_GT(refused, 0U);
}

Path in_checkout(const std::string& path) { return Path(COMPARE_ROOT) / path; }

TEST(Fuzz, WorkloadFiles) {
  ShaderCache shaders;
  for (const std::string name :
       {"bitonic", "bloom", "fluid", "gaussian", "particles", "prefilter"}) {
    const Path file = in_checkout("examples") / name / (name + ".toml");
    fuzz({read_text(file)}, [&](const std::string& text) {
      const Workload workload = parse_workload(text, file);
      resolve(workload, params_at(workload, points_of(workload, {}, false, {}).front(), {}),
              shaders);
    });
  }
}

TEST(Fuzz, Expressions) {
  fuzz({"max(1, ceil(n / (4 * n)), 2^floor(log2(n))) - mod(n, 3)"},
       [](const std::string& text) { evaluate_count({.text = text}, {{"n", 9}}, "it"); });
}

TEST(Fuzz, Shaders) {
  const Scratch scratch;
  scratch.write("part", "#pragma once\n/* a\n b */ #define TWO \\\n 2.0 // c\n");
  fuzz({read_text(in_checkout("examples/particles/particles.comp")) + "#include \"part\"\n",
        "#version 430\n#define FORMAT rgba8\n" +
            read_text(in_checkout("examples/gaussian/gaussian.comp")).substr(13)},
       [&](const std::string& text) {
         ShaderCache shaders;
         const Workload workload = open_workload(scratch.write("s.comp", text), shaders);
         resolve(workload, params_at(workload, {}, {}), shaders);
       });
}

TEST(Fuzz, NpyFiles) {
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n";
  fuzz({"\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
        std::string(24, 'x')},
       [](const std::string& bytes) { parse_npy(bytes, "a.npy"); });
}

/// A header with these words at these offsets, and then enough texels.
std::string container(std::string magic, const std::map<std::size_t, std::uint32_t>& words) {
  magic.resize(400);
  for (const auto& [offset, word] : words) std::memcpy(&magic[offset], &word, sizeof word);
  return magic;
}

TEST(Fuzz, TextureFiles) {
  fuzz({container("DDS ", {{12, 4}, {16, 8}, {28, 2}, {80, 4}, {84, 0x31545844}}),
        container("DDS ", {{12, 2}, {16, 2}, {84, 0x30315844}, {128, 87}, {132, 3}, {136, 4}})},
       [](const std::string& bytes) { parse_dds(bytes, "a.dds"); });
  fuzz({container("\xABKTX 20\xBB\r\n\x1A\n", {{12, 37}, {20, 4}, {24, 4}, {80, 128}, {88, 64}})},
       [](const std::string& bytes) { parse_ktx2(bytes, "a.ktx2"); });
}

TEST(Fuzz, ResultsFiles) {
  const std::string good = read_text(in_checkout("tests/fixtures/schema1.json"));
  const Results before = parse_results(good, "old.json");
  fuzz({good}, [&](const std::string& text) {
    const std::vector all = {before, parse_results(text, "new.json")};
    const Report report = make_report(all, {});
    for (const char* format : {"md", "csv", "html", "svg"}) format_report(report, format);
    diff_document(diff_results(before, all[1], 1)).to_terminal(false);
  });
}

TEST(Fuzz, PeakOverrides) {
  fuzz({"[[card]]\nmatch = 'RTX (40)+'\narchitecture = 'sm_89'\nunits = 128\nclock_mhz = 2520\n"},
       [](const std::string& text) {
         PhysicalDevice device{.name = "RTX 4090"};
         PeakModel(text, "peaks.toml").describe(device);
       });
}

}  // namespace
}  // namespace cc::fuzz_test
