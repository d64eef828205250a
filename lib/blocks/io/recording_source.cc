// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/io/file_source.h"
#include "core/samples/choice.h"
#include "core/samples/stated.h"
#include "core/samples/telescopes.h"
#include "formats/common/text.h"
#include "formats/common/utc.h"
#include "formats/filterbank/gap_reader.h"
#include "formats/filterbank/reader.h"
#include "formats/lofar/reader.h"
#include "formats/registry.h"

#include <sstream>

namespace gr::gpudsp {
namespace {

void state_sidebands(const std::string& text, formats::recording_options& options)
{
    if (text == "auto") {
        return;
    }
    std::vector<bool> lower;
    std::istringstream list(text + ",");
    for (std::string each; std::getline(list, each, ',');) {
        const std::string side = formats::in_capitals(formats::trimmed(each));
        require(side == "UPPER" || side == "LOWER",
                "sideband '{}' is unknown; use upper, lower or auto, or a list like upper,lower",
                each);
        lower.push_back(side == "LOWER");
    }
    if (lower.size() == 1) {
        options.lower_sideband = lower[0];
    } else {
        options.lower_sidebands = lower;
    }
}

void check(const formats::recording_options& options)
{
    samples::check_stated_rate(options.sample_rate);
    samples::check_stated_center(options.center_freq);
    require(options.order.empty() || options.order == "TFP" || options.order == "TPF",
            "order '{}' is unknown; use TFP or TPF",
            options.order);
    require(options.telescope.empty() ||
                options.telescope.find_first_not_of("0123456789") != std::string::npos,
            "telescope is {}, and SIGPROC and TEMPO number telescopes differently; give its name",
            options.telescope);
    require(options.polarisations >= 0 && options.polarisations <= 2,
            "polarisations is {}; give 1 or 2, or 0 to take the recording's",
            options.polarisations);
    require(options.center_freq == 0 || options.frequencies.empty(),
            "both a centre frequency and a list of frequencies are given; give one");
    for (const double frequency : options.frequencies) {
        require(std::isfinite(frequency), "a frequency is {}; give numbers of Hz", frequency);
    }
}

} // namespace

recording_source::sptr recording_source::make(const std::vector<std::string>& paths,
                                              std::int64_t start,
                                              std::int64_t length,
                                              double sample_rate,
                                              double center_freq,
                                              const std::string& sideband,
                                              const std::string& sample_type,
                                              int polarisations,
                                              const std::vector<double>& frequencies,
                                              const std::string& start_time,
                                              const std::optional<stream_format>& expected_format,
                                              const std::string& order,
                                              const std::string& telescope,
                                              const std::string& source_name,
                                              const std::string& position,
                                              const std::string& feeds,
                                              const std::string& values)
{
    formats::recording_options options;
    options.sample_rate = sample_rate;
    options.center_freq = center_freq;
    state_sidebands(sideband, options);
    options.sample_type = sample_type;
    options.polarisations = polarisations;
    options.frequencies = frequencies;
    if (!start_time.empty()) {
        options.start_time = formats::stated_time("start_time", start_time);
    }
    options.order = formats::in_capitals(order);
    options.telescope = formats::trimmed(telescope);
    options.source_name = source_name;
    if (!position.empty()) {
        options.position = formats::stated_position(position);
    }
    choice("feeds", feeds, { "linear", "circular", "auto" });
    if (feeds != "auto") {
        options.circular_feeds = feeds == "circular";
    }
    const auto wanted =
        choice<formats::values_wanted>("values", values, { "stored", "unclipped", "calibrated" });
    options.restores_clipped = values != "stored";
    check(options);

    formats::reader_ptr reader =
        formats::with_values(formats::open_recording(paths, options), paths, wanted);
    reader = formats::with_noted_gaps(std::move(reader), paths);
    auto made = file_source::make(
        "recording_source", std::move(reader), { paths[0], start, length, expected_format });
    if (!options.telescope.empty() && telescope_id(options.telescope) == 0) {
        made->warn(fmt::format("filterbanks have no number for the telescope {:?}, and will say 0",
                               options.telescope));
    }
    return made;
}

lofar_source::sptr lofar_source::make(const std::string& path,
                                      std::int64_t start,
                                      std::int64_t length,
                                      const std::optional<stream_format>& expected_format)
{
    return file_source::make("lofar_source",
                             formats::open_lofar_voltages(path),
                             { path, start, length, expected_format });
}

} // namespace gr::gpudsp
