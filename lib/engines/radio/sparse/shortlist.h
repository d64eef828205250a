// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/mirrored_buffer.h"
#include "engines/radio/sparse/histogram.h"

namespace gr::gpudsp::sparse {

constexpr int index_bits = 27;
constexpr std::uint64_t index_mask = (std::uint64_t{ 1 } << index_bits) - 1;

//! Rises with the power, and of two equal ones puts the lower index first. 0 is no entry.
GPUDSP_HOST_DEVICE std::uint64_t key_of(double power, unsigned index)
{
    return power > 0 ? (bits_of(power) << 1 | index_mask) - index : 0;
}

constexpr int checked_samples = 1024;

//! What the host reads of a frame, in one copy. The strongest tones follow it.
struct alignas(tone) report {
    struct counts {
        unsigned listed;       //!< may be over the capacity
        unsigned kept;         //!< 0 if it is
        unsigned orphan_level; //!< of the strongest bucket that no bin accounts for, or 0
        double noise;          //!< in one bucket or bin
        double power;          //!< of the whole spectrum
    } totals;
    //! Of each sample that was checked, and of what the tones leave of it.
    struct {
        double whole;
        double left;
    } powers[checked_samples];

    GPUDSP_HOST_DEVICE tone* tones() { return reinterpret_cast<tone*>(this + 1); }
};

//! A shortlist as steps see it.
struct tone_list {
    std::uint64_t* keys;
    tone* entries;
    unsigned capacity;
    report* result;

    GPUDSP_HOST_DEVICE void add(std::uint64_t key, const tone& entry) const
    {
        const unsigned slot = compute::atomic_add(result->totals.listed, 1);
        if (slot < capacity) {
            keys[slot] = key;
            entries[slot] = entry;
        }
    }

    //! Which entries fit depends on the threads' timing, so a list that overflowed has none.
    GPUDSP_HOST_DEVICE unsigned size() const
    {
        return result->totals.listed <= capacity ? result->totals.listed : 0;
    }
};

//! Copies a report to the host, sooner than a copy engine would start, and its tones to the ports.
struct publish_step {
    report* result;
    wide* on_host; //!< or null
    bin_ports ports;
    unsigned k;

    GPUDSP_HOST_DEVICE void operator()(std::size_t i) const
    {
        if (on_host != nullptr) {
            on_host[i] = reinterpret_cast<const wide*>(result)[i];
        }
        if (ports.bins != nullptr && i < k) {
            ports.write(i, i < result->totals.kept ? result->tones() + i : nullptr);
        }
    }
};

//! Puts a list's k strongest, in order, into its report.
class ranker
{
public:
    virtual ~ranker() = default;
    virtual void run(const tone_list& list, unsigned k) = 0;
};

std::unique_ptr<ranker> make_gpu_ranker(compute::queue& on, unsigned capacity);

//! Candidates in any order on a device, and the report of the k strongest.
class shortlist
{
public:
    shortlist(compute::queue& on, unsigned k, unsigned capacity);

    unsigned k() const { return d_k; }
    tone_list list() const;
    void clear();
    void rank() { d_ranker->run(list(), d_k); }

    //! Waits for all that is queued.
    report& fetch(const bin_ports& ports = {});
    bool overflowed() const { return d_report.on_host<report>()->totals.listed > d_capacity; }
    std::vector<tone> fetched_tones() const;
    //! Puts these in the place of the report's tones.
    void replace(const std::vector<tone>& tones);

private:
    compute::queue& d_queue;
    unsigned d_k;
    unsigned d_capacity;
    compute::buffer d_keys;
    compute::buffer d_entries;
    compute::mirrored_buffer d_report;
    std::unique_ptr<ranker> d_ranker;
};

} // namespace gr::gpudsp::sparse
