// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/sar/offset_tracker/correlator.h"

#include "core/compute/arithmetic.h"
#include "engines/sar/fft/fft_plan.h"
#include "engines/sar/offset_tracker/few_lags.h"

namespace gr::gpudsp::sar {
namespace {

bool has_small_factors(int length)
{
    for (const int factor : { 2, 3, 5 }) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

//! A length of at least `least` that is quick to transform.
int quick_length(int least)
{
    const int power = compute::power_of_two_from(least);
    if (4 * power <= 5 * least) {
        return power;
    }
    int length = compute::round_up(least, 4);
    while (!has_small_factors(length)) {
        length += 4;
    }
    return length;
}

correlation sized_for(extent window, extent area)
{
    return { window, area, { quick_length(area.rows), quick_length(area.cols) }, {}, {}, {} };
}

std::size_t tile_bytes(const correlation& sizes) { return sizeof(pixel) * sizes.padded.pixels(); }
std::size_t gain_bytes(const correlation& sizes) { return sizeof(float) * sizes.lags().pixels(); }
std::size_t column_bytes(const correlation& sizes)
{
    return sizeof(moments) * sizes.lags().rows * sizes.area.cols;
}

//! 0 unless the lags are summed directly. Longer sums would round worse than the FFT.
std::size_t halfway_bytes(const correlation& sizes)
{
    const bool are_few =
        std::max(sizes.lags().rows, sizes.lags().cols) <= few_lags && sizes.padded.rows <= 512;
    return are_few ? sizeof(pixel) * few_lags * sizes.padded.cols : 0;
}

std::vector<lag_phasors> phasors_of(int length, int window)
{
    std::vector<lag_phasors> phasors(length);
    for (int bin = 0; bin < length; ++bin) {
        for (int lag = 0; lag < few_lags; ++lag) {
            const auto value =
                turned(2 * compute::pi * (bin * (window - 1 + lag) % length) / length);
            phasors[bin].re[lag] = static_cast<float>(value.re);
            phasors[bin].im[lag] = static_cast<float>(value.im);
        }
    }
    return phasors;
}

pass_chain make_fft(compute::queue& on, const correlation& sizes, bool forward)
{
    fft_settings settings;
    settings.image = { sizes.padded.rows, sizes.padded.cols };
    settings.forward = forward;
    return { on, fft_passes(settings), tile_bytes(sizes) };
}

} // namespace

correlator::correlator(compute::queue& on, extent window, extent area, int batch)
    : d_queue(on), d_result(sized_for(window, area))
{
    std::optional<extent> fused;
    if constexpr (compute::built_with_cuda) {
        fused = on.device().is_gpu() ? fused_padding(window, area, on.device().gpu) : std::nullopt;
    }
    d_result.padded = fused.value_or(d_result.padded);
    d_tiles = on.allocate(batch * tile_bytes(d_result), "correlations");
    d_gains = on.allocate(batch * gain_bytes(d_result), "correlations");
    d_result.tiles = d_tiles.data<pixel>();
    d_result.gains = d_gains.data<float>();
    if (fused) {
        return;
    }
    d_columns = on.allocate(batch * column_bytes(d_result), "correlations");
    d_result.columns = d_columns.data<moments>();
    d_forward.emplace(make_fft(on, d_result, true));
    if (const std::size_t bytes = halfway_bytes(d_result); bytes > 0 && on.device().is_gpu()) {
        d_row_phasors = on.upload(phasors_of(d_result.padded.rows, window.rows), "correlations");
        d_col_phasors = on.upload(phasors_of(d_result.padded.cols, window.cols), "correlations");
        d_halfway = on.allocate(batch * bytes, "correlations");
    } else {
        d_inverse.emplace(make_fft(on, d_result, false));
    }
}

std::size_t correlator::bytes_each(extent window, extent area)
{
    const correlation sizes = sized_for(window, area);
    return tile_bytes(sizes) + column_bytes(sizes) + gain_bytes(sizes) + halfway_bytes(sizes);
}

const correlation& correlator::run(const patch_grid& windows, const patch_grid& areas, int count)
{
    const pack_step packing{ d_result, windows, areas };
    if (!d_forward) {
        if constexpr (compute::built_with_cuda) {
            correlate_fused(d_queue, count, packing);
        }
        return d_result;
    }
    compute::run_teams(d_queue, count, packing);
    d_forward->run(d_result.tiles, d_result.tiles, count);
    const auto tiles = static_cast<std::size_t>(count);
    if (d_inverse) {
        compute::run_each(d_queue, tiles * d_result.padded.pixels(), square_step{ d_result.tiles });
        d_inverse->run(d_result.tiles, d_result.tiles, count);
    } else {
        auto* halfway = d_halfway.data<pixel>();
        compute::run_each(d_queue,
                          tiles * d_result.padded.cols,
                          column_lags_step{ d_result, d_row_phasors.data<lag_phasors>(), halfway },
                          d_result.padded.cols);
        compute::run_each(d_queue,
                          tiles * d_result.lags().pixels(),
                          row_lags_step{ d_result, d_col_phasors.data<lag_phasors>(), halfway },
                          d_result.lags().pixels());
    }
    return d_result;
}

} // namespace gr::gpudsp::sar
