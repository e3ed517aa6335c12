#include "harness/workload/expression.hpp"

#include <muParser.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

}  // namespace
class Formula {
public:
  explicit Formula(const std::string& text) {
    parser_.ClearConst();
    parser_.DefineFun("floor", +[](double x) { return std::floor(x); });
    parser_.DefineFun("ceil", +[](double x) { return std::ceil(x); });
    parser_.DefineFun("log2", +[](double x) { return std::log2(x); });
    parser_.DefineFun("mod", +[](double x, double y) { return std::fmod(x, y); });
    parser_.EnableOptimizer(false);  // It would regroup the arithmetic.
    parser_.SetExpr(text);
    for (const auto& used : parser_.GetUsedVar()) variables_[used.first] = 0;
    for (auto& [name, value] : variables_) parser_.DefineVar(name, &value);
  }

  double evaluate(const Expr& expr, const Params& params) {
    for (auto& [name, value] : variables_) {
      if (!params.contains(name)) {
        throw InputError("{}: '{}' is not a parameter{}", expr.where, name,
                         did_you_mean(name, keys_of(params)));
      }
      value = params.at(name);
    }
    const double value = parser_.Eval();
    if (parser_.GetNumResults() != 1)
      throw InputError("{}: '{}' has a comma outside a function; write numbers without separators",
                       expr.where, expr.text);
    return value;
  }

  /// After evaluate(), a variable may be changed through this, for evaluate_again().
  double& variable(const std::string& name) { return variables_[name]; }
  double evaluate_again() const { return parser_.Eval(); }

private:
  mu::Parser parser_;
  Params variables_;
};

namespace {

double compute(const Expr& expr, const Params& params) {
  double number = 0;
  const char* end = std::to_address(expr.text.end());
  if (const auto read = std::from_chars(expr.text.data(), end, number);
      read.ec == std::errc{} && read.ptr == end)
    return number;
  const auto stray = std::ranges::find_if(expr.text, [](char letter) {
    return !is_word_letter(letter) &&
           std::string_view("+-*/^(),.?:<>=!&| \t\n").find(letter) == std::string_view::npos;
  });
  // To the parser a single '=' assigns.
  static const std::regex assignment("(^|[^<>=!])=(?!=)");
  if (stray != expr.text.end() || (!expr.parsed && std::regex_search(expr.text, assignment)))
    throw InputError(
        "{}: '{}' is not an expression: the operators are + - * / ^, < <= == != >= >, && || and ?:",
        expr.where, expr.text);
  try {
    if (!expr.parsed) expr.parsed = std::make_shared<Formula>(expr.text);
    return expr.parsed->evaluate(expr, params);
  } catch (const mu::ParserError& error) {
    throw InputError("{}: '{}' is not an expression: {}", expr.where, expr.text, error.GetMsg());
  }
}

}  // namespace

double value_of(const Params& params, const std::string& name) {
  const auto found = params.find(name);
  if (found == params.end())
    throw InputError("there is no parameter '{}'{}", name, did_you_mean(name, keys_of(params)));
  return found->second;
}

double evaluate(const Expr& expr, const Params& params) {
  const double value = compute(expr, params);
  if (!std::isfinite(value))
    throw InputError("{}: '{}' overflows or is not a number", expr.where, expr.text);
  return value;
}

ElementFunction element_function(const Expr& expr, Params params) {
  params["index"] = 1;
  params["random"] = 0.5;
  // This reports bad syntax. A division by zero may spare the real elements.
  compute(expr, params);
  const auto formula = std::make_shared<Formula>(expr.text);
  formula->evaluate(expr, params);
  return [expr, formula, index_is = &formula->variable("index"),
          random_is = &formula->variable("random")](double index, double random) {
    *index_is = index;
    *random_is = random;
    const double value = formula->evaluate_again();
    if (!std::isfinite(value))
      throw InputError("{}: '{}' overflows or is not a number at index {}", expr.where, expr.text,
                       index);
    return value;
  };
}

std::size_t evaluate_count(const Expr& expr, const Params& params, std::string_view what,
                           std::size_t least, std::size_t most) {
  const double value = evaluate(expr, params);
  const auto refuse = [&](const std::string& rule) {
    const std::string number = format_number(value);
    return InputError("{}: {} is {}{}, but {}", expr.where, what, number,
                      number == expr.text ? "" : fmt::format(" ('{}')", expr.text), rule);
  };
  if (value != std::floor(value)) throw refuse("must be a whole number; use floor or ceil");
  if (value < static_cast<double>(least)) throw refuse(fmt::format("must be at least {}", least));
  if (value > static_cast<double>(most)) throw refuse(fmt::format("the limit is {}", most));
  return static_cast<std::size_t>(value);
}

bool is_float(const Expr& expr, const std::set<std::string>& floats) {
  /// The text inside one pair of brackets.
  struct Group {
    bool rounded = false;
    bool earlier_real = false;  ///< An earlier argument, or branch.
    bool floating = false;      ///< This one.
    bool compares = false;

    bool is_float() const { return !rounded && (earlier_real || (floating && !compares)); }
  };
  std::vector<Group> groups(1);
  std::string word;
  std::string last_word;
  for (const char letter : expr.text + " ") {
    if (is_word_letter(letter) || letter == '.') {
      word += letter;
      continue;
    }
    Group& group = groups.back();
    if (!word.empty()) {
      group.floating =
          group.floating || (is_identifier(word) ? floats.contains(word)
                                                 : word.find_first_of(".eE") != std::string::npos);
      last_word = std::exchange(word, "");
    }
    if (letter == ' ') continue;
    if (letter == '?') group.floating = group.compares = false;
    if (letter == ',' || letter == ':')
      group = {.rounded = group.rounded, .earlier_real = group.is_float()};
    if (std::string_view("<>=&|").find(letter) != std::string_view::npos) group.compares = true;
    if (letter == '(') groups.push_back({.rounded = last_word == "floor" || last_word == "ceil"});
    if (letter == ')' && groups.size() > 1) {
      const bool floating = groups.back().is_float();
      groups.pop_back();
      groups.back().floating = groups.back().floating || floating;
    }
    last_word.clear();
  }
  return groups.front().is_float();
}

bool is_macro_name(const std::string& name) {
  const std::size_t open = std::min(name.find('('), name.size());
  if (!is_identifier(name.substr(0, open))) return false;
  return open == name.size() ||
         (name.ends_with(')') && std::all_of(&name[open + 1], &name.back(), [](char letter) {
            return is_word_letter(letter) || letter == ',' || letter == ' ';
          }));
}

bool is_identifier(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, is_word_letter);
}

}  // namespace cc
