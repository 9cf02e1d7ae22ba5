// Blelloch's scan. Each block makes the sums before each of its 2 * blockDim.x values, and its total.
__global__ void scan(int *values, int count, int *totals) {
    extern __shared__ int tree[];
    int t = threadIdx.x, size = 2 * blockDim.x, start = blockIdx.x * size;
    for (int i = t; i < size; i += blockDim.x) tree[i] = start + i < count ? values[start + i] : 0;
    for (int gap = 1; gap < size; gap *= 2) {
        __syncthreads();
        int i = 2 * gap * (t + 1) - 1;
        if (i < size) tree[i] += tree[i - gap];
    }
    if (t == 0) {
        totals[blockIdx.x] = tree[size - 1];
        tree[size - 1] = 0;
    }
    for (int gap = size / 2; gap > 0; gap /= 2) {
        __syncthreads();
        int i = 2 * gap * (t + 1) - 1;
        if (i < size) {
            int left = tree[i - gap];
            tree[i - gap] = tree[i];
            tree[i] += left;
        }
    }
    __syncthreads();
    for (int i = t; i < size; i += blockDim.x)
        if (start + i < count) values[start + i] = tree[i];
}

__global__ void add_earlier_blocks(int *values, int count, const int *totals) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] += totals[blockIdx.x];
}
