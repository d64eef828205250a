// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/cuda_queue.h"

#include "core/compute/cuda_fft_library.h"
#include "core/compute/gpu.h"
#include "core/compute/gpu_choice.h"
#include "core/samples/mebibyte.h"
#include "core/samples/require.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace gr::gpudsp::compute {
namespace {

struct census {
    int gpus = 0;
    cudaError_t status = cudaGetDeviceCount(&gpus);
};

const census& the_census()
{
    static const census taken;
    return taken;
}

std::size_t free_gpu_memory()
{
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for its free memory");
    return free;
}

class cuda_queue : public queue
{
public:
    cuda_queue(int gpu, priority rank, std::optional<void*> borrowed) : queue({ gpu })
    {
        check(cudaSetDevice(gpu), "starting");
        if (borrowed) {
            d_stream = static_cast<cudaStream_t>(*borrowed);
        } else {
            int lowest = 0;
            int highest = 0;
            check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for its priorities");
            check(cudaStreamCreateWithPriority(
                      &d_stream, cudaStreamNonBlocking, rank == priority::bulk ? lowest : highest),
                  "creating a stream");
            d_own_stream.reset(d_stream);
        }
        // A blocking wait leaves the core to the readers and writers.
        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
              "creating an event");
        d_done.reset(event);
    }

    cudaStream_t stream() const { return d_stream; }
    void* native_stream() const override { return d_stream; }

    void select() override { check(cudaSetDevice(device().gpu), "being selected"); }

    buffer allocate(std::size_t bytes, const char* purpose) override
    {
        void* memory = nullptr;
        const cudaError_t status = cudaMalloc(&memory, bytes);
        if (status == cudaErrorMemoryAllocation) {
            throw_out_of_memory(bytes, purpose);
        }
        check(status, "allocating memory");
        return { memory, [](void* start) { cudaFree(start); }, bytes };
    }

    std::size_t free_memory() override { return free_gpu_memory(); }

    void copy(void* to, const void* from, std::size_t bytes) override
    {
        if (bytes > 0) {
            check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
        }
    }

    void copy_all(const std::vector<transfer>& transfers) override
    {
        std::vector<transfer> small;
        for (const transfer& one : transfers) {
            if (one.bytes > std::size_t{ 2 } << 20) {
                copy(one.to, one.from, one.bytes);
            } else if (one.bytes > 0) {
                small.push_back(one);
            }
        }
        copy_by_kernel(small, stream());
    }

    void zero(void* start, std::size_t bytes) override
    {
        check(cudaMemsetAsync(start, 0, bytes, stream()), "clearing memory");
    }

    void wait() override
    {
        check(cudaEventRecord(d_done.get(), stream()), "recording an event");
        check(cudaEventSynchronize(d_done.get()), "computing");
    }

    void follow(queue& other) override
    {
        check(cudaEventRecord(d_done.get(), stream_of(other)), "recording an event");
        check(cudaStreamWaitEvent(stream(), d_done.get()), "ordering its work");
    }

    bool idle() override
    {
        const cudaError_t status = cudaStreamQuery(stream());
        if (status != cudaErrorNotReady) {
            check(status, "computing");
        }
        return status == cudaSuccess;
    }

private:
    cudaStream_t d_stream = nullptr;
    std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> d_own_stream{ nullptr,
                                                                              cudaStreamDestroy };
    std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> d_done{ nullptr, cudaEventDestroy };
};

} // namespace

void check(cudaError_t status, const char* doing)
{
    if (status == cudaSuccess) {
        return;
    }
    cudaGetLastError(); // or the next launch would report it again
    fail("the GPU failed while {}: {}{}",
         doing,
         cudaGetErrorString(status),
         status == cudaErrorMemoryAllocation
             ? "; there is too little GPU memory, so stop other programs on it or use device cpu"
             : "");
}

void throw_out_of_memory(std::size_t bytes, const char* purpose)
{
    cudaGetLastError();
    fail("there is too little GPU memory for {}: {} is needed and {} is free; stop "
         "other programs on the GPU, lower the memory limit or use device cpu",
         purpose,
         in_words(bytes),
         in_words(free_gpu_memory()));
}

cudaStream_t stream_of(queue& on) { return static_cast<cudaStream_t>(on.native_stream()); }

int gpu_attribute(int gpu, cudaDeviceAttr attribute)
{
    int value = 0;
    check(cudaDeviceGetAttribute(&value, attribute, gpu), "asking for its limits");
    return value;
}

int shared_memory_limit(int gpu)
{
    static const char* const lowered = std::getenv("GPUDSP_SHARED_KIB");
    const long limit = gpu_attribute(gpu, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    return static_cast<int>(
        lowered == nullptr
            ? limit
            : 1024 * std::clamp(std::strtol(lowered, nullptr, 10), 0L, limit / 1024));
}

int gpu_count()
{
    // Where another thread is starting the driver, cuFFT loads meanwhile.
    if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD); driver != nullptr) {
        why_no_cufft();
        dlclose(driver);
    }
    const bool usable = why_no_gpu_has_code().empty() && the_census().status == cudaSuccess &&
                        why_no_cufft().empty();
    return usable ? the_census().gpus : 0;
}

std::string why_no_gpu()
{
    if (std::string why = why_no_gpu_has_code(); !why.empty()) {
        return why;
    }
    if (the_census().status == cudaErrorInsufficientDriver) {
        return fmt::format("no NVIDIA driver for CUDA {} or later is installed",
                           CUDART_VERSION / 1000);
    }
    return the_census().status == cudaSuccess ? why_no_cufft()
                                              : cudaGetErrorString(the_census().status);
}

std::size_t context_bytes(const device& where)
{
    // Mostly thread stacks, so it goes with the number of multiprocessors.
    if (!where.is_gpu()) {
        return 0;
    }
    return (32 + 4 * gpu_attribute(where.gpu, cudaDevAttrMultiProcessorCount)) * mebibyte;
}

std::string gpu_model(int gpu)
{
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, gpu), "giving its name");
    return properties.name;
}

std::unique_ptr<queue> make_gpu_queue(int gpu, priority rank, std::optional<void*> stream)
{
    return std::make_unique<cuda_queue>(gpu, rank, stream);
}

} // namespace gr::gpudsp::compute
