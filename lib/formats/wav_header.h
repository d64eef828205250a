// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "formats/iq_header.h"

#include <functional>

namespace gr::gpudsp::formats {

//! Gives `count` bytes from `offset` on, or as many of them as there are yet.
using byte_reader = std::function<std::string(std::int64_t offset, std::size_t count)>;

struct wav_header {
    iq_header header;
    std::int64_t data_bytes = 0; //!< as declared

    std::int64_t data_offset() const { return header.captures[0].byte_offset; }
    //! Whether data_bytes is what programs write when they cannot know it.
    bool has_placeholder_length() const;
    //! For bytes that follow the declared data and are no chunk.
    std::string excess_warning() const;
};

constexpr std::size_t wav_signature_size = 12;
//! Whether these first bytes fit the signature as far as they go.
bool may_be_wav(const std::string& first_bytes);
bool looks_like_wav(const std::string& first_bytes);

//! Whether a chunk starts here, after a byte of padding or none.
bool starts_wav_chunk(const std::string& bytes);

//! Empty if the bytes end before the samples begin.
std::optional<wav_header> read_wav_header(const std::string& name, const byte_reader& read);

} // namespace gr::gpudsp::formats
