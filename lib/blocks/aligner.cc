// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/aligner.h>

#include "blocks/stage_block.h"
#include "spectra/align.h"
#include "stream/trial_end_tags.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

class aligner_impl : public aligner, public stage_block<spectra::align_stage>
{
public:
    aligner_impl(const spectra::align_settings& asked, const std::string& device)
        : gr::block("aligner", one_port(asked.input), one_port(asked.output_format())),
          stage_block(asked.input, asked.output_format(), device),
          d_settings(asked)
    {
    }

    stream_format output_format() const override { return output_layout(); }

    stream_description prepare(const stream_description& input) const override
    {
        return spectra::align_plan(d_settings, input).output;
    }

private:
    stream_description begin_segment(const stream_description& description) override
    {
        d_job.emplace(d_settings, description);
        begin_stage(*d_job);
        return d_job->output;
    }

    void end_segment() override
    {
        stage_block::end_segment();
        // Before a gap all trials keep every row, so that what follows lies alike in each.
        if (!input().drained()) {
            return;
        }
        const std::vector<std::int64_t> lengths = stage()->end_trials();
        const std::int64_t longest = *std::max_element(lengths.begin(), lengths.end());
        for (std::size_t trial = 0; trial < lengths.size(); ++trial) {
            const std::uint64_t end = first_output() + lengths[trial];
            if (end == 0) {
                fail("the stream ended after {} spectra, but DM {} delays the lowest channel by "
                     "{}, so aligning leaves nothing; give it a longer input or a lower DM",
                     input().position() * input_layout().instants(),
                     d_job->output.dms[trial],
                     d_job->sweeps[trial]);
            }
            if (lengths[trial] < longest) {
                output().add_tag(stream::trial_end::tag(end, static_cast<int>(trial)));
            }
        }
    }

    spectra::align_settings d_settings;
    std::optional<spectra::align_plan> d_job;
};

} // namespace

aligner::sptr aligner::make(const stream_format& format,
                            const std::vector<double>& dms,
                            bool sum_channels,
                            const std::string& device)
{
    return gnuradio::make_block_sptr<aligner_impl>(
        spectra::align_settings{ format, dms, sum_channels }, device);
}

} // namespace gr::gpudsp
