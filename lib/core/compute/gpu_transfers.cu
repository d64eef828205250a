// SPDX-License-Identifier: GPL-3.0-or-later
// Many small copies in one launch. Each would cost the driver several microseconds by itself.
#include "core/compute/arithmetic.h"
#include "core/compute/cuda_queue.h"

#include <algorithm>

namespace gr::gpudsp::compute {
namespace {

constexpr int threads = 256;
constexpr int per_thread = 4;
constexpr std::size_t line = 128;
// More would fill the bus with writes, and starve the read requests of an upload beside them.
constexpr int most_blocks = 64;

//! As many as a kernel's arguments hold.
struct transfer_list {
    static constexpr int most = 126;
    transfer each[most];
};

__device__ __forceinline__ void copy_piece(const transfer& one, int piece)
{
    const auto* from = static_cast<const unsigned*>(one.from);
    auto* to = static_cast<unsigned*>(one.to);
    const auto words = static_cast<int>(one.bytes / sizeof(unsigned));
    // Warps write whole lines, which matters across the bus.
    const auto lead =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(to) % line / sizeof(unsigned));
    const int first = piece * threads * per_thread + static_cast<int>(threadIdx.x) - lead;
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

__global__ __launch_bounds__(threads) void copy_words(const __grid_constant__ transfer_list list,
                                                      int pieces_each,
                                                      int pieces)
{
    for (int piece = blockIdx.x; piece < pieces; piece += gridDim.x) {
        copy_piece(list.each[piece / pieces_each], piece % pieces_each);
        if (gridDim.x < pieces) {
            __threadfence_system(); // keeps one piece a block in flight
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
        bool crosses_bus = false;
        for (std::size_t i = 0; i < count; ++i) {
            list.each[i] = transfers[first + i];
            longest = std::max(longest, list.each[i].bytes);
            crosses_bus = crosses_bus || list.each[i].goes_to_host;
        }
        const auto pieces_each =
            static_cast<int>(divide_up(longest + line, threads * per_thread * sizeof(unsigned)));
        const int pieces = pieces_each * static_cast<int>(count);
        copy_words<<<crosses_bus ? std::min(pieces, most_blocks) : pieces, threads, 0, stream>>>(
            list, pieces_each, pieces);
        check_launch("copying outputs");
    }
}

} // namespace gr::gpudsp::compute
