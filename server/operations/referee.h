// The arithmetic that the self-check does on the host, apart from any engine's code.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace fk20 {

// Evaluates polynomials at one secret point. Two that agree there are the same. Any thread may use
// it.
class Referee {
 public:
  // What 4096 field elements say of a polynomial.
  enum class Form : uint8_t {
    kBlob,       // Its values in the first half of its cells.
    kExtension,  // Its values in the second half.
    kCoefficients,
  };

  virtual ~Referee() = default;

  virtual const std::string& point() const = 0;

  // Nothing, if an element is not below the modulus.
  virtual std::optional<std::string> Evaluate(std::string_view elements, Form form) const = 0;
};

// With a point from the system's generator.
std::unique_ptr<Referee> NewReferee();

}  // namespace fk20
