// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/filterbank_sink.h>

#include "core/compute/parallel.h"
#include "core/samples/require.h"
#include "formats/filterbank/notes.h"
#include "formats/filterbank/writer.h"
#include "runtime/mark_tags.h"
#include "runtime/signatures.h"
#include "runtime/sink_block.h"
#include "runtime/tags.h"

#include <algorithm>
#include <set>
#include <utility>

namespace gr::gpudsp {
namespace {

class filterbank_sink_impl : public filterbank_sink, public runtime::sink_block
{
public:
    filterbank_sink_impl(const stream_format& format, formats::filterbank_options options)
        : gr::block("filterbank_sink", one_port(format), no_ports()),
          sink_block(format),
          d_options(std::move(options))
    {
    }

    ~filterbank_sink_impl() override { close_if_live(); }

    void prepare(const stream_description& input) const override
    {
        formats::filterbank_writer::check(d_options, layout(), input);
    }

    void set_paths(const std::vector<std::string>& paths) override
    {
        require_one_for_each_trial(paths.size(), "paths");
        require(std::set(paths.begin(), paths.end()).size() == paths.size(),
                "two trials have the same path; give each its own");
        const auto held = lock_before_writing();
        d_options.paths = paths;
    }

    void set_settings(const std::string& json) override
    {
        const auto held = lock_before_writing();
        d_options.settings = formats::notes::on_one_line(json);
    }

    void await_summaries() override
    {
        const auto held = lock_before_writing();
        d_awaits_summaries = true;
    }

    void summarise(const std::vector<std::string>& summaries) override
    {
        require_one_for_each_trial(summaries.size(), "summaries");
        std::vector<std::string> lines(summaries.size());
        std::transform(
            summaries.begin(), summaries.end(), lines.begin(), formats::notes::on_one_line);
        const auto held = lock();
        if (!std::exchange(d_ready_for_summaries, false)) {
            fail("{} is not waiting for summaries; call await_summaries(), and run the flowgraph "
                 "to its end",
                 name());
        }
        d_writer->complete(lines);
    }

    std::int64_t spectra() const override { return items_written(); }

    std::vector<std::string> paths() const override
    {
        const auto held = lock();
        std::vector<std::string> all = d_earlier_paths;
        for (const std::string& path : d_writer ? d_writer->paths() : std::vector<std::string>()) {
            all.push_back(path);
        }
        return all;
    }

private:
    void require_one_for_each_trial(std::size_t count, const char* what) const
    {
        require(count == static_cast<std::size_t>(layout().trials),
                "there are {} {} for {} trials; give one for each",
                count,
                what,
                layout().trials);
    }

    std::unique_lock<std::mutex> lock_before_writing()
    {
        auto held = lock();
        if (d_writer) {
            fail("{} has begun its files; set it up before the flowgraph starts", name());
        }
        return held;
    }

    //! After a retune, the stream goes on in files of a new name.
    void change_header(const stream_description& description) override
    {
        if (!d_options.paths.empty() || d_awaits_summaries) {
            sink_block::change_header(description);
        }
        d_writer->complete();
        const std::vector<std::string> named = d_writer->paths();
        d_earlier_paths.insert(d_earlier_paths.end(), named.begin(), named.end());
        formats::filterbank_options next = d_options;
        do {
            next.prefix = fmt::format("{}_{}", d_options.prefix, ++d_sets);
        } while (!next.overwrite &&
                 formats::filterbank_writer::is_taken(next, layout(), description));
        d_logger->info("the frequency or rate has changed, so the next files start with {}",
                       next.prefix);
        begin_files(next, description);
    }

    void open(const stream_description& description) override
    {
        begin_files(d_options, description);
    }

    void begin_files(const formats::filterbank_options& options,
                     const stream_description& description)
    {
        d_first_spectrum = items_written();
        d_writer = std::make_unique<formats::filterbank_writer>(
            options, layout(), description, compute::parallel_for);
        if (d_writer->filled_channels() > 0) {
            d_logger->info("the band has gaps, which are filled with {} dead channels",
                           d_writer->filled_channels());
        }
        if (!d_writer->spectra_fill_bytes()) {
            d_logger->warn("a spectrum does not fill whole bytes, so other programs may not read "
                           "the files; use more bits or another number of channels");
        }
        if (!description.start_time) {
            d_logger->warn("the stream has no rx_time tag, so tstart is 0");
        }
    }

    void fill_gap(std::int64_t items, const std::optional<timestamp>& resumes) override
    {
        note_trial_ends(input().tags(input().position(), 1));
        d_writer->note_gap(items, resumes);
    }

    //! The spectrum that starts a tag's item.
    std::int64_t spectrum_of(const gr::tag_t& tag)
    {
        return items_written() - d_first_spectrum +
               static_cast<std::int64_t>(tag.offset - input().position()) * layout().instants();
    }

    void note_trial_ends(const std::vector<gr::tag_t>& tags)
    {
        for (const gr::tag_t& tag : tags) {
            if (tag.key == runtime::keys().trial_end) {
                d_writer->end_trial(runtime::read_trial_end(tag, layout().trials),
                                    spectrum_of(tag));
            }
        }
    }

    void write(std::size_t items) override
    {
        std::vector<gr::tag_t> tags = input().tags(input().position(), items);
        note_trial_ends(tags);
        // A spectrum's scales come before its clipped values, however the tags were sorted.
        std::stable_sort(tags.begin(), tags.end(), [](const gr::tag_t& a, const gr::tag_t& b) {
            return std::pair(a.offset, a.key == runtime::keys().clipped) <
                   std::pair(b.offset, b.key == runtime::keys().clipped);
        });
        for (const gr::tag_t& tag : tags) {
            if (tag.key == runtime::keys().scales) {
                const auto instant = static_cast<std::int64_t>(
                    pmt::to_uint64(runtime::entry_in(tag.value, "instant", pmt::from_uint64(0))));
                d_writer->note_scales(spectrum_of(tag) + instant, runtime::read_scales(tag.value));
            } else if (tag.key == runtime::keys().clipped) {
                d_writer->note_clipped(spectrum_of(tag), runtime::read_clipped(tag.value));
            }
        }
        d_writer->write(input().read(items), items);
    }

    void complete() override
    {
        d_ready_for_summaries = d_awaits_summaries;
        if (!d_awaits_summaries) {
            d_writer->complete();
        }
    }

    bool can_reopen() const override { return !d_awaits_summaries; }
    std::int64_t reopen() override { return d_writer->reopen(); }

    formats::filterbank_options d_options;
    int d_sets = 1; //!< of files
    std::vector<std::string> d_earlier_paths;
    std::int64_t d_first_spectrum = 0; //!< of the open files
    std::unique_ptr<formats::filterbank_writer> d_writer;
    bool d_awaits_summaries = false;
    bool d_ready_for_summaries = false;
};

} // namespace

filterbank_sink::sptr filterbank_sink::make(const stream_format& format,
                                            const std::string& prefix,
                                            int part,
                                            bool overwrite,
                                            bool write_refdm,
                                            bool side_files,
                                            const std::string& file_format)
{
    const std::string type = format.sample_type();
    require(
        (type.rfind("ru", 0) == 0 || type == "rf32") &&
            format ==
                stream_format(type, format.channels, format.polarisations, format.trials, false),
        "a filterbank holds ru1 to ru16, or rf32, as [DM][product][channel], not {}; feed the sink "
        "from a dedisperser or a requantiser",
        format.to_string());
    require(!prefix.empty(), "the prefix is empty; give the path that the files' names start with");
    require(part >= -1, "part is {}; it must be 0 or more, or -1 to take it from the tags", part);
    formats::require_writable_folder(prefix);
    formats::filterbank_options options{ prefix, part, overwrite, write_refdm, side_files };
    options.as_psrfits = formats::names_psrfits(file_format);
    return gnuradio::make_block_sptr<filterbank_sink_impl>(format, std::move(options));
}

} // namespace gr::gpudsp
