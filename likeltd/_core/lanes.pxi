# `Lanes` is as many doubles as one vector register holds, with elementwise + - * /.
# A compiler without vector extensions, such as MSVC, gets a single lane. -DLIKELTD_ONE_LANE tests that branch.

from libc.stdint cimport int64_t

cdef extern from *:
    """
    #include <stdint.h>
    #include <string.h>
    #if (defined(__GNUC__) || defined(__clang__)) && !defined(LIKELTD_ONE_LANE)
      #if defined(__AVX512F__)
        #define LANES 8
      #elif defined(__AVX2__)
        #define LANES 4
      #else
        #define LANES 2
      #endif
      typedef double Lanes __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
      typedef int64_t LaneBits __attribute__((vector_size(8 * LANES)));
      typedef uint64_t LaneWord __attribute__((vector_size(8 * LANES)));
      #define less(a, b) ((LaneBits)((a) < (b)))
      #define splat(x) ((double)(x) - (Lanes){0})
    #else
      #define LANES 1
      typedef double Lanes;
      typedef int64_t LaneBits;
      typedef uint64_t LaneWord;
      #define less(a, b) (-(LaneBits)((a) < (b)))
      #define splat(x) ((double)(x))
    #endif
    #define shift_right(b, n) ((LaneBits)((LaneWord)(b) >> (n)))
    #define shift_left(b, n) ((LaneBits)((LaneWord)(b) << (n)))
    static inline LaneBits bits_of(Lanes x) { LaneBits b; memcpy(&b, &x, sizeof b); return b; }
    static inline Lanes from_bits(LaneBits b) { Lanes x; memcpy(&x, &b, sizeof x); return x; }

    #if defined(__x86_64__) && defined(__GNUC__)
      #define CPU_HAS(feature) __builtin_cpu_supports(feature)
    #else
      #define CPU_HAS(feature) 0
    #endif
    #define CPU_HAS_AVX2 (CPU_HAS("avx2") && CPU_HAS("fma"))
    #define CPU_HAS_AVX512 (CPU_HAS_AVX2 && CPU_HAS("avx512f") && CPU_HAS("avx512dq"))
    """
    enum: LANES
    ctypedef double Lanes
    ctypedef int64_t LaneBits
    Lanes splat(double) noexcept nogil
    LaneBits less(Lanes, Lanes) noexcept nogil
    LaneBits shift_right(LaneBits, int) noexcept nogil
    LaneBits shift_left(LaneBits, int) noexcept nogil
    LaneBits bits_of(Lanes) noexcept nogil
    Lanes from_bits(LaneBits) noexcept nogil
    bint CPU_HAS_AVX2
    bint CPU_HAS_AVX512

lanes = LANES


def cpu_targets():
    """The instruction sets that this CPU can run, slowest first."""
    return ["baseline"] + ["avx2"] * bool(CPU_HAS_AVX2) + ["avx512"] * bool(CPU_HAS_AVX512)


cdef inline Lanes choose(LaneBits mask, Lanes yes, Lanes no) noexcept nogil:
    return from_bits((mask & bits_of(yes)) | (~mask & bits_of(no)))


cdef inline Lanes larger(Lanes a, Lanes b) noexcept nogil:
    return choose(less(a, b), b, a)


cdef inline Lanes smaller(Lanes a, Lanes b) noexcept nogil:
    return choose(less(a, b), a, b)


cdef inline double* each_lane(const Lanes* x) noexcept nogil:
    return <double*>x


cdef inline double lane_total(const Lanes* x) noexcept nogil:
    cdef double total = 0
    cdef int lane
    for lane in range(LANES):
        total += each_lane(x)[lane]
    return total


cdef inline void clear(Lanes* table, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t n
    for n in range(size):
        table[n] = splat(0)


cdef inline Lanes lane_exp(Lanes x) noexcept nogil:
    """exp(x) to about 2e-16 relative, with x clamped to [-700, 700]."""
    cdef Lanes whole, shifted, r, r2, r4, low, middle, high
    x = smaller(larger(x, splat(-700)), splat(700))
    # Adding 1.5 * 2^52 rounds x / ln 2 to a whole number, and leaves it in the low bits.
    shifted = x * 1.4426950408889634 + 6755399441055744.0
    whole = shifted - 6755399441055744.0
    r = x - whole * 0.6931471803691238 - whole * 1.9082149292705877e-10
    r2 = r * r
    r4 = r2 * r2
    low = r + r2 * (1.0 / 2 + r * (1.0 / 6))
    middle = 1.0 / 24 + r * (1.0 / 120) + r2 * (1.0 / 720 + r * (1.0 / 5040))
    high = 1.0 / 40320 + r * (1.0 / 362880) + r2 * (1.0 / 3628800 + r * (1.0 / 39916800))
    r = 1.0 + (low + r4 * (middle + r4 * (high + r4 * (1.0 / 479001600))))
    return from_bits(bits_of(r) + shift_left(bits_of(shifted), 52))


cdef inline Lanes lane_log(Lanes x) noexcept nogil:
    """log(x) for normal positive x: x = 2^e m with m near 1, and log m = 2 atanh((m - 1) / (m + 1))."""
    cdef LaneBits biased = shift_right(bits_of(x) + (bits_of(splat(1)) - bits_of(splat(0.7071067811865476))), 52)
    cdef Lanes m = from_bits(bits_of(x) - shift_left(biased, 52) + bits_of(splat(1)))
    cdef Lanes e = from_bits(biased | bits_of(splat(4503599627370496.0))) - (4503599627370496.0 + 1023)
    cdef Lanes s = (m - splat(1)) / (m + splat(1))
    cdef Lanes z = s * s
    cdef Lanes z2 = z * z
    cdef Lanes z4 = z2 * z2
    cdef Lanes low = 2.0 / 3 + z * (2.0 / 5) + z2 * (2.0 / 7 + z * (2.0 / 9))
    cdef Lanes high = 2.0 / 11 + z * (2.0 / 13) + z2 * (2.0 / 15 + z * (2.0 / 17))
    return e * 0.6931471805599453 + s * (2.0 + z * (low + z4 * (high + z4 * (2.0 / 19))))
