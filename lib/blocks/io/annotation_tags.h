// SPDX-License-Identifier: GPL-3.0-or-later
// SigMF annotations as tags. Their length is in seconds, so it stays right when the rate changes.
#pragma once

#include "formats/common/recording_reader.h"
#include "runtime/tags.h"

#include <algorithm>
#include <cmath>

namespace gr::gpudsp {

inline pmt::pmt_t annotation_value(const formats::annotation& note, double sample_rate)
{
    pmt::pmt_t fields =
        runtime::dictionary({ { "label", note.label }, { "comment", note.comment } });
    if (note.samples > 0 && sample_rate > 0) {
        const double duration = static_cast<double>(note.samples) / sample_rate;
        fields = runtime::dictionary({ { "duration", duration } }, fields);
    }
    if (note.band) {
        fields = runtime::dictionary(
            { { "freq_lower_edge", note.band->first }, { "freq_upper_edge", note.band->second } },
            fields);
    }
    return fields;
}

//! Any other tag marks one sample, with its key as the label and its value as the comment.
inline formats::annotation annotation_of(const gr::tag_t& tag, double sample_rate)
{
    formats::annotation note;
    if (tag.key != runtime::keys().annotation || !pmt::is_dict(tag.value)) {
        note.samples = 1;
        note.label = pmt::write_string(tag.key);
        note.comment = pmt::write_string(tag.value);
        return note;
    }
    const auto field = [&](const char* name) {
        return runtime::entry_in(tag.value, name, pmt::intern(""));
    };
    const auto number = [&](const char* name) {
        return pmt::is_real(field(name)) ? pmt::to_double(field(name)) : std::nan("");
    };
    note.label = pmt::write_string(field("label"));
    note.comment = pmt::write_string(field("comment"));
    if (const double samples = number("duration") * sample_rate; samples > 0) {
        note.samples = std::llround(std::clamp(samples, 1.0, 1e18));
    }
    note.band = { number("freq_lower_edge"), number("freq_upper_edge") };
    if (!(note.band->first <= note.band->second)) {
        note.band.reset();
    }
    return note;
}

} // namespace gr::gpudsp
