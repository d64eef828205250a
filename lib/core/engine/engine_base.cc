// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/engine/engine_base.h"

#include "core/compute/unpack.h"
#include "core/samples/require.h"

#include <algorithm>
#include <numeric>

namespace gr::gpudsp::core {
namespace {

constexpr std::uint64_t longest_span = std::uint64_t{ 1 } << 58;

//! Kernels move up to 16 bytes at once where the item's size allows it.
void require_aligned(const void* items, const stream_format& format, const char* which)
{
    const std::size_t bytes = std::gcd<std::size_t>(format.item_size(), 16);
    if (reinterpret_cast<std::uintptr_t>(items) % bytes != 0) {
        reject("an {} of {} must be aligned to {} bytes; start it a whole number of items into an "
               "allocation",
               which,
               format.to_string(),
               bytes);
    }
}

} // namespace

engine_base::engine_base(std::string name,
                         std::vector<stream_format> inputs,
                         std::vector<stream_format> outputs,
                         const kernel::placement& where,
                         std::int64_t decimation)
    : d_name(std::move(name)),
      d_input_formats(std::move(inputs)),
      d_output_formats(std::move(outputs)),
      d_decimation(decimation),
      d_chose_device(where.device == "auto"),
      d_queue(compute::make_queue(
          compute::choose_device(where.device), compute::priority::prompt, where.stream)),
      d_on_warning([this](const std::string& message) {
          fmt::print(stderr, "{}: warning: {}\n", d_name, message);
      })
{
    attach({}, {});
}

void engine_base::attach(std::vector<core::input*> inputs, std::vector<core::output*> outputs)
{
    d_inputs = std::move(inputs);
    d_outputs = std::move(outputs);
    d_own_inputs.clear();
    d_own_outputs.clear();
    if (d_inputs.empty()) {
        d_own_inputs.reserve(d_input_formats.size());
        d_own_outputs.reserve(d_output_formats.size());
        for (const stream_format& format : d_input_formats) {
            d_inputs.push_back(&d_own_inputs.emplace_back(*d_queue, format.item_size()));
        }
        for (const stream_format& format : d_output_formats) {
            d_outputs.push_back(&d_own_outputs.emplace_back(format.item_size()));
        }
    }
    d_first_input = 0;
    d_first_outputs.assign(d_output_formats.size(), 0);
    d_marks.clear();
    d_lost.clear();
    d_phase = phase::fresh;
}

kernel::engine::descriptions engine_base::describe(const stream_description& input)
{
    d_queue->select();
    return plan_for(input);
}

kernel::engine::descriptions engine_base::begin(const stream_description& input)
{
    d_queue->select();
    d_phase = phase::fresh;
    d_first_input = d_inputs[0]->position();
    for (int port = 0; port < output_count(); ++port) {
        d_first_outputs[port] = output(port).position();
    }
    descriptions outputs = open(input);
    d_last_described = input;
    d_phase = phase::open;
    return outputs;
}

void engine_base::require_between_segments() const
{
    require(!is_under_way(),
            "{} is in the middle of a stream that is described otherwise; flush or reset it first",
            d_name);
}

void engine_base::offer(const std::vector<const void*>& inputs,
                        std::size_t items,
                        const std::vector<kernel::output_span>& outputs)
{
    require(inputs.size() == d_inputs.size() && outputs.size() >= required_outputs() &&
                outputs.size() <= d_output_formats.size(),
            "{} has {} inputs and {} outputs, but is given {} and {}",
            d_name,
            d_inputs.size(),
            d_output_formats.size(),
            inputs.size(),
            outputs.size());
    for (std::size_t port = 0; port < inputs.size(); ++port) {
        require_aligned(inputs[port], d_input_formats[port], "input");
        d_inputs[port]->offer(d_inputs[port]->position(), inputs[port], items);
    }
    d_outputs.clear();
    for (const kernel::output_span& span : outputs) {
        const stream_format& format = d_output_formats[d_outputs.size()];
        require_aligned(span.items, format, "output");
        core::output& port = d_own_outputs[d_outputs.size()];
        port.offer(port.position(),
                   static_cast<std::byte*>(span.items) + span.written * format.item_size(),
                   span.room - std::min(span.room, span.written));
        d_outputs.push_back(&port);
    }
}

std::size_t engine_base::process(const std::vector<const void*>& inputs,
                                 std::size_t items,
                                 std::vector<kernel::output_span>& outputs)
{
    d_queue->select();
    offer(inputs, items, outputs);
    if (d_phase == phase::fresh) {
        begin(d_last_described);
    }
    require(items == 0 || d_phase == phase::open,
            "{} has been flushed; call begin() or reset() before giving it more",
            d_name);
    for (bool busy = true; busy;) {
        busy = can_emit() && output_space() > 0;
        if (busy) {
            emit();
        }
        while (input().available() > 0 && feed(input().available()) > 0) {
            busy = true;
        }
        settle();
    }
    for (int port = 0; port < output_count(); ++port) {
        outputs[port].written += output(port).written();
    }
    if (d_phase == phase::finished && !can_emit()) {
        d_phase = phase::over;
        if (d_ending == kernel::ending::stream) {
            report();
        }
    }
    return items - input().available();
}

void engine_base::flush(kernel::ending kind)
{
    d_queue->select();
    if (d_phase == phase::open) {
        check_end();
        finish(kind);
    }
}

void engine_base::finish(kernel::ending kind)
{
    d_phase = phase::finished;
    d_ending = kind;
    close(kind);
}

void engine_base::reset()
{
    wait();
    forget();
    attach({}, {});
}

void engine_base::wait()
{
    if (!is_idle()) {
        d_queue->select();
        d_queue->wait_eagerly();
    }
}

std::size_t engine_base::room_for(int port, std::size_t items) const
{
    require(d_phase != phase::fresh, "{} has no segment yet; call begin() first", d_name);
    return most_outputs(port, items_read() + items) -
           (d_own_outputs.at(port).position() - first_output(port));
}

std::uint64_t engine_base::output_item(int port, std::uint64_t input_item) const
{
    return input_item * d_input_formats[0].instants() / d_decimation /
           d_output_formats[port].instants();
}

std::size_t engine_base::output_space() const
{
    std::size_t least = SIZE_MAX;
    for (const core::output* port : d_outputs) {
        least = std::min(least, port->space());
    }
    return least;
}

bool engine_base::add_mark(kernel::mark marked)
{
    if (const auto* span = std::get_if<kernel::lost_span>(&marked.what)) {
        add_lost(marked.item, *span);
        return true;
    }
    const bool wanted = takes(marked);
    if (wanted) {
        d_marks.emplace(marked.item, std::move(marked));
    }
    return wanted;
}

std::vector<kernel::mark> engine_base::take_marks(std::size_t items)
{
    std::vector<kernel::mark> due;
    while (!d_marks.empty() && d_marks.begin()->first < input().position() + items) {
        due.push_back(std::move(d_marks.extract(d_marks.begin()).mapped()));
    }
    return due;
}

void engine_base::put_mark(kernel::mark marked) const
{
    if (d_on_mark) {
        d_on_mark(std::move(marked));
    }
}

void engine_base::add_lost(std::uint64_t item, const kernel::lost_span& span)
{
    const stream_format& format = d_input_formats[0];
    require(span.first_channel >= 0 && span.channels >= 0 &&
                span.channels <= format.channels - span.first_channel,
            "the stream has {} channels, not {} from channel {} on",
            format.channels,
            span.channels,
            span.first_channel);
    require(span.polarisation >= -1 && span.polarisation < format.polarisations,
            "the stream has no polarisation {}",
            span.polarisation);
    lost_among(0); // an engine that never asks would hoard them
    const auto begin = static_cast<std::int64_t>(item) * format.instants();
    const auto length = static_cast<std::int64_t>(std::min(span.items, longest_span));
    if (span.channels > 0) {
        d_lost.emplace(begin,
                       samples::lost_stretch{ begin,
                                              begin + length * format.instants(),
                                              span.first_channel,
                                              span.channels,
                                              span.polarisation });
    }
}

std::vector<samples::lost_stretch> engine_base::lost_among(std::size_t items)
{
    const std::int64_t instants = d_input_formats[0].instants();
    const auto first = static_cast<std::int64_t>(input().position()) * instants;
    const std::int64_t count = static_cast<std::int64_t>(items) * instants;
    std::vector<samples::lost_stretch> found;
    for (auto next = d_lost.begin(); next != d_lost.end() && next->first < first + count;) {
        samples::lost_stretch stretch = next->second;
        next = stretch.end <= first ? d_lost.erase(next) : std::next(next);
        stretch.begin = std::max<std::int64_t>(stretch.begin - first, 0);
        stretch.end = std::min(stretch.end - first, count);
        if (stretch.begin < stretch.end) {
            found.push_back(stretch);
        }
    }
    return found;
}

void engine_base::read_floats(std::size_t items, float* to, bool counts, float gain)
{
    const stream_format& format = d_input_formats[0];
    const std::vector<samples::lost_stretch> lost = lost_among(items);
    if (format.encoding == encoding::float32 && gain == 1) {
        input().read_into(to, items);
    } else {
        unpack::run(*d_queue, { format, input().read(items), to, items, gain, counts });
    }
    for (const samples::lost_stretch& stretch : lost) {
        unpack::blank(*d_queue, format, to, stretch);
    }
}

} // namespace gr::gpudsp::core
