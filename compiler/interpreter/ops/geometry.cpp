// Vectors and matrices, as the sums and products that GLSL defines them by.

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

/// A division with its own account of a divisor of zero.
ScalarFunction division(const char* description, const char* fix) {
  return {.compute = core_function(SpvOpFDiv)->compute,
          .rules = {{each_lane([](double, double b) { return b == 0; }), description, fix,
                     PoisonExpiry::when_tested}},
          .error = core_function(SpvOpFDiv)->error,
          .effort = core_function(SpvOpFDiv)->effort};
}

/// By column.
struct Matrix {
  Value numbers;
  std::size_t rows = 0;

  std::size_t columns() const { return numbers.size() / rows; }
  Number at(std::size_t row, std::size_t column) const { return numbers[(column * rows) + row]; }

  Matrix without(std::size_t row, std::size_t column) const {
    Matrix rest{.rows = rows - 1};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i % rows != row && i / rows != column) rest.numbers.push_back(numbers[i]);
    }
    return rest;
  }

  Matrix transposed() const {
    Matrix turned{.rows = columns()};
    for (std::size_t i = 0; i < numbers.size(); ++i)
      turned.numbers.push_back(at(i / columns(), i % columns()));
    return turned;
  }
};

class Geometry {
public:
  explicit Geometry(Builder& out) : out_(out) {}

  std::optional<Value> core(const Instruction& instruction) {
    const auto operand = [&](std::size_t i) { return matrix(instruction[i]); };
    switch (instruction.op) {
      case SpvOpDot: return Value{dot(operand(0).numbers, operand(1).numbers)};
      case SpvOpMatrixTimesScalar: return scaled(operand(0).numbers, out_.number(instruction[1]));
      case SpvOpMatrixTimesVector:
      case SpvOpMatrixTimesMatrix: return product(operand(0), operand(1));
      case SpvOpVectorTimesMatrix: return product(operand(0).transposed(), operand(1));
      case SpvOpOuterProduct: return product(operand(0), operand(1).transposed());
      case SpvOpTranspose: return operand(0).transposed().numbers;
      default: return std::nullopt;
    }
  }

  std::optional<Value> library(const Instruction& instruction) {
    const auto operand = [&](std::size_t i) { return out_.value(instruction[i + 2]); };
    switch (instruction[1]) {
      case GLSLstd450Length: return Value{length(operand(0))};
      case GLSLstd450Distance: return Value{length(pairwise(SpvOpFSub, operand(0), operand(1)))};
      case GLSLstd450Normalize: return normalised(operand(0));
      case GLSLstd450Cross: return cross(operand(0), operand(1));
      case GLSLstd450FaceForward: return facing(operand(0), dot(operand(2), operand(1)));
      case GLSLstd450Reflect: {
        const Number cosine = dot(operand(1), operand(0));
        return pairwise(SpvOpFSub, operand(0), scaled(operand(1), add(cosine, cosine)));
      }
      case GLSLstd450Refract: return refracted(operand(0), operand(1), operand(2).at(0));
      case GLSLstd450Determinant: return Value{determinant(matrix(instruction[2]))};
      case GLSLstd450MatrixInverse: return inverse(matrix(instruction[2]));
      default: return std::nullopt;
    }
  }

private:
  /// A vector is one column.
  Matrix matrix(Id id) const {
    const Instruction& type = out_.module().type_of(id);
    const Value& numbers = out_.value(id);
    return {.numbers = numbers,
            .rows = numbers.size() / (type.op == SpvOpTypeMatrix ? type[1] : 1)};
  }

  Number add(Number a, Number b) { return apply(out_, SpvOpFAdd, {a, b}); }
  Number subtract(Number a, Number b) { return apply(out_, SpvOpFSub, {a, b}); }
  Number multiply(Number a, Number b) {
    return apply(out_, a.type.is_integer() ? SpvOpIMul : SpvOpFMul, {a, b});
  }

  Number is_negative(Number a) {
    return apply(out_, *core_function(SpvOpFOrdLessThan), boolean, {a, out_.floating(0, a.type)});
  }

  Value pairwise(SpvOp op, Value a, const Value& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = apply(out_, op, {a[i], b.at(i)});
    return a;
  }

  Value scaled(Value a, Number factor) {
    for (Number& number : a) number = multiply(number, factor);
    return a;
  }

  Number dot(const Value& a, const Value& b) {
    Number sum = multiply(a[0], b[0]);
    for (std::size_t i = 1; i < a.size(); ++i) sum = add(sum, multiply(a[i], b.at(i)));
    return sum;
  }

  Number length(const Value& a) {
    return a.size() == 1 ? apply(out_, GLSLstd450FAbs, a)
                         : apply(out_, GLSLstd450Sqrt, {dot(a, a)});
  }

  Value normalised(Value a) {
    static const ScalarFunction divide = division(
        "normalize() of a vector of length zero divides by zero", "Test the length first.");
    const Number size = length(a);
    for (Number& number : a) number = apply(out_, divide, size.type, {number, size});
    return a;
  }

  Value cross(const Value& a, const Value& b) {
    return pairwise(SpvOpFSub, pairwise(SpvOpFMul, {a[1], a[2], a[0]}, {b[2], b[0], b[1]}),
                    pairwise(SpvOpFMul, {a[2], a[0], a[1]}, {b[1], b[2], b[0]}));
  }

  Value facing(Value normal, Number cosine) {
    const Number keeps = is_negative(cosine);
    for (Number& number : normal)
      number = select(out_, keeps, number, apply(out_, SpvOpFNegate, {number}));
    return normal;
  }

  Value refracted(const Value& incident, const Value& normal, Number ratio) {
    const Scalar type = incident[0].type;
    const Number eta = apply(out_, *core_function(SpvOpFConvert), type, {ratio});
    const Number one = out_.floating(1, type);
    const Number cosine = dot(normal, incident);
    const Number square =
        subtract(one, multiply(multiply(eta, eta), subtract(one, multiply(cosine, cosine))));
    const Number along = add(multiply(eta, cosine), apply(out_, GLSLstd450Sqrt, {square}));
    const Number is_reflected = is_negative(square);
    Value ray = pairwise(SpvOpFSub, scaled(incident, eta), scaled(normal, along));
    for (Number& number : ray) number = select(out_, is_reflected, out_.floating(0, type), number);
    return ray;
  }

  Value product(const Matrix& a, const Matrix& b) {
    const Matrix rows = a.transposed();
    const auto column = [](const Matrix& of, std::size_t index) {
      const auto part = std::span(of.numbers).subspan(index * of.rows, of.rows);
      return Value(part.begin(), part.end());
    };
    Value all;
    for (std::size_t i = 0; i < a.rows * b.columns(); ++i)
      all.push_back(dot(column(rows, i % a.rows), column(b, i / a.rows)));
    return all;
  }

  Number cofactor(const Matrix& a, std::size_t row, std::size_t column) {
    const Number minor = determinant(a.without(row, column));
    return (row + column) % 2 == 0 ? minor : apply(out_, SpvOpFNegate, {minor});
  }

  Number determinant(const Matrix& a) {
    if (a.rows == 1) return a.numbers[0];
    Value cofactors;
    for (std::size_t row = 0; row < a.rows; ++row) cofactors.push_back(cofactor(a, row, 0));
    return dot(cofactors, a.numbers);
  }

  Value inverse(const Matrix& a) {
    static const ScalarFunction divide =
        division("inverse() of a singular matrix is undefined", "Test the determinant first.");
    const Number whole = determinant(a);
    Value all;
    for (std::size_t i = 0; i < a.numbers.size(); ++i)
      all.push_back(apply(out_, divide, whole.type, {cofactor(a, i / a.rows, i % a.rows), whole}));
    return all;
  }

  Builder& out_;
};

}  // namespace

bool geometry(Builder& out, const Instruction& instruction) {
  std::optional<Value> value = instruction.op == SpvOpExtInst ? Geometry(out).library(instruction)
                                                              : Geometry(out).core(instruction);
  if (value) out.define(instruction, std::move(*value));
  return value.has_value();
}

}  // namespace cc::interpreter
