// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/engine/ports.h"
#include "core/samples/lost_stretch.h"

#include <gnuradio/gpudsp/kernel/engine.h>

#include <map>

namespace gr::gpudsp::core {

/*!
 * The base of every engine. It turns the public contract into the hooks below.
 *
 * A block attaches its own ports, and calls feed(), emit() and finish() in place of process() and
 * flush(), so that items go from ring to ring.
 */
class engine_base : virtual public kernel::engine
{
public:
    using listener = std::function<void(const std::string&)>;

    const std::vector<stream_format>& input_formats() const final { return d_input_formats; }
    const std::vector<stream_format>& output_formats() const final { return d_output_formats; }
    std::string device() const final { return where().id(); }
    void* stream() const final { return d_queue->native_stream(); }
    descriptions describe(const stream_description& input) final;
    descriptions begin(const stream_description& input) final;
    std::size_t process(const std::vector<const void*>& inputs,
                        std::size_t items,
                        std::vector<kernel::output_span>& outputs) final;
    void flush(kernel::ending kind) final;
    bool has_work() const final { return d_phase != phase::fresh && can_emit(); }
    std::size_t room_for(int port, std::size_t items) const final;
    void reset() final;
    void wait() final;
    bool add_mark(kernel::mark marked) final;
    void on_mark(std::function<void(kernel::mark)> hear) final { d_on_mark = std::move(hear); }
    void on_warning(listener hear) final { d_on_warning = std::move(hear); }
    void on_note(listener hear) { d_on_note = std::move(hear); }

    const std::string& name() const { return d_name; }
    compute::queue& queue() const { return *d_queue; }
    const compute::device& where() const { return d_queue->device(); }
    bool chose_device() const { return d_chose_device; }
    //! The others are optional.
    virtual std::size_t required_outputs() const { return d_output_formats.size(); }

    //! With no ports it goes back to its own. Items are counted afresh.
    void attach(std::vector<core::input*> inputs, std::vector<core::output*> outputs);
    //! Takes now the memory that would otherwise be taken at its first use.
    virtual void reserve() {}
    //! The numbers of the segment's first items.
    std::uint64_t first_input() const { return d_first_input; }
    std::uint64_t first_output(int port = 0) const { return d_first_outputs[port]; }

    //! Reads up to `most` items from each input, and returns how many. It may write output too.
    virtual std::size_t feed(std::size_t most) = 0;
    //! No more input belongs to this segment.
    void finish(kernel::ending kind);
    //! Whether emit() has work to do.
    virtual bool can_emit() const { return false; }
    //! Does some of it, and writes what fits. Each output has room for an item.
    virtual void emit() {}
    //! Waits, or makes queue() wait, for work that emit() put on another queue.
    virtual void settle() {}
    //! Warns of anything amiss so far.
    virtual void report() {}

    //! The output item that holds an input item. Both count from the segment's start.
    virtual std::uint64_t output_item(int port, std::uint64_t input_item) const;
    //! Whether a segment's last items can go unused after all its output has left.
    virtual bool skips_tail() const { return false; }

protected:
    //! One output instant comes from `decimation` input instants, unless output_item() differs.
    engine_base(std::string name,
                std::vector<stream_format> inputs,
                std::vector<stream_format> outputs,
                const kernel::placement& where,
                std::int64_t decimation = 1);

    core::input& input(int port = 0) const { return *d_inputs[port]; }
    core::output& output(int port = 0) const { return *d_outputs[port]; }
    //! Those that are connected.
    int output_count() const { return static_cast<int>(d_outputs.size()); }
    //! The least that any of them has.
    std::size_t output_space() const;
    //! Items of this segment.
    std::uint64_t items_read() const { return input().position() - d_first_input; }
    //! For plan_for(), before it drops the plan that a segment may be using.
    void require_between_segments() const;
    bool is_under_way() const { return d_phase == phase::open || d_phase == phase::finished; }

    //! Checks and plans, without touching a segment that is under way if the plan stands.
    virtual descriptions plan_for(const stream_description& input) { return { input }; }
    //! Forgets the segment before.
    virtual descriptions open(const stream_description& input) { return plan_for(input); }
    virtual void close(kernel::ending /*kind*/) {}
    //! Forgets what lasts from one segment to the next.
    virtual void forget() {}
    //! Whether it knows that nothing is queued, which spares asking the device.
    virtual bool is_idle() const { return false; }
    //! For flush(): throws if the stream may not end here.
    virtual void check_end() const {}
    //! At least as many as a segment of so many items gives.
    virtual std::uint64_t most_outputs(int port, std::uint64_t items) const
    {
        return output_item(port, items) + 1;
    }

    //! Whether it wants such marks, beside those of lost samples.
    virtual bool takes(const kernel::mark& /*marked*/) const { return false; }
    //! Those on the next so many input items, each once.
    std::vector<kernel::mark> take_marks(std::size_t items);
    //! What is lost of the next so many input items, in instants from the first of them.
    std::vector<samples::lost_stretch> lost_among(std::size_t items);
    //! Reads items as floats, with zeros for what is lost. `counts` is as for unpack::job.
    void read_floats(std::size_t items, float* to, bool counts, float gain = 1);

    void put_mark(kernel::mark marked) const;
    bool marks_are_heard() const { return d_on_mark != nullptr; }
    void warn(const std::string& message) const { d_on_warning(message); }
    void note(const std::string& message) const { d_on_note(message); }

private:
    enum class phase : std::uint8_t { fresh, open, finished, over };

    void offer(const std::vector<const void*>& inputs,
               std::size_t items,
               const std::vector<kernel::output_span>& outputs);
    void add_lost(std::uint64_t item, const kernel::lost_span& span);

    std::string d_name;
    std::vector<stream_format> d_input_formats;
    std::vector<stream_format> d_output_formats;
    std::int64_t d_decimation;
    bool d_chose_device;
    std::unique_ptr<compute::queue> d_queue;

    std::vector<core::input> d_own_inputs;
    std::vector<core::output> d_own_outputs;
    std::vector<core::input*> d_inputs;
    std::vector<core::output*> d_outputs;

    phase d_phase = phase::fresh;
    kernel::ending d_ending = kernel::ending::stream;
    stream_description d_last_described;
    std::uint64_t d_first_input = 0;
    std::vector<std::uint64_t> d_first_outputs;
    std::multimap<std::uint64_t, kernel::mark> d_marks;
    std::multimap<std::int64_t, samples::lost_stretch> d_lost; //!< by their first instants

    std::function<void(kernel::mark)> d_on_mark;
    listener d_on_warning;
    listener d_on_note = [](const std::string&) {};
};

} // namespace gr::gpudsp::core
