// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/archive_sink.h>

#include "core/compute/parallel.h"
#include "core/samples/require.h"
#include "formats/psrfits/fold_overview.h"
#include "runtime/signatures.h"
#include "runtime/sink_block.h"
#include "runtime/subintegration_tag.h"
#include "runtime/tags.h"

namespace gr::gpudsp {
namespace {

class archive_sink_impl : public archive_sink, public runtime::sink_block
{
public:
    archive_sink_impl(const stream_format& format, std::string path, bool overwrite)
        : gr::block("archive_sink", one_port(format), no_ports()),
          sink_block(format),
          d_path(std::move(path)),
          d_overwrite(overwrite)
    {
        require(format == stream_format("rf32", format.channels),
                "format is {}, but an archive sink takes a folder's profiles; give it the "
                "folder's output_format()",
                format.to_string());
        formats::require_creatable(d_path, overwrite);
        d_folded.bins = format.channels;
        message_port_register_out(d_port);
    }

    ~archive_sink_impl() override { close_if_live(); }

    std::int64_t subintegrations() const override { return d_subintegrations; }

    std::vector<float> profile() const override
    {
        const auto held = lock();
        return d_overview.profile();
    }

    picture phase_frequency() const override
    {
        const auto held = lock();
        return d_overview.by_frequency();
    }

    picture phase_time() const override
    {
        const auto held = lock();
        return d_overview.by_time();
    }

private:
    void open(const stream_description& description) override
    {
        formats::require_archive_band(description);
        d_tagged = description;
    }

    //! Each sub-integration has its own time, so a gap needs no filling.
    void resume(const stream_description& description) override
    {
        if (description.frequencies != d_tagged.frequencies ||
            description.product != d_tagged.product || description.rm != d_tagged.rm) {
            change_header(description);
        }
    }

    void write(std::size_t items) override
    {
        const std::uint64_t end = input().position() + items;
        for (const gr::tag_t& tag : input().tags(input().position(), items)) {
            if (tag.key == runtime::keys().subintegration) {
                collect(tag.offset - input().position());
                begin(runtime::read_subintegration(tag.value));
            }
        }
        collect(end - input().position());
    }

    void begin(const kernel::subintegration& facts)
    {
        if (!d_writer) {
            d_description = d_tagged;
            // A lone frequency arrives spread over the format's channels, which here are bins.
            if (facts.channels == 1) {
                d_description.frequencies = { d_tagged.center_frequency() };
            }
        }
        const int products = d_writer ? d_folded.facts.products : facts.products;
        if (facts.products != products || (products != 1 && products != 2 && products != 4) ||
            static_cast<std::size_t>(facts.channels) != d_description.frequencies.size()) {
            fail("{} cannot hold {} products of {} channels; give it 1, 2 or 4, from one folder",
                 d_path,
                 facts.products,
                 facts.channels);
        }
        const auto phases = facts.phases ? facts.phases : d_folded.facts.phases;
        d_folded.facts = facts;
        d_folded.facts.phases = phases;
        d_missing = phases ? d_folded.profiles() : 0;
        if (const std::size_t bytes = d_missing * profile_bytes(); bytes > d_values.bytes()) {
            d_values = queue().allocate(bytes, "a sub-integration");
        }
        d_folded.values = d_values.data<float>();
    }

    std::size_t profile_bytes() const { return d_folded.bins * sizeof(float); }

    void collect(std::size_t items)
    {
        if (items == 0) {
            return;
        }
        if (items > d_missing) {
            fail("the items going into {} are no whole sub-integrations; connect the sink straight "
                 "to a folder",
                 d_path);
        }
        input().read_into(d_values.data() + (d_folded.profiles() - d_missing) * profile_bytes(),
                          items);
        d_missing -= items;
        if (d_missing == 0 && !d_folded.is_empty()) {
            append();
        }
    }

    void append()
    {
        if (!d_writer) {
            d_writer.emplace(d_path, d_overwrite, d_description, d_folded);
        }
        compute::parallel_for(2, [&](std::size_t task) {
            if (task == 0) {
                d_writer->append(d_folded, compute::parallel_for);
            } else {
                d_overview.add(d_folded, d_description);
            }
        });
        ++d_subintegrations;
        constexpr double seconds_between_messages = 0.1;
        if (d_overview.seconds() >= d_next_message) {
            d_next_message = d_overview.seconds() + seconds_between_messages;
            const std::vector<float> scores = d_overview.profile();
            message_port_pub(
                d_port, pmt::cons(pmt::make_dict(), pmt::init_f32vector(scores.size(), scores)));
        }
    }

    void complete() override
    {
        if (!d_writer) {
            fail("{} was not written, because every spectrum was lost, flagged or too near an end "
                 "to be dedispersed; give a longer input, or more channels",
                 d_path);
        }
        d_writer->complete();
    }

    std::int64_t reopen() override
    {
        if (d_writer) {
            d_writer->reopen();
        }
        return 0;
    }

    const pmt::pmt_t d_port = pmt::intern("profile");
    std::string d_path;
    bool d_overwrite;
    stream_description d_tagged;
    stream_description d_description; //!< the same, with the profiles' own channels
    formats::folded_profiles d_folded;
    compute::buffer d_values;
    std::size_t d_missing = 0; //!< of its profiles
    std::optional<formats::fold_writer> d_writer;
    formats::fold_overview d_overview;
    double d_next_message = 0;
    std::atomic<std::int64_t> d_subintegrations{ 0 };
};

} // namespace

archive_sink::sptr
archive_sink::make(const stream_format& format, const std::string& path, bool overwrite)
{
    return gnuradio::make_block_sptr<archive_sink_impl>(format, path, overwrite);
}

} // namespace gr::gpudsp
