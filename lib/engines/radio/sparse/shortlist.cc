// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/radio/sparse/shortlist.h"

#include "core/compute/steps.h"

#include <algorithm>
#include <numeric>

namespace gr::gpudsp::sparse {
namespace {

constexpr const char* for_shortlist = "a list of tones";

class cpu_ranker : public ranker
{
public:
    void run(const tone_list& list, unsigned k) override
    {
        std::vector<unsigned> order(list.size());
        std::iota(order.begin(), order.end(), 0);
        std::sort(order.begin(), order.end(), [&](unsigned a, unsigned b) {
            return list.keys[a] > list.keys[b];
        });
        list.result->totals.kept = std::min(k, list.size());
        for (unsigned i = 0; i < list.result->totals.kept; ++i) {
            list.result->tones()[i] = list.entries[order[i]];
        }
    }
};

std::unique_ptr<ranker> make_ranker([[maybe_unused]] compute::queue& on,
                                    [[maybe_unused]] unsigned capacity)
{
    if constexpr (compute::built_with_cuda) {
        if (on.device().is_gpu()) {
            return make_gpu_ranker(on, capacity);
        }
    }
    return std::make_unique<cpu_ranker>();
}

} // namespace

shortlist::shortlist(compute::queue& on, unsigned k, unsigned capacity)
    : d_queue(on),
      d_k(k),
      d_capacity(capacity),
      d_keys(on.allocate(capacity * sizeof(std::uint64_t), for_shortlist)),
      d_entries(on.allocate(capacity * sizeof(tone), for_shortlist)),
      d_report(on, sizeof(report) + k * sizeof(tone), for_shortlist),
      d_ranker(make_ranker(on, capacity))
{
    on.zero(list().result, sizeof(report) + k * sizeof(tone));
}

tone_list shortlist::list() const
{
    return { d_keys.data<std::uint64_t>(),
             d_entries.data<tone>(),
             d_capacity,
             d_report.on_device<report>() };
}

void shortlist::clear() { d_queue.zero(list().result, sizeof(report::counts)); }

report& shortlist::fetch(const bin_ports& ports)
{
    auto* on_host = static_cast<wide*>(d_report.bytes() < 256 << 10 ? d_report.mapped() : nullptr);
    if (on_host != nullptr || ports.bins != nullptr) {
        compute::run_each(d_queue,
                          d_report.bytes() / sizeof(wide),
                          publish_step{ list().result, on_host, ports, d_k });
    }
    if (on_host == nullptr) {
        d_report.download();
    }
    d_queue.wait_eagerly();
    return *d_report.on_host<report>();
}

std::vector<tone> shortlist::fetched_tones() const
{
    report& result = *d_report.on_host<report>();
    return { result.tones(), result.tones() + result.totals.kept };
}

void shortlist::replace(const std::vector<tone>& tones)
{
    report& result = *d_report.on_host<report>();
    result.totals.kept = tones.size();
    std::copy(tones.begin(), tones.end(), result.tones());
    d_report.upload();
}

} // namespace gr::gpudsp::sparse
