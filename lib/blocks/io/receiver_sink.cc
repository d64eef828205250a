// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/receiver.h>
#include <gnuradio/gpudsp/receiver_sink.h>

#include "core/samples/choice.h"
#include "formats/audio_folder/recorder.h"
#include "formats/common/utc.h"
#include "runtime/signatures.h"
#include "runtime/sink_block.h"
#include "runtime/tags.h"

#include <algorithm>

namespace gr::gpudsp {
namespace {

using formats::audio_folder::recorder;
using formats::audio_folder::splitting;

// Each receiver's column is read from so many rows in turn, which then stay in the cache.
constexpr std::size_t rows_at_a_time = 128;

using runtime::entry_in;

class receiver_sink_impl : public receiver_sink, public runtime::sink_block
{
public:
    receiver_sink_impl(const stream_format& format,
                       const recorder::settings& asked,
                       std::optional<timestamp> start_time,
                       bool keeps_activity)
        : gr::block("receiver_sink", one_port(format), no_ports()),
          sink_block(format),
          d_recorder(asked),
          d_split(asked.split),
          d_start_time(start_time)
    {
        d_recorder.on_transmission =
            [this, keeps_activity](int index, std::int64_t row, std::int64_t rows, double snr) {
                ++d_transmissions;
                if (keeps_activity) {
                    constexpr double rate = recorder::row_rate;
                    d_activity.push_back({ index,
                                           static_cast<double>(row) / rate,
                                           static_cast<double>(rows) / rate,
                                           snr });
                }
            };
    }

    ~receiver_sink_impl() override { close_if_live(); }

    std::int64_t files() const override
    {
        const auto held = lock();
        return d_recorder.files();
    }

    std::int64_t transmissions() const override { return d_transmissions; }

    std::vector<transmission> activity() const override
    {
        const auto held = lock();
        return d_activity;
    }

private:
    void open(const stream_description& description) override
    {
        const std::vector<gr::tag_t> tags = input().tags(input().position(), 1);
        if (std::none_of(tags.begin(), tags.end(), [](const auto& tag) {
                return tag.key == runtime::keys().receivers;
            })) {
            fail("the stream into {} does not say which receivers it holds; connect the sink to a "
                 "receiver bank's second output before the flowgraph starts",
                 name());
        }
        if (d_start_time && description.start_time) {
            d_clock_error = d_start_time->seconds_since(*description.start_time);
        }
        const std::optional<timestamp> time = d_start_time ? d_start_time : description.start_time;
        if (!time && d_split == splitting::time) {
            d_logger->warn(
                "the stream has no time, so its files are dated from 1970 and may not start "
                "on UTC boundaries; give start_time (--start-time)");
        }
        d_recorder.begin(time, description.sample_rate);
    }

    void fill_gap(std::int64_t items, const std::optional<timestamp>& resumes) override
    {
        d_recorder.skip_to(items_written() + items,
                           resumes ? std::optional(resumes->plus(d_clock_error)) : std::nullopt);
    }

    void write(std::size_t items) override
    {
        const std::uint64_t first = input().position();
        const std::vector<gr::tag_t> tags = input().tags(first, items);
        auto tag = tags.begin();
        for (std::size_t done = 0; done < items; done += rows_at_a_time) {
            const std::size_t count = std::min(rows_at_a_time, items - done);
            d_recorder.offer(static_cast<const float*>(input().read(count)),
                             layout().values(),
                             items_written() + static_cast<std::int64_t>(done),
                             static_cast<std::int64_t>(count));
            for (; tag != tags.end() && tag->offset < first + done + count; ++tag) {
                obey(*tag, items_written() + static_cast<std::int64_t>(tag->offset - first));
            }
            d_recorder.take_offer();
        }
    }

    void obey(const gr::tag_t& tag, std::int64_t row)
    {
        if (tag.key == runtime::keys().squelch) {
            const auto index = static_cast<int>(pmt::to_long(entry_in(tag.value, "chan")));
            if (pmt::to_bool(entry_in(tag.value, "open"))) {
                d_recorder.open_squelch(index, row);
            } else {
                d_recorder.close_squelch(
                    index, row + 1, pmt::to_double(entry_in(tag.value, "snr")));
            }
        }
        for (std::size_t i = 0; tag.key == runtime::keys().receivers && i < pmt::length(tag.value);
             ++i) {
            follow_receiver(pmt::vector_ref(tag.value, i), row);
        }
    }

    void follow_receiver(const pmt::pmt_t& change, std::int64_t row)
    {
        const auto index = static_cast<int>(pmt::to_long(entry_in(change, "chan")));
        if (pmt::is_null(entry_in(change, "mode"))) {
            d_recorder.remove(index, row);
            return;
        }
        const receiver tuned{ pmt::to_double(entry_in(change, "freq")),
                              pmt::symbol_to_string(entry_in(change, "mode")),
                              pmt::symbol_to_string(entry_in(change, "name")) };
        const long column = pmt::to_long(entry_in(change, "column"));
        require(column >= 0 && column <= layout().channels - tuned.columns(),
                "channel {} lies outside the rows; give the sink the bank's output_format(1)",
                index);
        d_recorder.tune(index,
                        row,
                        { tuned.name,
                          tuned.frequency,
                          static_cast<int>(column),
                          tuned.columns(),
                          tuned.tracks() });
    }

    void complete() override { d_recorder.complete(); }

    std::int64_t reopen() override
    {
        d_recorder.reopen();
        return 0;
    }

    recorder d_recorder;
    splitting d_split;
    std::optional<timestamp> d_start_time;
    double d_clock_error = 0; //!< the stated time less the tags'
    std::atomic<std::int64_t> d_transmissions{ 0 };
    std::vector<transmission> d_activity;
};

} // namespace

receiver_sink::sptr receiver_sink::make(const stream_format& format,
                                        const std::string& folder,
                                        const std::string& split,
                                        double period,
                                        const std::string& start_time,
                                        bool overwrite,
                                        bool keeps_activity)
{
    require(format == stream_format("rf32", format.channels),
            "format is {}; give the receiver bank's output_format(1)",
            format.to_string());
    return gnuradio::make_block_sptr<receiver_sink_impl>(
        format,
        recorder::settings{ folder,
                            choice<splitting>("split", split, { "none", "transmissions", "time" }),
                            period,
                            overwrite },
        start_time.empty() ? std::nullopt
                           : std::optional(formats::stated_time("start_time", start_time)),
        keeps_activity);
}

} // namespace gr::gpudsp
