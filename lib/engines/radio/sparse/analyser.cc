// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/radio/sparse/analyser.h"

#include "engines/radio/sparse/leakage.h"
#include "engines/radio/sparse/sfft_plan.h"
#include "engines/radio/sparse/shortlist.h"
#include "engines/radio/sparse/stride_plan.h"

namespace gr::gpudsp::sparse {
namespace {

//! Nanoseconds, fitted to the sweep on an H100 and on its host. Only their ratios matter.
struct costs {
    double sparse_frame;
    double sample_read;
    double bin_tried;
    double term_checked;
    double dense_frame;
    double dense_point;
};

constexpr costs gpu_costs{ 90e3, 0.045, 0.004, 0.001, 60e3, 0.022 };
constexpr costs cpu_costs{ 500e3, 10, 4, 10, 50e3, 20 };
// The sparse method must promise this much, since a frame that fails its check pays for both.
constexpr double margin = 1.3;

} // namespace

void check_plan(const settings& asked)
{
    asked.check();
    if (!asked.between_bins && asked.is_sparse_enough()) {
        const sfft_plan checked(asked, sfft_plan::effort::quick);
    }
}

method first_method(const settings& asked, const compute::device& where)
{
    if (asked.method != method::automatic || !asked.is_sparse_enough()) {
        return asked.method == method::sparse ? method::sparse : method::dense;
    }
    const costs& cost = where.is_gpu() ? gpu_costs : cpu_costs;
    const auto size = static_cast<double>(asked.size);
    double read = 0;
    double tried = 0;
    double points = size * (asked.doubles ? 2 : 1);
    if (asked.between_bins) {
        const stride_plan plan(asked);
        if (asked.k > plan.uncrowded_tones ||
            plan.samples_read() > static_cast<std::size_t>(asked.size)) {
            return method::dense;
        }
        read = static_cast<double>(plan.samples_read());
        tried = static_cast<double>(plan.peaks) * plan.strides[0] * shift_count / 4;
        points *= 1.3; // the window is another pass
    } else {
        const sfft_plan plan(asked, sfft_plan::effort::quick);
        read = plan.samples_read();
        tried = plan.bins_tried();
    }
    const double sparse = cost.sparse_frame + read * cost.sample_read + tried * cost.bin_tried +
                          cost.term_checked * asked.k * checked_samples;
    const double dense = cost.dense_frame + points * cost.dense_point;
    return margin * sparse < dense ? method::sparse : method::dense;
}

analyser::analyser(const settings& asked, const devices& on) : d_asked(asked), d_worker(on.worker)
{
    asked.check();
    const bool uploads = on.differ() && asked.method != method::sparse;
    if (uploads) {
        d_uploaded = on.worker.allocate(asked.size * asked.input.item_size(), "a frame");
    }
    if (first_method(asked, on.worker.device()) == method::sparse) {
        const devices used{ on.worker, uploads ? on.worker : on.reader };
        d_sparse = asked.between_bins ? make_sparse_tones(asked, used) : make_sfft(asked, used);
    }
    if (asked.method != method::sparse) {
        d_dense = asked.between_bins ? make_dense_tones(asked, on.worker)
                                     : make_dense_bins(asked, on.worker);
    }
}

answer analyser::run(const void* storage, std::optional<double> mean_power, const bin_ports& ports)
{
    if (d_uploaded.bytes() > 0) {
        d_worker.copy(d_uploaded.data(), storage, d_uploaded.bytes());
        storage = d_uploaded.data();
    }
    if (d_sparse) {
        answer found = run(*d_sparse, storage, mean_power, ports);
        if (!d_dense || is_complete(found)) {
            return found;
        }
    }
    return run(*d_dense, storage, mean_power);
}

bool analyser::is_complete(const answer& sparse) const
{
    if (sparse.unexplained > d_asked.max_unexplained) {
        return false;
    }
    if (!d_asked.between_bins || sparse.unexplained == 0) {
        return true;
    }
    // It is the less sensitive method, and knows only the mean of the noise. So it is sure only if
    // it sees down to where the dense one gives up beside the strongest tone.
    return !sparse.tones.empty() && sparse.tones.size() == sparse.sightings.size() &&
           sparse.weakest_seen <= power(sparse.tones[0].coefficient * least_amplitude);
}

answer analyser::run(finder& chosen,
                     const void* storage,
                     std::optional<double> mean_power,
                     const bin_ports& ports) const
{
    answer found = chosen.find(frame(storage, d_asked.input), ports);
    if (mean_power.value_or(0) > 0) {
        const double explained =
            d_asked.between_bins ? power_of_sum(d_asked, found.tones) : power_of(found.tones);
        found.unexplained = std::max(found.unexplained, 1 - explained / mean_power.value_or(1));
    }
    return found;
}

} // namespace gr::gpudsp::sparse
