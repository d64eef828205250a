// SPDX-License-Identifier: GPL-3.0-or-later
// From a stream's rows to series, and back.
#pragma once

#include "engines/pulsar/search/lanes.h"
#include "engines/pulsar/search/series.h"

#include <cmath>

// NOLINTBEGIN(modernize-avoid-c-arrays): a GPU has no std::array
namespace gr::gpudsp::search {

//! Rows of [trial][product][channel]. Each channel of each trial is a series.
template <typename Raw>
struct raw_rows {
    const Raw* first;
    int count; //!< those after them are past the stream's end
    int trials;
    int products;
    int channels;
    int second; //!< how far on the other polarisation is, if the two must be added

    GPUDSP_HOST_DEVICE const Raw* at(int row, int trial) const
    {
        return first + (std::int64_t{ row } * trials + trial) * products * channels;
    }
    //! `Adds` is whether there is a second. A test in the loop would keep its loads apart.
    template <bool Adds>
    GPUDSP_HOST_DEVICE float intensity(const Raw* spectrum, int channel) const
    {
        const auto value = static_cast<float>(spectrum[channel]);
        return Adds ? value + static_cast<float>(spectrum[channel + second]) : value;
    }
};

//! The rows of a cell fall into so many parts, which can be lost apart.
constexpr int cell_parts = 16;

//! How one series is scaled in one cell.
struct alignas(16) scaling {
    float baseline;
    float weight;
    std::uint32_t blanked; //!< a bit for each part
};

//! Turns 16 rows of 32 channels, and scales them.
template <typename Raw, typename Value>
struct load_step {
    static constexpr int depth = 16;

    raw_rows<Raw> rows;
    const scaling* scales; //!< [cell][series], or null to keep the values
    int part_rows;
    Value* memory;
    bank to;
    std::uint32_t first;

    GPUDSP_HOST_DEVICE unsigned groups() const { return (rows.channels + warp - 1) / warp; }
    std::size_t pieces(int block) const
    {
        return std::size_t{ groups() } * rows.trials * block / depth;
    }

    template <int Lanes>
    GPUDSP_HOST_DEVICE void run(unsigned piece, int lane) const
    {
        rows.second != 0 ? load<Lanes, true>(piece, lane) : load<Lanes, false>(piece, lane);
    }

    template <int Lanes, bool Adds>
    GPUDSP_HOST_DEVICE void load(unsigned piece, int lane) const
    {
        constexpr unsigned deep = tile / depth;
        const unsigned column = piece / deep;
        const int left = static_cast<int>(column % groups()) * warp + lane;
        const int trial = static_cast<int>(column / groups() % rows.trials);
        const int top =
            static_cast<int>(column / groups() / rows.trials * tile + piece % deep * depth);
        constexpr int most = warp / Lanes;
        const int width = rows.channels - left < most ? rows.channels - left : most;
        if (width <= 0) {
            return;
        }

        float values[depth][most];
        GPUDSP_UNROLL(16)
        for (int row = 0; row < depth; ++row) {
            const bool exists = top + row < rows.count;
            const Raw* spectrum = rows.at(exists ? top + row : 0, trial) + left;
            for (int i = 0; i < most && i < width; ++i) {
                const float value = rows.template intensity<Adds>(spectrum, i);
                values[row][i] = exists ? value : NAN;
            }
        }
        const int part = top / part_rows;
        for (int i = 0; i < most && i < width; ++i) {
            const std::int64_t series = std::int64_t{ trial } * rows.channels + left + i;
            scaling scale{ 0, 1, 0 };
            if (scales != nullptr) {
                scale = scales[std::int64_t{ part / cell_parts } * rows.trials * rows.channels +
                               series];
            }
            const float weight = (scale.blanked >> part % cell_parts & 1U) != 0 ? 0 : scale.weight;
            run_of<Value, depth> turned;
            GPUDSP_UNROLL(16)
            for (int row = 0; row < depth; ++row) {
                const float value = (values[row][i] - scale.baseline) * weight;
                turned.values[row] = stored_as<Value>(fabsf(value) < 1e30F ? value : 0);
            }
            const tap ring = to[series];
            Value* place = memory + ring.place(first + top);
            *reinterpret_cast<run_of<Value, depth>*>(place) = turned;
            if (const std::int64_t on = ring.repeat(first + top); on != 0) {
                *reinterpret_cast<run_of<Value, depth>*>(place + on) = turned;
            }
        }
    }
};

//! Makes one value of rows that have one for each tap.
struct gather_step {
    const float* memory;
    const tap* taps;
    std::size_t count;
    std::uint32_t first;
    float* rows;

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        rows[i] = memory[taps[i % count].place(first + static_cast<std::uint32_t>(i / count))];
    }
};

} // namespace gr::gpudsp::search
// NOLINTEND(modernize-avoid-c-arrays)
