// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/psrfits/fold_writer.h"

#include "core/samples/require.h"
#include "core/samples/telescopes.h"
#include "formats/common/utc.h"
#include "formats/psrfits/primary_header.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

namespace gr::gpudsp::formats {
namespace {

//! What the tables of an archive share.
struct archive_facts {
    const stream_description& description;
    const kernel::subintegration& first;
    const predictor& phases;
    std::int64_t bins;

    double channel_width() const
    {
        const std::vector<double>& all = description.frequencies;
        const double spacing = all.size() > 1 ? all[1] - all[0] : 0;
        const double width = description.channel_width > 0 ? description.channel_width : spacing;
        return std::copysign(width, spacing);
    }
    double bin_seconds() const { return first.period / static_cast<double>(bins); }
    double rm() const { return description.rm != 0 ? description.rm : phases.rm; }
    std::string date() const
    {
        return utc_text(description.start_time.value_or(timestamp{})).value_or("").substr(0, 19);
    }
    const char* polarisation_type() const
    {
        return formats::polarisation_type(description.product, first.products);
    }
};

//! A field may hold several pulsars, so the predictor names the source.
stream_description as_observed(stream_description description, const predictor& phases)
{
    if (description.source_name.find(phases.pulsar) == std::string::npos) {
        description.source_name = phases.pulsar;
    }
    if (description.sigproc.barycentric != 0) {
        description.telescope = "@";
    } else if (description.telescope.empty()) {
        const std::string known = telescope_name(telescope_id(phases.site));
        description.telescope = known.empty() ? phases.site : known;
    }
    if (!description.right_ascension && phases.position.size() == 2) {
        description.right_ascension = phases.position[0];
        description.declination = phases.position[1];
    }
    return description;
}

void write_history(fits_file& file, const archive_facts& about)
{
    const stream_description& description = about.description;
    const std::pair<const char*, std::string> texts[] = {
        { "DATE_PRO", about.date() }, { "PROC_CMD", "gpudsp" },
        { "SCALE", "FluxDen" },       { "POL_TYPE", about.polarisation_type() },
        { "DDS_MTHD", "" },           { "SC_MTHD", "NONE" },
        { "CAL_MTHD", "NONE" },       { "CAL_FILE", "NONE" },
        { "RFI_MTHD", "NONE" },       { "RM_MODEL", "NONE" },
        { "DM_MODEL", "NONE" },
    };
    const std::pair<const char*, std::int64_t> integers[] = {
        { "NSUB", 0 },
        { "NPOL", about.first.products },
        { "NBIN", about.bins },
        { "NBIN_PRD", about.bins },
        { "NCHAN", about.first.channels },
        { "PR_CORR", 0 },
        { "FD_CORR", 0 },
        { "BE_CORR", 0 },
        { "RM_CORR", description.rm != 0 ? 1 : 0 },
        { "DEDISP", description.aligned ? 1 : 0 },
        { "AUX_RM_C", 0 },
        { "AUX_DM_C", 0 },
    };
    const std::pair<const char*, double> reals[] = {
        { "TBIN", about.bin_seconds() },
        { "CTR_FREQ", description.center_frequency() / 1e6 },
        { "REF_FREQ", description.center_frequency() / 1e6 },
        { "CHAN_BW", about.channel_width() / 1e6 },
        { "DM", about.first.dm },
        { "RM", about.rm() },
    };
    std::vector<fits_column> columns;
    const auto add_columns = [&](const auto& cells, const char* form) {
        for (const auto& cell : cells) {
            columns.push_back({ cell.first, form });
        }
    };
    add_columns(texts, "256A");
    add_columns(integers, "1J");
    add_columns(reals, "1D");
    file.add_table("HISTORY", columns);
    for (const auto& [name, text] : texts) {
        file.write_text(name, 0, text);
    }
    for (const auto& [name, value] : integers) {
        file.write(name, 0, static_cast<double>(value));
    }
    for (const auto& [name, value] : reals) {
        file.write(name, 0, value);
    }
}

void write_parameters(fits_file& file, const std::string& text)
{
    std::istringstream stream(text);
    std::vector<std::string> lines;
    std::size_t width = 128;
    for (std::string line; std::getline(stream, line);) {
        width = std::max(width, line.size());
        lines.push_back(line);
    }
    file.add_table("PSRPARAM", { { "PARAM", fmt::format("{}A", width) } });
    for (std::size_t row = 0; row < lines.size(); ++row) {
        file.write_text("PARAM", static_cast<std::int64_t>(row), lines[row]);
    }
}

void write_polycos(fits_file& file, const archive_facts& about)
{
    const std::vector<polyco>& all = about.phases.polycos;
    std::size_t width = 15;
    for (const polyco& one : all) {
        width = std::max(width, one.coefficients.size());
    }
    file.add_table("POLYCO",
                   { { "DATE_PRO", "24A" },
                     { "POLYVER", "16A" },
                     { "NSPAN", "1J" },
                     { "NCOEF", "1I" },
                     { "NPBLK", "1I" },
                     { "NSITE", "8A" },
                     { "REF_FREQ", "1D", "MHz" },
                     { "PRED_PHS", "1D" },
                     { "REF_MJD", "1D" },
                     { "REF_PHS", "1D" },
                     { "REF_F0", "1D", "Hz" },
                     { "LGFITERR", "1D" },
                     { "COEFF", fmt::format("{}D", width) } });
    std::int64_t row = 0;
    for (const polyco& one : all) {
        // A double holds the middle only to 0.6 us, so the phase is moved with it.
        const double mjd = one.middle.mjd();
        const double moved = timestamp::from_mjd(mjd).seconds_since(one.middle);
        std::vector<double> coefficients = one.coefficients;
        coefficients.resize(width);
        const double phase = one.phase + moved * (one.spin + coefficients[1] / 60);
        file.write_text("DATE_PRO", row, about.date());
        file.write_text("POLYVER", row, "unknown");
        file.write("NSPAN", row, std::ceil(one.span / 60));
        file.write("NCOEF", row, static_cast<double>(one.coefficients.size()));
        file.write("NPBLK", row, static_cast<double>(all.size()));
        file.write_text("NSITE", row, about.phases.site.substr(0, 8));
        file.write("REF_FREQ", row, one.frequency / 1e6);
        file.write("REF_MJD", row, mjd);
        file.write("REF_PHS", row, phase - std::floor(phase));
        file.write("REF_F0", row, one.spin);
        file.write("COEFF", row++, coefficients);
    }
}

void begin_subints(fits_file& file, const archive_facts& about)
{
    const std::int64_t channels = about.first.channels;
    const std::int64_t products = about.first.products;
    const auto form = [](std::int64_t count, char type) {
        return fmt::format("{}{}", count, type);
    };
    file.add_table("SUBINT",
                   { { "TSUBINT", "1D", "s" },
                     { "OFFS_SUB", "1D", "s" },
                     { "PERIOD", "1D", "s" },
                     { "RA_SUB", "1D", "deg" },
                     { "DEC_SUB", "1D", "deg" },
                     { "DAT_FREQ", form(channels, 'D'), "MHz" },
                     { "DAT_WTS", form(channels, 'E') },
                     { "DAT_OFFS", form(channels * products, 'E') },
                     { "DAT_SCL", form(channels * products, 'E') },
                     { "DATA",
                       form(about.bins * channels * products, 'I'),
                       "",
                       { about.bins, channels, products } } });
    file.set_text("EPOCHS", "VALID", "OFFS_SUB is the time of phase 0");
    file.set_text("INT_TYPE", "TIME");
    file.set_text("INT_UNIT", "SEC");
    file.set_text("SCALE", "FluxDen");
    file.set_text("POL_TYPE", about.polarisation_type());
    file.set_integer("NPOL", products);
    file.set_real("TBIN", about.bin_seconds(), "[s]");
    file.set_integer("NBIN", about.bins);
    file.set_integer("NBIN_PRD", about.bins);
    file.set_real("PHS_OFFS", 0);
    file.set_integer("NBITS", 1);
    file.set_integer("NSBLK", 1);
    file.set_integer("NCHAN", channels);
    file.set_real("CHAN_BW", about.channel_width() / 1e6, "[MHz]");
    file.set_real("REFFREQ", about.description.center_frequency() / 1e6, "[MHz]");
    file.set_real("DM", about.first.dm, "[pc/cm^3]");
    file.set_real("RM", about.rm(), "[rad/m^2]");
}

//! Empty bins get the mean of the others. Returns the offset and the scale.
std::pair<float, float>
to_levels(const float* profile, const float* counts, std::size_t bins, std::int16_t* levels)
{
    double least = INFINITY;
    double most = -INFINITY;
    double sum = 0;
    double filled = 0;
    for (std::size_t bin = 0; bin < bins; ++bin) {
        if (counts[bin] > 0) {
            least = std::min<double>(least, profile[bin]);
            most = std::max<double>(most, profile[bin]);
            sum += profile[bin];
            ++filled;
        }
    }
    if (!(most > least)) {
        return { filled > 0 ? least : 0, 1 };
    }
    constexpr double highest_level = 32766;
    const auto offset = static_cast<float>((least + most) / 2);
    const float scale =
        std::max(static_cast<float>(std::max(most - offset, offset - least) / highest_level),
                 std::numeric_limits<float>::min());
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const double value = counts[bin] > 0 ? profile[bin] : sum / filled;
        levels[bin] = static_cast<std::int16_t>(std::lrint((value - offset) / scale));
    }
    return { offset, scale };
}

} // namespace

double folded_profiles::weight(std::size_t channel) const
{
    const double inverses =
        std::accumulate(counts(channel), counts(channel) + bins, 0.0, [](double sum, float count) {
            return sum + (count > 0 ? 1.0 / count : INFINITY);
        });
    return static_cast<double>(bins * bins) / inverses * facts.spectrum_seconds;
}

bool folded_profiles::is_empty() const
{
    return std::none_of(counts(0), counts(facts.channels), [](float count) { return count > 0; });
}

void require_archive_band(const stream_description& description)
{
    require(
        !description.frequencies.empty(),
        "an archive needs each channel's frequency; give it to the block that makes the spectra");
}

fold_writer::fold_writer(const std::string& path,
                         bool overwrite,
                         const stream_description& description,
                         const folded_profiles& first)
    : d_files({ path }, overwrite),
      d_file(fits_file::create(path + ".part")),
      d_observed(as_observed(description, *first.facts.phases))
{
    const predictor& phases = *first.facts.phases;
    const archive_facts about{
        description, first.facts, phases, static_cast<std::int64_t>(first.bins)
    };
    for (const double frequency : description.frequencies) {
        d_megahertz.push_back(frequency / 1e6);
    }
    write_primary_header(d_file,
                         d_observed,
                         { "PSR",
                           description.center_frequency(),
                           about.channel_width() * first.facts.channels,
                           first.facts.channels,
                           description.dms.empty() ? 0 : description.dms[0] });
    write_history(d_file, about);
    if (!phases.parameters.empty()) {
        write_parameters(d_file, phases.parameters);
    }
    if (!phases.polycos.empty()) {
        write_polycos(d_file, about);
    }
    begin_subints(d_file, about);
}

void fold_writer::append(const folded_profiles& folded, const task_runner& run)
{
    const std::size_t channels = d_megahertz.size();
    const std::size_t profiles = folded.facts.products * channels;
    std::vector<float> weights(channels);
    std::vector<float> offsets(profiles);
    std::vector<float> scales(profiles);
    std::vector<std::int16_t> levels(profiles * folded.bins);
    run(channels, [&](std::size_t channel) {
        for (std::size_t i = channel; i < profiles; i += channels) {
            std::tie(offsets[i], scales[i]) = to_levels(folded.profile(i / channels, channel),
                                                        folded.counts(channel),
                                                        folded.bins,
                                                        &levels[i * folded.bins]);
        }
        weights[channel] = static_cast<float>(folded.weight(channel));
    });
    d_file.write("TSUBINT", d_rows, folded.facts.seconds);
    d_file.write("OFFS_SUB",
                 d_rows,
                 folded.facts.epoch.seconds_since(d_observed.start_time.value_or(timestamp{})));
    d_file.write("PERIOD", d_rows, folded.facts.period);
    d_file.write("RA_SUB", d_rows, d_observed.right_ascension.value_or(0));
    d_file.write("DEC_SUB", d_rows, d_observed.declination.value_or(0));
    d_file.write("DAT_FREQ", d_rows, d_megahertz);
    d_file.write("DAT_WTS", d_rows, weights);
    d_file.write("DAT_OFFS", d_rows, offsets);
    d_file.write("DAT_SCL", d_rows, scales);
    d_file.write("DATA", d_rows++, levels);
    d_file.flush();
}

void fold_writer::complete()
{
    d_file.move_to_table("HISTORY");
    d_file.write("NSUB", 0, static_cast<double>(d_rows));
    d_file.move_to_table("SUBINT");
    d_file.flush();
    d_files.complete(run_in_turn);
}

} // namespace gr::gpudsp::formats
