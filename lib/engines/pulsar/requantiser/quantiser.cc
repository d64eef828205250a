// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/requantiser/quantiser.h"

#include "core/compute/arithmetic.h"
#include "core/samples/require_unpacked.h"

#include <algorithm>
#include <map>

namespace gr::gpudsp::requantise {
namespace {

constexpr std::size_t usual_clipped = std::size_t{ 1 } << 18;

//! Sigmas of noise in one of a scale. 8 bits then span -21 to 35, and rounding costs 0.2% of S/N.
float headroom(int bits) { return bits == 8 ? 7.0F : bits == 16 ? 400.0F : 1.0F; }

} // namespace

stream_format output_format(const stream_format& input, int bits)
{
    samples::require_unpacked(input, "the requantiser");
    require(
        input.encoding == encoding::float32 && !input.is_complex,
        "the requantiser takes real floats (rf32), but the format is {}; detect the samples first",
        input.to_string());
    const std::map<int, encoding> encodings{ { 1, encoding::uint1 },   { 2, encoding::uint2 },
                                             { 4, encoding::uint4 },   { 8, encoding::uint8 },
                                             { 16, encoding::uint16 }, { 32, encoding::float32 } };
    require(encodings.count(bits) > 0, "bits is {}; it must be 1, 2, 4, 8, 16 or 32", bits);
    return input.encoded_as(encodings.at(bits));
}

quantiser::quantiser(const stream_format& input, int bits, compute::queue& on)
    : d_series(output_format(input, bits).values()),
      d_products(input.polarisations),
      d_bits(bits),
      d_queue(on),
      d_unit_scales(on.upload(std::vector<samples::scale>(d_series, { 0, 1 }), "the scales")),
      d_clipped(on.allocate(std::max(usual_clipped, d_series) * sizeof(samples::clipped_value),
                            "the clipped values")),
      d_count(on.upload(std::vector<unsigned>(1), "the clipped values"))
{
}

std::vector<samples::scale> quantiser::widened(std::vector<samples::scale> noise) const
{
    for (samples::scale& each : noise) {
        each.sigma *= headroom(d_bits);
    }
    return noise;
}

std::vector<samples::clipped_value>
quantiser::convert(const float* input, void* output, std::size_t rows, const samples::scale* noise)
{
    if (d_bits == 32) {
        d_queue.copy(output, input, rows * d_series * sizeof(float));
        return {};
    }
    const bool keeps = noise != nullptr && d_bits >= 8;
    const std::size_t capacity = d_clipped.bytes() / sizeof(samples::clipped_value);
    std::vector<samples::clipped_value> clipped;
    std::size_t at_once = std::max<std::size_t>((std::size_t{ 1 } << 31) / d_series, 1);
    for (std::size_t done = 0; done < rows;) {
        const std::size_t first = done * d_series;
        const conversion work{ input + first,
                               static_cast<std::byte*>(output) +
                                   first * compute::divide_up(d_bits, 8),
                               d_bits,
                               samples::level_rule::for_bits(d_bits),
                               std::min(at_once, rows - done),
                               d_series,
                               noise != nullptr ? noise : d_unit_scales.data<samples::scale>(),
                               noise != nullptr ? headroom(d_bits) : 1,
                               { keeps ? d_clipped.data<samples::clipped_value>() : nullptr,
                                 capacity,
                                 d_count.data<unsigned>() } };
        if (!d_queue.device().is_gpu()) {
            convert_on_cpu(work);
        } else if constexpr (compute::built_with_cuda) {
            convert_on_gpu(d_queue, d_parts, work);
        }
        const std::size_t count = keeps ? d_queue.download(d_count.data<unsigned>(), 1)[0] : 0;
        if (count > 0) {
            d_queue.zero(d_count.data(), d_count.bytes());
        }
        if (count > capacity) {
            at_once = std::max<std::size_t>(work.rows * capacity / count / 2, 1);
            continue;
        }
        if (count > 0) {
            for (const auto& each : d_queue.download(work.clipped.values, count)) {
                clipped.push_back({ first + each.place, each.value });
            }
        }
        done += work.rows;
    }
    std::sort(clipped.begin(), clipped.end(), [](auto& a, auto& b) { return a.place < b.place; });
    return clipped;
}

} // namespace gr::gpudsp::requantise
