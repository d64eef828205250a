// SPDX-License-Identifier: GPL-3.0-or-later
// The noise at a cell, from the running median of the cells around it. A median follows ramps and
// steps of gain, and ignores a burst that fills under half of its window.
#pragma once

#include "core/compute/atomic.h"
#include "core/samples/standard_score.h"
#include "engines/pulsar/scales/cells.h"

namespace gr::gpudsp::scales {

//! Cells to each side, which is an interval and a quarter.
constexpr int widest_reach = 20;

//! Of one trial in a segment.
struct extent {
    std::int64_t rows;
    //! The cells that are clear of the ends, where dedispersion has lost part of the power.
    std::int64_t first_sound;
    std::int64_t end_sound;
};

//! How far a measured mean must be from a scale's to move it, in sigmas. No burst gets so far.
GPUDSP_HOST_DEVICE float dead_band(const noise& found, int cell_rows)
{
    return std::fmax(2 / std::sqrt(static_cast<float>(cell_rows)),
                     4.5F / std::sqrt(static_cast<float>(found.count)));
}

//! With a `margin` under 1 it errs towards true.
GPUDSP_HOST_DEVICE bool
has_drifted(const noise& found, const samples::scale& from, int cell_rows, float margin = 1)
{
    if (found.count == 0 || (found.sigma == 0 && from.sigma > 0)) {
        return false;
    }
    const float least = std::fmin(found.sigma, from.sigma);
    const float sigma_band = 0.15F + 8 / std::sqrt(static_cast<float>(found.count));
    return std::abs(found.mean - from.mean) > margin * dead_band(found, cell_rows) * least ||
           std::abs(found.sigma - from.sigma) > margin * sigma_band * least;
}

//! For each of some cells, and each series. A strip of series takes its cells in turn, so that
//! their windows share the cache.
struct window_step {
    static constexpr unsigned strip = 32;

    cell_table table;
    std::int64_t first_cell;
    unsigned cells;
    int cell_rows;
    int reach;
    std::size_t trial_series;
    const extent* extents;
    const samples::scale* standing;
    noise* estimates;
    unsigned* drifted; //!< set if any estimate may have drifted from `standing`

    //! The cells of one series that an estimate is made from.
    struct window {
        std::size_t which;
        int first_slot;
        int cells;
        int lacking_before;
        int lacking_after;
    };

    std::size_t count() const { return cells * compute::round_up(table.series, strip); }

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        const auto strips = static_cast<unsigned>(i / strip);
        const std::size_t which = std::size_t{ strips / cells } * strip + i % strip;
        if (which >= table.series) {
            return;
        }
        const noise found = estimate(first_cell + strips % cells, which);
        estimates[strips % cells * table.series + which] = found;
        if (has_drifted(found, standing[which], cell_rows, 0.99F)) {
            compute::atomic_or(*drifted, 1);
        }
    }

    GPUDSP_HOST_DEVICE noise estimate(std::int64_t cell, std::size_t which) const
    {
        const extent trial = extents[which / trial_series];
        if (cell * cell_rows >= trial.rows) {
            return {};
        }
        const noise own = table.at(table.slot_of(cell), which);
        if (own.sigma == 0) {
            return own;
        }
        const std::int64_t last = trial.end_sound - 1;
        const std::int64_t centre = cell < trial.first_sound ? trial.first_sound
                                    : cell > last            ? last
                                                             : cell;
        const auto at_most_reach = [&](std::int64_t cells) {
            return cells < reach ? static_cast<int>(cells) : reach;
        };
        const int before = at_most_reach(centre - trial.first_sound);
        const int after = at_most_reach(last - centre);
        const window around{
            which, table.slot_of(centre - before), before + 1 + after, reach - before, reach - after
        };
        const noise plain = steady(around, own);
        return plain.count > 0 ? plain : robust(around, own);
    }

    GPUDSP_HOST_DEVICE noise cell_of(const window& around, int place) const
    {
        const int slot = around.first_slot + place;
        return table.at(slot < table.slots ? slot : slot - table.slots, around.which);
    }

    //! The plain mean, if the cells scatter as noise does. That spares most windows the median.
    GPUDSP_HOST_DEVICE noise steady(const window& around, const noise& own) const
    {
        // In units of the own cell's sigma, so that floats neither overflow nor lose digits.
        const float unit = 1 / own.sigma;
        float sum = 0;
        float squares = 0;
        float variances = 0;
        float widest = 0;
        int count = 0;
        int live = 0;
        for (int place = 0; place < around.cells; ++place) {
            const noise cell = cell_of(around, place);
            // Without a branch, several cells' loads are in flight together.
            const int counted = cell.sigma > 0 ? cell.count : 0;
            const auto weight = static_cast<float>(counted);
            const float offset = counted > 0 ? (cell.mean - own.mean) * unit : 0;
            const float variance = cell.sigma * unit * cell.sigma * unit;
            sum += weight * offset;
            squares += weight * offset * offset;
            variances += weight * variance;
            widest = widest > variance ? widest : variance;
            count += counted;
            live += counted > 0 ? 1 : 0;
        }
        const float offset = sum / static_cast<float>(count);
        const float variance = variances / static_cast<float>(count);
        const bool is_steady = live > 8 && widest < 4 * variance &&
                               squares - sum * offset < 3 * variance * static_cast<float>(live);
        return is_steady
                   ? noise{ own.mean + offset * own.sigma, std::sqrt(variance) * own.sigma, count }
                   : noise{};
    }

    //! The median of the live cells. The ends repeat, so that gain is followed right up to them.
    GPUDSP_HOST_DEVICE float median_of(const window& around, float noise::*field) const
    {
        constexpr int end_cells = 5;
        float values[2 * widest_reach + 1];
        int count = 0;
        for (int place = 0; place < around.cells; ++place) {
            const noise cell = cell_of(around, place);
            if (cell.sigma > 0) {
                values[count++] = cell.*field;
            }
        }
        if (count == 0) {
            return NAN;
        }
        if (count >= 2 * end_cells) {
            const float first = samples::median(values, end_cells);
            const float last = samples::median(values + count - end_cells, end_cells);
            for (int i = 0; i < around.lacking_before + around.lacking_after; ++i) {
                values[count++] = i < around.lacking_before ? first : last;
            }
        }
        return samples::median(values, count);
    }

    //! The mean of the cells near the median, which beside a step is the most extreme of them.
    GPUDSP_HOST_DEVICE noise robust(const window& around, const noise& own) const
    {
        const float sigma = median_of(around, &noise::sigma);
        if (std::isnan(sigma)) {
            return own;
        }
        noise found{ median_of(around, &noise::mean), sigma, own.count };
        for (int pass = 0; pass < 3; ++pass) {
            pool near;
            for (int place = 0; place < around.cells; ++place) {
                const noise cell = cell_of(around, place);
                const float apart = std::abs(cell.mean - found.mean);
                if (cell.sigma > 0 && cell.sigma <= 3 * sigma &&
                    apart * std::sqrt(static_cast<float>(cell.count)) <= 3 * sigma) {
                    near.add(cell);
                }
            }
            found = near.count > 0 ? near.result() : found;
        }
        return found;
    }
};

/*!
 * For each row of some cells, and each trial: how far its series have come from the scales of the
 * cell before to those of the cell after, as the sum of a matched filter.
 */
struct progress_step {
    const float* ring;
    std::int64_t capacity;
    std::int64_t first_row;
    int cell_rows;
    std::size_t trials;
    std::size_t trial_series;
    const extent* extents;
    const samples::scale* knots; //!< [trial][cell][series], from the cell before the first
    std::size_t knots_of_trial;
    float* sums; //!< [row][trial]

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        const std::size_t trial = i % trials;
        const std::int64_t row = first_row + static_cast<std::int64_t>(i / trials);
        const float* values = ring + (row % capacity * trials + trial) * trial_series;
        const samples::scale* before =
            knots + (trial * knots_of_trial + i / trials / cell_rows) * trial_series;
        const samples::scale* after = before + 2 * trial_series;
        float sum = 0;
        for (std::size_t k = 0; row < extents[trial].rows && k < trial_series; ++k) {
            const float change = change_between(before[k], after[k]);
            if (change != 0) {
                sum += change * (values[k] - before[k].mean) /
                       std::fmax(before[k].sigma, after[k].sigma);
            }
        }
        sums[i] = sum;
    }

    //! Of the mean, in the greater sigma.
    GPUDSP_HOST_DEVICE static float change_between(const samples::scale& from,
                                                   const samples::scale& to)
    {
        return from.sigma > 0 && to.sigma > 0
                   ? (to.mean - from.mean) / std::fmax(from.sigma, to.sigma)
                   : 0.0F;
    }
};

} // namespace gr::gpudsp::scales
