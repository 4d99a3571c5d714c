// The arithmetic that the self-check does on the host, apart from any engine's code.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

// A field element of 128 bits from the system's generator.
std::string RandomWeight();

// The sum of some lists of 4096 field elements, place by place, each times a RandomWeight.
class Mixture {
 public:
  Mixture();

  // False, and the sum means nothing, if an element is not below the modulus.
  bool Add(std::string_view elements, std::string_view weight);
  std::string Sum() const;

 private:
  std::vector<std::array<uint64_t, 7>> sums_;  // Not reduced.
};

}  // namespace fk20
