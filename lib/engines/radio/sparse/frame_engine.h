// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/engine/engine_base.h"
#include "core/engine/history.h"
#include "engines/radio/sparse/analyser.h"
#include "engines/radio/sparse/frame_scan.h"
#include "engines/radio/sparse/seam.h"

#include <mutex>

namespace gr::gpudsp::sparse {

//! Finds the tones of long frames. Each gives a mark, and an item on each output that is connected.
class frame_engine : public core::engine_base
{
public:
    //! It reads only the samples that the sparse method needs, of a frame that is offered whole.
    bool reads_sparsely() const { return !d_scans; }
    //! How many it should be offered next.
    std::size_t items_wanted() const;

protected:
    frame_engine(std::string name,
                 const sparse::settings& asked,
                 std::vector<stream_format> outputs,
                 const kernel::placement& where,
                 bool scans);

    const sparse::settings& asked() const { return d_asked; }
    const stream_description& segment() const { return d_segment; }

    //! Changes k, threshold_db or max_unexplained from the next frame. Any thread may call it.
    void revise(const std::function<void(sparse::settings&)>& edit);

    //! Calls put() for each output, and adds the tones to the result.
    virtual void present(const answer& found, kernel::frame_result& result) = 0;
    //! Writes an item from the host's memory, if that output is connected.
    void put(int port, const void* item);
    //! Is asked before each analysis, when every output has room for an item.
    virtual bin_ports ports() { return {}; }

    descriptions plan_for(const stream_description& input) override;
    descriptions open(const stream_description& input) override;

private:
    //! What depends on where the input comes from.
    struct workplace {
        workplace(const sparse::settings& asked, compute::queue& worker, bool on_host);
        bool reads_on_host() const { return !reader.device().is_gpu(); }

        std::unique_ptr<compute::queue> host; //!< if frames wait there for a GPU
        compute::queue& reader;
        core::history samples;
        frame_scan scan;
        std::optional<sparse::analyser> analyser;
        std::optional<sparse::seam> seam;
    };

    std::size_t required_outputs() const final { return 0; }
    bool skips_tail() const final { return true; }
    std::uint64_t output_item(int port, std::uint64_t item) const final;
    void reserve() final;
    std::size_t feed(std::size_t most) final;
    bool can_emit() const final { return d_place->samples.held() == d_asked.size; }
    void emit() final;
    void close(kernel::ending kind) final;
    void report() final;
    bool is_idle() const final { return d_is_idle; }

    void skip_lost(std::size_t items);
    void choose_workplace();
    void forget_last_frame();
    core::history& held();
    analyser& revised_analyser();
    void analyse_in_place(const void* frame);
    bool answers_unscanned(const void* frame);
    void analyse(const void* frame, const scan_totals& whole);
    void publish(const answer& found, double not_finite);
    void drop_part_frame(const char* cause);

    sparse::settings d_asked;
    std::mutex d_wanted_mutex;
    sparse::settings d_wanted;
    bool d_scans;
    std::unique_ptr<workplace> d_place;
    stream_description d_segment;
    //! The segment's items and frames before the end of its last lost samples.
    std::pair<std::uint64_t, std::uint64_t> d_resumed;
    bool d_is_redescribed = false;
    bool d_is_idle = false;
    std::int64_t d_frames = 0;
    std::int64_t d_first_frame = 0; //!< of the segment
    std::int64_t d_spoilt_frames = 0;
    std::int64_t d_extreme_frames = 0;
};

} // namespace gr::gpudsp::sparse
