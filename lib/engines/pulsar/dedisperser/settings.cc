// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/dedisperser/settings.h"

#include "core/samples/choice.h"

#include <cmath>

namespace gr::gpudsp::dedisperse {
namespace {

// In the order of the enumeration.
constexpr std::initializer_list<const char*> product_names{ "I", "IQUV", "coherence", "voltages" };

void check_input(const stream_format& input)
{
    require(input.trials == 1,
            "coherent dedispersion needs voltages at one DM, but the format is {}",
            input.to_string());
    require(input.polarisations <= 2,
            "the format has {} polarisations; voltages have 1 or 2",
            input.polarisations);
}

void check_sizes(std::int64_t fft_size, std::int64_t overlap, int channels, bool is_complex)
{
    const int multiple = (is_complex ? 2 : 4) * channels;
    const char* rule =
        is_complex ? "twice the channels" : "four times the channels, for real samples";
    require(fft_size >= 0 && fft_size <= max_fft_size && fft_size % multiple == 0,
            "FFT size is {}; it must be a multiple of {} ({}), up to {}",
            fft_size,
            multiple,
            rule,
            max_fft_size);
    require(overlap == -1 ||
                (overlap >= 0 && overlap < max_fft_size / 2 && overlap % multiple == 0),
            "overlap is {}; it must be a multiple of {} ({}), from 0 to under {}",
            overlap,
            multiple,
            rule,
            max_fft_size / 2);
    require(fft_size == 0 || fft_size > 2 * overlap,
            "an overlap of {} at each end leaves nothing of an FFT of {}; raise the FFT size",
            overlap,
            fft_size);
}

} // namespace

product product_named(const std::string& name)
{
    return choice<product>("product", name, product_names);
}

const char* name_of(product kind) { return product_names.begin()[static_cast<int>(kind)]; }

stream_format settings::output_format() const
{
    check_input(input);
    require(!dms.empty(), "the list of DMs is empty; give at least one");
    for (const double dm : dms) {
        require(std::isfinite(dm), "a DM is {}; each must be a finite number", dm);
    }
    require(channels >= 1 && channels <= 4096 && (channels & (channels - 1)) == 0,
            "channels is {}; it must be a power of two from 1 to 4096",
            channels);
    require(input.channels <= (1 << 28) / channels,
            "{} subbands of {} channels are too many; use fewer channels",
            input.channels,
            channels);
    require(decimation >= 1, "decimation is {}; it must be at least 1", decimation);
    check_sizes(fft_size, overlap, channels, input.is_complex);

    const bool voltages = product == product::voltages;
    const bool crossed = product == product::stokes || product == product::coherence;
    require(!crossed || input.polarisations == 2,
            "product {} needs two polarisations and the input has one; use product I",
            name_of(product));
    require(!voltages || decimation == 1,
            "decimation is {}, but voltages cannot be averaged; use 1, or more channels",
            decimation);
    require(normalise_ffts >= 0, "normalise_ffts is {}; it cannot be negative", normalise_ffts);
    require(normalise_ffts == 0 || product == product::intensity,
            "normalise_ffts works on product I alone; set it to 0");

    require(std::isfinite(rm), "the RM is {}; it must be a finite number", rm);
    require(rm == 0 || input.polarisations == 2,
            "Faraday rotation needs two polarisations and the input has one; give no RM");

    const int detected = crossed ? 4 : 1;
    return stream_format(voltages ? "cf32" : "rf32",
                         input.channels * channels,
                         voltages ? input.polarisations : detected,
                         static_cast<int>(dms.size()),
                         false);
}

} // namespace gr::gpudsp::dedisperse
