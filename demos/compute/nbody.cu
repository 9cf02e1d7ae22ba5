// A body is (x, y, z, mass). Every body pulls on every other; a block stages them a tile at a time.
#define THREADS 128
__constant__ float softening = 0.01f;

__global__ void accelerate(const float4 *bodies, float3 *velocities, int count, float dt) {
    __shared__ float4 tile[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    float4 me = i < count ? bodies[i] : make_float4(0, 0, 0, 0);
    float3 pull = {0, 0, 0};
    float soft = softening;
    for (int start = 0; start < count; start += THREADS) {
        int j = start + threadIdx.x;
        tile[threadIdx.x] = j < count ? bodies[j] : make_float4(0, 0, 0, 0);
        __syncthreads();
        for (int k = 0; k < min(THREADS, count - start); k++) {
            float4 other = tile[k];
            float3 d = make_float3(other.x - me.x, other.y - me.y, other.z - me.z);
            float inverse = rsqrtf(dot(d, d) + soft);
            pull += d * (other.w * inverse * inverse * inverse);
        }
        __syncthreads();
    }
    if (i < count) velocities[i] += pull * dt;
}

__global__ void move(float4 *bodies, const float3 *velocities, int count, float dt) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < count) bodies[i] += make_float4(velocities[i] * dt, 0);
}
