// SPDX-License-Identifier: GPL-3.0-or-later
#include "formats/psrfits/table_header.h"

#include "core/samples/require.h"
#include "formats/common/text.h"

#include <array>

namespace gr::gpudsp::formats {
namespace {

constexpr std::size_t card_bytes = 80;

struct required_key {
    std::string_view name;
    std::int64_t least;
    std::int64_t most;
};

//! After XTENSION, in the standard's order. If one is wrong, CFITSIO goes on with unset sizes.
constexpr std::array<required_key, 7> required_keys{ { { "BITPIX", 8, 8 },
                                                       { "NAXIS", 2, 2 },
                                                       { "NAXIS1", 0, INT64_MAX },
                                                       { "NAXIS2", 0, INT64_MAX },
                                                       { "PCOUNT", 0, INT64_MAX },
                                                       { "GCOUNT", 1, 1 },
                                                       { "TFIELDS", 0, 999 } } };

bool states(std::string_view card, const required_key& key)
{
    const std::vector<std::string> match =
        find_pattern(std::string(card), fmt::format("^{} *= *\\+?([0-9]+) *(/|$)", key.name));
    const auto value = match.empty() ? std::nullopt : parsed<std::int64_t>(match[1]);
    return value && *value >= key.least && *value <= key.most;
}

//! CFITSIO has room for the longest name in quotes, but not for as long a one without them.
bool overruns(std::string_view card)
{
    constexpr std::size_t longest = 69;
    const std::string_view rest = trimmed(card.substr(card.find('=') + 1));
    return card.rfind("TTYPE", 0) == 0 && rest.size() > longest && rest[0] != '\'';
}

} // namespace

void check_table_header(const input_file& file, std::int64_t offset, int extension)
{
    if (offset < 0 ||
        find_pattern(file.bytes_at(offset, card_bytes), "^XTENSION[^=]*=[ ']*\\w*TABLE").empty()) {
        return;
    }
    constexpr std::size_t most_cards = 100'000;
    for (std::size_t i = 0; i < most_cards; ++i) {
        offset += card_bytes;
        const std::string card = file.bytes_at(offset, card_bytes);
        const bool is_required = i < required_keys.size();
        if (card.size() < card_bytes ||
            (is_required ? !states(card, required_keys[i]) : overruns(card))) {
            fail("{} is cut or damaged in the header of extension {}, at card {}{}; copy the file "
                 "again",
                 file.path(),
                 extension,
                 i + 2,
                 is_required ? fmt::format(", which must give a valid {}", required_keys[i].name)
                             : "");
        }
        if (card.rfind("END     ", 0) == 0) {
            return;
        }
    }
    fail("{} is damaged: the header of extension {} has no END in {} cards; copy the file again",
         file.path(),
         extension,
         most_cards);
}

} // namespace gr::gpudsp::formats
