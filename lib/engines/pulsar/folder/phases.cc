// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/folder/phases.h"

#include "core/samples/leap_seconds.h"
#include "core/samples/require.h"
#include "core/samples/telescopes.h"

#include <algorithm>
#include <cmath>

namespace gr::gpudsp {

predictor predictor::from_period(double seconds, std::optional<double> dm)
{
    predictor fixed;
    fixed.period = seconds;
    fixed.dm = dm;
    fold::check(fixed);
    return fixed;
}

} // namespace gr::gpudsp

namespace gr::gpudsp::fold {
namespace {

constexpr double shortest_period = 1e-6;
constexpr double longest_period = 1e6;
constexpr double minute = 60;
// TEMPO rounds the middles, so its spans do not quite touch.
constexpr double span_margin = 1.002;
constexpr double greatest_jump = 0.01; // turns, from one polyco to the next
constexpr std::size_t most_polycos_kept = 4096;

bool is_period(double seconds) { return seconds >= shortest_period && seconds <= longest_period; }

} // namespace

void check(const predictor& given)
{
    require(!given.polycos.empty() || is_period(given.period),
            "the period is {}; give it in seconds, from {} to {}",
            given.period,
            shortest_period,
            longest_period);
    require(std::isfinite(given.dm.value_or(0) + given.rm), "the DM and the RM must be finite");
    const polyco* before = nullptr;
    for (const polyco& one : given.polycos) {
        double all = one.span + one.phase + one.frequency;
        for (const double coefficient : one.coefficients) {
            all += coefficient;
        }
        require(std::isfinite(all) && one.span > 0 && one.frequency >= 0 && is_period(1 / one.spin),
                "the polyco for MJD {:.6f} has no span, or no pulsar's spin; make it again",
                one.middle.mjd());
        require(
            before == nullptr || one.middle.seconds_since(before->middle) > 0,
            "the polyco for MJD {:.6f} is not later than the one before; give one for each time",
            one.middle.mjd());
        before = &one;
    }
}

void require_same_site(const predictor& given, const stream_description& input)
{
    if (given.polycos.empty() || given.site.empty()) {
        return;
    }
    const bool is_barycentric = input.sigproc.barycentric != 0;
    require(is_barycentre(given.site) == is_barycentric,
            "the polycos are for the site '{}', but the stream's times are {}; make them for that",
            given.site,
            is_barycentric ? "the barycentre's" : "a telescope's");
    require(is_barycentric || input.telescope.empty() || is_same_site(given.site, input.telescope),
            "the polycos are for the site '{}', but the stream is from '{}'; make them for that "
            "telescope, or correct its name (--telescope)",
            given.site,
            input.telescope);
}

phases::phases(const predictor& given, const timestamp& start, const timestamp& origin)
    : d_given(&given), d_fixed{ origin, INFINITY, 0, 1 / given.period, 0, {} }, d_start(start)
{
    take_polyco(0);
    d_whole_turns = -std::floor(turns_of(d_now, 0));
}

const polyco& phases::at(std::size_t index) const
{
    return d_given->polycos.empty() ? d_fixed : d_given->polycos[index];
}

std::size_t phases::nearest(double time) const
{
    const std::vector<polyco>& all = d_given->polycos;
    const std::size_t later =
        std::partition_point(
            all.begin(),
            all.end(),
            [&](const polyco& one) { return one.middle.seconds_since(d_start) <= time; }) -
        all.begin();
    if (later == 0) {
        return 0;
    }
    const bool is_past = later < all.size() && 2 * time >= middle_of(later - 1) + middle_of(later);
    return is_past ? later : later - 1;
}

double phases::turns_of(std::size_t index, double time) const
{
    return at(index).turns(time - middle_of(index));
}

double phases::spin_of(std::size_t index, double time) const
{
    const polyco& one = at(index);
    const double minutes = (time - middle_of(index)) / minute;
    double sum = 0;
    for (std::size_t k = one.coefficients.size(); k > 1; --k) {
        sum = sum * minutes + static_cast<double>(k - 1) * one.coefficients[k - 1];
    }
    const double spin = one.spin + sum / minute;
    require(std::abs(spin / one.spin - 1) < 0.1,
            "the polyco for MJD {:.6f} gives {:.6g} turns a second, far from its own {:.6g}; make "
            "it again, with a shorter span",
            one.middle.mjd(),
            spin,
            one.spin);
    return spin;
}

void phases::take_polyco(double time)
{
    d_now = nearest(time);
    const double half = at(d_now).span / 2;
    const double middle = middle_of(d_now);
    const double days = half / 86400;
    d_until = middle + half * span_margin;
    require(time >= middle - half * span_margin && time < d_until,
            "the stream reaches MJD {:.6f}, but the nearest polyco covers {:.6f} to {:.6f}; make "
            "polycos for the whole observation, or fold a part of it",
            d_start.plus(time).mjd(),
            at(d_now).middle.mjd() - days,
            at(d_now).middle.mjd() + days);
    if (d_now + 1 < d_given->polycos.size()) {
        d_until = std::min(d_until, (middle + middle_of(d_now + 1)) / 2);
    }
    // Polycos count in UTC, and samples do not.
    for (const std::int64_t end : samples::leap_second_ends) {
        if (const double leap = timestamp{ end, 0 }.seconds_since(d_start);
            leap > 0 && !d_given->polycos.empty()) {
            require(time < leap,
                    "a leap second comes {:.3f} s into the stream, and polycos do not allow for "
                    "it; fold only up to there (--duration)",
                    leap);
            d_until = std::min(d_until, leap);
        }
    }
}

bool phases::change_polyco(double time)
{
    const double before = turns(time);
    take_polyco(time);
    d_whole_turns = std::round(before - turns_of(d_now, time));
    require(std::abs(turns(time) - before) < greatest_jump,
            "two polycos differ by {:.3g} turns where they meet, at MJD {:.6f}; make them in one "
            "run, and with a shorter span",
            std::abs(turns(time) - before),
            d_start.plus(time).mjd());
    return true;
}

double phases::epoch_near(double time) const
{
    const std::size_t index = nearest(time);
    const double whole = std::round(turns_of(index, time));
    for (int step = 0; step < 4; ++step) {
        time -= (turns_of(index, time) - whole) / spin_of(index, time);
    }
    return time;
}

predictor phases::rest() const
{
    predictor kept = *d_given;
    // A single pulse's epoch may lie before the start.
    const auto first = static_cast<std::ptrdiff_t>(std::max<std::size_t>(nearest(0), 1) - 1);
    kept.polycos.erase(kept.polycos.begin(), kept.polycos.begin() + first);
    kept.polycos.resize(std::min(kept.polycos.size(), most_polycos_kept));
    return kept;
}

} // namespace gr::gpudsp::fold
