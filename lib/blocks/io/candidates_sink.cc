// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/candidates_sink.h>

#include "core/samples/require.h"
#include "formats/candidates/cutout.h"
#include "formats/candidates/page.h"
#include "formats/candidates/tables.h"
#include "formats/files/output_files.h"
#include "formats/files/output_folder.h"
#include "runtime/signatures.h"
#include "runtime/sink_block.h"
#include "runtime/tags.h"

#include <cmath>
#include <filesystem>

namespace gr::gpudsp {
namespace {

namespace listed = formats::candidates;

kernel::cutout tagged_cutout(const pmt::pmt_t& facts)
{
    constexpr std::size_t side = kernel::cutout::size;
    const auto picture = [&](const char* key, std::size_t rows) {
        std::vector<float> values = pmt::f32vector_elements(runtime::entry_in(facts, key));
        if (values.size() != rows * side) {
            fail("a candidate's {} is not {} by {}", key, rows, side);
        }
        for (float& value : values) {
            value = std::isfinite(value) ? value : 0;
        }
        return values;
    };
    return { picture("waterfall", side),
             picture("profile", 1),
             picture("dm_time", side),
             picture("bowtie", side),
             pmt::to_double(runtime::entry_in(facts, "bowtie_span")),
             pmt::to_double(runtime::entry_in(facts, "bin_width")) };
}

class candidates_sink_impl : public candidates_sink, public runtime::sink_block
{
public:
    candidates_sink_impl(const stream_format& format,
                         const std::string& prefix,
                         bool cutouts,
                         bool overwrite)
        : gr::block("candidates_sink", one_port(format), no_ports()),
          sink_block(format),
          d_paths{ prefix + ".csv", prefix + ".cand", prefix + ".html" },
          d_overwrite(overwrite)
    {
        require(std::filesystem::path(prefix).has_filename(),
                "the prefix '{}' names no file; give the files' path up to .csv",
                prefix);
        for (const std::string& path : d_paths) {
            formats::require_creatable(path, overwrite);
        }
        if (cutouts) {
            d_folder.emplace(
                prefix + "_cutouts", listed::cutout_start, listed::cutout_ending, overwrite);
        }
    }

    ~candidates_sink_impl() override { close_if_live(); }

    void await_summary(const search_summary& summary, const stream_description& spectra) override
    {
        const auto held = lock();
        d_summary = summary;
        d_spectra = spectra;
        d_awaits_summary = true;
    }

    void summarise(const search_summary& summary) override
    {
        const auto held = lock();
        if (!d_has_ended || !d_awaits_summary || run().failed()) {
            fail("{} takes its summary once, after await_summary() and a whole run", name());
        }
        d_summary = summary;
        d_awaits_summary = false;
        draw();
        complete();
    }

    std::vector<std::string> paths() const override
    {
        std::vector<std::string> all = d_paths;
        if (d_folder) {
            all.push_back(d_folder->path());
        }
        return all;
    }

    std::int64_t candidates() const override { return d_candidates; }
    std::int64_t cutouts() const override { return d_cutouts; }

private:
    enum file : std::uint8_t { csv, cand, html };

    bool opens_at_start() const override { return true; }

    void open(const stream_description& /*description*/) override
    {
        d_files = std::make_unique<formats::output_files>(d_paths, d_overwrite);
        d_files->append(csv, listed::csv_heading);
        draw();
        if (d_folder) {
            d_folder->open();
        }
    }

    void resume(const stream_description& description) override
    {
        if (run().can_be_resumed()) {
            refuse_restart(d_paths[csv]);
        }
        if (!description.frequencies.empty()) {
            // A filterbank's own is the name of what it was made from.
            const std::string origin = d_awaits_summary ? d_spectra.origin : description.origin;
            d_spectra = description;
            d_spectra.origin = origin;
        }
    }

    void write(std::size_t items) override
    {
        const std::uint64_t first = input().position();
        std::vector<pmt::pmt_t> pictures(items);
        for (const gr::tag_t& tag : input().tags(first, items)) {
            if (tag.key == runtime::keys().cutout) {
                pictures[tag.offset - first] = tag.value;
            }
        }
        const auto* found = static_cast<const kernel::candidate*>(input().read(items));
        for (std::size_t item = 0; item < items; ++item) {
            add(found[item], pictures[item]);
        }
        draw();
    }

    void add(kernel::candidate found, const pmt::pmt_t& pictures)
    {
        if (!std::isfinite(found.snr + found.time + found.dm) || !(found.width_samples >= 1)) {
            fail("an item going into {} is no candidate; connect the sink to a pulse search",
                 d_paths[csv]);
        }
        const double skipped = std::round(d_summary.start * d_spectra.sample_rate);
        found.time += d_summary.start;
        found.sample += skipped;
        found.first_sample += skipped;
        found.last_sample += skipped;

        const bool is_drawn = pictures && (d_folder || d_page.would_show(found.snr));
        const auto drawn = is_drawn ? std::optional(tagged_cutout(pictures)) : std::nullopt;
        std::string cutout;
        if (d_folder && drawn) {
            cutout = listed::cutout_name(found) + listed::cutout_ending;
            const std::string bytes = listed::cutout_bytes(found, *drawn, d_spectra);
            d_folder->append(cutout, bytes.data(), bytes.size());
            d_folder->finish(cutout);
            ++d_cutouts;
        }
        d_files->append(csv, listed::csv_line(found, cutout));
        d_files->append(cand, listed::heimdall_line(found));
        d_page.add(found, drawn, d_spectra);
        ++d_candidates;
    }

    void draw()
    {
        const std::string text = d_page.html(d_summary, d_spectra);
        d_files->shorten(html, d_files->size(html));
        d_files->append(html, text);
    }

    void complete() override
    {
        d_has_ended = true;
        if (d_awaits_summary) {
            return;
        }
        if (d_folder && d_cutouts < d_candidates) {
            d_logger->warn("{} candidates have no cutout, since they came without pictures; give "
                           "the search a `cutouts` of -1",
                           d_candidates - d_cutouts);
        }
        // First, so that a complete table vouches for it.
        if (d_folder) {
            d_folder->complete();
        }
        d_files->complete(formats::run_in_turn);
    }

    std::int64_t reopen() override
    {
        d_has_ended = false;
        if (!d_awaits_summary) {
            d_files->reopen();
            if (d_folder) {
                d_folder->open();
            }
        }
        return 0;
    }

    std::vector<std::string> d_paths;
    bool d_overwrite;
    std::unique_ptr<formats::output_files> d_files;
    std::optional<formats::output_folder> d_folder;
    listed::page d_page;
    search_summary d_summary;
    stream_description d_spectra;
    bool d_awaits_summary = false;
    bool d_has_ended = false;
    std::atomic<std::int64_t> d_candidates{ 0 };
    std::atomic<std::int64_t> d_cutouts{ 0 };
};

} // namespace

candidates_sink::sptr candidates_sink::make(const std::string& prefix, bool cutouts, bool overwrite)
{
    return gnuradio::make_block_sptr<candidates_sink_impl>(
        kernel::candidate::format(), prefix, cutouts, overwrite);
}

} // namespace gr::gpudsp
