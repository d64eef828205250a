id: gpudsp_iq_source
label: IQ Source
category: '[GPU DSP]'
flags: [python, cpp]

parameters:
-   id: path
    label: File
    dtype: file_open
    default: '"-"'
-   id: sample_type
    label: Stored Type
    dtype: string
    default: ''
    options: ['', cu8, cs8, cs16, cf32, rs16, rf32]
    option_labels: [From Header or Extension, Complex UInt8, Complex Int8, Complex Int16,
        Complex Float32, Real Int16, Real Float32]
-   id: output_type
    label: Output Type
    dtype: string
    default: cf32
    options: [cf32, cs16, cu16, cs8, cu8, rf32, rs16, ru16, rs8, ru8]
    option_labels: [Complex Float32, Complex Int16, Complex UInt16, Complex Int8, Complex UInt8,
        Real Float32, Real Int16, Real UInt16, Real Int8, Real UInt8]
-   id: channels
    label: Output Channels
    dtype: int
    default: '1'
    hide: ${ 'part' if channels == 1 else 'none' }
-   id: sample_rate
    label: Sample Rate (Hz)
    dtype: real
    default: '0'
    hide: ${ 'none' if sample_rate else 'part' }
-   id: center_freq
    label: Centre Frequency (Hz)
    dtype: raw
    default: None
    hide: ${ 'part' if center_freq is None else 'none' }
-   id: start
    label: Start (samples)
    dtype: int
    default: '0'
    hide: ${ 'none' if start else 'part' }
-   id: length
    label: Length (samples)
    dtype: int
    default: '-1'
    hide: ${ 'part' if length == -1 else 'none' }
-   id: repeat
    label: Repeat
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
-   id: channel
    label: Only Channel
    dtype: raw
    default: None
    hide: ${ 'part' if channel is None else 'none' }

outputs:
-   domain: stream
    dtype: >-
        ${ {'cs8': 'sc8', 'cu8': 'sc8', 'cs16': 'sc16', 'cu16': 'sc16', 'cf32': 'complex',
        'rs16': 'short', 'ru16': 'short', 'rf32': 'float'}.get(output_type, 'byte') }
    vlen: ${ channels }

asserts:
- ${ path != '' }
- ${ output_type[:1] in ('c', 'r') and output_type[1:] in ('s8', 'u8', 's16', 'u16', 'f32') }
- ${ channels >= 1 }
- ${ sample_rate >= 0 }
- ${ start >= 0 }
- ${ length == -1 or length >= 1 }
- ${ channel is None or (channel >= 0 and channels == 1) }

templates:
    imports: from gnuradio import gpudsp
    make: |-
        gpudsp.iq_source(
            path=${path},
            sample_type=${sample_type},
            sample_rate=${sample_rate},
            center_freq=${center_freq},
            start=${start},
            length=${length},
            repeat=${repeat},
            channel=${channel},
            expected_format=gpudsp.stream_format(${output_type}, ${channels}))

cpp_templates:
    includes: ['#include <gnuradio/gpudsp/iq_source.h>']
    declarations: gr::gpudsp::iq_source::sptr ${id};
    make: |-
        this->${id} = gpudsp::iq_source::make(
            ${path},
            ${sample_type},
            ${sample_rate},
            ${center_freq},
            ${start},
            ${length},
            ${repeat},
            ${channel},
            gpudsp::stream_format(${output_type}, ${channels}));
    link: [gnuradio-gpudsp]
    translations:
        "(?<=[( ])'|'(?=[,)])": '"'
        ' True(?=[,)])': ' true'
        ' False(?=[,)])': ' false'
        ' None(?=[,)])': ' std::nullopt'

documentation: |-
    Reads raw samples, WAV or SigMF from a file, or raw samples or WAV from a pipe, and tags the stream with its rate, frequency and time. It does not throttle.

    Output: one sample of each channel an item, as it is stored. 8-bit WAV becomes Int8, and values of 24 bits or more become Float32.

    File: a file, a FIFO, "-" for standard input, or either file of a SigMF pair.
    Stored Type: needed for raw samples, unless it is their extension, such as .cu8. Others, such as ci32_be, can be typed in.
    Output Type, Output Channels: what the recording is read as. "gpudsp info FILE" shows both. A recording that gives another format is refused.
    Sample Rate: 0 takes the recording's.
    Centre Frequency: None follows the recording.
    Start: samples to skip.
    Length: samples to read. -1 reads to the end.
    Repeat: plays those samples of a file for ever.
    Only Channel: the one to read, counting from 0. With None all are read, and a stereo WAV is I and Q.

file_format: 1
