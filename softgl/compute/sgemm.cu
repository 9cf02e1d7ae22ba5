// C = alpha A B + beta C, where A is m by k and B is k by n. A block of TILE by TILE / ROWS threads
// makes one tile of C from tiles of A and B that it stages in shared memory.
#define TILE 32
#define ROWS 2

__global__ void sgemm(float alpha, const float *a, const float *b, float beta, float *c,
                      int m, int n, int k) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y * ROWS;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sums[ROWS] = {0};
    for (int start = 0; start < k; start += TILE) {
        for (int r = 0; r < ROWS; r++) {
            left[y + r][x] = row + r < m && start + x < k ? a[(row + r) * k + start + x] : 0;
            right[y + r][x] = start + y + r < k && column < n ? b[(start + y + r) * n + column] : 0;
        }
        __syncthreads();
        for (int i = 0; i < TILE; i++) {
            float factor = right[i][x];
            for (int r = 0; r < ROWS; r++) sums[r] += left[y + r][i] * factor;
        }
        __syncthreads();
    }
    for (int r = 0; r < ROWS; r++)
        if (row + r < m && column < n) {
            float *out = &c[(row + r) * n + column];
            *out = alpha * sums[r] + (beta == 0 ? 0 : beta * *out);
        }
}
