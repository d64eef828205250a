// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/user/user_block.h"

#include "core/samples/mebibyte.h"
#include "core/samples/require.h"
#include "runtime/gr_internals/deep_rings.h"
#include "runtime/transform_block.h"

#include <algorithm>
#include <utility>

namespace gr::gpudsp::user {
namespace {

std::size_t largest_item(const std::vector<stream_format>& formats)
{
    std::size_t largest = 1;
    for (const stream_format& format : formats) {
        largest = std::max(largest, format.item_size());
    }
    return largest;
}

/*!
 * Gives the user whole units: a batch, or else the items of one output item. They stay in the rings
 * where those hold a whole one, and are otherwise gathered. It runs only on a block's ports.
 */
class user_engine : public core::engine_base
{
public:
    user_engine(settings asked, const std::string& device)
        : engine_base(asked.name, asked.inputs, asked.outputs, { device }),
          d_asked(std::move(asked)),
          d_decimation(d_asked.decimation),
          d_unit(d_asked.batch > 0 ? d_asked.batch : d_decimation),
          d_gathered(allocate(input_formats(), d_unit)),
          d_made(allocate(output_formats(), d_unit / d_decimation))
    {
    }

private:
    std::vector<span> allocate(const std::vector<stream_format>& formats, std::size_t items)
    {
        std::vector<span> spans;
        for (const stream_format& format : formats) {
            const auto memory = std::make_shared<compute::buffer>(
                queue().allocate(items * format.item_size(), "a batch"));
            spans.push_back({ memory->data(), items, memory });
        }
        return spans;
    }

    stream_description described(const stream_description& input, const stream_format& to) const
    {
        const stream_format& from = input_formats()[0];
        stream_description output = input;
        output.sample_rate *= to.instants() / static_cast<double>(d_decimation * from.instants());
        if (to.channels != from.channels) {
            output.frequencies.clear();
            output.channel_width = 0;
        }
        if (to.trials != from.trials) {
            output.dms.clear();
        }
        if (d_decimation > 1) {
            output.image_rows = output.image_cols = 0;
        }
        return output;
    }

    descriptions open(const stream_description& input) override
    {
        d_held = d_unsent = 0;
        descriptions outputs;
        for (const stream_format& format : output_formats()) {
            outputs.push_back(described(input, format));
        }
        d_asked.begin(where(), input, outputs);
        require(outputs.size() == output_formats().size(),
                "begin() must leave one description for each output");
        return outputs;
    }

    std::size_t feed(std::size_t most) override
    {
        if (d_unsent > 0 || output_space() == 0) {
            return 0;
        }
        const std::size_t units = std::min(most / d_unit, output_space() / (d_unit / d_decimation));
        if (d_held == 0 && units > 0) {
            return work_in_rings(d_asked.batch > 0 ? d_unit : units * d_unit);
        }
        const std::size_t items = std::min(most, d_unit - d_held);
        for (std::size_t port = 0; port < d_gathered.size(); ++port) {
            input(static_cast<int>(port))
                .read_into(at(d_gathered[port], d_held, input_formats()[port]), items);
        }
        d_held += items;
        if (d_held == d_unit) {
            work_on_gathered();
        }
        return items;
    }

    static void* at(const span& whole, std::size_t item, const stream_format& format)
    {
        return static_cast<std::byte*>(whole.items) + item * format.item_size();
    }

    std::size_t work_in_rings(std::size_t items)
    {
        std::vector<span> inputs;
        std::vector<span> outputs;
        for (int port = 0; port < static_cast<int>(input_formats().size()); ++port) {
            auto& ring = dynamic_cast<runtime::input_port&>(input(port));
            inputs.push_back({ const_cast<void*>(ring.read(items)), items, ring.keeper() });
        }
        for (int port = 0; port < output_count(); ++port) {
            auto& ring = dynamic_cast<runtime::output_port&>(output(port));
            outputs.push_back({ ring.write_pointer(), items / d_decimation, ring.keeper() });
            ring.wrote(items / d_decimation);
        }
        work(inputs, outputs);
        return items;
    }

    void work_on_gathered()
    {
        const std::size_t made = std::exchange(d_held, 0) / d_decimation;
        for (span& one : d_gathered) {
            one.count = made * d_decimation;
        }
        for (span& one : d_made) {
            one.count = made;
        }
        work(d_gathered, d_made);
        d_unsent = d_made.empty() ? 0 : made;
    }

    void work(const std::vector<span>& inputs, const std::vector<span>& outputs)
    {
        queue().wait_eagerly(); // the user's streams know nothing of ours
        d_asked.work(where(), inputs, outputs);
    }

    void close(kernel::ending /*kind*/) override
    {
        d_left_out += d_held % d_decimation;
        if (d_held >= d_decimation) {
            work_on_gathered();
        }
    }

    bool can_emit() const override { return d_unsent > 0; }

    void emit() override
    {
        const std::size_t items = std::min(d_unsent, output_space());
        for (int port = 0; port < output_count(); ++port) {
            const stream_format& format = output_formats()[port];
            queue().copy(output(port).write_pointer(),
                         at(d_made[port], d_made[port].count - d_unsent, format),
                         items * format.item_size());
            output(port).wrote(items);
        }
        d_unsent -= items;
    }

    std::uint64_t output_item(int /*port*/, std::uint64_t item) const override
    {
        return item / d_decimation;
    }
    bool skips_tail() const override { return d_decimation > 1; }

    void report() override
    {
        if (const std::size_t items = std::exchange(d_left_out, 0); items > 0) {
            warn(fmt::format(
                "left out {} items at an end or a gap, which were too few for a decimation of {}",
                items,
                d_decimation));
        }
    }

    settings d_asked;
    std::size_t d_decimation;
    std::size_t d_unit;
    std::vector<span> d_gathered;
    std::vector<span> d_made;
    std::size_t d_held = 0;
    std::size_t d_unsent = 0;
    std::size_t d_left_out = 0;
};

class user_block : public runtime::transform_block
{
public:
    explicit user_block(const std::shared_ptr<user_engine>& engine)
        : transform_block(engine, runtime::trait::spins),
          d_deep_ring(runtime::deep_ring_for(queue()))
    {
        const std::size_t ring = (where().is_gpu() ? 32 : 4) * mebibyte;
        // All inputs get as many items as the first.
        size_input_rings(ring / largest_item(engine->input_formats()) * input_layout().item_size());
        for (std::size_t port = 0; port < engine->output_formats().size(); ++port) {
            size_output_ring(ring, static_cast<int>(port));
        }
        // Python's own limit on a call is less than half of a large ring.
        set_max_noutput_items(std::numeric_limits<int>::max());
    }

private:
    std::size_t deep_ring_bytes() const override { return d_deep_ring; }

    std::size_t d_deep_ring;
};

} // namespace

std::shared_ptr<gpudsp::block> make_block(settings asked, const std::string& device)
{
    constexpr std::int64_t most = std::numeric_limits<int>::max();
    require(!asked.inputs.empty(), "in_sig is empty; give at least one input");
    require(asked.decimation >= 1 && asked.decimation <= most,
            "decimation is {}; it must be from 1 to {}",
            asked.decimation,
            most);
    require(asked.batch >= 0 && asked.batch <= most && asked.batch % asked.decimation == 0,
            "batch is {}; give a multiple of the decimation up to {}, or 0 for any number of items",
            asked.batch,
            most);
    return runtime::make_transform<user_block>(
        std::make_shared<user_engine>(std::move(asked), device));
}

} // namespace gr::gpudsp::user
