// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/requantiser.h>

#include "core/compute/arithmetic.h"
#include "core/engine/engine_base.h"
#include "core/samples/choice.h"
#include "engines/pulsar/requantiser/packer.h"
#include "engines/pulsar/requantiser/quantiser.h"
#include "engines/pulsar/scales/follower.h"

#include <algorithm>

namespace gr::gpudsp::requantise {
namespace {

class engine : public kernel::requantiser, public core::engine_base
{
public:
    engine(const settings& asked, const kernel::placement& where)
        : engine_base(
              "requantiser", { asked.format }, { output_format(asked.format, asked.bits) }, where),
          d_settings(asked),
          d_quantiser(asked.format, asked.bits, queue()),
          d_byte_group(
              samples::runs_in_whole_bytes(asked.format.values() / asked.format.trials, asked.bits))
    {
        if (output_formats()[0].is_packed()) {
            d_packer.emplace(output_formats()[0], queue());
        }
    }

private:
    descriptions open(const stream_description& input) override
    {
        if (!d_follower && d_settings.bits != 32 && d_settings.scaling != "none") {
            d_follower.emplace(scales::settings{ d_settings.format,
                                                 d_settings.scaling == "frozen",
                                                 d_settings.interval,
                                                 d_settings.memory_limit },
                               queue());
        }
        if (d_follower) {
            d_follower->restart(input);
        }
        d_quantiser.expect(input);
        d_marked_version = 0;
        d_padding = 0;
        if (d_packer) {
            d_packer->drop_waiting();
        }
        return { input };
    }

    void forget() override { d_follower.reset(); }

    bool takes(const kernel::mark& marked) const override
    {
        const auto* end = std::get_if<kernel::trial_end>(&marked.what);
        require(end == nullptr || (end->trial >= 0 && end->trial < d_settings.format.trials),
                "it names none of the stream's {} trials",
                d_settings.format.trials);
        return end != nullptr;
    }

    std::size_t feed(std::size_t most) override
    {
        const bool measuring = d_follower && !d_follower->is_done();
        const std::size_t count = std::min(most, measuring ? d_follower->room() : room());
        if (count == 0) {
            return 0;
        }
        for (kernel::mark& end : take_marks(count)) {
            if (d_follower) {
                d_follower->end_trial(std::get<kernel::trial_end>(end.what).trial,
                                      end.item - input().position());
            }
            end.item = first_output() + output_item(0, padded(end.item - first_input()));
            put_mark(std::move(end));
        }
        const auto* rows = static_cast<const float*>(input().read(count));
        if (measuring) {
            d_follower->hold(rows, count);
        } else {
            convert(rows, count);
        }
        return count;
    }

    //! Rounded up to whole bytes of each trial.
    std::uint64_t padded(std::uint64_t spectra) const
    {
        return compute::round_up(spectra, d_byte_group);
    }

    std::uint64_t most_outputs(int port, std::uint64_t items) const override
    {
        return output_item(port, padded(items)) + 1;
    }

    void close(kernel::ending /*kind*/) override
    {
        if (d_follower) {
            d_follower->finish();
        }
        d_padding = padded(items_read()) - items_read();
    }

    bool can_release() const { return d_follower && d_follower->can_release(); }
    bool can_emit() const override { return can_release() || d_padding > 0; }

    void emit() override
    {
        while (can_release() && room() > 0) {
            const scales::scaled_rows next = d_follower->release(room());
            convert(next.rows, next.count);
        }
        if (!can_release() && d_padding > 0) {
            const std::size_t rows = std::min(d_padding, room());
            output().wrote(d_packer->pack_dead(rows, output().write_pointer()));
            d_padding -= rows;
        }
    }

    std::size_t room() const
    {
        return d_packer ? d_packer->room(output().space()) : output().space();
    }

    void convert(const float* rows, std::size_t count)
    {
        mark_new_scales();
        kernel::clipped_values clipped;
        for (const samples::clipped_value& each :
             d_quantiser.convert(rows,
                                 d_packer ? d_packer->write_pointer() : output().write_pointer(),
                                 count,
                                 d_follower ? d_follower->scales_on_device() : nullptr)) {
            clipped.places.push_back(each.place);
            clipped.values.push_back(each.value);
        }
        if (!clipped.places.empty()) {
            put_mark({ 0, output().position(), std::move(clipped) });
        }
        output().wrote(d_packer ? d_packer->pack(count, output().write_pointer()) : count);
    }

    void mark_new_scales()
    {
        if (!d_follower || d_marked_version == d_follower->version()) {
            return;
        }
        kernel::level_scales next{ {}, {}, d_packer ? d_packer->waiting() : 0 };
        for (const samples::scale& each : d_quantiser.widened(d_follower->scales())) {
            next.mean.push_back(each.mean);
            next.sigma.push_back(each.sigma);
        }
        put_mark({ 0, output().position(), std::move(next) });
        d_marked_version = d_follower->version();
    }

    settings d_settings;
    quantiser d_quantiser;
    std::optional<scales::follower> d_follower;
    //! The fewest spectra of one trial that fill whole bytes. A trial has a multiple of them.
    std::uint64_t d_byte_group;
    std::optional<packer> d_packer;
    std::size_t d_padding = 0; //!< dead spectra still to end the segment with
    std::uint64_t d_marked_version = 0;
};

} // namespace
} // namespace gr::gpudsp::requantise

namespace gr::gpudsp::kernel {

requantiser::sptr requantiser::make(const settings& asked, const placement& where)
{
    choice("scaling", asked.scaling, { "running", "frozen", "none" });
    require(asked.interval == 0 || asked.interval >= 2,
            "the scaling interval is {}; it must be at least 2 spectra",
            asked.interval);
    return std::make_shared<requantise::engine>(asked, where);
}

} // namespace gr::gpudsp::kernel
