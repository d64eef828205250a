// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/stream_format.h>

#include "core/samples/require.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace gr::gpudsp {
namespace {

struct encoding_facts {
    const char* name;
    int bits;
};

// In the order of the enumeration.
constexpr std::array<encoding_facts, 9> encodings{ { { "s8", 8 },
                                                     { "u8", 8 },
                                                     { "s16", 16 },
                                                     { "u16", 16 },
                                                     { "f32", 32 },
                                                     { "f64", 64 },
                                                     { "u1", 1 },
                                                     { "u2", 2 },
                                                     { "u4", 4 } } };

// GNU Radio keeps item sizes in an int.
constexpr double max_item_size = 1 << 30;

void require_count(const char* name, int count)
{
    if (count < 1) {
        reject("{} is {}; it must be at least 1", name, count);
    }
}

} // namespace

stream_format::stream_format(
    const std::string& sample_type, int channels, int polarisations, int trials, bool channel_major)
    : channels(channels), polarisations(polarisations), trials(trials), channel_major(channel_major)
{
    std::string type = sample_type;
    std::replace(type.begin(), type.end(), 'i', 's');
    const auto* found = std::find_if(encodings.begin(), encodings.end(), [&](const auto& facts) {
        return type == std::string("c") + facts.name || type == std::string("r") + facts.name;
    });
    if (found == encodings.end()) {
        reject("sample type '{}' is unknown; write c (complex) or r (real) and then s8, "
               "u8, s16, u16, f32, f64, u1, u2 or u4, such as 'cs8'",
               sample_type);
    }
    encoding = static_cast<gpudsp::encoding>(found - encodings.begin());
    is_complex = type[0] == 'c';

    require_count("channels", channels);
    require_count("polarisations", polarisations);
    require_count("trials", trials);
    const double bytes =
        (is_complex ? 2.0 : 1.0) * channels * polarisations * trials * found->bits / 8;
    if (bytes > max_item_size) {
        reject("one item of {} is over 1 GiB; use fewer channels or DMs", to_string());
    }
}

std::string stream_format::sample_type() const
{
    return std::string(is_complex ? "c" : "r") + encodings.at(static_cast<int>(encoding)).name;
}

int stream_format::bits() const { return encodings.at(static_cast<int>(encoding)).bits; }

int stream_format::instants() const
{
    return 8 / std::gcd(8, static_cast<int>(values() * bits() % 8));
}

std::size_t stream_format::values() const
{
    return std::size_t{ is_complex ? 2U : 1U } * channels * polarisations * trials;
}

stream_format stream_format::encoded_as(gpudsp::encoding other) const
{
    stream_format result = *this;
    result.encoding = other;
    // Through the constructor, which checks the new size.
    return stream_format(result.sample_type(), channels, polarisations, trials, channel_major);
}

std::string stream_format::to_string() const
{
    const std::string outer = trials > 1 ? fmt::format("[{} trials]", trials) : "";
    const std::string channel = fmt::format("[{} channels]", channels);
    const std::string polarisation = fmt::format("[{} polarisations]", polarisations);
    return sample_type() + " " + outer +
           (channel_major ? channel + polarisation : polarisation + channel);
}

bool stream_format::operator==(const stream_format& other) const
{
    const bool order_matters = channels > 1 && polarisations > 1;
    return encoding == other.encoding && is_complex == other.is_complex &&
           channels == other.channels && polarisations == other.polarisations &&
           trials == other.trials && (!order_matters || channel_major == other.channel_major);
}

} // namespace gr::gpudsp
