// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/sar/resampler/carrier_follower.h"

#include "engines/sar/deramp/chirp.h"

#include <algorithm>

namespace gr::gpudsp::sar {
namespace {

// Blank rows that part two bursts.
constexpr std::int64_t least_gap = 4;
// A shorter end of a long burst keeps the carrier of the rows above.
constexpr std::int64_t least_tail = 256;

double alias_near(double target, double slope)
{
    return target + std::remainder(slope - target, 2 * compute::pi);
}

} // namespace

carrier_follower::carrier_follower(const carrier_settings& settings)
    : d_settings(settings),
      d_zones(static_cast<int>(std::clamp<std::int64_t>(settings.image.cols / 512, 1, 8)))
{
}

void carrier_follower::restart() { *this = carrier_follower(d_settings); }

void carrier_follower::add_row(const slope_sums<double>* sums)
{
    const std::int64_t row = d_settled + static_cast<std::int64_t>(d_waiting.size()) / d_zones;
    for (const slope_sums<double>* zone = sums; zone < sums + d_zones; ++zone) {
        // A row far darker than the one above must not count for more than others.
        const complex<double> azimuth{ zone->azimuth_re, zone->azimuth_im };
        const double scale = std::max(zone->power, std::sqrt(power(azimuth)));
        d_waiting.push_back({ finite_or_zero(azimuth * (1 / scale)),
                              finite_or_zero(complex<double>{ zone->range_re, zone->range_im } *
                                             (1 / zone->power)) });
        if (zone->power > 0) {
            d_with_data = { d_with_data.count() > 0 ? d_with_data.begin : row, row + 1 };
        }
    }
    const std::int64_t end = row + 1;
    const bool ends_burst = end == d_settings.image.rows ||
                            (d_settings.burst_rows > 0 ? end % d_settings.burst_rows == 0
                                                       : end - d_with_data.end >= least_gap);
    if (ends_burst || end - d_settled == lookahead) {
        settle(end, ends_burst);
    }
}

double carrier_follower::middle_of(row_span rows, bool ends_burst) const
{
    if (const std::int64_t length = d_settings.burst_rows; length > 0) {
        rows.begin -= rows.begin % length;
        rows.end = rows.begin + length;
    } else if (d_inside_burst) {
        return d_latest.middle;
    } else if (!ends_burst) {
        rows.end = d_settings.image.rows;
    }
    return static_cast<double>(rows.begin + rows.end - 1) / 2;
}

void carrier_follower::settle(std::int64_t end, bool ends_burst)
{
    const row_span rows = d_with_data;
    if (rows.count() > (d_inside_burst && d_latest.is_known ? least_tail : 0)) {
        stretch found = estimate(rows, middle_of(rows, ends_burst));
        // An image without bursts must not change its multiple of the PRF either.
        const bool goes_on = d_inside_burst || (found.chirp == 0 && d_latest.chirp == 0);
        if (d_latest.is_known && goes_on && !d_settings.doppler) {
            const auto first = static_cast<double>(rows.begin);
            const double here = found.doppler_at(first);
            found.doppler += alias_near(d_latest.doppler_at(first), here) - here;
        }
        found.range = alias_near(d_latest.range, found.range);
        d_latest = found;
    }
    d_latest.end = end;
    d_stretches.push_back(d_latest);
    d_inside_burst = !ends_burst;
    d_settled = end;
    d_waiting.clear();
    d_with_data.begin = d_with_data.end;
}

std::optional<double> carrier_follower::tilt_of(row_span rows) const
{
    complex<double> sum{};
    double magnitudes = 0;
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        const zone_correlation* zones = waiting(row);
        for (int zone = 1; zone < d_zones; ++zone) {
            const complex<double> term = zones[zone].azimuth * conjugate(zones[zone - 1].azimuth);
            sum = sum + term;
            magnitudes += std::sqrt(power(term));
        }
    }
    if (rows.count() < least_chirp_rows || !(std::sqrt(power(sum)) > magnitudes / 2)) {
        return std::nullopt;
    }
    return std::atan2(sum.im, sum.re) / zone_width();
}

carrier_follower::stretch carrier_follower::estimate(row_span rows, double middle) const
{
    stretch found;
    found.middle = middle;
    // The centroid and the chirp both change across a wide swath.
    const std::int64_t half = rows.begin + rows.count() / 2;
    const std::optional<double> upper = tilt_of({ rows.begin, half });
    const std::optional<double> lower = tilt_of({ half, rows.end });
    if (upper && lower) {
        found.tilt_rate = 2 * (*lower - *upper) / static_cast<double>(rows.count());
        found.tilt = (*upper + *lower) / 2 + found.tilt_rate * (middle - static_cast<double>(half));
    }

    neighbour_correlation in_range;
    std::vector<complex<double>> lags;
    std::vector<pixel> directions;
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        const double tilt = found.tilt_at(static_cast<double>(row)) * zone_width();
        complex<double> sum{};
        for (int zone = 0; zone < d_zones; ++zone) {
            in_range.add(waiting(row)[zone].range);
            sum = sum + waiting(row)[zone].azimuth * turned(-tilt * (zone - (d_zones - 1) / 2.0));
        }
        lags.push_back(sum * (1.0 / d_zones));
        directions.push_back(direction_of(sum));
    }
    found.range = in_range.is_significant(zone_width()) ? in_range.centre() : d_latest.range;

    compute::solo_team team;
    found.chirp = d_settings.chirp
                      ? *d_settings.chirp
                      : find_chirp(team, directions.data(), static_cast<int>(directions.size()));
    neighbour_correlation in_azimuth;
    // Each lag lies between its row and the one above.
    double from_middle = static_cast<double>(rows.begin) - 0.5 - middle;
    for (const complex<double> lag : lags) {
        in_azimuth.add(lag * turned(-found.chirp * from_middle++));
    }
    found.is_known = in_azimuth.is_significant(static_cast<double>(d_settings.image.cols));
    found.doppler = d_settings.doppler.value_or(found.is_known ? in_azimuth.centre() : 0);
    return found;
}

std::vector<row_carrier> carrier_follower::carriers_of(row_span rows)
{
    while (!d_stretches.empty() && d_stretches.front().end <= rows.begin) {
        d_stretches.pop_front();
    }
    const double middle_col = static_cast<double>(d_settings.image.cols - 1) / 2;
    std::vector<row_carrier> carriers;
    std::int64_t row = rows.begin;
    for (auto one = d_stretches.begin(); row < rows.end; ++one) {
        for (; row < std::min(one->end, rows.end); ++row) {
            const auto at = static_cast<double>(row);
            carriers.push_back(
                { static_cast<float>(one->doppler_at(at) - one->tilt_at(at) * middle_col),
                  static_cast<float>(one->tilt_at(at)),
                  static_cast<float>(one->chirp),
                  static_cast<float>(one->range) });
        }
    }
    return carriers;
}

} // namespace gr::gpudsp::sar
