// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/receiver_bank.h>
#include <gnuradio/gpudsp/receiver_bank.h>

#include "blocks/radio/message_entries.h"
#include "core/samples/mebibyte.h"
#include "core/samples/stated.h"
#include "runtime/mark_tags.h"
#include "runtime/transform_block.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

using bank_event = kernel::receiver_bank::event;

pmt::pmt_t dictionary_of(const bank_event& one)
{
    pmt::pmt_t named = runtime::dictionary(
        { { "chan", one.index }, { "freq", one.tuned.frequency }, { "name", one.tuned.name } });
    if (one.what == bank_event::kind::removed) {
        return named;
    }
    if (one.what == bank_event::kind::tuned) {
        return runtime::dictionary({ { "mode", one.tuned.mode }, { "column", one.column } }, named);
    }
    return runtime::dictionary({ { "open", one.heard.open },
                                 { "level", one.heard.level },
                                 { "snr", one.heard.snr },
                                 { "row", one.row },
                                 { "time", one.time } },
                               named);
}

class receiver_bank_impl : public receiver_bank, public runtime::transform_block
{
public:
    receiver_bank_impl(const kernel::receiver_bank::sptr& engine,
                       const runtime::stated_facts& given)
        : transform_block(
              engine, runtime::trait::halves_ring | runtime::trait::works_in_rounds, given),
          d_kernel(*engine)
    {
        const std::size_t ring = (where().is_gpu() ? 128 : 32) * mebibyte;
        size_input_rings(ring);
        // Two rounds of sound. The scheduler offers both ports as many items as the smaller holds.
        const std::size_t items =
            std::min<std::size_t>(1 << 15, ring / output_format(1).item_size());
        for (int port = 0; port < 2; ++port) {
            size_output_ring(items * output_format(port).item_size(), port);
        }
        follow_radio_commands();
        take_messages("control", [this](const pmt::pmt_t& message) { obey(message); });
        take_messages("listen", [this](const pmt::pmt_t& message) { listen_to(message); });
        message_port_register_out(d_squelch_port);
        // Only the tags say on which side of its 0 Hz a real input's band lies.
        if (stated().sample_rate > 0 && stated().has_center && input_layout().is_complex) {
            plan_before_run({});
        }
    }

    std::vector<stream_description> prepare(const stream_description& input) override
    {
        return plan_before_run(input);
    }

    int add_receiver(const receiver& wanted) override { return d_kernel.add(wanted); }
    void set_receiver(int index, const receiver& wanted) override
    {
        d_kernel.replace(index, wanted);
    }
    void remove_receiver(int index) override { d_kernel.remove(index); }
    void set_receivers(const std::vector<receiver>& wanted) override
    {
        d_kernel.replace_all(wanted);
    }
    void set_listening(const std::vector<int>& indices) override { d_kernel.listen(indices); }
    void set_center_freq(double center_freq) override
    {
        retune(center_freq);
        d_kernel.expect_center(center_freq);
    }

    std::map<int, receiver> receivers() const override { return d_kernel.receivers(); }
    std::vector<int> listening() const override { return d_kernel.listening(); }
    int column(int index) const override { return d_kernel.column(index); }
    std::map<int, receiver_status> status() const override { return d_kernel.status(); }

private:
    void obey(const pmt::pmt_t& message)
    {
        message_entries given(
            message, "chan, freq, mode, name, bandwidth, squelch, ctcss, agc, add and remove");
        const auto index = static_cast<int>(given.whole_number("chan", 0, INT32_MAX));
        if (given.flag("remove").value_or(false)) {
            given.require_all_taken();
            d_kernel.remove(index);
            return;
        }
        const bool adds = given.flag("add").value_or(false);
        const std::map<int, receiver> all = d_kernel.receivers();
        require(adds || all.count(index) > 0, "there is no channel {}", index);
        receiver wanted = adds ? receiver{} : all.at(index);
        if (const auto mode = given.text("mode"); mode && mode != wanted.mode) {
            wanted = { wanted.frequency, *mode, wanted.name }; // the rest suited the old mode
        }
        const std::optional<double> frequency = given.number("freq");
        require(frequency || !adds, "a new receiver needs a freq");
        wanted.frequency = frequency.value_or(wanted.frequency);
        wanted.name = given.text("name").value_or(wanted.name);
        wanted.bandwidth = given.number("bandwidth").value_or(wanted.bandwidth);
        wanted.ctcss = given.number("ctcss").value_or(wanted.ctcss);
        wanted.agc = given.flag("agc").value_or(wanted.agc);
        if (const std::optional<double> squelch = given.number("squelch")) {
            wanted.squelch = squelch;
        }
        given.require_all_taken();
        if (adds) {
            d_kernel.add(wanted);
        } else {
            d_kernel.replace(index, wanted);
        }
    }

    void listen_to(const pmt::pmt_t& message)
    {
        message_entries given(message, "chan and freq");
        auto index = static_cast<int>(given.whole_number("chan", -1, INT32_MAX));
        const std::optional<double> frequency = given.number("freq");
        given.require_all_taken();
        double nearest = INFINITY;
        for (const auto& [other, one] :
             frequency ? d_kernel.receivers() : std::map<int, receiver>()) {
            if (const double distance = std::abs(one.frequency - *frequency); distance < nearest) {
                nearest = distance;
                index = other;
            }
        }
        d_kernel.listen(index < 0 ? std::vector<int>() : std::vector{ index });
    }

    void tag_rows(std::uint64_t row, const pmt::pmt_t& key, const pmt::pmt_t& value)
    {
        if (output_count() > 1) {
            output(1).add_tag(runtime::tag_at(row, key, value));
        }
    }

    //! Changes of receivers share a row, and come before the squelch's.
    void publish_events(std::optional<std::uint64_t> layout_row)
    {
        std::vector<pmt::pmt_t> changes;
        const auto tag_changes = [&] {
            if (layout_row) {
                pmt::pmt_t all = pmt::make_vector(changes.size(), pmt::PMT_NIL);
                for (std::size_t i = 0; i < changes.size(); ++i) {
                    pmt::vector_set(all, i, changes[i]);
                }
                tag_rows(*std::exchange(layout_row, std::nullopt), runtime::keys().receivers, all);
                changes.clear();
            }
        };
        for (const bank_event& one : d_kernel.take_events()) {
            const pmt::pmt_t value = dictionary_of(one);
            if (one.what == bank_event::kind::tuned || one.what == bank_event::kind::removed) {
                layout_row = one.row;
                changes.push_back(value);
            } else {
                tag_changes();
                tag_rows(one.row, runtime::keys().squelch, value);
                message_port_pub(d_squelch_port, value);
            }
        }
        tag_changes();
    }

    void started() override
    {
        d_kernel.take_events(); // of a run that failed
        transform_block::started();
    }

    void segment_began() override { publish_events(output_count() > 1 ? output(1).position() : 0); }

    void round_settled() override { publish_events(std::nullopt); }

    kernel::receiver_bank& d_kernel;
    const pmt::pmt_t d_squelch_port = pmt::intern("squelch");
};

} // namespace

receiver_bank::sptr receiver_bank::make(const stream_format& format,
                                        const std::vector<receiver>& receivers,
                                        double sample_rate,
                                        std::optional<double> center_freq,
                                        const std::optional<std::vector<int>>& listening,
                                        int spare,
                                        bool stereo,
                                        double lookahead,
                                        double latency,
                                        const std::string& device)
{
    samples::check_stated_rate(sample_rate);
    samples::check_stated_center(center_freq);
    const kernel::receiver_bank::sptr engine = kernel::receiver_bank::make(
        { format, receivers, spare, stereo, lookahead, latency }, { device });
    engine->listen(listening.value_or(std::vector<int>(receivers.empty() ? 0 : 1, 0)));
    const auto state_center = [center_freq](stream_description& input) {
        if (center_freq) {
            input.frequencies = { *center_freq };
        }
    };
    return runtime::make_transform<receiver_bank_impl>(
        engine, runtime::stated_facts{ sample_rate, state_center, center_freq.has_value() });
}

} // namespace gr::gpudsp
