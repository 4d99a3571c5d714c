// What the core calls in blst. cgo and Cargo link blst without showing its headers, so they are
// not needed. Where they are at hand, the compiler checks these declarations against them.
#pragma once

#include <cstddef>
#include <cstdint>

#if __has_include(<blst.h>)
#include <blst.h>
#else
// clang-format off
enum BLST_ERROR { BLST_SUCCESS, BLST_LAST_ERROR = 7 };
struct blst_scalar { uint8_t b[32]; };
struct blst_fr { uint64_t l[4]; };
struct blst_fp { uint64_t l[6]; };
struct blst_fp2 { blst_fp fp[2]; };
struct blst_fp6 { blst_fp2 fp2[3]; };
struct blst_fp12 { blst_fp6 fp6[2]; };
struct blst_p1 { blst_fp x, y, z; };
struct blst_p1_affine { blst_fp x, y; };
struct blst_p2 { blst_fp2 x, y, z; };
struct blst_p2_affine { blst_fp2 x, y; };
// clang-format on
#endif

static_assert(sizeof(blst_scalar) == 32 && sizeof(blst_fr) == 32 && sizeof(blst_fp12) == 576 &&
              sizeof(blst_p1) == 144 && sizeof(blst_p2) == 288);

extern "C" {

void blst_sha256(uint8_t* digest, const uint8_t* message, size_t size);

bool blst_scalar_from_be_bytes(blst_scalar*, const uint8_t*, size_t);
void blst_scalar_from_bendian(blst_scalar*, const uint8_t*);
void blst_bendian_from_scalar(uint8_t*, const blst_scalar*);
bool blst_scalar_fr_check(const blst_scalar*);
void blst_scalar_from_fr(blst_scalar*, const blst_fr*);

void blst_fr_from_scalar(blst_fr*, const blst_scalar*);
void blst_fr_from_uint64(blst_fr*, const uint64_t*);
void blst_fr_add(blst_fr*, const blst_fr*, const blst_fr*);
void blst_fr_sub(blst_fr*, const blst_fr*, const blst_fr*);
void blst_fr_mul(blst_fr*, const blst_fr*, const blst_fr*);
void blst_fr_sqr(blst_fr*, const blst_fr*);
void blst_fr_inverse(blst_fr*, const blst_fr*);

void blst_fp_add(blst_fp*, const blst_fp*, const blst_fp*);
void blst_fp_sub(blst_fp*, const blst_fp*, const blst_fp*);
void blst_fp_mul(blst_fp*, const blst_fp*, const blst_fp*);
void blst_fp_sqr(blst_fp*, const blst_fp*);
void blst_fp_cneg(blst_fp*, const blst_fp*, bool);
void blst_fp_inverse(blst_fp*, const blst_fp*);
void blst_fp2_mul(blst_fp2*, const blst_fp2*, const blst_fp2*);
void blst_fp2_inverse(blst_fp2*, const blst_fp2*);

const blst_p1* blst_p1_generator();
const blst_p1_affine* blst_p1_affine_generator();
void blst_p1_from_affine(blst_p1*, const blst_p1_affine*);
void blst_p1_to_affine(blst_p1_affine*, const blst_p1*);
void blst_p1_add_or_double(blst_p1*, const blst_p1*, const blst_p1*);
void blst_p1_add_or_double_affine(blst_p1*, const blst_p1*, const blst_p1_affine*);
void blst_p1_double(blst_p1*, const blst_p1*);
bool blst_p1_is_inf(const blst_p1*);
void blst_p1_cneg(blst_p1*, bool);
void blst_p1_mult(blst_p1*, const blst_p1*, const uint8_t* scalar, size_t bits);
bool blst_p1_affine_in_g1(const blst_p1_affine*);
bool blst_p1_affine_is_inf(const blst_p1_affine*);
bool blst_p1_affine_is_equal(const blst_p1_affine*, const blst_p1_affine*);
void blst_p1_affine_compress(uint8_t*, const blst_p1_affine*);
BLST_ERROR blst_p1_uncompress(blst_p1_affine*, const uint8_t*);
BLST_ERROR blst_p1_deserialize(blst_p1_affine*, const uint8_t*);

void blst_p1s_add(blst_p1*, const blst_p1_affine* const* points, size_t count);
size_t blst_p1s_mult_pippenger_scratch_sizeof(size_t count);
void blst_p1s_mult_pippenger(blst_p1*, const blst_p1_affine* const* points, size_t count,
                             const uint8_t* const* scalars, size_t bits, uint64_t* scratch);
void blst_p1s_mult_wbits_precompute(blst_p1_affine* table, size_t window,
                                    const blst_p1_affine* const* points, size_t count);

const blst_p2_affine* blst_p2_affine_generator();
void blst_p2_from_affine(blst_p2*, const blst_p2_affine*);
void blst_p2_to_affine(blst_p2_affine*, const blst_p2*);
void blst_p2_add_or_double(blst_p2*, const blst_p2*, const blst_p2*);
void blst_p2_mult(blst_p2*, const blst_p2*, const uint8_t* scalar, size_t bits);
bool blst_p2_affine_in_g2(const blst_p2_affine*);
bool blst_p2_affine_is_inf(const blst_p2_affine*);
bool blst_p2_affine_is_equal(const blst_p2_affine*, const blst_p2_affine*);
void blst_p2_affine_compress(uint8_t*, const blst_p2_affine*);
BLST_ERROR blst_p2_uncompress(blst_p2_affine*, const uint8_t*);
BLST_ERROR blst_p2_deserialize(blst_p2_affine*, const uint8_t*);

const blst_fp12* blst_fp12_one();
bool blst_fp12_is_one(const blst_fp12*);
void blst_fp12_sqr(blst_fp12*, const blst_fp12*);
void blst_fp12_mul_by_xy00z0(blst_fp12*, const blst_fp12*, const blst_fp6*);
void blst_fp12_inverse(blst_fp12*, const blst_fp12*);
void blst_fp12_frobenius_map(blst_fp12*, const blst_fp12*, size_t times);

void blst_miller_loop(blst_fp12*, const blst_p2_affine*, const blst_p1_affine*);
void blst_precompute_lines(blst_fp6* lines, const blst_p2_affine*);
void blst_final_exp(blst_fp12*, const blst_fp12*);
bool blst_fp12_finalverify(const blst_fp12*, const blst_fp12*);

}  // extern "C"
