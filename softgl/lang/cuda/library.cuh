// The part of CUDA's library that is written in CUDA C. A source gets only what it refers to, and
// its own function of the same name replaces one here.

// Bits.

int __popc(uint x) {
    x -= x >> 1 & 0x55555555u;
    x = (x & 0x33333333u) + (x >> 2 & 0x33333333u);
    return (x + (x >> 4) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
}
int __clz(uint x) {
    for (int shift = 1; shift < 32; shift *= 2) x |= x >> shift;
    return __popc(~x);
}
int __ffs(uint x) { return x ? __popc(x ^ x - 1) : 0; }
uint __brev(uint x) {
    x = x >> 1 & 0x55555555u | (x & 0x55555555u) << 1;
    x = x >> 2 & 0x33333333u | (x & 0x33333333u) << 2;
    x = x >> 4 & 0x0F0F0F0Fu | (x & 0x0F0F0F0Fu) << 4;
    x = x >> 8 & 0x00FF00FFu | (x & 0x00FF00FFu) << 8;
    return x >> 16 | x << 16;
}
int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
uint __umul24(uint x, uint y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
uint __umulhi(uint x, uint y) {
    uint middle = (x >> 16) * (y & 0xFFFF) + ((x & 0xFFFF) * (y & 0xFFFF) >> 16);
    uint other = (x & 0xFFFF) * (y >> 16) + (middle & 0xFFFF);
    return (x >> 16) * (y >> 16) + (middle >> 16) + (other >> 16);
}
int __mulhi(int x, int y) { return __umulhi(x, y) - (x < 0 ? y : 0) - (y < 0 ? x : 0); }
uint __sad(int x, int y, uint z) { return max(x, y) - min(x, y) + z; }
uint __usad(uint x, uint y, uint z) { return max(x, y) - min(x, y) + z; }
uint umin(uint x, uint y) { return min(x, y); }
uint umax(uint x, uint y) { return max(x, y); }

// Votes.

const int warpSize = 32;
uint __activemask() { return __ballot(true); }
uint __ballot_sync(uint mask, bool vote) { return __ballot(vote) & mask; }
int __any(bool vote) { return __ballot(vote) != 0; }
int __all(bool vote) { return __ballot(!vote) == 0; }
int __any_sync(uint mask, bool vote) { return __ballot_sync(mask, vote) != 0; }
int __all_sync(uint mask, bool vote) { return __ballot_sync(mask, !vote) == 0; }
int __syncthreads_count(bool vote) {
    __shared__ int votes;
    __syncthreads();
    votes = 0;
    __syncthreads();
    if (vote) atomicAdd(&votes, 1);
    __syncthreads();
    return votes;
}
int __syncthreads_or(bool vote) { return __syncthreads_count(vote) != 0; }
int __syncthreads_and(bool vote) { return __syncthreads_count(!vote) == 0; }

// The block, as cooperative groups name it.

struct thread_block {
    __device__ void sync() { __syncthreads(); }
    __device__ uint size() { return blockDim.x * blockDim.y * blockDim.z; }
    __device__ uint thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
};
thread_block this_thread_block() { return {}; }
void sync(thread_block block) { __syncthreads(); }

// Conversions, and operations with a named rounding.

int __float2int_rn(float x) { return rintf(x); }
int __float2int_rz(float x) { return x; }
int __float2int_rd(float x) { return floorf(x); }
int __float2int_ru(float x) { return ceilf(x); }
uint __float2uint_rn(float x) { return rintf(x); }
uint __float2uint_rz(float x) { return x; }
uint __float2uint_rd(float x) { return floorf(x); }
float __int2float_rn(int x) { return x; }
float __uint2float_rn(uint x) { return x; }
float __fadd_rn(float x, float y) { return x + y; }
float __fsub_rn(float x, float y) { return x - y; }
float __fmul_rn(float x, float y) { return fmaf(x, y, -0.0f); }
float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
float __fdiv_rn(float x, float y) { return x / y; }
float __fdividef(float x, float y) { return x / y; }
float fdividef(float x, float y) { return x / y; }
float __frcp_rn(float x) { return 1 / x; }
float __fsqrt_rn(float x) { return sqrtf(x); }

// The rest of the float library.

bool signbit(float x) { return __float_as_int(x) < 0; }
bool isfinite(float x) { return !isinf(x) && !isnan(x); }
float copysignf(float x, float y) {
    return __uint_as_float(__float_as_uint(x) & 0x7FFFFFFF | __float_as_uint(y) & 0x80000000);
}
float fdimf(float x, float y) { return x <= y ? 0 : x - y; }
float roundf(float x) { return truncf(x + copysignf(0.49999997f, x)); }
int lroundf(float x) { return roundf(x); }
int lrintf(float x) { return rintf(x); }
float modff(float x, float *whole) {
    *whole = truncf(x);
    return copysignf(isinf(x) ? 0 : x - truncf(x), x);
}
float ldexpf(float x, int power) {
    power = clamp(power, -378, 381);
    int third = power / 3, rest = (power - third) / 2;
    return x * exp2f(third) * exp2f(rest) * exp2f(power - third - rest);
}
float scalbnf(float x, int power) { return ldexpf(x, power); }
float frexpf(float x, int *power) {
    bool tiny = fabsf(x) < 1.17549435e-38f, ordinary = x != 0 && isfinite(x);
    uint bits = __float_as_uint(tiny ? x * 16777216.0f : x);
    *power = ordinary ? int(bits >> 23 & 255) - (tiny ? 150 : 126) : 0;
    return ordinary ? __uint_as_float(bits & 0x807FFFFF | 0x3F000000) : x;
}
// Long division, some twenty bits a step, in which every remainder is exact.
float fmodf(float x, float y) {
    float rest = isinf(x) || y == 0 || isnan(y) ? 0.0f / 0.0f : fabsf(x), size = fabsf(y);
    while (rest >= size) {
        float step = size;
        while (step * 1048576.0f < rest) step *= 1048576.0f;
        rest = fmaf(-truncf(rest / step), step, rest);
        if (rest < 0) rest += step;
    }
    return copysignf(rest, x);
}
float remainderf(float x, float y) {
    float size = fabsf(y), rest = fabsf(fmodf(x, 2 * size));
    if (2 * rest > size) rest -= 2 * (rest - size) >= size ? 2 * size : size;
    return signbit(x) ? -rest : rest;
}
float hypotf(float x, float y) {
    float large = fmaxf(fabsf(x), fabsf(y));
    float scale = large > 1e18f ? exp2f(-80) : large < 1e-18f ? exp2f(100) : 1;
    x *= scale, y *= scale;
    return isinf(large) ? large : sqrtf(x * x + y * y) / scale;
}
float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
float cbrtf(float x) {
    float guess = copysignf(exp2f(log2f(fabsf(x)) / 3), x);
    return guess == 0 || isinf(x) ? guess : guess + (x / (guess * guess) - guess) / 3;
}
float rcbrtf(float x) { return 1 / cbrtf(x); }
float log10f(float x) { return log2f(x) * 0.30102999566f; }
float __log10f(float x) { return log10f(x); }
float exp10f(float x) {
    float whole = rintf(x * 3.32192809f);
    float rest = fmaf(whole, 1.43209888e-8f, fmaf(whole, -0.301030010f, x));
    return fabsf(x) > 50 ? exp2f(3 * x) : ldexpf(exp2f(rest * 3.32192809f), whole);
}
float __exp10f(float x) { return exp2f(x * 3.32192809f); }
float log1pf(float x) {
    float sum = 1 + x;
    return sum == 1 || isinf(x) && x > 0 ? x : logf(sum) * (x / (sum - 1));
}
float expm1f(float x) {
    float series = 1;
    for (int n = 8; n > 1; n--) series = 1 + series * x * (1.0f / n);
    return fabsf(x) < 0.5f ? x * series : expf(x) - 1;
}
void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
void __sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
float sinpif(float x) {
    float turns = rintf(x), size = sinf((x - turns) * 3.14159265f);
    return truncf(turns / 2) * 2 == turns ? size : -size;
}
float cospif(float x) { return sinpif(0.5f - fabsf(x - 2 * rintf(x / 2))); }
void sincospif(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }
// erfc(x) is t exp(P(t) - x x) for t = 2 / (2 + x), where P is a Chebyshev fit.
float erfcf(float x) {
    const float fit[] = {
        -0.00013323204f, 0.000502181906f, -4.16560779e-05f, -0.00228297825f, 0.00170557309f,
        0.0088158654f, -0.00986228613f, -0.0468952138f, 0.0473426023f, 0.672643224f,
        -0.671794076f,
    };
    float size = fminf(fabsf(x), 11), t = 2 / (2 + size), square = size * size, sum = 0;
    for (int n = 0; n < sizeof fit / sizeof fit[0]; n++) sum = sum * (2 * t - 1) + fit[n];
    float tail = t * expf(sum - fmaf(size, size, -square)) * expf(-square);
    return isnan(x) ? x : x < 0 ? 2 - tail : tail;
}
float erff(float x) {
    float series = 1;
    for (int n = 7; n > 0; n--) series = 1 - series * (x * x) * ((2 * n - 1.0f) / (n * (2 * n + 1)));
    return fabsf(x) < 0.6f ? 1.12837917f * x * series : copysignf(1 - erfcf(fabsf(x)), x);
}
float normcdff(float x) { return 0.5f * erfcf(-0.707106781f * x); }
// Newton's method on log erfc, from the tail's leading term.
float erfcinvf(float y) {
    float tail = fminf(y, 2 - y), x = sqrtf(-logf(tail));
    for (int turn = 0; turn < 5; turn++) {
        float now = erfcf(x);
        x += logf(now / tail) * now * expf(x * x) * 0.886226925f;
    }
    return copysignf(tail == 0 ? 1e39f : x, 1 - y);
}
float erfinvf(float y) {
    float x = erfcinvf(1 - y);
    return fabsf(y) < 0.5f ? x - (erff(x) - y) * expf(x * x) * 0.886226925f : x;
}
float normcdfinvf(float p) { return -1.41421356f * erfcinvf(2 * p); }
// Stirling's series from 8 up; below that, the recurrence leads there.
float __stirling(float x) {
    float inverse = 1 / x, square = inverse * inverse;
    return inverse * (1.0f / 12 - square * (1.0f / 360 - square * (1.0f / 1260)));
}
float lgammaf(float x) {
    float size = x < 0 ? 1 - x : x, product = 1;
    for (; size < 8; size += 1) product *= size;
    float result = (size - 0.5f) * logf(size) - size + 0.918938533f + __stirling(size);
    result -= logf(product);
    return x < 0 ? logf(3.14159265f / fabsf(sinpif(x))) - result : result;
}
float tgammaf(float x) {
    float size = fminf(x < 0 ? 1 - x : x, 40), result = 1;
    bool whole = size == truncf(size) && size > 0;
    for (; size < 8; size += 1) result /= size;
    for (; size >= 9; result *= size) size -= 1;
    float root = powf(size / 8, size - 0.5f) * exp2f(3 * size - 24) * expf(8 - size);
    result *= whole ? 5040 : 4987.79943f * root * expf(__stirling(size));
    return isnan(x) ? x : x < 0 ? 3.14159265f / (sinpif(x) * result) : result;
}

// C++ has these for floats under the names of C's functions of doubles.

float round(float x) { return roundf(x); }
int lround(float x) { return lroundf(x); }
int lrint(float x) { return lrintf(x); }
float cbrt(float x) { return cbrtf(x); }
float log10(float x) { return log10f(x); }
float exp10(float x) { return exp10f(x); }
float log1p(float x) { return log1pf(x); }
float expm1(float x) { return expm1f(x); }
float erf(float x) { return erff(x); }
float erfc(float x) { return erfcf(x); }
float normcdf(float x) { return normcdff(x); }
float lgamma(float x) { return lgammaf(x); }
float tgamma(float x) { return tgammaf(x); }
float copysign(float x, float y) { return copysignf(x, y); }
float fdim(float x, float y) { return fdimf(x, y); }
float fmod(float x, float y) { return fmodf(x, y); }
float remainder(float x, float y) { return remainderf(x, y); }
float hypot(float x, float y) { return hypotf(x, y); }
float ldexp(float x, int power) { return ldexpf(x, power); }
float modf(float x, float *whole) { return modff(x, whole); }
void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
