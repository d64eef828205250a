// SPDX-License-Identifier: GPL-3.0-or-later
#include "engine_runner.h"

#include "core/samples/require.h"

#include <algorithm>
#include <utility>

namespace gr::gpudsp::python {

engine_runner::engine_runner(compute::device where, bool keeps_marks, const maker& make)
    : d_where(where)
{
    const device_scope scope(where);
    d_engine = make({ where.id() });
    d_engine->on_warning([this](const std::string& message) { d_warnings.push_back(message); });
    if (keeps_marks) {
        d_engine->on_mark([this](kernel::mark marked) { d_marks.push_back(std::move(marked)); });
    }
}

engine_runner::~engine_runner()
{
    try {
        const device_scope scope(d_where);
        d_engine.reset();
    } catch (const std::runtime_error&) {
        d_engine.reset(); // the GPU has failed or is shutting down
    }
}

void engine_runner::begin(const stream_description& input)
{
    const std::lock_guard lock(d_mutex);
    const device_scope scope(d_where);
    d_engine->reset();
    d_marks.clear();
    d_warnings.clear();
    d_descriptions = d_engine->begin(input);
}

std::vector<std::size_t> engine_runner::rooms(std::size_t items)
{
    const std::lock_guard lock(d_mutex);
    std::vector<std::size_t> found(d_engine->output_formats().size());
    for (std::size_t port = 0; port < found.size(); ++port) {
        found[port] = d_engine->room_for(static_cast<int>(port), items);
    }
    return found;
}

std::vector<std::size_t>
engine_runner::run(const std::vector<array>& inputs, const std::vector<array>& outputs, bool last)
{
    const std::lock_guard lock(d_mutex);
    const device_scope scope(d_where);
    const allocation* awaited = nullptr;
    const auto await = [&](const array& one) {
        if (!(one.where == d_where)) {
            reject("one array is on {} and another on {}; move them to one device",
                   d_where.id(),
                   one.where.id());
        }
        if (std::exchange(awaited, one.memory.get()) != one.memory.get()) {
            one.await(scope);
        }
    };

    std::vector<array> sources;
    for (const array& input : inputs) {
        await(input);
        sources.push_back(input.suits_engines() ? input : input.copied_to(d_where));
    }
    std::vector<std::pair<const array*, array>> stand_ins;
    std::vector<kernel::output_span> spans;
    for (const array& output : outputs) {
        await(output);
        require(output.writable, "out cannot be written in place; give a plain, writable array");
        const bool in_place = output.suits_engines() &&
                              std::none_of(sources.begin(), sources.end(), [&](const array& one) {
                                  return one.overlaps(output);
                              });
        if (!in_place) {
            stand_ins.emplace_back(&output, array::empty(d_where, output.type, output.shape));
        }
        spans.push_back(
            { in_place ? output.data : stand_ins.back().second.data,
              output.bytes() / d_engine->output_formats().at(spans.size()).item_size() });
    }

    try {
        process(sources, spans, last);
    } catch (...) {
        d_engine->wait(); // the arrays are about to be freed
        throw;
    }
    d_engine->wait();
    for (const auto& [output, stand_in] : stand_ins) {
        output->assign(stand_in);
    }
    std::vector<std::size_t> written(spans.size());
    std::transform(
        spans.begin(), spans.end(), written.begin(), [](auto span) { return span.written; });
    return written;
}

void engine_runner::process(const std::vector<array>& inputs,
                            std::vector<kernel::output_span>& spans,
                            bool last)
{
    const std::vector<stream_format>& formats = d_engine->input_formats();
    const std::size_t items = inputs.empty() ? 0 : inputs[0].bytes() / formats[0].item_size();
    std::vector<const void*> starts(formats.size());
    for (std::size_t port = 0; port < inputs.size(); ++port) {
        if (static_cast<std::size_t>(inputs[port].bytes()) !=
            items * formats.at(port).item_size()) {
            reject("an input of {} bytes is not {} whole items of {}",
                   inputs[port].bytes(),
                   items,
                   formats[port].to_string());
        }
        starts[port] = inputs[port].data;
    }
    const std::size_t read = d_engine->process(starts, items, spans);
    if (last && read == items) {
        d_engine->flush();
        d_engine->process(starts, 0, spans);
    }
    if (read < items || d_engine->has_work()) {
        throw std::logic_error("an engine made more than it had asked room for, which is a bug");
    }
}

bool engine_runner::add_mark(kernel::mark marked)
{
    const std::lock_guard lock(d_mutex);
    return d_engine->add_mark(std::move(marked));
}

kernel::engine::descriptions engine_runner::descriptions()
{
    const std::lock_guard lock(d_mutex);
    return d_descriptions;
}

std::vector<kernel::mark> engine_runner::take_marks()
{
    const std::lock_guard lock(d_mutex);
    return std::exchange(d_marks, {});
}

std::vector<std::string> engine_runner::take_warnings()
{
    const std::lock_guard lock(d_mutex);
    return std::exchange(d_warnings, {});
}

} // namespace gr::gpudsp::python
