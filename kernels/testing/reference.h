// Slow, obvious twins of the stages. They share nothing with them but blst's arithmetic. With the
// setup's secret known, a point is computed as its discrete logarithm, straight from the
// definition.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/setup/setup.h"

namespace fk20::testing {

using Polynomial = std::vector<Fr>;

// 7^((r - 1)/order).
Fr RootOfUnity(uint32_t order);

// The values at the powers of RootOfUnity(size), in bit-reversed order.
std::vector<Fr> Fft(Polynomial polynomial, uint32_t size);
// The inverse, for a size of values.size().
Polynomial InverseFft(std::span<const Fr> values);

Fr Evaluate(std::span<const Fr> polynomial, const Fr& x);

// The generator, times a scalar.
Affine Lift(const Fr& scalar);

// The wire forms of scalars, and of the points that they stand for, packed.
std::string ElementBytes(std::span<const Fr> scalars);
std::string PointBytes(std::span<const Fr> scalars);
std::string PointBytes(const Fr& scalar);

std::shared_ptr<const Setup> SetupWithSecret(const Fr& secret);

// The quotient by X^l - shift, at the secret.
Fr Quotient(const Polynomial& polynomial, uint32_t l, const Fr& shift, const Fr& secret);

// The quotients for all the cells, in order.
std::vector<Fr> CellProofs(const Polynomial& polynomial, uint32_t l, const Fr& secret);

}  // namespace fk20::testing
