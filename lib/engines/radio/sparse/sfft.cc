// SPDX-License-Identifier: GPL-3.0-or-later
// The sparse FFT of Hassanieh, Indyk, Katabi and Price, for tones that lie on bins.
#include "core/compute/row_fft.h"
#include "core/compute/steps.h"
#include "engines/radio/sparse/held_out.h"
#include "engines/radio/sparse/sfft_estimation.h"

#include <algorithm>
#include <limits>

namespace gr::gpudsp::sparse {
namespace {

constexpr const char* purpose = "the sparse FFT";

hashing hashing_of(const sfft_plan& plan)
{
    hashing made{ __builtin_ctz(plan.size),
                  __builtin_ctz(plan.buckets),
                  static_cast<int>(plan.loops.size()),
                  plan.location_loops,
                  plan.votes,
                  plan.filter_size,
                  {} };
    std::copy(plan.loops.begin(), plan.loops.end(), made.loops);
    return made;
}

//! The window, on the devices that use it.
template <typename Real>
struct placed_window {
    placed_window(const flat_window& window, const devices& on)
        : taps(
              on.reader.upload(std::vector<Real>(window.taps.begin(), window.taps.end()), purpose)),
          nodes(on.worker.upload(window.nodes, purpose)),
          response{ nodes.data<window_response::node>(), window.reach }
    {
    }

    compute::buffer taps;
    compute::buffer nodes;
    window_response response;
};

//! One plan, and its memory.
template <typename Real>
class attempt
{
public:
    attempt(const settings& asked,
            const sfft_plan& plan,
            const placed_window<Real>& window,
            const devices& on)
        : d_plan(plan),
          d_hashing(hashing_of(plan)),
          d_window(window),
          d_on(on),
          d_cells(plan.loops.size() * plan.buckets),
          d_residues(std::size_t{ plan.filter_size } * plan.filter_loops),
          d_nominating_cells(
              plan.filter_size > 0 ? 0 : (plan.location_loops - plan.votes + 1) * plan.buckets),
          d_gathered(on, d_cells + d_residues, purpose),
          d_fft(compute::make_row_fft<Real>(
              on.worker, plan.buckets, (d_cells + d_residues) / plan.buckets)),
          d_residue_powers(allocate(2 * plan.filter_size + 2)),
          d_zeroed(allocate(sizeof(tallies) / sizeof(unsigned) + d_cells + d_cells / 32 + 1)),
          d_nominations(allocate(d_nominating_cells + plan.filter_size)),
          d_candidates(allocate(plan.capacity * (1 + plan.loops.size()))),
          d_estimates(on.worker.allocate(plan.capacity * sizeof(wide), purpose)),
          d_list(on.worker, asked.k, plan.capacity),
          d_held_out(asked, on, [&](unsigned position) { return plan.reads(position); })
    {
    }

    answer run(const frame& samples, const bin_ports& ports = {})
    {
        const complex<Real>* cells = hash(samples);
        locate_bins(cells);
        estimate(cells);
        d_list.rank();
        d_held_out.check(samples, d_list);
        const report& result = d_list.fetch(ports);
        answer found{ d_list.fetched_tones(), method::sparse };
        found.is_written = ports.bins != nullptr;
        held_out::judge(found, result);
        const double weakest =
            found.tones.size() < d_list.k() ? 0 : power(found.tones.back().coefficient);
        d_missed_some =
            result.totals.orphan_level > 0 && power_at(result.totals.orphan_level + 1) > weakest;
        return found;
    }

    //! Whether the last run left a bucket that is stronger than a tone which it reported.
    bool missed_some() const { return d_missed_some; }

private:
    compute::buffer allocate(std::size_t words) const
    {
        return d_on.worker.allocate(words * sizeof(unsigned), purpose);
    }

    ballot vote() const
    {
        auto* totals = d_zeroed.data<tallies>();
        auto* first = reinterpret_cast<unsigned*>(totals + 1);
        auto* candidates = d_candidates.data<unsigned>();
        return { totals,         first + d_cells, d_nominations.data<unsigned>(),
                 candidates,     first,           candidates + d_plan.capacity,
                 d_plan.capacity };
    }

    const complex<Real>* hash(const frame& samples)
    {
        const auto threads = static_cast<unsigned>(d_cells + d_residues);
        const erase_step erase{ d_zeroed.data<unsigned>(),
                                static_cast<unsigned>(d_zeroed.bytes() / sizeof(unsigned)),
                                threads,
                                d_list.list().result };
        if (d_on.differ()) {
            compute::run_each(d_on.worker, threads, erase);
        }
        compute::run_each(d_on.reader,
                          threads,
                          hash_step<Real>{ d_hashing,
                                           samples,
                                           d_window.taps.template data<Real>(),
                                           d_plan.span,
                                           d_plan.filter_start,
                                           d_gathered.destination(),
                                           d_on.differ() ? erase_step{} : erase },
                          2048);
        complex<Real>* cells = d_gathered.deliver();
        d_fft->run(cells, cells);
        return cells;
    }

    void locate_bins(const complex<Real>* cells)
    {
        const bucket_powers<Real> powers{ cells,
                                          cells + d_cells,
                                          d_residue_powers.data<double>(),
                                          d_plan.buckets,
                                          d_plan.location_loops * d_plan.buckets,
                                          d_plan.filter_size,
                                          d_plan.filter_loops };
        const double leakage =
            std::pow(d_plan.tolerance + 4 * std::numeric_limits<Real>::epsilon(), 2);
        compute::run_teams(d_on.worker, powers.teams(), level_step<Real>{ powers, vote().totals });
        compute::run_teams(d_on.worker,
                           powers.teams(),
                           mark_step<Real>{ powers,
                                            vote(),
                                            d_plan.location_loops * d_plan.heavy,
                                            d_plan.heavy_residues,
                                            d_nominating_cells,
                                            leakage });
        const auto teams =
            static_cast<unsigned>(std::clamp(d_plan.bins_tried() / 4096, 16.0, 1024.0));
        const int bits = __builtin_ctz(d_plan.size / std::max(d_plan.filter_size, d_plan.buckets));
        compute::run_teams(d_on.worker, teams, vote_step{ d_hashing, vote(), bits, teams });
    }

    void estimate(const complex<Real>* cells)
    {
        for (const bool second_pass : { false, true }) {
            const estimate_step<Real> step{ d_hashing,
                                            vote(),
                                            d_window.response,
                                            cells,
                                            d_plan.estimation_loops,
                                            std::log(d_plan.size) + 8,
                                            d_estimates.data<wide>(),
                                            d_list.list(),
                                            second_pass };
            compute::run_teams(d_on.worker, step.teams(), step);
        }
    }

    sfft_plan d_plan;
    hashing d_hashing;
    const placed_window<Real>& d_window;
    devices d_on;
    std::size_t d_cells;
    std::size_t d_residues;
    unsigned d_nominating_cells;
    gathering<complex<Real>> d_gathered;
    std::unique_ptr<compute::row_fft<Real>> d_fft;
    compute::buffer d_residue_powers;
    compute::buffer d_zeroed;
    compute::buffer d_nominations;
    compute::buffer d_candidates;
    compute::buffer d_estimates;
    shortlist d_list;
    held_out d_held_out;
    bool d_missed_some = false;
};

template <typename Real>
class sfft : public finder
{
public:
    sfft(const settings& asked, const sfft_plan& plan, const devices& on)
        : d_window(flat_window(static_cast<int>(plan.buckets), plan.tolerance), on),
          d_quick(asked, plan, d_window, on)
    {
        if (plan.filter_size > 0) {
            // The given loops and votes may be too few without the pre-filter.
            settings unaided = asked;
            unaided.tuning.location_loops = unaided.tuning.votes = 0;
            d_thorough.emplace(
                asked, sfft_plan(unaided, sfft_plan::effort::thorough), d_window, on);
        }
    }

    answer find(const frame& samples, const bin_ports& ports) override
    {
        answer quick = d_quick.run(samples, ports);
        if (!d_thorough || !d_quick.missed_some()) {
            return quick;
        }
        // Evenly spaced tones can share a residue, and cancel there.
        answer thorough = d_thorough->run(samples);
        return power_of(thorough.tones) >= power_of(quick.tones) ? thorough : quick;
    }

private:
    placed_window<Real> d_window;
    attempt<Real> d_quick;
    std::optional<attempt<Real>> d_thorough;
};

} // namespace

std::unique_ptr<finder> make_sfft(const settings& asked, const devices& on)
{
    const sfft_plan plan(asked, sfft_plan::effort::quick);
    if (asked.doubles) {
        return std::make_unique<sfft<double>>(asked, plan, on);
    }
    return std::make_unique<sfft<float>>(asked, plan, on);
}

} // namespace gr::gpudsp::sparse
