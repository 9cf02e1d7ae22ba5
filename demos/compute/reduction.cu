// Each block sums one stretch of the values: first each thread, then each warp, then the block.
__device__ float warp_sum(float value) {
    for (int lanes = warpSize / 2; lanes > 0; lanes /= 2)
        value += __shfl_down_sync(0xFFFFFFFF, value, lanes);
    return value;
}

__global__ void sum(const float *values, int count, int stretch, float *sums) {
    __shared__ float of_warps[32];
    int start = blockIdx.x * stretch, end = min(start + stretch, count);
    float total = 0;
    int i = start + threadIdx.x, step = blockDim.x;
    for (; i + 3 * step < end; i += 4 * step)
        total += (values[i] + values[i + step]) + (values[i + 2 * step] + values[i + 3 * step]);
    for (; i < end; i += step) total += values[i];
    total = warp_sum(total);
    if (threadIdx.x % warpSize == 0) of_warps[threadIdx.x / warpSize] = total;
    __syncthreads();
    if (threadIdx.x < warpSize) {
        total = warp_sum(threadIdx.x < blockDim.x / warpSize ? of_warps[threadIdx.x] : 0);
        if (threadIdx.x == 0) sums[blockIdx.x] = total;
    }
}
