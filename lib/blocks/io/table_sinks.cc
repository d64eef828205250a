// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/offsets_sink.h>
#include <gnuradio/gpudsp/tones_sink.h>

#include "blocks/io/offsets_raster.h"
#include "core/samples/require.h"
#include "formats/csv/writer.h"
#include "formats/files/output_files.h"
#include "formats/gdal/writer.h"
#include "runtime/signatures.h"
#include "runtime/sink_block.h"
#include "runtime/tags.h"

#include <algorithm>
#include <cmath>

namespace gr::gpudsp {
namespace {

//! Reads the next items of a port, and returns their lines.
using line_maker = std::function<std::string(runtime::input_port&, std::size_t items)>;

//! Writes lines of text under a heading.
class table_sink : public offsets_sink, public tones_sink, public runtime::sink_block
{
public:
    table_sink(const char* name,
               const stream_format& format,
               std::string path,
               bool overwrite,
               const char* heading,
               line_maker lines_of)
        : gr::block(name, one_port(format), no_ports()),
          sink_block(format),
          d_path(std::move(path)),
          d_overwrite(overwrite),
          d_heading(heading),
          d_lines_of(std::move(lines_of))
    {
        formats::require_creatable(d_path, overwrite);
    }

    ~table_sink() override { close_if_live(); }

    std::string path() const override { return d_path; }
    std::int64_t windows() const override { return d_lines; }
    std::int64_t tones() const override { return d_lines; }

private:
    //! A table cannot show what a restart dropped. All that a radio gave was drained into it.
    void require_every_item() const
    {
        if (run().can_be_resumed()) {
            refuse_restart(d_path);
        }
    }

    void open(const stream_description& /*description*/) override
    {
        require_every_item();
        d_file = std::make_unique<formats::output_files>(std::vector{ d_path }, d_overwrite);
        d_file->append(0, d_heading);
    }

    void write(std::size_t items) override
    {
        const std::string text = d_lines_of(input(), items);
        d_file->append(0, text);
        d_lines += std::count(text.begin(), text.end(), '\n');
    }

    void resume(const stream_description& /*description*/) override { require_every_item(); }
    void complete() override { d_file->complete(formats::run_in_turn); }

    std::int64_t reopen() override
    {
        d_file->reopen();
        return 0;
    }

    std::string d_path;
    bool d_overwrite;
    std::string d_heading;
    line_maker d_lines_of;
    std::unique_ptr<formats::output_files> d_file;
    std::atomic<std::int64_t> d_lines{ 0 };
};

pmt::pmt_t next_frame_facts(const runtime::input_port& in, const std::string& path)
{
    for (const gr::tag_t& tag : in.tags(in.position(), 1)) {
        if (tag.key == runtime::keys().frame) {
            return tag.value;
        }
    }
    fail("item {} going into {} has no gpudsp_frame tag; connect the sink to a tone finder's "
         "first output",
         in.position(),
         path);
}

} // namespace

offsets_sink::sptr offsets_sink::make(const std::string& path, bool overwrite)
{
    if (formats::is_geotiff_name(path)) {
        return make_offsets_raster(path, overwrite);
    }
    const auto lines_of = [](runtime::input_port& in, std::size_t items) {
        return formats::offsets_lines(static_cast<const float*>(in.read(items)), items);
    };
    const stream_format format("rf32", formats::offsets_columns);
    return gnuradio::make_block_sptr<table_sink>(
        "offsets_sink", format, path, overwrite, formats::offsets_heading, lines_of);
}

tones_sink::sptr tones_sink::make(int max_tones, const std::string& path, bool overwrite)
{
    require(max_tones >= 1, "max_tones is {}; give the tone finder's", max_tones);
    const auto lines_of = [max_tones, path](runtime::input_port& in, std::size_t items) {
        std::string text;
        for (std::size_t item = 0; item < items; ++item) {
            const pmt::pmt_t facts = next_frame_facts(in, path);
            const auto fact = [&](const char* key) { return runtime::entry_in(facts, key); };
            const long frame = pmt::to_long(fact("frame"));
            const std::string method = pmt::symbol_to_string(fact("method"));
            const std::vector<double> drifts = pmt::f64vector_elements(fact("drift"));
            const long in_all = pmt::to_long(fact("tones_in_all"));
            const auto* rows = static_cast<const kernel::tone*>(in.read(1));
            for (int i = 0; i < max_tones && !std::isnan(rows[i].frequency); ++i) {
                text += formats::tones_line(frame, rows[i], method, drifts.at(i), in_all);
            }
        }
        return text;
    };
    const stream_format format = formats::tones_format(max_tones);
    return gnuradio::make_block_sptr<table_sink>(
        "tones_sink", format, path, overwrite, formats::tones_heading, lines_of);
}

} // namespace gr::gpudsp
