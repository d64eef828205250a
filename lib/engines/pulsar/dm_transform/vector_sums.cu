// SPDX-License-Identifier: GPL-3.0-or-later
// merge_step and fold_step for a GPU and 16 bits, where loading samples one by one would be the
// limit.
#include "core/compute/arithmetic.h"
#include "core/compute/early_launch.cuh"
#include "core/compute/register_fft.cuh"
#include "engines/pulsar/dm_transform/steps.h"

namespace gr::gpudsp::search {
namespace {

constexpr int threads = 256;

/*!
 * Lanes load aligned vectors, whatever a tap's lag. The lag only picks the totals that a vector is
 * added to, of which the first seven belong to the lane before, and go there at the end.
 */
class vector_merge
{
public:
    static constexpr int width = sizeof(uint4) / sizeof(bfloat);
    static constexpr int rows = tile / width / warp;

    //! One tap's samples.
    struct loaded {
        uint4 vectors[rows];
        bfloat last; //!< one of the tile's last, if the vectors stop short of it
        int lead;    //!< samples in the vectors before the tile's first
    };

    __device__ __forceinline__ static loaded
    load(const bfloat* memory, std::int64_t place, int lane)
    {
        loaded some;
        some.lead = static_cast<int>(place & (width - 1));
        const bfloat* aligned = memory + (place - some.lead);
#pragma unroll
        for (int row = 0; row < rows; ++row) {
            some.vectors[row] = reinterpret_cast<const uint4*>(aligned)[row * warp + lane];
        }
        const int beyond = lane + some.lead - width;
        some.last = lane < width && beyond >= 0 ? aligned[tile + beyond] : 0;
        return some;
    }

    __device__ __forceinline__ void add(const loaded& some)
    {
        d_last += widened(some.last);
        add_from<0, width>(some);
    }

    __device__ __forceinline__ void store(bfloat* to, std::int64_t repeat, float scale, int lane)
    {
        constexpr unsigned all = ~0U;
#pragma unroll
        for (int i = 1; i < width; ++i) {
            // Lane 0 has those of the last lane in the row before.
            float after = __shfl_sync(all, d_last, i);
#pragma unroll
            for (int row = rows - 1; row >= 0; --row) {
                const float own = d_totals[row][i];
                d_totals[row][width + i] += __shfl_sync(all, lane == 0 ? after : own, lane + 1);
                after = own;
            }
        }
#pragma unroll
        for (int row = 0; row < rows; ++row) {
            run_of<bfloat, width> run;
#pragma unroll
            for (int i = 0; i < width; ++i) {
                run.values[i] = stored_as<bfloat>(d_totals[row][width + i] * scale);
            }
            reinterpret_cast<decltype(run)*>(to)[row * warp + lane] = run;
            if (repeat != 0) {
                reinterpret_cast<decltype(run)*>(to + repeat)[row * warp + lane] = run;
            }
        }
    }

private:
    //! Branches to the code for the lead, since registers cannot be indexed.
    template <int Least, int Count>
    __device__ __forceinline__ void add_from(const loaded& some)
    {
        if constexpr (Count > 1) {
            if (some.lead < Least + Count / 2) {
                add_from<Least, Count / 2>(some);
            } else {
                add_from<Least + Count / 2, Count / 2>(some);
            }
        } else {
#pragma unroll
            for (int row = 0; row < rows; ++row) {
                const uint4& vector = some.vectors[row];
                const unsigned words[] = { vector.x, vector.y, vector.z, vector.w };
#pragma unroll
                for (int i = 0; i < width; ++i) {
                    const unsigned bits =
                        i % 2 == 0 ? words[i / 2] << 16U : words[i / 2] & 0xFFFF0000U;
                    // Volatile, or the branches' code is merged, and its totals shuffled to suit.
                    asm volatile("add.f32 %0, %0, %1;"
                                 : "+f"(d_totals[row][width + i - Least])
                                 : "f"(__uint_as_float(bits)));
                }
            }
        }
    }

    float d_totals[rows][2 * width] = {}; //!< the lane's own from `width` on
    float d_last = 0;                     //!< for sample tile - width + lane
};

//! A warp makes one tile. Many warps hide the wait for memory better than many loads in each.
__global__ __launch_bounds__(threads, 4) void merge_vectors(sum_job<bfloat> job, unsigned pieces)
{
    constexpr int together = 2;
    compute::await_earlier_work();
    const unsigned piece = blockIdx.x * (threads / warp) + threadIdx.x / warp;
    if (piece >= pieces) {
        return;
    }
    const int lane = threadIdx.x % warp;
    const sum* own = job.sums + piece % job.count;
    const std::uint32_t first = job.first + piece / job.count * tile;
    vector_merge totals;
    for (int top = 0; top < own->taps; top += warp) {
        const int count = min(own->taps - top, warp);
        const std::int64_t place =
            job.taps[own->first_tap + top + min(lane, count - 1)].place(first);
#pragma unroll 1
        for (int index = 0; index < count; index += together) {
            vector_merge::loaded some[together];
#pragma unroll
            for (int i = 0; i < together; ++i) {
                some[i] = vector_merge::load(job.memory, __shfl_sync(~0U, place, index + i), lane);
            }
#pragma unroll
            for (int i = 0; i < together; ++i) {
                if (index + i < count) {
                    totals.add(some[i]);
                }
            }
        }
    }
    const tap to = own->to;
    totals.store(job.memory + to.place(first), to.repeat(first), own->scale, lane);
}

//! A thread makes one vector of a sum that has one tap, with no lag.
template <int Factor>
__global__ __launch_bounds__(threads) void fold_vectors(sum_job<bfloat> job, unsigned vectors)
{
    constexpr int width = vector_merge::width;
    using vector = run_of<bfloat, width>;
    compute::await_earlier_work();
    const unsigned index = blockIdx.x * threads + threadIdx.x;
    if (index / vectors >= job.count) {
        return;
    }
    const sum own = job.sums[index / vectors];
    const std::uint32_t first = job.first + index % vectors * width;
    const auto from = *reinterpret_cast<const run_of<bfloat, width * Factor>*>(
        job.memory + job.taps[own.first_tap].place(first * Factor));
    vector made;
#pragma unroll
    for (int i = 0; i < width; ++i) {
        float total = 0;
#pragma unroll
        for (int k = 0; k < Factor; ++k) {
            total += widened(from.values[i * Factor + k]);
        }
        made.values[i] = stored_as<bfloat>(total * own.scale);
    }
    bfloat* to = job.memory + own.to.place(first);
    *reinterpret_cast<vector*>(to) = made;
    if (const std::int64_t on = own.to.repeat(first); on != 0) {
        *reinterpret_cast<vector*>(to + on) = made;
    }
}

} // namespace

void merge_on_gpu(compute::queue& on, const sum_job<bfloat>& job, unsigned tiles)
{
    const unsigned pieces = job.count * tiles;
    compute::launch_early<merge_vectors>(
        on, compute::divide_up(pieces, threads / warp), threads, job, pieces);
}

bool fold_on_gpu(compute::queue& on, const sum_job<bfloat>& job, int count, int factor)
{
    if (count % vector_merge::width != 0 || (factor != 2 && factor != 4 && factor != 8)) {
        return false;
    }
    const unsigned vectors = count / vector_merge::width;
    const std::size_t blocks = compute::divide_up(std::size_t{ job.count } * vectors, threads);
    compute::with_radix<2, 8>(factor, [&](auto known) {
        compute::launch_early<fold_vectors<decltype(known)::value>>(
            on, blocks, threads, job, vectors);
    });
    return true;
}

} // namespace gr::gpudsp::search
