// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "runtime/block_base.h"
#include "runtime/description_tracker.h"
#include "runtime/tag_mover.h"

namespace gr::gpudsp::runtime {

GPUDSP_API gr::io_signature::sptr inputs_of(const kernel::engine& engine);
GPUDSP_API gr::io_signature::sptr outputs_of(const kernel::engine& engine);

//! The ways in which transforms differ, to be added together.
namespace trait {
//! The stream is one segment, and its description is only another tag.
constexpr unsigned one_segment = 1;
//! It does not warn of items that a restart drops.
constexpr unsigned drops_silently = 2;
//! It spins while it waits for the GPU, since its calls are short.
constexpr unsigned spins = 4;
//! It reads at most half a ring in a call, so that the writer fills the other half meanwhile.
constexpr unsigned halves_ring = 8;
//! It computes and puts out what came in the call before, while the next input is copied in.
constexpr unsigned works_in_rounds = 16;
//! Each value keeps its item and its place, so that gpudsp_flagged tags stay true.
constexpr unsigned passes_flags = 32;
} // namespace trait

/*!
 * A block around an engine, with any number of ports. Its inputs are read in step.
 *
 * It finds the segments of the first input, and finishes each before it reads the next. It writes
 * the outputs' descriptions and the engine's marks, and moves the first input's other tags.
 */
class GPUDSP_API transform_block : virtual public stream_transform, public block_base
{
public:
    stream_format output_format(int port = 0) const final;

protected:
    explicit transform_block(const kernel::engine::sptr& engine,
                             unsigned traits = 0,
                             stated_facts stated = {});

    core::engine_base& engine() const { return d_engine; }
    const stream_format& input_layout() const { return d_engine.input_formats()[0]; }
    const description_tracker& tracker() const { return d_tracker; }
    const stated_facts& stated() const { return d_tracker.stated(); }
    bool in_segment() const { return d_phase != phase::between; }

    //! For a block that takes a centre frequency: its `cmd` port, and its setter.
    void follow_radio_commands();
    void retune(double center)
    {
        d_tracker.news().retune(stream_news::kind::stated_center, center);
    }

    //! The next item that is read starts a segment. Any thread may call it.
    void split_segment() { d_splits_soon = true; }

    std::optional<std::uint64_t> next_arrival() { return d_tracker.news().next_arrival(); }

    //! For prepare(), where the engine's plan may change.
    kernel::engine::descriptions plan_before_run(const stream_description& input);

    //! Sees each tag of an input before its item is read, and may change its key or value.
    //! Returns whether it is for the outputs, which only those of the first input can be.
    virtual bool passes_on(gr::tag_t& /*tag*/, int /*port*/) { return true; }
    virtual void put_mark(const kernel::mark& marked);
    //! Whether that output's format is true, and not just of the right size.
    virtual bool has_format(int /*port*/) const { return true; }
    //! It has been started, or goes on after unlock(), perhaps with other neighbours.
    virtual void connected() {}
    //! tracker() describes it.
    virtual void segment_began() {}
    //! With works_in_rounds: no round is in flight.
    virtual void round_settled() {}
    //! The stream is over, and all its output is written.
    virtual void check_ending() {}

    //! Until this one is called, in_segment() says whether the last run was cut short.
    void started() override;
    bool process() override;

private:
    enum class phase : std::uint8_t { between, reading, flushing };

    void resumed() final;
    void stopped() final;
    void leave_run() final { d_tracker.disconnect(); }
    void leave_ports() final;
    bool has_pending_work() const final;
    void await_call() final;

    bool has(unsigned wanted) const { return (d_traits & wanted) != 0; }
    bool has_segments() const { return !has(trait::one_segment); }
    void process_round();
    void settle_round();
    void take_input();
    void put_out();
    bool has_ended();

    std::size_t available();
    bool input_is_over();
    bool only_pauses() const;
    void open_segment();
    void read_tags(std::size_t items);
    bool engine_takes(const gr::tag_t& tag);

    core::engine_base& d_engine;
    unsigned d_traits;
    description_tracker d_tracker;
    std::vector<tag_mover> d_movers;
    std::atomic<bool> d_splits_soon{ false };
    phase d_phase = phase::between;
    std::uint64_t d_tags_read = 0; //!< those before this item
    std::uint64_t d_dropped = 0;   //!< input items that were held when the last run stopped
};

//! An interface that a base serves whole.
template <typename Interface, typename Base>
struct plain_block : Interface, Base {
    using Base::Base;
};

//! Makes a block with its engine's name and ports. Only the last class may construct gr::block.
template <typename Block, typename Engine, typename... More>
std::shared_ptr<Block> make_transform(const std::shared_ptr<Engine>& engine, const More&... more)
{
    struct with_ports final : Block {
        explicit with_ports(const std::shared_ptr<Engine>& given, const More&... rest)
            : gr::block(dynamic_cast<core::engine_base&>(*given).name(),
                        inputs_of(*given),
                        outputs_of(*given)),
              Block(given, rest...)
        {
        }
    };
    return gnuradio::make_block_sptr<with_ports>(engine, more...);
}

} // namespace gr::gpudsp::runtime
