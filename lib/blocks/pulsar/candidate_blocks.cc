// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/pulse_finder.h>
#include <gnuradio/gpudsp/kernel/pulse_search.h>
#include <gnuradio/gpudsp/pulse_finder.h>
#include <gnuradio/gpudsp/pulse_search.h>

#include "core/samples/mebibyte.h"
#include "runtime/mark_tags.h"
#include "runtime/transform_block.h"

#include <cmath>

namespace gr::gpudsp {
namespace {

pmt::pmt_t pictures_of(const kernel::cutout& cut)
{
    return runtime::dictionary({ { "waterfall", cut.waterfall },
                                 { "profile", cut.profile },
                                 { "dm_time", cut.dm_time },
                                 { "bowtie", cut.bowtie },
                                 { "bowtie_span", cut.bowtie_span },
                                 { "bin_width", cut.bin_width } });
}

pmt::pmt_t with_fields(const pmt::pmt_t& facts, const kernel::candidate& one)
{
    return runtime::dictionary({ { "snr", one.snr },
                                 { "time", one.time },
                                 { "dm", one.dm },
                                 { "width", one.width },
                                 { "mjd", one.mjd },
                                 { "sample", std::lround(one.sample) },
                                 { "width_samples", std::lround(one.width_samples) },
                                 { "dm_index", std::lround(one.dm_index) },
                                 { "members", std::lround(one.members) },
                                 { "first_sample", std::lround(one.first_sample) },
                                 { "last_sample", std::lround(one.last_sample) },
                                 { "trial", std::lround(one.trial) },
                                 { "sweep", one.sweep } },
                               facts);
}

template <typename Interface>
class candidate_block_impl : public Interface, public runtime::transform_block
{
public:
    explicit candidate_block_impl(const std::shared_ptr<kernel::candidate_engine>& engine)
        : transform_block(engine,
                          runtime::trait::drops_silently | runtime::trait::spins |
                              runtime::trait::halves_ring),
          d_kernel(*engine)
    {
        message_port_register_out(d_port);
        size_input_rings(32 * mebibyte);
        d_kernel.on_candidate(
            [this](std::uint64_t item, const kernel::candidate& one, const kernel::cutout* cut) {
                pmt::pmt_t pictures = pmt::make_dict();
                if (cut != nullptr) {
                    pictures = pictures_of(*cut);
                    output().add_tag(runtime::tag_at(item, runtime::keys().cutout, pictures));
                }
                message_port_pub(d_port, with_fields(pictures, one));
            });
    }

    stream_description prepare(const stream_description& input) override
    {
        return plan_before_run(input)[0];
    }
    std::vector<double> dms() const override { return d_kernel.dms(); }
    double latency() const override { return d_kernel.latency(); }
    std::uint64_t dropped() const override { return d_kernel.dropped(); }
    double flagged_fraction() const override { return d_kernel.flagged_fraction(); }

private:
    runtime::reading reads() const override { return runtime::reading::coarse; }

    //! No output item stands for an input item.
    bool passes_on(gr::tag_t& tag, int /*port*/) override
    {
        return tag.key == runtime::keys().lost;
    }

    kernel::candidate_engine& d_kernel;
    pmt::pmt_t d_port = pmt::intern("candidates");
};

} // namespace

pulse_finder::sptr pulse_finder::make(const stream_format& format,
                                      double threshold,
                                      double max_width,
                                      const std::string& device)
{
    return runtime::make_transform<candidate_block_impl<pulse_finder>>(
        kernel::pulse_finder::make({ format, threshold, max_width }, { device }));
}

pulse_search::sptr pulse_search::make(const stream_format& format,
                                      double dm_min,
                                      double dm_max,
                                      double threshold,
                                      double max_width,
                                      double max_loss,
                                      double dm_step,
                                      bool clean,
                                      const std::vector<int>& mask,
                                      int cutouts,
                                      std::uint64_t memory_limit,
                                      const std::string& device)
{
    return runtime::make_transform<candidate_block_impl<pulse_search>>(
        kernel::pulse_search::make({ format,
                                     dm_min,
                                     dm_max,
                                     threshold,
                                     max_width,
                                     max_loss,
                                     dm_step,
                                     clean,
                                     mask,
                                     cutouts,
                                     memory_limit },
                                   { device }));
}

} // namespace gr::gpudsp
