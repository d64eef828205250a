// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/vdif/header.h"

#include "core/samples/leap_seconds.h"
#include "core/samples/require.h"
#include "formats/common/header_values.h"

#include <algorithm>
#include <cstring>

namespace gr::gpudsp::formats {
namespace {

constexpr int mark5b_extension = 0xab;
constexpr std::uint32_t sync_word = 0xACABFEED;

std::int64_t utc_of_epoch(std::int64_t epoch)
{
    constexpr std::int64_t days_to_2000 = 10957;
    const std::int64_t years = epoch / 2;
    const std::int64_t first_half = years % 4 == 0 ? 182 : 181;
    return 86400 * (days_to_2000 + 365 * years + (years + 3) / 4 + epoch % 2 * first_half);
}

} // namespace

vdif_header::vdif_header(std::string_view bytes)
{
    std::memcpy(d_words.data(), bytes.data(), std::min(bytes.size(), full_size));
}

std::int64_t vdif_header::second() const
{
    const std::int64_t epoch = field(1, 24, 6);
    const auto leaps = std::count_if(samples::leap_second_ends.begin(),
                                     samples::leap_second_ends.end(),
                                     [&](std::int64_t end) { return end <= utc_of_epoch(epoch); });
    return utc_of_epoch(epoch) + leaps + field(0, 0, 30);
}

timestamp vdif_time(std::int64_t second)
{
    for (const std::int64_t end : samples::leap_second_ends) {
        second -= second > end ? 1 : 0;
    }
    return { second, 0 };
}

double vdif_header::sample_rate() const
{
    if ((extension() != 1 && extension() != 3) || d_words[5] != sync_word) {
        return 0;
    }
    // The field is the bandwidth.
    return static_cast<double>(field(4, 0, 23)) * (field(4, 23, 1) != 0 ? 1e6 : 1e3) *
           (is_complex() ? 1 : 2);
}

vdif_invalid_shares vdif_header::invalid_shares() const
{
    const auto shares = static_cast<int>(field(4, 16, 8));
    if (extension() != 4 || d_words[5] != sync_word || shares < 1 || shares > 64) {
        return {};
    }
    const std::uint64_t valid = std::uint64_t{ d_words[7] } << 32 | d_words[6];
    // Merged threads are padded to a power of two.
    int padded = 1;
    while (padded < shares) {
        padded *= 2;
    }
    return padded > channels()
               ? vdif_invalid_shares{}
               : vdif_invalid_shares{ ~valid & ~std::uint64_t{ 0 } >> (64 - shares), padded };
}

bool vdif_header::is_fill() const
{
    return d_words[2] == d_words[3] && (d_words[2] == 0 || d_words[2] == 0x11223344);
}

std::array<std::uint32_t, 3> vdif_header::layout() const
{
    return { static_cast<std::uint32_t>(size()), d_words[2], d_words[3] >> 26 };
}

std::string vdif_header::difference_from(const vdif_header& other) const
{
    const auto fields = [](const vdif_header& of) {
        return std::array<std::pair<const char*, std::int64_t>, 7>{
            { { "bits a sample", of.bits() },
              { "complex flag", of.is_complex() },
              { "number of channels", of.channels() },
              { "header length", of.size() },
              { "frame length", of.frame_size() },
              { "version", of.field(2, 29, 3) },
              { "sample rate", static_cast<std::int64_t>(of.sample_rate()) } }
        };
    };
    const auto own = fields(*this);
    const auto others = fields(other);
    const auto [a, b] = std::mismatch(own.begin(), own.end(), others.begin());
    return a == own.end() ? "" : fmt::format("{} ({}, not {})", a->first, b->second, a->second);
}

void vdif_header::refuse_beside(const std::string& name, const vdif_header& other) const
{
    fail("{} has frames of thread {} that differ from the others in their {}, and a recording has "
         "one layout; split the file by thread, or where the layout changes",
         name,
         other.thread(),
         difference_from(other));
}

stream_format vdif_header::format(const std::string& name, int threads) const
{
    if (frame_size() > largest_frame) {
        fail("{} has VDIF frames of {} bytes, and the limit is {}; its header is damaged",
             name,
             frame_size(),
             largest_frame);
    }
    if (channels() * threads > most_recorded_channels) {
        fail("{} has {} VDIF channels, and the limit is {}; its header is damaged",
             name,
             channels() * threads,
             most_recorded_channels);
    }
    if (bits() > 16 || (bits() & (bits() - 1)) != 0) {
        fail("{} has VDIF samples of {} bits, a layout that is not known; 1, 2, 4, 8 and 16 are",
             name,
             bits());
    }
    if (extension() == mark5b_extension) {
        fail("{} holds Mark 5B samples (EDV 0xab), a layout that is not known; convert it to "
             "plain VDIF",
             name);
    }
    if (frame_size() <= size() || 8 * (frame_size() - size()) % instant_bits() != 0) {
        fail("{} has VDIF frames of {} bytes, which hold no whole number of {}-bit samples; its "
             "header is damaged",
             name,
             frame_size(),
             instant_bits());
    }
    return stream_format(fmt::format("{}u{}", is_complex() ? 'c' : 'r', bits()),
                         static_cast<int>(channels()) * threads);
}

} // namespace gr::gpudsp::formats
