// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/pulsar/search/lanes.h"
#include "engines/pulsar/search/series.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): a GPU has no std::array
namespace gr::gpudsp::search {

//! Samples from `first` on of some sums. Neighbours share most of their taps, and so a cache.
template <typename Value>
struct sum_job {
    Value* memory;
    const sum* sums;
    unsigned count;
    const tap* taps;
    std::uint32_t first;
};

//! Makes a tile of one sum.
template <typename Value>
struct merge_step {
    sum_job<Value> job;

    template <int Lanes>
    GPUDSP_HOST_DEVICE void run(unsigned piece, int lane) const
    {
        constexpr int most = tile / Lanes;
        const sum own = job.sums[piece % job.count];
        const std::uint32_t first = job.first + piece / job.count * tile;
        const tap* taps = job.taps + own.first_tap;
        const auto source = [&](int index) {
            asm volatile(""); // or GCC fuses two turns of a loop below, and does not vectorise it
            const tap one = taps[index];
            return job.memory + one.place(first) + lane;
        };
        float totals[most] = {};
        int index = 0;
        GPUDSP_UNROLL(1)
        for (; index + 4 <= own.taps; index += 4) {
            const Value* a = source(index);
            const Value* b = source(index + 1);
            const Value* c = source(index + 2);
            const Value* d = source(index + 3);
            GPUDSP_EACH
            for (int i = 0; i < most; ++i) {
                totals[i] += (widened(a[i * Lanes]) + widened(b[i * Lanes])) +
                             (widened(c[i * Lanes]) + widened(d[i * Lanes]));
            }
        }
        GPUDSP_UNROLL(1)
        for (; index < own.taps; ++index) {
            const Value* a = source(index);
            GPUDSP_EACH
            for (int i = 0; i < most; ++i) {
                totals[i] += widened(a[i * Lanes]);
            }
        }
        const auto put = [&](Value* to) {
            GPUDSP_EACH
            for (int i = 0; i < most; ++i) {
                to[i * Lanes] = stored_as<Value>(totals[i] * own.scale);
            }
        };
        Value* to = job.memory + own.to.place(first) + lane;
        put(to);
        if (const std::int64_t on = own.to.repeat(first); on != 0) {
            put(to + on);
        }
    }
};

//! The same of so many tiles of every sum, but faster.
void merge_on_gpu(compute::queue& on, const sum_job<bfloat>& job, unsigned tiles);

//! Makes `length` samples of one sum, each from `factor` of its taps', which fit in a tile.
template <typename Value>
struct fold_step {
    sum_job<Value> job;
    int factor;
    int length;
    unsigned pieces; //!< of each sum

    template <int Lanes>
    GPUDSP_HOST_DEVICE void run(unsigned piece, int lane) const
    {
        switch (factor) {
        case 1:
            return fold<Lanes, 1>(piece, lane);
        case 2:
            return fold<Lanes, 2>(piece, lane);
        case 4:
            return fold<Lanes, 4>(piece, lane);
        case 8:
            return fold<Lanes, 8>(piece, lane);
        default:
            return fold<Lanes, 0>(piece, lane);
        }
    }

    //! A `Known` factor lets the loops be unrolled.
    template <int Lanes, int Known>
    GPUDSP_HOST_DEVICE void fold(unsigned piece, int lane) const
    {
        constexpr int most = tile / (Known > 0 ? Known : 16) / Lanes;
        const int run = Known > 0 ? Known : factor;
        const sum own = job.sums[piece / pieces];
        const std::uint32_t first = job.first + piece % pieces * length;
        const int count = Lanes > 1 ? most : length;
        float totals[most] = {};
        for (int index = 0; index < own.taps; ++index) {
            const tap one = job.taps[own.first_tap + index];
            const Value* from = job.memory + one.place(first * run);
            GPUDSP_EACH
            for (int i = 0; i < count; ++i) {
                const int sample = lane + i * Lanes;
                float total = 0;
                for (int k = 0; k < run && (Lanes == 1 || sample < length); ++k) {
                    total += widened(from[sample * run + k]);
                }
                totals[i] += total;
            }
        }
        const auto put = [&](Value* to) {
            GPUDSP_EACH
            for (int i = 0; i < count; ++i) {
                if (Lanes == 1 || lane + i * Lanes < length) {
                    to[i * Lanes] = stored_as<Value>(totals[i] * own.scale);
                }
            }
        };
        Value* to = job.memory + own.to.place(first) + lane;
        put(to);
        if (const std::int64_t on = own.to.repeat(first); on != 0) {
            put(to + on);
        }
    }
};

//! The same of `count` samples, for sums that have one tap and no lag. Returns whether it could.
bool fold_on_gpu(compute::queue& on, const sum_job<bfloat>& job, int count, int factor);

} // namespace gr::gpudsp::search
// NOLINTEND(modernize-avoid-c-arrays)
