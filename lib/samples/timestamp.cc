// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/timestamp.h>

#include <cmath>

namespace gr::gpudsp {
namespace {

constexpr long double mjd_of_1970 = 40587;
constexpr long double seconds_a_day = 86400;

timestamp normalised(std::int64_t seconds, long double more)
{
    const long double whole = std::floor(more);
    timestamp time{ seconds + static_cast<std::int64_t>(whole), static_cast<double>(more - whole) };
    if (time.fraction >= 1) {
        time = { time.seconds + 1, 0 };
    }
    return time;
}

} // namespace

timestamp timestamp::from_mjd(double mjd)
{
    return normalised(0, (mjd - mjd_of_1970) * seconds_a_day);
}

double timestamp::mjd() const
{
    return static_cast<double>(mjd_of_1970 +
                               (static_cast<long double>(seconds) + fraction) / seconds_a_day);
}

timestamp timestamp::advanced(std::int64_t samples, double sample_rate) const
{
    return normalised(seconds, fraction + static_cast<long double>(samples) / sample_rate);
}

double timestamp::seconds_since(const timestamp& earlier) const
{
    return static_cast<double>(seconds - earlier.seconds) + (fraction - earlier.fraction);
}

} // namespace gr::gpudsp
