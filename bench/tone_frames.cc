// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/tone_frames.h"

#include "core/compute/parallel.h"
#include "engines/pulsar/simulator/noise.h"

namespace gr::gpudsp::bench {
namespace {

using value = std::complex<float>;
constexpr const char* purpose = "a frame of tones";

value noise_in_bin(std::size_t bin, std::size_t size)
{
    return simulate::gaussian(1, bin) / std::sqrt(2.0F * static_cast<float>(size));
}

} // namespace

tone_set random_tones(std::size_t size, int count, std::uint64_t seed)
{
    tone_set tones;
    for (std::uint64_t drawn = 0; tones.size() < static_cast<std::size_t>(count); ++drawn) {
        const std::uint64_t bits = compute::random_bits(compute::random_bits(seed, 77), drawn);
        tones[bits % size] =
            std::polar(1.0, static_cast<double>(bits >> 32) * 0x1p-31 * compute::pi);
    }
    return tones;
}

compute::buffer tone_synthesiser::make(const tone_set& tones, double gain, bool noisy)
{
    compute::queue& on = d_queue;
    const std::size_t size = d_size;
    if (noisy && d_noise.bytes() == 0) {
        std::vector<value> bins(size);
        compute::parallel_ranges(size, 1 << 16, [&](std::size_t first, std::size_t count) {
            for (std::size_t bin = first; bin < first + count; ++bin) {
                bins[bin] = noise_in_bin(bin, size);
            }
        });
        d_noise = on.upload(bins, purpose);
    }
    compute::buffer frame = on.allocate(size * sizeof(value), purpose);
    noisy ? on.copy(frame.data(), d_noise.data(), frame.bytes())
          : on.zero(frame.data(), frame.bytes());

    // A forward transform of the mirrored spectrum is the inverse one.
    const auto mirrored = [&](unsigned bin) { return (size - bin) % size; };
    std::vector<value> values;
    for (const auto& [bin, coefficient] : tones) {
        values.push_back(value(coefficient * gain) +
                         (noisy ? noise_in_bin(mirrored(bin), size) : 0));
    }
    const compute::buffer uploaded = on.upload(values, purpose);
    std::vector<compute::transfer> transfers;
    for (const auto& entry : tones) {
        transfers.push_back({ frame.data<value>() + mirrored(entry.first),
                              uploaded.data<value>() + transfers.size(),
                              sizeof(value) });
    }
    on.copy_all(transfers);
    d_fft->run(frame.data<sparse::complex<float>>(), frame.data<sparse::complex<float>>());
    on.wait();
    return frame;
}

tone_score score(const sparse::answer& found, const tone_set& truth, std::size_t size, double gain)
{
    tone_score result{ static_cast<int>(truth.size()) };
    for (const sparse::tone& one : found.tones) {
        const long bin =
            std::lround(sparse::signed_turns(one.frequency) * static_cast<double>(size));
        const auto match = truth.find(bin & (size - 1));
        if (match == truth.end()) {
            ++result.invented;
        } else {
            --result.missed;
            result.mean_error += std::abs(
                std::complex(one.coefficient.re, one.coefficient.im) / gain - match->second);
        }
    }
    result.mean_error /= std::max(static_cast<int>(truth.size()) - result.missed, 1);
    return result;
}

} // namespace gr::gpudsp::bench
