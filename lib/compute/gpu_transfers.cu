// SPDX-License-Identifier: GPL-3.0-or-later
// Many small copies in one launch. Each would cost the driver several microseconds by itself.
#include "compute/arithmetic.h"
#include "compute/cuda_queue.h"

#include <algorithm>

namespace gr::gpudsp::compute {
namespace {

constexpr int threads = 256;
constexpr int per_thread = 4;
constexpr std::size_t line = 128;

//! As many as a kernel's arguments hold.
struct transfer_list {
    static constexpr int most = 160;
    transfer each[most];
};

__global__ __launch_bounds__(threads) void copy_words(const __grid_constant__ transfer_list list)
{
    const transfer& one = list.each[blockIdx.y];
    const auto* from = static_cast<const unsigned*>(one.from);
    auto* to = static_cast<unsigned*>(one.to);
    const auto words = static_cast<int>(one.bytes / sizeof(unsigned));
    // Warps write whole lines, which matters across the bus.
    const auto lead =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(to) % line / sizeof(unsigned));
    const int first = static_cast<int>(blockIdx.x * threads * per_thread + threadIdx.x) - lead;
    unsigned values[per_thread] = {};
#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
        if (const int word = first + i * threads; word >= 0 && word < words) {
            values[i] = from[word];
        }
    }
#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
        if (const int word = first + i * threads; word >= 0 && word < words) {
            to[word] = values[i];
        }
    }
}

} // namespace

void copy_by_kernel(const std::vector<transfer>& transfers, cudaStream_t stream)
{
    for (std::size_t first = 0; first < transfers.size(); first += transfer_list::most) {
        const std::size_t count =
            std::min<std::size_t>(transfer_list::most, transfers.size() - first);
        transfer_list list{};
        std::size_t longest = 0;
        for (std::size_t i = 0; i < count; ++i) {
            list.each[i] = transfers[first + i];
            longest = std::max(longest, list.each[i].bytes);
        }
        const dim3 grid(divide_up(longest + line, threads * per_thread * sizeof(unsigned)), count);
        copy_words<<<grid, threads, 0, stream>>>(list);
        check_launch("copying outputs");
    }
}

} // namespace gr::gpudsp::compute
