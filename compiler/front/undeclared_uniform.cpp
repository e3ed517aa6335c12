#include "compiler/front/undeclared_uniform.hpp"

#include <algorithm>
#include <set>

#include "compiler/glsl/tokens.hpp"

namespace cc {
namespace {

std::set<std::string> words_of_uniform_declarations(const std::string& text) {
  std::set<std::string> words;
  std::set<std::string> statement;
  for (const glsl::Token& token : glsl::tokenize(text)) {
    statement.emplace(token.text);
    if (token != ";") continue;
    if (statement.contains("uniform")) words.merge(statement);
    statement.clear();
  }
  return words;
}

}  // namespace

std::optional<std::uint32_t> undeclared_uniform(const Module& module,
                                                const std::function<std::string()>& preprocess) {
  const auto is_opaque = [](const Instruction& variable) {
    return variable.op == SpvOpVariable && variable[0] == SpvStorageClassUniformConstant;
  };
  const std::vector<Instruction>& all = module.instructions();
  if (std::ranges::none_of(all, is_opaque)) return std::nullopt;
  const std::set<std::string> declared = words_of_uniform_declarations(preprocess());
  for (const Instruction& variable : all) {
    if (!is_opaque(variable) || declared.contains(module.name(variable.result))) continue;
    const auto use = std::ranges::find_if(all, [&](const Instruction& user) {
      return user.line != 0 && std::ranges::count(user.operands, variable.result) != 0;
    });
    return use == all.end() ? variable.line : use->line;
  }
  return std::nullopt;
}

}  // namespace cc
