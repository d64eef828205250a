// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/utc.h"

#include <fmt/format.h>

#include <cmath>
#include <ctime>

namespace gr::gpudsp::formats {

std::optional<written_time> parse_utc(const std::string& text)
{
    std::tm fields{};
    const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
    if (rest == nullptr) {
        return std::nullopt;
    }
    // By hand, because strtod() follows the locale.
    double digits = 0;
    double scale = 1;
    for (rest += *rest == '.' ? 1 : 0; *rest >= '0' && *rest <= '9'; ++rest) {
        if (scale < 1e15) {
            digits = 10 * digits + (*rest - '0');
            scale *= 10;
        }
    }
    std::tm zone{};
    if ((*rest == '+' || *rest == '-') && strptime(rest, "%z", &zone) == nullptr) {
        return std::nullopt;
    }
    return written_time{ { timegm(&fields) - zone.tm_gmtoff, digits / scale }, 1 / scale };
}

std::optional<std::string> utc_text(const timestamp& time)
{
    constexpr std::int64_t picoseconds_a_second = 1'000'000'000'000;
    if (!(time.fraction >= 0 && time.fraction < 1)) {
        return std::nullopt;
    }
    const std::int64_t picoseconds = std::llround(time.fraction * picoseconds_a_second);
    const std::time_t seconds = time.seconds + picoseconds / picoseconds_a_second;
    std::tm fields{};
    if (gmtime_r(&seconds, &fields) == nullptr || fields.tm_year < -1900 ||
        fields.tm_year > 9999 - 1900) {
        return std::nullopt;
    }
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:012}Z",
                       fields.tm_year + 1900,
                       fields.tm_mon + 1,
                       fields.tm_mday,
                       fields.tm_hour,
                       fields.tm_min,
                       fields.tm_sec,
                       picoseconds % picoseconds_a_second);
}

} // namespace gr::gpudsp::formats
