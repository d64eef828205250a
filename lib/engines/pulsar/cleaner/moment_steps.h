// SPDX-License-Identifier: GPL-3.0-or-later
// The mean and the variance of each channel in each cell, from those of its parts.
#pragma once

#include "engines/pulsar/search/steps.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): a GPU has no std::array
namespace gr::gpudsp::search {

//! A negative variance says that the part is lost.
struct alignas(8) part_moments {
    float mean;
    float variance;
};

//! Measures one part of some channels.
template <typename Raw>
struct part_step {
    //! A GPU needs many pieces, and the CPU wide ones.
    GPUDSP_HOST_DEVICE static constexpr int span_for(int lanes) { return lanes == 1 ? 128 : warp; }

    raw_rows<Raw> rows;
    int part_rows;
    bool constant_is_lost;
    part_moments* parts; //!< [part][series]

    GPUDSP_HOST_DEVICE unsigned groups(int lanes) const
    {
        return (rows.channels + span_for(lanes) - 1) / span_for(lanes);
    }

    template <int Lanes>
    GPUDSP_HOST_DEVICE void run(unsigned piece, int lane) const
    {
        rows.second != 0 ? measure<Lanes, true>(piece, lane) : measure<Lanes, false>(piece, lane);
    }

    template <int Lanes, bool Adds>
    GPUDSP_HOST_DEVICE void measure(unsigned piece, int lane) const
    {
        constexpr int span = span_for(Lanes);
        constexpr int most = span / Lanes;
        const int left = static_cast<int>(piece % groups(Lanes)) * span + lane;
        const int trial = static_cast<int>(piece / groups(Lanes) % rows.trials);
        const int part = static_cast<int>(piece / groups(Lanes) / rows.trials);
        const int top = part * part_rows;
        const int count = rows.count - top < part_rows ? rows.count - top : part_rows;
        const int mine = (rows.channels - left + Lanes - 1) / Lanes;
        // Tested in the loop, it would make each load wait for the one before.
        if (mine <= 0) {
            return;
        }

        // Differences from the first value keep their digits under a high baseline.
        float origin[most] = {};
        float sums[most] = {};
        float squares[most] = {};
        for (int i = 0; i < most && i < mine && count > 0; ++i) {
            origin[i] = rows.template intensity<Adds>(rows.at(top, trial) + left, i * Lanes);
        }
        GPUDSP_UNROLL(16)
        for (int row = 1; row < count; ++row) {
            const Raw* spectrum = rows.at(top + row, trial) + left;
            if (most == 1 || mine >= most) {
                add_row<Lanes, Adds>(spectrum, most, origin, sums, squares);
            } else {
                add_row<Lanes, Adds>(spectrum, mine, origin, sums, squares);
            }
        }
        part_moments* to = parts + (std::int64_t{ part } * rows.trials + trial) * rows.channels;
        const auto n = static_cast<float>(count > 2 ? count : 2);
        for (int i = 0; i < most && i < mine; ++i) {
            const float variance = (squares[i] - sums[i] * (sums[i] / n)) / (n - 1);
            const bool is_sound =
                count >= 8 && variance < INFINITY && (variance > 0 || !constant_is_lost);
            to[left + i * Lanes] = { origin[i] + sums[i] / n, is_sound ? fabsf(variance) : -1 };
        }
    }

    template <int Lanes, bool Adds>
    GPUDSP_HOST_DEVICE void
    add_row(const Raw* spectrum, int width, const float* origin, float* sums, float* squares) const
    {
        const int count = Lanes > 1 ? 1 : width;
        GPUDSP_UNROLL(4)
        for (int i = 0; i < count; ++i) {
            if (i < width) {
                const float value = rows.template intensity<Adds>(spectrum, i * Lanes) - origin[i];
                sums[i] += value;
                squares[i] += value * value;
            }
        }
    }
};

//! Marks parts of a run of channels as lost, in every trial.
struct lose_step {
    part_moments* first;
    std::size_t lost_channels;
    std::size_t channels;

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        first[i / lost_channels * channels + i % lost_channels].variance = -1;
    }
};

//! The mean and the variance leave out the parts that hold a bright pulse.
struct cell_moments {
    float mean;
    float variance;
    float power;          //!< of all its values about that mean
    float spread;         //!< the same of its parts' means
    float major;          //!< the mean of the parts that agree with their median
    std::uint16_t astray; //!< a bit for each of the others
    std::uint16_t lost;
    std::uint16_t parts; //!< that are not lost
};

//! The upper median of those that are present. The others are infinite.
template <int Count>
GPUDSP_HOST_DEVICE float median_of(const float (&values)[Count], int present)
{
    float found = INFINITY;
    GPUDSP_UNROLL(17)
    for (int i = 0; i < Count; ++i) {
        int below = 0;
        GPUDSP_UNROLL(17)
        for (int other = 0; other < Count; ++other) {
            below += values[other] <= values[i] ? 1 : 0;
        }
        found = below > present / 2 && values[i] < found ? values[i] : found;
    }
    return found;
}

//! A ring of [cell][series].
struct cell_ring {
    cell_moments* cells;
    std::int64_t mask;
    std::size_t series;

    GPUDSP_HOST_DEVICE cell_moments& at(std::int64_t cell, std::size_t one) const
    {
        return cells[(cell & mask) * series + one];
    }
};

//! Joins the parts of one cell.
struct cell_step {
    const part_moments* parts;
    int part_rows;
    cell_ring ring;
    std::int64_t first_cell;

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        const std::size_t cell = i / ring.series;
        const part_moments* own = parts + cell * cell_parts * ring.series + i % ring.series;
        cell_moments joined{};
        float means[cell_parts];
        float variances[cell_parts];
        for (int part = 0; part < cell_parts; ++part) {
            const part_moments one = own[part * ring.series];
            const bool is_lost = one.variance < 0;
            means[part] = is_lost ? INFINITY : one.mean;
            variances[part] = is_lost ? INFINITY : one.variance;
            joined.lost |= is_lost ? 1U << part : 0;
            joined.parts += is_lost ? 0 : 1;
        }
        if (joined.parts > 0) {
            join(means, variances, joined);
        }
        ring.at(first_cell + static_cast<std::int64_t>(cell), i % ring.series) = joined;
    }

    GPUDSP_HOST_DEVICE void join(const float (&means)[cell_parts],
                                 const float (&variances)[cell_parts],
                                 cell_moments& joined) const
    {
        const auto rows = static_cast<float>(part_rows);
        const float middle = median_of(means, joined.parts);
        const float usual = median_of(variances, joined.parts);
        // Even skewed noise must stay under it, or the baseline would be too low.
        const float most = usual * (2 + 28 / sqrtf(rows));
        float calm = 0;
        float shift = 0;
        for (int part = 0; part < cell_parts; ++part) {
            const float away = means[part] - middle;
            if (means[part] < INFINITY && (variances[part] + away * away <= most || usual == 0)) {
                ++calm;
                shift += away;
                joined.variance += variances[part] * (rows - 1) + away * away * rows;
            }
        }
        joined.mean = middle + shift / fmaxf(calm, 1);
        joined.variance =
            calm > 0 ? (joined.variance - shift * shift * rows / calm) / (calm * rows - 1) : usual;
        for (int part = 0; part < cell_parts; ++part) {
            const float away = means[part] - joined.mean;
            if (means[part] < INFINITY) {
                joined.spread += away * away / static_cast<float>(joined.parts);
                joined.power += variances[part] / static_cast<float>(joined.parts);
            }
        }
        joined.power += joined.spread;

        float agreeing = 0;
        for (int part = 0; part < cell_parts; ++part) {
            const float away = means[part] - middle;
            const bool agrees = away * away * rows <= 10 * usual;
            agreeing += agrees ? 1 : 0;
            joined.major += agrees ? away : 0;
            joined.astray |= agrees ? 0 : 1U << part;
        }
        joined.major = middle + joined.major / agreeing;
    }
};

} // namespace gr::gpudsp::search
// NOLINTEND(modernize-avoid-c-arrays)
