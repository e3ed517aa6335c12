#include "compiler/patch/rewrites.hpp"

#include "compiler/front/dialect.hpp"
#include "compiler/glsl/declarations.hpp"
#include "compiler/glsl/text_edits.hpp"

namespace cc {
namespace {

constexpr std::size_t most_fences = 3;
constexpr std::size_t most_loops = 2;

/// A driver without the attribute may have NVIDIA's pragma, which is for all loops.
constexpr const char* unroll_preamble = R"(#extension GL_EXT_control_flow_attributes : enable
#ifdef GL_EXT_control_flow_attributes
#define COMPARE_UNROLL [[unroll]]
#else
#define COMPARE_UNROLL
#pragma optionNV(unroll all)
#endif
)";

bool is_wide_fence(const glsl::Token& token) {
  return token == "groupMemoryBarrier" || token == "memoryBarrier" ||
         token == "memoryBarrierBuffer" || token == "memoryBarrierImage";
}

class Rewriter {
public:
  Rewriter(Source source, const Interface& interface, const RewriteFacts& facts)
      : source_(std::move(source)),
        tokens_(source_.tokens()),
        interface_(interface),
        facts_(facts) {
    std::erase_if(tokens_, [](const glsl::Token& token) { return !token.directive.empty(); });
  }

  std::vector<Rewrite> all() {
    narrow_fences();
    add_qualifier("readonly", [](const Binding& binding) { return !binding.writes; });
    if (!facts_.has_aliases) add_qualifier("restrict", [](const Binding&) { return true; });
    unroll_loops();
    return std::move(rewrites_);
  }

private:
  glsl::TextEdits no_edits() const { return glsl::TextEdits(source_.units.front().body); }

  void add(const glsl::Token& at, std::string change, const glsl::TextEdits& edits,
           const char* preamble = "") {
    Source changed = source_;
    changed.units.front().body = edits.applied();
    rewrites_.push_back({.location = source_.locate(at.line),
                         .change = std::move(change),
                         .text = render(changed, {.preamble = preamble}).front()});
  }

  void narrow_fences() {
    std::vector<std::size_t> fences;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (is_wide_fence(tokens_[at]) && glsl::match_at(tokens_, at + 1, {"(", ")", ";"}) &&
          facts_.needless_fences.contains(source_.locate(tokens_[at].line)))
        fences.push_back(at);
    }
    glsl::TextEdits together = no_edits();
    for (std::size_t i = 0; i < fences.size(); ++i) {
      glsl::TextEdits alone = no_edits();
      narrow_fence(fences[i], together);
      const std::string change = narrow_fence(fences[i], alone);
      if (i < most_fences) add(tokens_[fences[i]], change, alone);
    }
    if (fences.size() > 1)
      add(tokens_[fences.front()],
          fmt::format("Narrowing all {} memory barriers to shared memory, starting", fences.size()),
          together);
  }

  /// Returns the words for what it did.
  std::string narrow_fence(std::size_t at, glsl::TextEdits& edits) const {
    const std::initializer_list<std::string_view> barrier = {"barrier", "(", ")", ";"};
    if (glsl::match_at(tokens_, at + 4, barrier) ||
        (at >= 4 && glsl::match_at(tokens_, at - 4, barrier))) {
      edits.blank(glsl::Tokens(tokens_).subspan(at, 3));
      return fmt::format("Removing {}()", tokens_[at].text);
    }
    edits.replace(tokens_[at], "memoryBarrierShared");
    return fmt::format("Using memoryBarrierShared() in place of {}()", tokens_[at].text);
  }

  /// Adds it to every storage buffer and image that lacks it and that `suits`.
  void add_qualifier(const std::string& qualifier, bool (*suits)(const Binding&)) {
    glsl::TextEdits edits = no_edits();
    std::vector<const glsl::Token*> changed;
    for (const glsl::ResourceDeclaration& declaration : glsl::resource_declarations(tokens_)) {
      if (declaration.declarators.size() != 1 ||
          glsl::find(declaration.head, {qualifier}) != declaration.head.size())
        continue;
      std::vector<const Binding*> own;
      for (const Binding& binding : interface_.bindings) {
        if (binding.unindexed_name() == declaration.declarators.front().name)
          own.push_back(&binding);
      }
      if (own.empty() || !std::ranges::all_of(own, [&](const Binding* binding) {
            return binding->used && suits(*binding) &&
                   (binding->kind == Binding::Kind::storage_buffer ||
                    binding->kind == Binding::Kind::storage_image);
          }))
        continue;
      const glsl::Token& storage =
          declaration
              .head[glsl::find(declaration.head, {declaration.is_buffer ? "buffer" : "uniform"})];
      edits.insert(storage.at, qualifier + " ");
      changed.push_back(&storage);
    }
    if (!changed.empty())
      add(*changed.front(),
          fmt::format("Adding `{}` to {}", qualifier,
                      changed.size() == 1 ? "the resource"
                                          : fmt::format("{} resources, starting", changed.size())),
          edits);
  }

  /// Takes the innermost loops that account for most of the time.
  void unroll_loops() {
    std::multimap<double, const glsl::Token*, std::greater<>> loops;
    const glsl::Tokens tokens = tokens_;
    for (std::size_t at = 1; at < tokens.size(); ++at) {
      if (!glsl::match_at(tokens, at, {"for", "("}) || tokens[at - 1] == "]") continue;
      const glsl::Tokens rest =
          tokens.subspan(std::min(glsl::closing_bracket(tokens, at + 1) + 1, tokens.size()));
      const glsl::Tokens body =
          rest.first(glsl::match_at(rest, 0, {"{"}) ? glsl::closing_bracket(rest, 0)
                                                    : glsl::find(rest, {";"}));
      // A CPU driver takes minutes to compile hundreds of copies of a barrier.
      if (body.empty() || glsl::find(body, {"barrier"}) != body.size()) continue;
      if (glsl::find(body, {"for"}) != body.size()) continue;
      double share = 0;
      for (std::size_t line = tokens[at].line; line <= body.back().line; ++line) {
        if (const auto known = facts_.time_shares.find(source_.locate(line));
            known != facts_.time_shares.end())
          share += known->second;
      }
      if (share > 0.1) loops.emplace(share, &tokens[at]);
    }
    for (std::size_t i = 0; const auto& [share, loop] : loops) {
      if (i++ == most_loops) break;
      glsl::TextEdits edits = no_edits();
      edits.insert(loop->at, "COMPARE_UNROLL ");
      add(*loop, "Unrolling the loop", edits, unroll_preamble);
    }
  }

  Source source_;
  std::vector<glsl::Token> tokens_;
  const Interface& interface_;
  const RewriteFacts& facts_;
  std::vector<Rewrite> rewrites_;
};

}  // namespace

std::vector<Rewrite> safe_rewrites(const ShaderRequest& request, const Interface& interface,
                                   const RewriteFacts& facts) {
  if (request.files.size() != 1 || is_spirv_file(request.files.front())) return {};
  Source source = load_source(request.files, request.include_dirs);
  return is_hlsl(source) ? std::vector<Rewrite>{}
                         : Rewriter(std::move(source), interface, facts).all();
}

}  // namespace cc
