// The CUDA versions of benchmarks/workloads.py, as a textbook would write them.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void saxpy(int n, float a, const float *x, const float *y, float *r) {
    int i = INDEX;
    if (i < n) r[i] = a * x[i] + y[i];
}

__device__ float cnd(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float tail = 0.39894228f * __expf(-0.5f * d * d) * k * (0.31938153f + k * (-0.356563782f
        + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    return d > 0 ? 1 - tail : tail;
}
__global__ void black_scholes(int n, const float *spot, const float *strike, const float *years,
                              float rate, float vol, float *call, float *put) {
    int i = INDEX;
    if (i >= n) return;
    float s = spot[i], x = strike[i], t = years[i];
    float spread = vol * sqrtf(t), paid = x * __expf(-rate * t);
    float d1 = (__logf(s / x) + (rate + 0.5f * vol * vol) * t) / spread;
    float price = s * cnd(d1) - paid * cnd(d1 - spread);
    call[i] = price;
    put[i] = price - s + paid;
}

__global__ void mandelbrot(int n, const float2 *points, int limit, float *turns) {
    int p = INDEX, i = 0;
    if (p >= n) return;
    float2 c = points[p];
    for (float x = 0, y = 0; i < limit && x * x + y * y <= 4; i++) {
        float real = x * x - y * y + c.x;
        y = 2 * x * y + c.y;
        x = real;
    }
    turns[p] = i;
}

__global__ void attract(int n, const float4 *bodies, float3 *pulls) {
    int i = INDEX;
    if (i >= n) return;
    float4 me = bodies[i];
    float3 pull = {0, 0, 0};
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float3 d = {other.x - me.x, other.y - me.y, other.z - me.z};
        float inverse = rsqrtf(dot(d, d) + 0.01f);
        pull += d * (other.w * inverse * inverse * inverse);
    }
    pulls[i] = pull;
}

__global__ void tree_sum(const float *values, float *sums) {
    __shared__ float partial[256];
    int t = threadIdx.x;
    partial[t] = values[INDEX];
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) partial[t] += partial[t + stride];
    }
    if (t == 0) sums[blockIdx.x] = partial[0];
}

__global__ void tiled_product(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}
