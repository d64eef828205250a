// SPDX-License-Identifier: GPL-3.0-or-later
// The sparse FFT's first half: hashing the spectrum into buckets, and voting for bins.
#pragma once

#include "engines/radio/sparse/frame.h"
#include "engines/radio/sparse/sfft_plan.h"
#include "engines/radio/sparse/shortlist.h"

namespace gr::gpudsp::sparse {

//! A plan as steps see it.
struct hashing {
    int size_bits;
    int bucket_bits;
    int loop_count;
    int location_loops;
    int votes;
    unsigned filter_size;
    permutation loops[most_loops];

    GPUDSP_HOST_DEVICE unsigned size_mask() const { return (1U << size_bits) - 1; }
    GPUDSP_HOST_DEVICE unsigned buckets() const { return 1U << bucket_bits; }
    //! A bucket is 2 to this power of bins wide.
    GPUDSP_HOST_DEVICE int width_bits() const { return size_bits - bucket_bits; }

    //! Where a loop moves a bin to, as a fraction of the spectrum times 2^32.
    GPUDSP_HOST_DEVICE unsigned place_of(unsigned bin, int loop) const
    {
        return bin * loops[loop].stride << (32 - size_bits);
    }

    GPUDSP_HOST_DEVICE unsigned nearest_bucket(unsigned place) const
    {
        return (place + (1U << (31 - bucket_bits))) >> (32 - bucket_bits);
    }

    //! Counts through all loops' buckets.
    GPUDSP_HOST_DEVICE unsigned cell_of(unsigned bin, int loop) const
    {
        return (loop << bucket_bits) + nearest_bucket(place_of(bin, loop));
    }
};

//! What starts at zero for each frame. The arrays of `ballot` follow it.
struct tallies {
    unsigned bucket_levels[histogram_bins];
    unsigned residue_levels[histogram_bins];
    unsigned nominations;
    unsigned candidates;
    double noise;   //!< in a bucket
    double rounder; //!< added to a value, it leaves 46 bits of the strongest bucket's amplitude
};

//! The state of a frame's vote.
struct ballot {
    tallies* totals;
    unsigned* heavy;       //!< a bit for each cell
    unsigned* nominations; //!< heavy residues, or without a pre-filter the first loops' heavy cells
    unsigned* candidates;  //!< the bins that won
    unsigned* first;       //!< for each cell, a list of its candidates, which count from 1
    unsigned* next;        //!< [candidate][loop]
    unsigned capacity;

    GPUDSP_HOST_DEVICE unsigned size() const
    {
        return totals->candidates <= capacity ? totals->candidates : 0;
    }
};

//! Clears what the steps after it add to.
struct erase_step {
    unsigned* words;
    unsigned count;
    unsigned threads;
    report* result;

    GPUDSP_HOST_DEVICE void operator()(std::size_t index) const
    {
        for (std::size_t i = index; i < count; i += threads) {
            words[i] = 0;
        }
        if (index == 0 && result != nullptr) {
            result->totals = {};
        }
    }
};

/*!
 * Fills a cell with its windowed samples. After the loops' rows come the pre-filter's samples,
 * dealt into rows of the same length, so that one batch of FFTs does for both. The frame may not
 * have been scanned for samples that are not finite.
 */
template <typename Real>
struct hash_step {
    hashing plan;
    frame samples;
    const Real* taps;
    int span;
    unsigned filter_start;
    complex<Real>* cells;
    erase_step erase; //!< which costs nothing while the samples are on their way

    GPUDSP_HOST_DEVICE void operator()(std::size_t index) const
    {
        const auto cell = static_cast<unsigned>(index);
        const int loop = cell >> plan.bucket_bits;
        if (loop >= plan.loop_count) {
            // Its loops read neighbouring samples, which come from memory together.
            const unsigned rows = plan.filter_size >> plan.bucket_bits;
            const unsigned row = loop - plan.loop_count;
            const unsigned place = (cell & (plan.buckets() - 1)) * rows + row % rows;
            const unsigned position =
                filter_start + row / rows + place * ((plan.size_mask() + 1) / plan.filter_size);
            cells[cell] = finite_or_zero(samples.at<Real>(position & plan.size_mask())) *
                          (Real{ 1 } / plan.filter_size);
        } else if (samples.holds<Real>()) {
            // Without a choice of encodings, the loads can all be under way at once.
            const auto* values = static_cast<const complex<Real>*>(samples.data());
            cells[cell] = fold(cell, loop, [&](unsigned position) {
                return finite_or_zero(read_once(values + position));
            });
        } else {
            cells[cell] = fold(cell, loop, [&](unsigned position) {
                return finite_or_zero(samples.at<Real>(position));
            });
        }
        erase(index);
    }

    //! Leaves the cache to what the later steps need.
    GPUDSP_HOST_DEVICE static complex<Real> read_once(const complex<Real>* value)
    {
#ifdef __CUDA_ARCH__
        const auto parts = __ldcs(
            reinterpret_cast<const std::conditional_t<sizeof(Real) == 4, float2, double2>*>(value));
        return { parts.x, parts.y };
#else
        return *value;
#endif
    }

    template <typename Read>
    GPUDSP_HOST_DEVICE complex<Real> fold(unsigned cell, int loop, const Read& read) const
    {
        const permutation order = plan.loops[loop];
        const unsigned bucket = cell & (plan.buckets() - 1);
        const auto position = [&](unsigned t) {
            return (order.start + order.stride * t) & plan.size_mask();
        };
        constexpr unsigned cells_ahead = 8;
        complex<Real> sum{};
        for (int i = 0; i < span / 2; ++i) {
            const unsigned after = bucket + i * plan.buckets();
            const unsigned before = (i + 1) * plan.buckets() - bucket;
            samples.prefetch(position(cells_ahead + after));
            samples.prefetch(position(cells_ahead - before));
            sum =
                sum + read(position(after)) * taps[after] + read(position(-before)) * taps[before];
        }
        return sum;
    }
};

constexpr unsigned cells_a_team = 512;

//! The transformed cells and residues, cut into teams' shares: those of the cells first.
template <typename Real>
struct bucket_powers {
    const complex<Real>* cells;
    const complex<Real>* filter_rows;
    double* residue_powers;
    unsigned buckets;
    unsigned cell_count; //!< of the loops that vote
    unsigned filter_size;
    int filter_loops;

    GPUDSP_HOST_DEVICE unsigned cell_teams() const
    {
        return compute::divide_up(cell_count, cells_a_team);
    }
    unsigned teams() const { return cell_teams() + compute::divide_up(filter_size, cells_a_team); }

    struct share {
        bool of_cells;
        unsigned first;
        unsigned last;
    };

    GPUDSP_HOST_DEVICE share share_of(unsigned team) const
    {
        const bool of_cells = team < cell_teams();
        const unsigned first = (of_cells ? team : team - cell_teams()) * cells_a_team;
        return { of_cells,
                 first,
                 smaller(first + cells_a_team, of_cells ? cell_count : filter_size) };
    }

    GPUDSP_HOST_DEVICE double at(bool of_cells, unsigned index) const
    {
        return of_cells ? wide_power(cells[index]) : residue_powers[index];
    }

    //! Finishes the pre-filter's transforms at one residue, and adds their powers.
    GPUDSP_HOST_DEVICE double join_rows(unsigned residue) const
    {
        const unsigned rows = filter_size / buckets;
        const complex<Real> twiddle =
            phasor<Real>(-(turns{ residue } * (~turns{} / filter_size + 1)));
        double sum = 0;
        for (int loop = 0; loop < filter_loops; ++loop) {
            const complex<Real>* first =
                filter_rows + loop * filter_size + (residue & (buckets - 1));
            complex<Real> value{};
            for (unsigned row = rows; row-- > 0;) {
                value = value * twiddle + first[row * buckets];
            }
            sum += wide_power(value);
        }
        return residue_powers[residue] = sum;
    }
};

template <typename Real>
struct level_step {
    bucket_powers<Real> powers;
    tallies* totals;

    template <typename Team>
    GPUDSP_HOST_DEVICE void operator()(Team& team, int index) const
    {
        const auto own = powers.share_of(index);
        count_into(team,
                   own.of_cells ? totals->bucket_levels : totals->residue_levels,
                   own.first,
                   own.last,
                   [&](unsigned i) {
                       return level_of(own.of_cells ? powers.at(true, i) : powers.join_rows(i));
                   });
    }
};

//! Marks the heaviest cells and residues, unless they are noise or leakage.
template <typename Real>
struct mark_step {
    bucket_powers<Real> powers;
    ballot vote;
    unsigned heavy_cells;
    unsigned heavy_residues;
    unsigned nominating_cells;
    double leakage; //!< the most power that a bucket gets from elsewhere, over the strongest's

    template <typename Team>
    GPUDSP_HOST_DEVICE void operator()(Team& team, int index) const
    {
        const auto own = powers.share_of(index);
        const unsigned ranks[]{ 1,
                                own.of_cells ? heavy_cells : heavy_residues,
                                (own.of_cells ? powers.cell_count : powers.filter_size) / 2 };
        const standing* found = locate(
            team, own.of_cells ? vote.totals->bucket_levels : vote.totals->residue_levels, ranks);
        const double strongest = power_at(found[0].bin + 1);
        const double noise = larger(found[2].power() / median_of_noise, strongest * leakage);
        const double least = larger(power_at(found[1].bin), 1.75 * noise);
        if (index == 0 && team.rank() == 0) {
            vote.totals->noise = noise;
            vote.totals->rounder = power_at(level_of(std::sqrt(strongest)) & ~3) * 0x1.8p6;
        }
        for (unsigned i = own.first + team.rank(); i < own.last; i += team.size()) {
            if (!(powers.at(own.of_cells, i) >= least)) {
                continue;
            }
            if (own.of_cells) {
                compute::atomic_or(vote.heavy[i / 32], 1U << i % 32);
            }
            if (!own.of_cells || i < nominating_cells) {
                vote.nominations[compute::atomic_add(vote.totals->nominations, 1)] = i;
            }
        }
    }
};

//! Tries every bin of each nomination, and lists those whose buckets are heavy in enough loops.
struct vote_step {
    static constexpr int cached_words = 6144;

    hashing plan;
    ballot vote;
    int bits; //!< a nomination has 2 to this power of bins
    unsigned teams;

    template <typename Team>
    GPUDSP_HOST_DEVICE void operator()(Team& team, int index) const
    {
        const std::uint64_t count = std::uint64_t{ vote.totals->nominations } << bits;
        const unsigned words = compute::divide_up(plan.location_loops * plan.buckets(), 32);
        if (team.size() == 1 || words > cached_words) {
            try_share(team, index, count, vote.heavy);
            return;
        }
        auto* cached = team.template scratch<unsigned, cached_words>();
        for (unsigned i = team.rank(); i < words; i += team.size()) {
            cached[i] = vote.heavy[i];
        }
        team.sync();
        try_share(team, index, count, cached);
    }

private:
    template <typename Team>
    GPUDSP_HOST_DEVICE void
    try_share(Team& team, int index, std::uint64_t count, const unsigned* heavy) const
    {
        const unsigned run = larger(1U, smaller(16U, (1U << bits) / 4));
        for (std::uint64_t first =
                 run * (static_cast<std::uint64_t>(team.size()) * index + team.rank());
             first < count;
             first += std::uint64_t{ run } * team.size() * teams) {
            const unsigned nomination = vote.nominations[first >> bits];
            const unsigned which = static_cast<unsigned>(first) & ((1U << bits) - 1);
            if (plan.filter_size > 0) {
                try_run(nomination + which * plan.filter_size, plan.filter_size, run, -1, heavy);
            } else {
                const int loop = nomination >> plan.bucket_bits;
                const unsigned inverse = plan.loops[loop].inverse;
                try_run(((nomination << bits) - (1U << bits) / 2 + which) * inverse,
                        inverse,
                        run,
                        loop,
                        heavy);
            }
        }
    }

    //! Takes evenly spaced bins through the loops together, as bits of masks.
    GPUDSP_HOST_DEVICE void try_run(
        unsigned first, unsigned step, unsigned count, int nominator, const unsigned* heavy) const
    {
        // The first loops rule out nearly all, without a branch.
        const int sieves = smaller(plan.location_loops, plan.location_loops - plan.votes + 3);
        unsigned alive = 0;
        if (plan.location_loops - plan.votes <= 1 && count == 16) {
            unsigned missed_once = 0;
            unsigned missed_twice = 0;
            for (int loop = 0; loop < sieves; ++loop) {
                const unsigned start = plan.place_of(first, loop) + (1U << (31 - plan.bucket_bits));
                const unsigned advance = plan.place_of(step, loop);
                unsigned hits = 0;
                for (unsigned i = 0; i < 16; ++i) {
                    const unsigned cell = (loop << plan.bucket_bits) +
                                          ((start + i * advance) >> (32 - plan.bucket_bits));
                    hits |= (heavy[cell / 32] >> cell % 32 & 1) << i;
                }
                missed_twice |= missed_once & ~hits;
                missed_once |= ~hits;
            }
            alive = ~missed_twice & 0xFFFF;
        } else {
            alive = (1U << count) - 1;
        }
        for (; alive != 0; alive &= alive - 1) {
            try_bin((first + lowest_bit(alive) * step) & plan.size_mask(), nominator, heavy);
        }
    }

    GPUDSP_HOST_DEVICE static unsigned lowest_bit(unsigned mask)
    {
#ifdef __CUDA_ARCH__
        return __ffs(static_cast<int>(mask)) - 1;
#else
        return __builtin_ctz(mask);
#endif
    }

    GPUDSP_HOST_DEVICE void try_bin(unsigned bin, int nominator, const unsigned* heavy) const
    {
        int spare = plan.location_loops - plan.votes;
        for (int loop = 0; loop < plan.location_loops; ++loop) {
            const unsigned cell = plan.cell_of(bin, loop);
            const bool votes = (heavy[cell / 32] >> cell % 32 & 1) != 0;
            // A bin belongs to the first loop that nominates it.
            if (votes ? loop < nominator : --spare < 0) {
                return;
            }
        }
        const unsigned slot = compute::atomic_add(vote.totals->candidates, 1);
        if (slot < vote.capacity) {
            enlist(bin, slot);
        }
    }

    GPUDSP_HOST_DEVICE void enlist(unsigned bin, unsigned slot) const
    {
        vote.candidates[slot] = bin;
        // Several exchanges are under way before the first result is needed.
        constexpr int group = 8;
        for (int first = 0; first < plan.loop_count; first += group) {
            unsigned heads[group]{};
            for (int i = 0; i < group; ++i) {
                if (first + i < plan.loop_count) {
                    heads[i] = compute::atomic_exchange(vote.first[plan.cell_of(bin, first + i)],
                                                        slot + 1);
                }
            }
            for (int i = 0; i < group; ++i) {
                if (first + i < plan.loop_count) {
                    vote.next[slot * plan.loop_count + first + i] = heads[i];
                }
            }
        }
    }
};

} // namespace gr::gpudsp::sparse
