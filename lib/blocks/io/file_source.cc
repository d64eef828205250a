// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/io/file_source.h"

#include "blocks/io/annotation_tags.h"
#include "core/compute/parallel.h"
#include "core/samples/mebibyte.h"
#include "core/samples/require.h"
#include "runtime/mark_tags.h"
#include "runtime/signatures.h"

#include <algorithm>

namespace gr::gpudsp {

void playback::check() const
{
    require(start >= 0, "start is sample {}; it must be 0 or more", start);
    require(length == -1 || length > 0,
            "length is {} samples; it must be above 0, or -1 for all",
            length);
}

void playback::require_format(const stream_format& found) const
{
    require(expected_format.value_or(found) == found,
            "{} gives the format {}, but {} was expected; set the output's type and shape to match",
            path,
            found.to_string(),
            expected_format.value_or(found).to_string());
}

std::shared_ptr<file_source>
file_source::make(const char* name, formats::reader_ptr reader, playback asked)
{
    asked.check();
    const recording& facts = reader->facts();
    if (facts.samples == 0) {
        fail("{} holds no whole sample{}",
             asked.path,
             facts.warnings.empty() ? "; check the program that wrote it"
                                    : ": " + facts.warnings.back());
    }
    require(asked.start < facts.samples,
            "start is sample {}, but {} has {} samples; start within it",
            asked.start,
            asked.path,
            facts.samples);
    asked.require_format(facts.format);
    const std::int64_t rest = facts.samples - asked.start;
    const std::int64_t wanted = asked.length < 0 ? rest : std::min(asked.length, rest);
    require(wanted >= facts.format.instants(),
            "{} samples are asked of {}, whose items hold {}; read more",
            wanted,
            asked.path,
            facts.format.instants());
    asked.length = wanted - wanted % facts.format.instants();
    return gnuradio::make_block_sptr<file_source>(name, std::move(reader), std::move(asked));
}

file_source::file_source(const char* name, formats::reader_ptr reader, playback asked)
    : gr::block(name, no_ports(), one_port(reader->facts().format)),
      source_block(reader->facts().format, asked.repeat ? -1 : asked.length),
      d_reader(std::move(reader)),
      d_asked(std::move(asked)),
      d_filled_gaps(d_reader->filled_gaps()),
      d_end(d_asked.start + d_asked.length),
      d_next_change(d_asked.start)
{
    size_ring_for_tags();
    // A sequence of a thousand files would say the same a thousand times. Gaps and cuts come last.
    constexpr std::size_t at_each_end = 4;
    const std::vector<std::string>& warnings = d_reader->facts().warnings;
    for (std::size_t index = 0; index < warnings.size(); ++index) {
        if (index < at_each_end || index + at_each_end >= warnings.size()) {
            warn(warnings[index]);
        } else if (index == at_each_end) {
            d_logger->warn("{} more warnings are left out; gpudsp info shows each file's",
                           warnings.size() - 2 * at_each_end);
        }
    }
}

void file_source::started()
{
    source_block::started();
    choose_lending();
}

//! A reader that wants few samples takes them from the file's pages, and nothing is copied.
void file_source::choose_lending()
{
    d_first_item = samples_done() - static_cast<std::int64_t>(output().position());
    if (output().is_read_sparsely() && !d_asked.repeat) {
        d_mapped = d_mapped ? std::move(d_mapped) : d_reader->map(d_asked.start, d_asked.length);
    } else if (d_mapped) {
        output().fill_unread(static_cast<const std::byte*>(lent_item(output().position())));
        std::exchange(d_mapped, nullptr)->check();
    }
}

const void* file_source::lent_item(std::uint64_t item) const
{
    return d_mapped ? d_mapped->data() + (d_first_item + item) * output_format().item_size()
                    : nullptr;
}

//! Each tag takes a kilobyte, and blocks search all that are in the ring at every call.
void file_source::size_ring_for_tags()
{
    constexpr double tags_in_ring = 256;
    std::int64_t tagged = annotation_from(d_end) - annotation_from(d_asked.start);
    for (std::int64_t at = d_asked.start; (at = d_reader->next_change(at)) < d_end;) {
        ++tagged;
    }
    if (tagged > 0) {
        const std::int64_t items_apart = d_asked.length / tagged + 1;
        const double bytes =
            tags_in_ring * static_cast<double>(items_apart) * output_format().item_size();
        size_output_ring(static_cast<std::size_t>(std::min<double>(bytes, 64 * mebibyte)));
    }
}

std::vector<formats::annotation>::const_iterator
file_source::annotation_from(std::int64_t instant) const
{
    const std::vector<formats::annotation>& notes = d_reader->annotations();
    return std::partition_point(notes.begin(), notes.end(), [&](const formats::annotation& each) {
        return each.first < instant;
    });
}

std::vector<std::pair<std::int64_t, double>> file_source::rate_changes() const
{
    std::vector<std::pair<std::int64_t, double>> changes;
    for (const auto& [instant, rate] : d_reader->facts().rate_changes) {
        if (instant > d_asked.start && instant < d_end) {
            changes.emplace_back(instant - d_asked.start, rate);
        }
    }
    return changes;
}

stream_description file_source::description_at(std::int64_t sample) const
{
    const std::int64_t laps = sample / d_asked.length;
    stream_description now = d_reader->description_at(d_asked.start + sample % d_asked.length);
    if (laps == 0 || !now.start_time) {
        return now;
    }
    // Time runs on. A lap lasts as long as its samples would at its last rate, and its jumps.
    const std::optional<timestamp> first = d_reader->description_at(d_asked.start).start_time;
    const stream_description last = d_reader->description_at(d_end - 1);
    const double rate = last.sample_rate;
    if (rate > 0 && first && last.start_time) {
        const double jumps =
            last.start_time->seconds_since(first->advanced(d_asked.length - 1, rate));
        now.start_time->fraction += jumps * static_cast<double>(laps);
        now.start_time = now.start_time->advanced(laps * d_asked.length, rate);
    } else {
        now.start_time.reset();
    }
    return now;
}

std::int64_t file_source::make_samples(std::int64_t done, std::int64_t count, void* items)
{
    std::int64_t first = d_asked.start + done % d_asked.length;
    if (first == d_next_change) {
        describe_again();
        d_next_change = d_reader->next_change(first);
    }
    const stream_format& format = d_reader->facts().format;
    const auto run =
        output().crosses_bus() ? compute::parallel_for_beside_gpu : compute::parallel_for;
    std::int64_t made = 0;
    while (made < count && first != d_next_change) {
        const std::int64_t now = std::min(count - made, std::min(d_next_change, d_end) - first);
        auto* to = static_cast<std::byte*>(items) + made / format.instants() * format.item_size();
        if (d_mapped) {
            const auto size = static_cast<std::int64_t>(format.item_size());
            const auto ring = static_cast<std::int64_t>(output().capacity());
            d_mapped->advance((done + made) * size, now * size, ring * size, run);
        } else {
            for (const formats::lost_run& lost : d_reader->read(first, now, to, run)) {
                mark(lost, first - made);
            }
        }
        flag_gaps(first, first + now, made);
        const auto end = annotation_from(first + now);
        for (auto note = annotation_from(first); note != end; ++note) {
            const double rate = d_reader->description_at(note->first).sample_rate;
            output().add_tag(runtime::tag_at(output().position() + made + note->first - first,
                                             runtime::keys().annotation,
                                             annotation_value(*note, rate)));
        }
        made += now;
        first += now;
        if (first == d_end) {
            // The next lap needs describing only if this one had a change.
            first = d_asked.start;
            d_next_change = d_reader->next_change(first) < d_end ? first : d_end;
        }
    }
    if (done + made == samples() && d_lost_frames > 0) {
        d_logger->warn(
            "{}: lost or invalid frames, read as zeros: {}", d_asked.path, d_lost_frames.load());
    }
    return made;
}

//! Among the instants [first, end), before which this call has made so many.
void file_source::flag_gaps(std::int64_t first, std::int64_t end, std::int64_t made)
{
    const int instants = output_format().instants();
    for (const auto& [gap_first, gap_end] : d_filled_gaps) {
        if (gap_first < end && gap_end > first) {
            const std::uint64_t from = (std::max(gap_first, first) - first + made) / instants;
            const std::uint64_t to =
                (std::min(gap_end, end) - first + made + instants - 1) / instants;
            output().add_tag(runtime::tag_of(
                { 0, output().position() + from, kernel::flagged_span{ to - from } }));
        }
    }
}

//! `first` is the instant of the call's first item. An item that is lost in part is lost whole.
void file_source::mark(const formats::lost_run& lost, std::int64_t first)
{
    if (lost.end <= lost.first) {
        return;
    }
    d_lost_frames += lost.frames(lost.first == d_asked.start);
    const int instants = output_format().instants();
    const std::uint64_t item = (lost.first - first) / instants;
    const std::uint64_t end = (lost.end - first + instants - 1) / instants;
    const kernel::lost_span span{
        end - item, lost.first_channel, lost.channels, lost.polarisation
    };
    output().add_tag(runtime::tag_of({ 0, output().position() + item, span }));
}

} // namespace gr::gpudsp
