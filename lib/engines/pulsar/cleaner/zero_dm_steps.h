// SPDX-License-Identifier: GPL-3.0-or-later
// What the whole band does at once is taken out, at each scale of time where it shows.
#pragma once

#include "engines/pulsar/search/steps.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): a GPU has no std::array
namespace gr::gpudsp::search {

constexpr int band_parts = 8;

//! A GPU needs many short pieces, and the CPU long ones.
GPUDSP_HOST_DEVICE constexpr int stretch_for(int lanes) { return lanes == 1 ? tile : warp; }

/*!
 * For each trial of a block, stretches of 1, 2, 4 ... rows. Those of one row come first, and each
 * length follows the one before.
 */
struct band_pyramid {
    float* sums;    //!< [trial][part of the band][stretch]
    float* counts;  //!< the same, of values that are not blanked
    float* squares; //!< the same, for single rows
    float* shifts;  //!< [trial][stretch]: what is subtracted
    float* scatter; //!< the same: the power by which the parts of the band differ, beyond noise
    float* counted; //!< the same: 1 if it counts in the longer stretches, and else 0
    float* gains;   //!< [trial][row]
    int block;

    GPUDSP_HOST_DEVICE int start(int scale) const { return 2 * block - (2 * block >> scale); }
    GPUDSP_HOST_DEVICE std::int64_t place(int trial, int scale, int stretch) const
    {
        return std::int64_t{ trial } * 2 * block + start(scale) + stretch;
    }
    GPUDSP_HOST_DEVICE std::int64_t at(int trial, int part) const
    {
        return (std::int64_t{ trial } * band_parts + part) * 2 * block;
    }
};

//! The series of a block that has been loaded.
template <typename Value>
struct loaded_block {
    Value* memory;
    bank series;
    std::uint32_t first;
    int channels;
};

//! Adds up one part of the band.
template <typename Value>
struct band_step {
    loaded_block<Value> data;
    band_pyramid pyramid;

    template <int Lanes>
    GPUDSP_HOST_DEVICE void run(unsigned piece, int lane) const
    {
        constexpr int most = stretch_for(Lanes) / Lanes;
        const unsigned stretches = pyramid.block / stretch_for(Lanes);
        const int row = static_cast<int>(piece % stretches) * stretch_for(Lanes) + lane;
        const int part = static_cast<int>(piece / stretches % band_parts);
        const int trial = static_cast<int>(piece / stretches / band_parts);
        const Value* from = data.memory + data.series[std::int64_t{ trial } * data.channels].place(
                                              data.first + row);
        float sums[most] = {};
        float squares[most] = {};
        float counts[most] = {};
        const int end = (part + 1) * data.channels / band_parts;
        GPUDSP_UNROLL(32)
        for (int channel = part * data.channels / band_parts; channel < end; ++channel) {
            const Value* own = from + channel * data.series.pitch();
            GPUDSP_EACH
            for (int i = 0; i < most; ++i) {
                const float value = widened(own[i]);
                sums[i] += value;
                squares[i] += value * value;
                counts[i] += value != 0 ? 1.0F : 0.0F;
            }
        }
        const std::int64_t to = pyramid.at(trial, part) + row;
        for (int i = 0; i < most; ++i) {
            pyramid.sums[to + i] = sums[i];
            pyramid.squares[to + i] = squares[i];
            pyramid.counts[to + i] = counts[i];
        }
    }
};

//! The sums of one stretch.
struct band_sums {
    float sums[band_parts];
    float counts[band_parts];
    float count;
    float mean;
    int live;
    int low;       //!< parts with under half of the mean
    float scatter; //!< as in the pyramid
};

//! Judges one stretch of 2^scale rows, from what the shorter ones have left.
struct impulse_step {
    band_pyramid pyramid;
    int scale;
    float variance; //!< of a value

    GPUDSP_HOST_DEVICE band_sums gather(int trial, int stretch) const
    {
        band_sums found{};
        const int first = scale == 0 ? stretch : pyramid.start(scale - 1) + 2 * stretch;
        for (int half = 0; half < (scale == 0 ? 1 : 2); ++half) {
            const float share =
                scale == 0 ? 1 : pyramid.counted[pyramid.place(trial, 0, first + half)];
            for (int part = 0; share > 0 && part < band_parts; ++part) {
                found.sums[part] += pyramid.sums[pyramid.at(trial, part) + first + half];
                found.counts[part] += pyramid.counts[pyramid.at(trial, part) + first + half];
            }
        }
        for (int part = 0; part < band_parts; ++part) {
            found.mean += found.sums[part];
            found.count += found.counts[part];
        }
        found.mean /= found.count > 0 ? found.count : 1;
        for (int part = 0; part < band_parts; ++part) {
            if (found.counts[part] > 0) {
                const float own = found.sums[part] / found.counts[part];
                const float away = own - found.mean;
                found.low += own * found.mean < found.mean * found.mean / 2 ? 1 : 0;
                found.scatter +=
                    away * away * found.counts[part] / variance - (found.live++ > 0 ? 1 : 0);
            }
        }
        return found;
    }

    /*!
     * A pulse that crosses the band makes its parts differ, in this stretch, those beside it or the
     * shorter ones in it, by more than it adds to their mean.
     */
    GPUDSP_HOST_DEVICE bool
    is_dispersed(int trial, int stretch, const band_sums& own, float power) const
    {
        const auto shows = [&](float scatter, float stretches) {
            return scatter > 4 * sqrtf(2 * (band_parts - 1) * stretches) && scatter > power;
        };
        // In a band of one or two parts, nothing tells a pulse from an impulse.
        if (own.live <= 2 || (own.scatter > 12 + 0.3F * power && 4 * own.low >= own.live)) {
            return true;
        }
        for (int down = 1; down <= 4 && down <= scale; ++down) {
            float scatter = 0;
            for (int i = 0; i < 1 << down; ++i) {
                scatter +=
                    pyramid.scatter[pyramid.place(trial, scale - down, (stretch << down) + i)];
            }
            if (shows(scatter, static_cast<float>(1 << down))) {
                return true;
            }
        }
        constexpr int reach = 4;
        float scatter = 0;
        GPUDSP_UNROLL(1)
        for (int other = stretch - reach; power < 100 && other <= stretch + reach; ++other) {
            scatter +=
                other >= 0 && other < pyramid.block >> scale ? gather(trial, other).scatter : 0;
        }
        return shows(scatter, 2 * reach + 1);
    }

    //! A strong impulse or a leap in gain brings noise of its own.
    GPUDSP_HOST_DEVICE float gain_for(int trial, int row, const band_sums& own) const
    {
        float squares = 0;
        for (int part = 0; part < band_parts; ++part) {
            squares += pyramid.squares[pyramid.at(trial, part) + row];
        }
        const float left = squares / own.count - own.mean * own.mean;
        return own.mean * own.mean > 1e4F * variance ? 0 : variance / fmaxf(left, variance);
    }

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        const unsigned stretches = pyramid.block >> scale;
        const int trial = static_cast<int>(static_cast<unsigned>(i) / stretches);
        const int stretch = static_cast<int>(static_cast<unsigned>(i) % stretches);
        const band_sums own = gather(trial, stretch);
        const float power = own.mean * own.mean * own.count / variance;
        const bool stands_out = power > 3.5F * 3.5F;
        const bool is_impulse = stands_out && !is_dispersed(trial, stretch, own, power);
        const std::int64_t place = pyramid.place(trial, scale, stretch);
        pyramid.shifts[place] = is_impulse ? own.mean : 0;
        pyramid.scatter[place] = is_impulse ? 0 : own.scatter;
        // A pulse is hidden from the longer stretches, in which it would fill the band.
        pyramid.counted[place] = stands_out ? 0 : 1;
        if (scale == 0) {
            pyramid.gains[i] = is_impulse && power > 36 ? gain_for(trial, stretch, own) : 1;
            return;
        }
        for (int part = 0; part < band_parts; ++part) {
            pyramid.sums[pyramid.at(trial, part) + pyramid.start(scale) + stretch] = own.sums[part];
            pyramid.counts[pyramid.at(trial, part) + pyramid.start(scale) + stretch] =
                own.counts[part];
        }
    }
};

//! Gives one row the shift of the stretches that it counted in.
struct shift_step {
    band_pyramid pyramid;

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        const int row = static_cast<int>(i % pyramid.block);
        float* shifts = pyramid.shifts + i / pyramid.block * 2 * pyramid.block;
        float shift = shifts[row];
        for (int scale = 1; shift == 0 && pyramid.block >> scale > 0; ++scale) {
            shift = shifts[pyramid.start(scale) + (row >> scale)];
        }
        shifts[row] = shift;
    }
};

//! Corrects a stretch of 32 channels.
template <typename Value>
struct subtract_step {
    static constexpr int span = 32;

    loaded_block<Value> data;
    band_pyramid pyramid;

    GPUDSP_HOST_DEVICE unsigned groups() const { return (data.channels + span - 1) / span; }

    template <int Lanes>
    GPUDSP_HOST_DEVICE void run(unsigned piece, int lane) const
    {
        constexpr int most = stretch_for(Lanes) / Lanes;
        const unsigned stretches = pyramid.block / stretch_for(Lanes);
        const int row = static_cast<int>(piece % stretches) * stretch_for(Lanes) + lane;
        const int left = static_cast<int>(piece / stretches % groups()) * span;
        const std::int64_t trial = piece / stretches / groups();
        float shifts[most];
        float gains[most];
        int changed = 0;
        for (int i = 0; i < most; ++i) {
            shifts[i] = pyramid.shifts[trial * 2 * pyramid.block + row + i];
            gains[i] = pyramid.gains[trial * pyramid.block + row + i];
            changed += shifts[i] != 0 ? 1 : 0;
        }
        for (int channel = left; changed > 0 && channel < left + span && channel < data.channels;
             ++channel) {
            const tap ring = data.series[trial * data.channels + channel];
            Value* own = data.memory + ring.place(data.first + row);
            GPUDSP_EACH
            for (int i = 0; i < most; ++i) {
                const float value = widened(own[i]);
                own[i] = stored_as<Value>(value != 0 ? (value - shifts[i]) * gains[i] : 0);
            }
            if (const std::int64_t on = ring.repeat(data.first + row); on != 0) {
                for (int i = 0; i < most; ++i) {
                    own[on + i] = own[i];
                }
            }
        }
    }
};

} // namespace gr::gpudsp::search
// NOLINTEND(modernize-avoid-c-arrays)
