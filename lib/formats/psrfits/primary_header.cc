// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/psrfits/primary_header.h"

#include "formats/common/utc.h"

#include <fmt/format.h>

#include <cmath>

namespace gr::gpudsp::formats {
namespace {

constexpr std::int64_t day_seconds = 86400;
constexpr std::int64_t mjd_zero = -40587 * day_seconds;

//! Rounded as a whole, so that no 60 appears.
std::string with_colons(double angle, int decimals, std::int64_t full_turn)
{
    const std::int64_t second = std::llround(std::pow(10, decimals));
    const std::int64_t ticks =
        std::llround(angle * 3600 * static_cast<double>(second)) % (full_turn * 3600 * second);
    return fmt::format("{:02}:{:02}:{:02}.{:0{}}",
                       ticks / second / 3600,
                       ticks / second / 60 % 60,
                       ticks / second % 60,
                       ticks % second,
                       decimals);
}

void write_position(fits_file& file, const stream_description& description)
{
    const double turns = description.right_ascension.value_or(0) / 360;
    const double degrees = description.declination.value_or(0);
    const std::string ra = with_colons((turns - std::floor(turns)) * 24, 4, 24);
    const std::string dec = (degrees < 0 ? "-" : "+") + with_colons(std::abs(degrees), 3, 360);
    file.set_text("COORD_MD", "J2000");
    file.set_real("EQUINOX", 2000);
    for (const char* key : { "RA", "STT_CRD1", "STP_CRD1" }) {
        file.set_text(key, ra);
    }
    for (const char* key : { "DEC", "STT_CRD2", "STP_CRD2" }) {
        file.set_text(key, dec);
    }
    file.set_text("TRK_MODE", "TRACK");
    for (const char* key : { "BMAJ", "BMIN", "BPA" }) {
        file.set_real(key, 0, "[deg] not known");
    }
}

void write_start(fits_file& file, const timestamp& start)
{
    const std::int64_t seconds = start.seconds - mjd_zero;
    const std::int64_t in_day = (seconds % day_seconds + day_seconds) % day_seconds;
    file.set_text("DATE-OBS", utc_text({ start.seconds, 0 }).value_or("").substr(0, 19), "UTC");
    file.set_integer("STT_IMJD", (seconds - in_day) / day_seconds, "[d] UTC");
    file.set_integer("STT_SMJD", in_day, "[s]");
    file.set_real("STT_OFFS", start.fraction, "[s]");
}

} // namespace

void write_primary_header(fits_file& file,
                          const stream_description& description,
                          const psrfits_observation& observation)
{
    const auto or_unknown = [](const std::string& text) { return text.empty() ? "unknown" : text; };
    file.move_to_primary();
    file.set_text("HDRVER", "6.9");
    file.set_text("FITSTYPE", "PSRFITS");
    file.set_text("OBS_MODE", observation.mode);
    file.set_text("SRC_NAME", or_unknown(description.source_name));
    file.set_text("TELESCOP", or_unknown(description.telescope));
    // Some readers stop where one of these is absent.
    for (const char* key : { "OBSERVER", "PROJID", "FRONTEND" }) {
        file.set_text(key, "unknown");
    }
    file.set_text("IBEAM", fmt::to_string(description.sigproc.ibeam));
    file.set_integer("NRCVR", 2);
    file.set_text("FD_POLN", description.circular_feeds ? "CIRC" : "LIN");
    file.set_integer("FD_HAND", description.psrfits.fd_hand);
    file.set_real("FD_SANG", description.psrfits.fd_sang, "[deg]");
    file.set_real("FD_XYPH", description.psrfits.fd_xyph, "[deg]");
    file.set_text("FD_MODE", "FA");
    file.set_real("FA_REQ", 0, "[deg]");
    file.set_text("BACKEND", "gpudsp");
    file.set_text("BECONFIG", "");
    file.set_integer("BE_PHASE", description.psrfits.be_phase);
    file.set_integer("BE_DCC", description.psrfits.be_dcc);
    file.set_real("BE_DELAY", 0, "[s]");
    file.set_real("TCYCLE", 0, "[s]");
    file.set_text("CAL_MODE", "OFF");
    file.set_real("OBSFREQ", observation.center_freq / 1e6, "[MHz]");
    file.set_real("OBSBW", observation.bandwidth / 1e6, "[MHz]");
    file.set_integer("OBSNCHAN", observation.channels);
    file.set_real("CHAN_DM", observation.channel_dm, "[pc/cm^3] removed within channels");
    write_position(file, description);
    write_start(file, description.start_time.value_or(timestamp{ mjd_zero, 0 }));
}

const char* polarisation_type(const std::string& product, int count)
{
    if (count <= 2) {
        return count == 1 ? "AA+BB" : "AABB";
    }
    return product == "IQUV" ? "IQUV" : product == "coherence" ? "AABBCRCI" : "UNKNOWN";
}

} // namespace gr::gpudsp::formats
