// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/transform_block.h"

#include "core/samples/require.h"
#include "runtime/mark_tags.h"

namespace gr::gpudsp::runtime {
namespace {

core::engine_base& base_of(const kernel::engine::sptr& engine)
{
    return dynamic_cast<core::engine_base&>(*engine);
}

gr::io_signature::sptr signature(const std::vector<stream_format>& formats, std::size_t least)
{
    std::vector<int> sizes;
    sizes.reserve(formats.size());
    for (const stream_format& format : formats) {
        sizes.push_back(static_cast<int>(format.item_size()));
    }
    return sizes.empty() ? gr::io_signature::make(0, 0, 0)
                         : gr::io_signature::makev(
                               static_cast<int>(least), static_cast<int>(sizes.size()), sizes);
}

} // namespace

gr::io_signature::sptr inputs_of(const kernel::engine& engine)
{
    return signature(engine.input_formats(), engine.input_formats().size());
}

gr::io_signature::sptr outputs_of(const kernel::engine& engine)
{
    return signature(engine.output_formats(),
                     dynamic_cast<const core::engine_base&>(engine).required_outputs());
}

transform_block::transform_block(const kernel::engine::sptr& engine,
                                 unsigned traits,
                                 stated_facts stated)
    : block_base({ engine, &base_of(engine).queue() }, base_of(engine).chose_device()),
      d_engine(base_of(engine)),
      d_traits(traits),
      d_tracker(input_layout(), std::move(stated))
{
    d_engine.on_mark([this](const kernel::mark& marked) { put_mark(marked); });
    d_engine.on_warning([this](const std::string& message) { d_logger->warn("{}", message); });
    d_engine.on_note([this](const std::string& message) { d_logger->info("{}", message); });
}

void transform_block::follow_radio_commands()
{
    take_messages("cmd", [this](const pmt::pmt_t& command) { d_tracker.news().obey(command); });
}

stream_format transform_block::output_format(int port) const
{
    const auto ports = static_cast<int>(d_engine.output_formats().size());
    require(port >= 0 && port < ports, "port is {}; it must be 0 to {}", port, ports - 1);
    return d_engine.output_formats()[port];
}

kernel::engine::descriptions transform_block::plan_before_run(const stream_description& input)
{
    if (running()) {
        fail("the {} block is running; call prepare() before starting the flowgraph", name());
    }
    return d_engine.describe(stated().applied_to(input));
}

void transform_block::started()
{
    if (const std::uint64_t dropped = std::exchange(d_dropped, 0); dropped > 0) {
        d_logger->warn("restarting the flowgraph dropped {} items that were held back", dropped);
    }
    d_tracker.restart();
    d_tracker.connect(input(), run());
    d_phase = phase::between;
    d_tags_read = input().position();

    std::vector<core::input*> inputs;
    std::vector<core::output*> outputs;
    inputs.reserve(input_count());
    for (int port = 0; port < input_count(); ++port) {
        inputs.push_back(&input(port));
    }
    for (int port = 0; port < output_count(); ++port) {
        outputs.push_back(&output(port));
        d_movers.emplace_back(d_engine, port, output(port), has_format(port));
    }
    d_engine.attach(inputs, outputs);
    d_engine.reserve();
    connected();
}

void transform_block::resumed()
{
    d_dropped = 0;
    d_tracker.connect(input(), run());
    if (!in_segment()) {
        d_tracker.split();
    }
    connected();
}

void transform_block::leave_ports()
{
    d_movers.clear();
    d_engine.attach({}, {});
}

void transform_block::stopped()
{
    // The scheduler does not call a block without outputs once its input has ended.
    if (d_phase == phase::reading && output_count() == 0 && !only_pauses() && input_has_ended()) {
        d_engine.finish(kernel::ending::stream);
        d_phase = phase::between;
    }
    if (in_segment() && output_count() > 0 && !has(trait::drops_silently)) {
        const std::uint64_t written = output().position() - d_engine.first_output();
        const std::uint64_t read = input().position() - d_engine.first_input();
        std::uint64_t used = 0;
        for (std::uint64_t step = std::uint64_t{ 1 } << 62; step > 0; step /= 2) {
            used += used + step <= read && d_engine.output_item(0, used + step - 1) < written ? step
                                                                                              : 0;
        }
        d_dropped = read - used;
    }
    if (!in_segment() || !run().can_be_resumed()) {
        d_engine.report();
    }
}

bool transform_block::has_pending_work() const
{
    return d_phase == phase::flushing || (in_segment() && d_engine.has_work());
}

void transform_block::await_call()
{
    if (has(trait::spins)) {
        queue().wait_eagerly();
    } else {
        queue().wait();
    }
}

void transform_block::process_round()
{
    const bool working = d_engine.has_work();
    try {
        put_out();
        if (!in_segment()) { // the next would forget what the last round found
            settle_round();
        }
        take_input();
    } catch (const std::exception&) {
        d_engine.settle(); // its copies write to rings that are unpinned when the run ends
        throw;
    }
    if (working) {
        queue().wait_eagerly();
        release_input();
        settle_round();
    }
}

void transform_block::settle_round()
{
    d_engine.settle();
    round_settled();
}

bool transform_block::process()
{
    if (has(trait::works_in_rounds)) {
        process_round();
        return has_ended();
    }
    const std::uint64_t first = input().position();
    take_input();
    if (input().position() > first && d_engine.has_work()) {
        release_input();
    }
    put_out();
    d_engine.settle();
    return has_ended();
}

std::size_t transform_block::available()
{
    std::size_t least = SIZE_MAX;
    for (int port = 0; port < input_count(); ++port) {
        least = std::min(least, input(port).available());
    }
    return least;
}

//! One input has ended, and it is known of the others whether they are longer.
bool transform_block::input_is_over()
{
    bool any = false;
    for (int port = 0; port < input_count(); ++port) {
        if (!input(port).drained() && input(port).available() == 0) {
            return false;
        }
        any = any || input(port).drained();
    }
    return any;
}

//! Part of a tile cannot be flushed, and the rest of it may come after unlock().
bool transform_block::only_pauses() const { return !has_segments() && run().is_drained(); }

void transform_block::take_input()
{
    if (d_phase == phase::flushing) {
        return;
    }
    std::size_t most = has(trait::halves_ring) ? (input().capacity() + 1) / 2 : SIZE_MAX;
    const std::uint64_t arrived = input().position() + available();
    bool is_cut = false;
    if (d_splits_soon.exchange(false)) {
        d_tracker.split();
    }
    if (has_segments()) {
        d_tracker.look_ahead(input());
    }
    while (most > 0 && available() > 0 && arrived - input().position() >= least_input()) {
        is_cut = has_segments() && d_tracker.starts_segment(input()) && in_segment();
        if (is_cut) {
            break;
        }
        if (!in_segment()) {
            open_segment();
        }
        std::size_t items = std::min(most, available());
        items = has_segments() ? d_tracker.run_length(input(), items) : items;
        read_tags(items);
        const std::size_t taken = d_engine.feed(items);
        // What an image's engine leaves is part of a tile, which the next call may find whole.
        most = taken > 0 && has_segments() ? most - taken : 0;
    }
    if (is_cut || (in_segment() && input_is_over() && !only_pauses())) {
        d_phase = phase::flushing;
        d_engine.finish(is_cut ? kernel::ending::segment : kernel::ending::stream);
    }
}

void transform_block::open_segment()
{
    const kernel::engine::descriptions outputs = d_engine.begin(d_tracker.description());
    d_phase = phase::reading;
    for (int port = 0; has_segments() && port < output_count(); ++port) {
        d_movers[port].describe(output(port).position(), outputs[port]);
    }
    segment_began();
}

void transform_block::read_tags(std::size_t items)
{
    const std::uint64_t end = input().position() + items;
    for (int port = 0; d_tags_read < end && port < input_count(); ++port) {
        for (gr::tag_t& tag : input(port).tags(d_tags_read, end - d_tags_read)) {
            if ((has_segments() && describes_stream(tag)) || !passes_on(tag, port) || port > 0 ||
                engine_takes(tag)) {
                continue;
            }
            for (tag_mover& mover : d_movers) {
                mover.carry(tag);
            }
        }
    }
    d_tags_read = std::max(d_tags_read, end);
}

bool transform_block::engine_takes(const gr::tag_t& tag)
{
    try {
        if (tag.key == keys().lost) {
            return d_engine.add_mark({ 0, tag.offset, d_tracker.arriving(read_lost(tag.value)) });
        }
        if (tag.key == keys().flagged) {
            return d_engine.add_mark({ 0, tag.offset, read_flagged(tag.value) }) ||
                   !has(trait::passes_flags);
        }
        return tag.key == keys().trial_end &&
               d_engine.add_mark(
                   { 0,
                     tag.offset,
                     kernel::trial_end{ static_cast<int>(pmt::to_long(tag.value)) } });
    } catch (const std::logic_error& problem) {
        fail("the {} tag on item {} cannot be used ({}); mend the block that made it",
             pmt::write_string(tag.key),
             tag.offset,
             problem.what());
    }
}

void transform_block::put_mark(const kernel::mark& marked)
{
    if (const auto* description = std::get_if<stream_description>(&marked.what)) {
        d_movers[marked.port].describe(marked.item, *description);
    } else {
        output(marked.port).add_tag(tag_of(marked));
    }
}

void transform_block::put_out()
{
    if (!in_segment()) {
        return;
    }
    if (d_engine.has_work() && (output_count() == 0 || output().space() > 0)) {
        d_engine.emit();
    }
    const bool is_over = d_phase == phase::flushing && !d_engine.has_work();
    for (tag_mover& mover : d_movers) {
        if (is_over) {
            mover.end_segment(input().position());
        } else {
            mover.release();
        }
    }
    if (is_over) {
        d_phase = phase::between;
    }
}

bool transform_block::has_ended()
{
    if (only_pauses()) {
        return !has_pending_work() && input_is_over();
    }
    const bool ended = !in_segment() && input_is_over();
    if (ended) {
        check_ending();
    }
    return ended;
}

} // namespace gr::gpudsp::runtime
