// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/radio/sparse/frame_engine.h"

#include "core/samples/require.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace gr::gpudsp::sparse {
namespace {

// Beyond these, the FFT's sums overflow a float or the weaker tones underflow it.
constexpr double least_rms = 1e-32;
constexpr double most_rms = 2e30;

//! Whether the answer itself shows that the frame is finite, and lies well within those.
bool is_moderate(const answer& found)
{
    const auto fits = [](double level) { return level > 1e-50 && level < 1e50; };
    return (fits(found.checked_power) || found.checked_power == 0) &&
           (found.tones.empty() || fits(power(found.tones[0].coefficient)));
}

} // namespace

frame_engine::workplace::workplace(const sparse::settings& asked,
                                   compute::queue& worker,
                                   bool on_host)
    : host(on_host ? compute::make_queue({}) : nullptr),
      reader(on_host ? *host : worker),
      scan(reader, asked.input, asked.size),
      analyser(std::in_place, asked, devices{ worker, reader })
{
    if (asked.mends_seams) {
        seam.emplace(asked, worker);
    }
}

frame_engine::frame_engine(std::string name,
                           const sparse::settings& asked,
                           std::vector<stream_format> outputs,
                           const kernel::placement& where,
                           bool scans)
    : engine_base(std::move(name), { asked.input }, std::move(outputs), where),
      d_asked(asked),
      d_wanted(asked),
      d_scans(scans || asked.method != method::sparse)
{
}

std::size_t frame_engine::items_wanted() const
{
    return d_scans || (d_place && d_place->samples.held() > 0) ? 1 : d_asked.size;
}

void frame_engine::revise(const std::function<void(sparse::settings&)>& edit)
{
    const std::lock_guard lock(d_wanted_mutex);
    sparse::settings edited = d_wanted;
    edit(edited);
    check_plan(edited);
    d_wanted = edited;
}

analyser& frame_engine::revised_analyser()
{
    const auto changeable = [](sparse::settings& all) {
        return std::tie(all.k, all.threshold_db, all.max_unexplained);
    };
    std::unique_lock lock(d_wanted_mutex);
    if (changeable(d_asked) != changeable(d_wanted) || !d_place->analyser) {
        changeable(d_asked) = changeable(d_wanted);
        lock.unlock();
        return d_place->analyser.emplace(d_asked, devices{ queue(), d_place->reader });
    }
    return *d_place->analyser;
}

void frame_engine::choose_workplace()
{
    // Auto may need the whole frame, and uploading it is quicker than keeping a copy on the host.
    const bool on_host = input().needs_upload() && d_asked.method == method::sparse;
    if (!d_place || on_host != (d_place->host != nullptr)) {
        d_place.reset();
        d_place = std::make_unique<workplace>(d_asked, queue(), on_host);
    }
}

void frame_engine::forget_last_frame()
{
    if (d_place->seam) {
        d_place->seam->forget();
    }
}

core::history& frame_engine::held()
{
    if (d_place->samples.capacity() == 0) {
        d_place->samples = { d_place->reader,
                             d_asked.input.item_size(),
                             d_asked.size,
                             core::history::layout::whole,
                             "a frame" };
    }
    return d_place->samples;
}

void frame_engine::reserve()
{
    choose_workplace();
    (d_scans ? held() : d_place->samples).restart();
}

kernel::engine::descriptions frame_engine::plan_for(const stream_description& input)
{
    stream_description frames = input;
    frames.sample_rate /= static_cast<double>(d_asked.size);
    frames.frequencies.clear();
    frames.channel_width = 0;
    return { frames, frames };
}

kernel::engine::descriptions frame_engine::open(const stream_description& input)
{
    descriptions outputs = plan_for(input);
    choose_workplace();
    d_place->samples.restart();
    forget_last_frame();
    d_segment = input;
    if (first_input() == 0) {
        d_frames = d_spoilt_frames = d_extreme_frames = 0;
    }
    d_first_frame = d_frames;
    d_resumed = {};
    d_is_redescribed = false;
    return outputs;
}

std::uint64_t frame_engine::output_item(int /*port*/, std::uint64_t item) const
{
    const auto [items, frames] = d_resumed;
    return frames + (item - std::min(item, items)) / d_asked.size;
}

//! They are a gap, since zeros in their place would split each tone into many.
void frame_engine::skip_lost(std::size_t items)
{
    drop_part_frame("lost samples came");
    forget_last_frame();
    input().skip(items);
    d_resumed = { items_read(), d_frames - d_first_frame };
    d_is_redescribed = true;
}

std::size_t frame_engine::feed(std::size_t most)
{
    d_is_idle = false;
    if (can_emit()) {
        return 0;
    }
    if (const std::vector<samples::lost_stretch> lost = lost_among(most); !lost.empty()) {
        if (lost[0].begin == 0) {
            skip_lost(lost[0].end);
            return lost[0].end;
        }
        most = lost[0].begin;
    }
    const auto size = static_cast<std::size_t>(d_asked.size);
    if (most >= size && items_wanted() == size && output_space() == 0) {
        return 0; // it waits where it lies
    }
    const bool on_host = d_place->reads_on_host();
    // The dense method gives the frame to an FFT, which wants it aligned.
    if (most >= size && d_place->samples.held() == 0 && output_space() > 0 &&
        (on_host || !input().needs_upload()) &&
        (d_asked.method == method::sparse || input().is_aligned(64))) {
        analyse_in_place(on_host ? input().read_in_place(size) : input().read(size));
        return size;
    }
    if (!on_host) {
        return held().read_from(input(), most);
    }
    const std::size_t filled = held().held();
    const std::size_t count = std::min(most, held().room());
    if (count > 0 && d_scans) {
        held().append(count);
        d_place->scan.fill(held().at(held().begin()), filled, input().read_in_place(count), count);
    } else if (count > 0) {
        d_place->reader.copy(
            held().append(count), input().read_in_place(count), count * d_asked.input.item_size());
    }
    return count;
}

//! If not, the frame needs its scan after all.
bool frame_engine::answers_unscanned(const void* frame)
{
    if (d_scans) {
        return false;
    }
    const answer found = revised_analyser().run(frame, std::nullopt, ports());
    const bool stands = is_moderate(found);
    if (stands) {
        publish(found, 0);
    }
    return stands;
}

void frame_engine::analyse_in_place(const void* frame)
{
    if (answers_unscanned(frame)) {
        return;
    }
    const scan_totals whole = d_place->scan.read_only(frame);
    if (whole.not_finite == 0) {
        analyse(frame, whole);
        return;
    }
    void* copy = held().append(d_asked.size);
    d_place->reader.copy(copy, frame, d_asked.size * d_asked.input.item_size());
    analyse(copy, d_place->scan.run(copy));
    held().restart();
}

void frame_engine::emit()
{
    d_is_idle = false;
    void* frame = held().at(held().begin());
    if (!answers_unscanned(frame)) {
        const bool is_scanned = d_place->reads_on_host() && d_scans;
        analyse(frame, is_scanned ? d_place->scan.totals() : d_place->scan.run(frame));
    }
    held().restart();
}

void frame_engine::analyse(const void* frame, const scan_totals& whole)
{
    if (whole.not_finite > 0 && d_spoilt_frames++ == 0) {
        warn(fmt::format("frame {} has {} NaN or infinite samples, which count as zero; check the "
                         "source and the sample type",
                         d_frames,
                         whole.not_finite));
    }
    const double rms = std::sqrt(whole.power);
    if (rms == 0 || (rms >= least_rms && rms <= most_rms)) {
        analyser& finder = revised_analyser();
        answer found = finder.run(frame, whole.power, ports());
        if (d_place->seam) {
            d_place->seam->mend(frame, found, finder);
        }
        publish(found, whole.not_finite);
        return;
    }
    forget_last_frame();
    if (d_extreme_frames++ == 0) {
        warn(fmt::format("frame {} has an rms of {:.3g}, and no tones are sought outside {:g} to "
                         "{:g}; check the sample type, or scale the stream",
                         d_frames,
                         rms,
                         least_rms,
                         most_rms));
    }
    publish({ {}, d_asked.method == method::sparse ? method::sparse : method::dense, 1 },
            whole.not_finite);
}

void frame_engine::publish(const answer& found, double not_finite)
{
    kernel::frame_result result{
        d_frames++,        input().position() - d_asked.size,    {}, name_of(found.method),
        found.unexplained, static_cast<std::int64_t>(not_finite)
    };
    if (d_segment.start_time && d_segment.sample_rate > 0) {
        result.time = d_segment.start_time->advanced(
            static_cast<std::int64_t>(result.sample - first_input()), d_segment.sample_rate);
    }
    const auto item = static_cast<std::uint64_t>(result.frame);
    if (std::exchange(d_is_redescribed, false)) {
        stream_description later = d_segment;
        later.start_time = result.time;
        for (int port = 0; port < output_count(); ++port) {
            put_mark({ port, item, plan_for(later)[port] });
        }
    }
    present(found, result);
    d_is_idle = found.is_written;
    put_mark({ 0, item, std::move(result) });
}

void frame_engine::put(int port, const void* item)
{
    if (port < output_count()) {
        // A copy from memory that is not pinned has read it by the time it returns.
        queue().copy(output(port).write_pointer(), item, output_formats()[port].item_size());
        output(port).wrote(1);
    }
}

void frame_engine::drop_part_frame(const char* cause)
{
    if (d_place && d_place->samples.held() > 0 && !can_emit()) {
        warn(fmt::format("{} {} samples into a frame of {}, so that short frame was left out; a "
                         "smaller size would lose less",
                         cause,
                         held().held(),
                         d_asked.size));
        held().restart();
    }
}

void frame_engine::close(kernel::ending kind)
{
    drop_part_frame(kind == kernel::ending::stream ? "the stream ended" : "a retune or a gap came");
}

void frame_engine::report()
{
    drop_part_frame("the flowgraph stopped");
    if (const std::int64_t spoilt = std::exchange(d_spoilt_frames, 0); spoilt > 1) {
        warn(fmt::format("{} frames in all had NaN or infinite samples", spoilt));
    }
}

} // namespace gr::gpudsp::sparse
