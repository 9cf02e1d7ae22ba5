// Kernels in the spellings that textbooks and samples use, among the host code of a whole file.
#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <stdio.h>
#include <vector>
#pragma once
namespace cg = cooperative_groups;
using namespace std;
typedef unsigned int uint;
using byte = unsigned char;
#define CHECK(call) do { if ((call) != cudaSuccess) printf("%s: %s\n", __FILE__, #call); } while (0)
#define TILE 16
#define CONFLICT_FREE(n) ((n) >> 5)
const int kThreads = 64;
constexpr double kHalf = 0.5;
double t;
static double seconds() { return clock() / (double)CLOCKS_PER_SEC; }
template <typename T> T host_sum(const std::vector<T> &v) { T s = 0; for (auto x : v) s += x; return s; }

extern "C" __global__ void __launch_bounds__(256)
saxpy(size_t n, float a, const float *__restrict__ x, float *const __restrict__ y) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    y[i] = a * x[i] + y[i];
}

extern "C" {
__global__ void strided(int n, float out[]) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        *(out + i) = i * kHalf;
}
}

__global__ void number3d(unsigned int *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    out[(z * height + y) * width + x] = 10000u * z + 100 * y + x;
}

typedef struct { int width; int height; int stride; float *elements; } Matrix;
__device__ float get(const Matrix m, int row, int column) { return m.elements[row * m.stride + column]; }
__device__ Matrix tile_of(Matrix m, int row, int column) {
    Matrix part;
    part.width = part.height = TILE;
    part.stride = m.stride;
    part.elements = &m.elements[m.stride * TILE * row + TILE * column];
    return part;
}
__global__ void matmul(Matrix A, Matrix B, Matrix C) {
    float sum = 0;
    int row = threadIdx.y, column = threadIdx.x;
    for (int m = 0; m < A.width / TILE; ++m) {
        __shared__ float As[TILE][TILE];
        __shared__ float Bs[TILE][TILE];
        As[row][column] = get(tile_of(A, blockIdx.y, m), row, column);
        Bs[row][column] = get(tile_of(B, m, blockIdx.x), row, column);
        __syncthreads();
#pragma unroll
        for (int e = 0; e < TILE; ++e) sum += As[row][e] * Bs[e][column];
        __syncthreads();
    }
    tile_of(C, blockIdx.y, blockIdx.x).elements[row * C.stride + column] = sum;
}

__global__ void transpose(float *out, const float *in, int width, int height) {
    cg::thread_block cta = cg::this_thread_block();
    __shared__ float tile[32][33];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < width && y + j < height) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
    cg::sync(cta);
    x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < height && y + j < width) out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

__global__ void reduce_interleaved(int *in, int *out, unsigned n) {
    extern __shared__ int sdata[];
    unsigned int tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
    sdata[tid] = (i < n) ? in[i] : 0;
    __syncthreads();
    for (unsigned int s = 1; s < blockDim.x; s *= 2) {
        if (tid % (2 * s) == 0) sdata[tid] += sdata[tid + s];
        __syncthreads();
    }
    if (tid == 0) out[blockIdx.x] = sdata[0];
}

__device__ void warp_reduce(volatile int *s, int tid) {
    s[tid] += s[tid + 32]; s[tid] += s[tid + 16]; s[tid] += s[tid + 8];
    s[tid] += s[tid + 4]; s[tid] += s[tid + 2]; s[tid] += s[tid + 1];
}
__global__ void reduce_unrolled(int *in, int *out, unsigned n) {
    extern __shared__ int sdata[];
    unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
    sdata[tid] = 0;
    if (i < n) sdata[tid] = in[i];
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s > 32; s >>= 1) {
        if (tid < s) sdata[tid] += sdata[tid + s];
        __syncthreads();
    }
    if (tid < 32) warp_reduce(sdata, tid);
    if (!tid) out[blockIdx.x] = *sdata;
}

__inline__ __device__ int warp_sum(int v) {
    for (int offset = warpSize / 2; offset > 0; offset /= 2) v += __shfl_down_sync(0xffffffff, v, offset);
    return v;
}
__global__ void reduce_shuffled(int *in, int *out, unsigned n) {
    static __shared__ int partial[32];
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize, i = blockIdx.x * blockDim.x + threadIdx.x;
    int v = warp_sum(i < n ? __ldg(&in[i]) : 0);
    if (lane == 0) partial[warp] = v;
    __syncthreads();
    v = (threadIdx.x < blockDim.x / warpSize) ? partial[lane] : 0;
    if (warp == 0) v = warp_sum(v);
    if (threadIdx.x == 0) out[blockIdx.x] = v;
}

__device__ unsigned int retired = 0;
__global__ void dot_product(const float *a, const float *b, int n, float *partials, float *total) {
    __shared__ float cache[kThreads];
    __shared__ bool last;
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    float sum = 0;
    while (i < n) { sum += a[i] * b[i]; i += blockDim.x * gridDim.x; }
    cache[threadIdx.x] = sum;
    __syncthreads();
    int half = blockDim.x / 2;
    while (half != 0) {
        if (threadIdx.x < half) cache[threadIdx.x] += cache[threadIdx.x + half];
        __syncthreads();
        half /= 2;
    }
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = cache[0];
        __threadfence();
        last = atomicInc(&retired, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && threadIdx.x < gridDim.x) atomicAdd(total, partials[threadIdx.x]);
}

__global__ void scan_swapping(const int *in, int *out) {
    __shared__ int first[kThreads], second[kThreads];
    int *from = first, *to = second, t = threadIdx.x;
    from[t] = in[t];
    for (int offset = 1; offset < blockDim.x; offset <<= 1) {
        __syncthreads();
        to[t] = t >= offset ? from[t] + from[t - offset] : from[t];
        int *other = from; from = to; to = other;
    }
    out[t] = from[t];
}

__device__ inline void swap(int &a, int &b) { int t = a; a = b; b = t; }
__global__ void bitonic(int *values) {
    extern __shared__ int shared[];
    const unsigned int tid = threadIdx.x;
    shared[tid] = values[tid];
    __syncthreads();
    for (unsigned k = 2; k <= blockDim.x; k *= 2)
        for (unsigned j = k / 2; j > 0; j /= 2) {
            unsigned partner = tid ^ j;
            if (partner > tid && ((tid & k) == 0) == (shared[tid] > shared[partner]))
                swap(shared[tid], shared[partner]);
            __syncthreads();
        }
    values[tid] = shared[tid];
}

__global__ void letters(char *text, long size, unsigned int *bins) {
    for (int i = threadIdx.x + blockIdx.x * blockDim.x; i < size; i += blockDim.x * gridDim.x) {
        int position = text[i] - 'a';
        if (position >= 0 && position < 26) atomicAdd(&(bins[position / 4]), 1);
    }
}

__constant__ float mask[3][3] = {{0, 0, 0}, {0, 1, 0}};
__constant__ int radius = 1;
__global__ void convolve(const float *in, float *out, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) return;
    float sum = 0.f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            int y = row + dy, x = column + dx;
            if (y < 0 || y >= height || x < 0 || x >= width) continue;
            sum += in[y * width + x] * mask[dy + radius][dx + radius];
        }
    out[row * width + column] = sum;
}

__global__ void grey(unsigned char *out, const byte *rgb, uchar4 *rgba, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        unsigned char r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
        out[i] = (r + g + b) / 3;
        rgba[i] = make_uchar4(255 - r, g + 200, b, 255);
        rgba[i].z++;
    }
}

struct Complex {
    float r, i;
    __device__ Complex(float a, float b) : r(a), i(b) {}
    __device__ float magnitude2(void) const { return r * r + i * i; }
    __device__ Complex operator*(const Complex &a) { return Complex(r * a.r - i * a.i, i * a.r + r * a.i); }
    __device__ Complex &operator+=(const Complex &a) { this->r += a.r; i += a.i; return *this; }
    void show() const { std::cout << r; }
};
__global__ void julia(int *turns, int size) {
    Complex c(-0.8, 0.156), z(3.0f * blockIdx.x / size - 1.5, 3.0f * threadIdx.x / size - 1.5);
    int n = 0;
    for (; n < 8; n++) {
        z = z * z;
        z += c;
        if (z.magnitude2() > 1000) break;
    }
    turns[blockIdx.x * size + threadIdx.x] = n;
}

__host__ __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
enum Kind { STILL, MOVING = 5 };
struct __align__(16) Particle { float3 position, velocity; char kind; bool hit; short age; };
__device__ void advance(Particle *p, float dt = 2.0f) {
    switch (p->kind) {
    case STILL: break;
    case MOVING: p->position = p->position + p->velocity * dt;
    default: p->age -= 1;
    }
    (*p).hit = p->position.y < 0;
}
__global__ void step(Particle *particles, int n) {
    int i = threadIdx.x;
    if (i >= n) return;
    if (i % 2) advance(particles + i);
    else { Particle own = particles[i]; advance(&own); particles[i] = own; }
}

__global__ void copy4(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) {
        float4 v = reinterpret_cast<const float4 *>(in)[i];
        ((float4 *)out)[i] = {v.w, v.z, v.y, v.x};
    }
}

__device__ void sort(float *v, int n) {
    for (int i = 1; i < n; i++) {
        float key = v[i];
        int j = i - 1;
        while (j >= 0 && v[j] > key) { v[j + 1] = v[j]; j--; }
        v[j + 1] = key;
    }
}
__device__ float total(const float *begin, const float *end) {
    float sum = 0;
    while (begin != end) sum += *begin++;
    return sum;
}
__global__ void median(const float (*rows)[9], float *medians, float *sums) {
    float window[9], copy[9];
    for (int i = 0; i < 9; i++) copy[i] = window[i] = rows[threadIdx.x][i];
    __syncthreads();
    sort(window, sizeof(window) / sizeof(float));
    __syncthreads();
    medians[threadIdx.x] = window[4];
    if (sums != NULL) sums[threadIdx.x] = total(copy, copy + 9);
}

__global__ void spmv(int rows, const int *starts, const int *columns, const float *data, const float *x, float *y) {
    auto row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float dot = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) dot += data[j] * x[columns[j]];
        y[row] = dot;
    }
}

__device__ float atomic_max(float *address, float value) {
    int *as_int = (int *)address, old = *as_int, assumed;
    do {
        assumed = old;
        old = atomicCAS(as_int, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
    } while (assumed != old);
    return __int_as_float(old);
}
__global__ void positives(const float *in, int n, float *kept, int *count, float *largest) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31, start;
    bool keep = i < n && in[i] > 0;
    unsigned votes = __ballot_sync(~0u, keep);
    if (lane == 0) start = atomicAdd(count, __popc(votes));
    start = __shfl_sync(0xFFFFFFFFu, start, 0);
    if (keep) {
        kept[start + __popc(votes & ((1U << lane) - 1))] = in[i];
        atomic_max(largest, in[i]);
    }
}

__global__ void warps(int *out) {
    int t = threadIdx.x, *mine = out + 8 * t;
    mine[0] = __shfl_up_sync(~0, t, 3);
    mine[1] = __shfl_xor_sync(~0, t, 5);
    mine[2] = __shfl_down(t, 2, 8);
    mine[3] = __any_sync(~0, t == 40) + 2 * __all_sync(~0, t < 40);
    mine[4] = __syncthreads_count(t % 3 == 0);
    mine[5] = t % 2 ? __activemask() : 0;
    mine[6] = (t - 20) / (t % 5 - 7) + 100 * ((t - 20) % (t % 5 + 2));
    mine[7] = __ffs(t) + 100 * __clz(t) + 10000 * (__brev(t) >> 26);
}

int main(int argc, char **argv) {
    float *d_x;
    CHECK(cudaMalloc((void **)&d_x, 1 << 20));
    saxpy<<<(1000 + 255) / 256, 256>>>(1000, 2.0f, d_x, d_x);
    printf("it's done in %f s\n", seconds() - t);
    return 0;
}
