id: gpudsp_sigmf_sink
label: SigMF Sink
category: '[GPU DSP]'
flags: [python, cpp]

parameters:
-   id: path
    label: File
    dtype: file_save
    default: recording.sigmf-data
-   id: sample_type
    label: Input Type
    dtype: string
    default: cf32
    options: [cf32, cs16, cu16, cs8, cu8, rf32, rs16, ru16, rs8, ru8]
    option_labels: [Complex Float32, Complex Int16, Complex UInt16, Complex Int8, Complex UInt8,
        Real Float32, Real Int16, Real UInt16, Real Int8, Real UInt8]
-   id: channels
    label: Channels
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
-   id: overwrite
    label: Overwrite
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']

inputs:
-   domain: stream
    dtype: >-
        ${ {'cs8': 'sc8', 'cu8': 'sc8', 'cs16': 'sc16', 'cu16': 'sc16', 'cf32': 'complex',
        'rs16': 'short', 'ru16': 'short', 'rf32': 'float'}.get(sample_type, 'byte') }
    vlen: ${ channels }

asserts:
- ${ path != '' }
- ${ sample_type[:1] in ('c', 'r') and sample_type[1:] in ('s8', 'u8', 's16', 'u16', 'f32') }
- ${ channels >= 1 }
- ${ sample_rate >= 0 }

templates:
    imports: from gnuradio import gpudsp
    make: |-
        gpudsp.sigmf_sink(
            format=gpudsp.stream_format(${sample_type}, ${channels}),
            path=${path},
            sample_rate=${sample_rate},
            center_freq=${center_freq},
            overwrite=${overwrite})

cpp_templates:
    includes: ['#include <gnuradio/gpudsp/sigmf_sink.h>']
    declarations: gr::gpudsp::sigmf_sink::sptr ${id};
    make: |-
        this->${id} = gpudsp::sigmf_sink::make(
            gpudsp::stream_format(${sample_type}, ${channels}),
            ${path},
            ${sample_rate},
            ${center_freq},
            ${overwrite});
    link: [gnuradio-gpudsp]
    translations:
        "(?<=[( ])'|'(?=[,)])": '"'
        ' True(?=[,)])': ' true'
        ' False(?=[,)])': ' false'
        ' None(?=[,)])': ' std::nullopt'

documentation: |-
    Writes a SigMF recording: STEM.sigmf-data and STEM.sigmf-meta. A retune or a gap starts a new capture, and other tags become annotations.

    The files end in .part until the input has ended and nothing has failed. A live capture gets its final names when the program ends cleanly.

    Input: one sample of each channel an item, which is stored as it comes.

    File: the stem, or the name of either file. Its folder must exist.
    Sample Rate: 0 takes it from the tags. Give it after a stock block that changes the rate.
    Centre Frequency: None follows the tags.
    Overwrite: whether existing files may be replaced.

file_format: 1
