namespace tenspeed::micro {

__global__ void emptyKernel() {}

void launchEmptyKernel(cudaStream_t stream) { emptyKernel<<<1, 32, 0, stream>>>(); }

}  // namespace tenspeed::micro
