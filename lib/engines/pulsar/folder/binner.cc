// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/pulsar/folder/binner.h"

#include "core/samples/require.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gr::gpudsp::fold {
namespace {

// A table ends once it has so many, so that it stays in the caches.
constexpr std::size_t enough_shares = 1 << 17;
constexpr std::size_t enough_mask_bytes = 1 << 20;

std::int64_t bin_at(double edge) { return static_cast<std::int64_t>(std::floor(edge)); }

} // namespace

binner::binner(plan job, double cut) : d_job(std::move(job)), d_cut(cut), d_edge(edge(0))
{
    if (d_job.subint_rows == 0) {
        d_pulse = bin_at(static_cast<double>(bin_at(d_edge) - d_job.latest_lag) / d_job.bins);
    }
}

double binner::edge(std::int64_t row) const
{
    return d_job.phases.turns(static_cast<double>(row) / d_job.rate) * d_job.bins;
}

bool binner::is_whole() const
{
    return d_job.subint_rows > 0
               ? d_row - d_first_row == d_job.subint_rows
               : d_edge >= static_cast<double>(first_bin() + d_job.bins + d_job.latest_lag);
}

bool binner::has_subintegration() const
{
    if (d_row != d_end || d_row == 0) {
        return is_whole();
    }
    const std::int64_t earliest_lag = *std::min_element(d_job.lags.begin(), d_job.lags.end());
    return d_job.subint_rows > 0 ? d_row > d_first_row
                                 : d_edge > static_cast<double>(first_bin() + earliest_lag);
}

const share_table& binner::take(std::int64_t most)
{
    const std::size_t channels = d_job.lags.size();
    const std::int64_t end = d_row + most;
    std::vector<std::uint8_t>& masks = d_table.masks;
    masks.clear();
    d_unsorted.clear();
    d_table.rows = 0;
    while (d_row < end && !is_whole() && d_unsorted.size() < enough_shares &&
           masks.size() < enough_mask_bytes) {
        const std::size_t place = masks.size();
        masks.resize(place + channels);
        const std::int64_t change = d_flags.fill(d_row, &masks[place]);
        const std::size_t flagged = std::count(&masks[place], &masks[place] + channels, 1);
        const bool has_mask = flagged > 0 && flagged < channels;
        masks.resize(has_mask ? place + channels : place);
        share_rows(std::min(change, end),
                   has_mask ? static_cast<std::int32_t>(place) : -1,
                   flagged == channels);
    }
    sort_by_bin();
    return d_table;
}

void binner::share_rows(std::int64_t end, std::int32_t mask, bool is_left_out)
{
    // The step from one polyco to the next must not lead back into a pulse that has left.
    const std::int64_t least = d_job.subint_rows > 0 ? INT64_MIN : first_bin() + d_job.latest_lag;
    for (; d_row < end && !is_whole() && d_unsorted.size() < enough_shares; ++d_row) {
        if (d_job.phases.advance(static_cast<double>(d_row) / d_job.rate)) {
            d_edge = edge(d_row);
        }
        const double from = std::exchange(d_edge, edge(d_row + 1));
        const double width = d_edge - from;
        if (!(width > 0 && width <= 0.6 * d_job.bins)) {
            reject("the polyco for MJD {:.6f} gives no pulsar's phase; make it again, with a "
                   "shorter span",
                   d_job.start.advanced(d_row, d_job.rate).mjd());
        }
        const auto row = static_cast<std::uint32_t>(d_table.rows++);
        if (is_left_out) {
            continue;
        }
        ++d_used_rows;
        d_used_row_sum += static_cast<double>(d_row - d_first_row);
        for (std::int64_t bin = bin_at(from); static_cast<double>(bin) < d_edge; ++bin) {
            const auto left = static_cast<double>(bin);
            const double covered = std::min(left + 1, d_edge) - std::max(left, from);
            if (bin >= least) {
                d_unsorted.emplace_back(bin,
                                        share{ row, static_cast<float>(covered / width), mask });
            }
        }
    }
}

void binner::sort_by_bin()
{
    std::vector<std::uint32_t>& starts = d_table.starts;
    starts.clear();
    d_table.shares.resize(d_unsorted.size());
    if (d_unsorted.empty()) {
        return;
    }
    const auto [least, most] = std::minmax_element(
        d_unsorted.begin(), d_unsorted.end(), [](auto& a, auto& b) { return a.first < b.first; });
    const std::int64_t first = d_table.first_bin = least->first;
    const std::int64_t count = std::min(most->first - first + 1, d_job.slots);
    starts.resize(count + 2);
    for (auto& [bin, part] : d_unsorted) {
        bin = (bin - first) % count;
        ++starts[bin + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const auto& [bin, part] : d_unsorted) {
        d_table.shares[starts[bin + 1]++] = part;
    }
    starts.pop_back();
}

void binner::describe(kernel::subintegration& folded) const
{
    const double now = static_cast<double>(d_row) / d_job.rate;
    const auto rows = static_cast<double>(d_row - d_first_row);
    double middle = 0;
    if (d_job.subint_rows > 0) {
        const double mean =
            d_used_rows > 0 ? d_used_row_sum / static_cast<double>(d_used_rows) + 0.5 : rows / 2;
        middle = (static_cast<double>(d_first_row) + mean) / d_job.rate;
    } else {
        const double turn = static_cast<double>(d_pulse) + std::ceil(d_cut);
        middle = now - (d_edge / d_job.bins - turn) / d_job.phases.spin(now);
    }
    const double epoch = d_job.phases.epoch_near(middle);
    folded.epoch = d_job.start.plus(epoch);
    folded.period = 1 / d_job.phases.spin(epoch);
    folded.seconds = d_job.subint_rows > 0 ? rows / d_job.rate : folded.period;
    folded.spectrum_seconds = 1 / d_job.rate;
    folded.dm = d_job.dm;
    folded.frequency = d_job.frequency;
}

void binner::pass_subintegration()
{
    d_pulse += d_job.subint_rows == 0 ? 1 : 0;
    d_first_row = d_row;
    d_used_rows = 0;
    d_used_row_sum = 0;
}

} // namespace gr::gpudsp::fold
