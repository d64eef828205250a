# SPDX-License-Identifier: GPL-3.0-or-later
id: gpudsp_dedisperser
label: Coherent Dedisperser
category: '[GPU DSP]/Pulsars'
flags: [python, cpp]

parameters:
-   id: sample_type
    label: Input Type
    dtype: string
    default: auto
    options: [auto, cf32, cs16, cu16, cs8, cu8, cu4, cu2, cu1, rf32, rs16, ru16, rs8, ru8, ru4, ru2,
        ru1]
    option_labels: [Auto, Complex Float32, Complex Int16, Complex UInt16, Complex Int8,
        Complex UInt8, Complex 4-bit, Complex 2-bit, Complex 1-bit, Real Float32, Real Int16,
        Real UInt16, Real Int8, Real UInt8, Real 4-bit, Real 2-bit, Real 1-bit]
    hide: ${ 'part' if sample_type == 'auto' else 'none' }
-   id: subbands
    label: Subbands
    dtype: int
    default: '0'
    options: ['0']
    option_labels: [Auto]
    hide: ${ 'part' if subbands == 0 else 'none' }
-   id: polarisations
    label: Polarisations
    dtype: int
    default: '0'
    options: ['0', '1', '2']
    option_labels: [Auto, '1', '2']
    hide: ${ 'part' if polarisations == 0 else 'none' }
-   id: dms
    label: DMs (pc/cm^3)
    dtype: real_vector
    default: '[26.76]'
-   id: channels
    label: Channels per Subband
    dtype: int
    default: '8'
-   id: product
    label: Product
    dtype: string
    default: I
    options: [I, IQUV, coherence, voltages]
    option_labels: [Stokes I, Stokes IQUV, Coherence, Voltages]
-   id: decimation
    label: Decimation
    dtype: int
    default: '1'
    hide: ${ 'all' if product == 'voltages' and decimation == 1 else 'none' }
-   id: rm
    label: RM (rad/m2)
    dtype: real
    default: '0'
    hide: ${ 'none' if rm else 'part' }
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda, 'cuda:0', 'cuda:1']
    option_labels: [GPU if there is one, CPU, GPU, GPU 0, GPU 1]
    hide: part
-   id: sample_rate
    label: Sample Rate (Hz)
    category: Untagged Input
    dtype: real
    default: '0'
    options: ['0']
    option_labels: [From the tags]
    hide: ${ 'none' if sample_rate else 'part' }
-   id: center_freq
    label: Center Freq (Hz)
    category: Untagged Input
    dtype: real
    default: '0'
    options: ['0']
    option_labels: [From the tags]
    hide: ${ 'none' if center_freq else 'part' }
-   id: sideband
    label: Sideband
    category: Untagged Input
    dtype: string
    default: auto
    options: [auto, upper, lower]
    option_labels: [From the tags, Upper, Lower]
    hide: ${ 'part' if sideband == 'auto' else 'none' }
-   id: fft_size
    label: FFT Size (samples)
    category: Tuning
    dtype: int
    default: '0'
    options: ['0']
    option_labels: [Automatic]
    hide: ${ 'none' if fft_size else 'part' }
-   id: overlap
    label: Overlap (samples)
    category: Tuning
    dtype: int
    default: '-1'
    options: ['-1']
    option_labels: [Automatic]
    hide: ${ 'part' if overlap == -1 else 'none' }
-   id: taper
    label: Taper Channel Edges
    category: Tuning
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: part
-   id: normalise_ffts
    label: Normalising FFTs
    category: Tuning
    dtype: int
    default: '0'
    options: ['0']
    option_labels: ['Off']
    hide: ${ 'none' if normalise_ffts else 'part' if product == 'I' else 'all' }
-   id: precision
    label: Precision
    category: Tuning
    dtype: string
    default: auto
    options: [auto, single, half]
    option_labels: [Half for 4 DMs or more before 8 bits or a search, Single, Half]
    hide: ${ 'part' if precision == 'auto' else 'none' }
-   id: memory_limit
    label: Memory Limit (MiB)
    category: Tuning
    dtype: int
    default: '0'
    options: ['0']
    option_labels: [Automatic]
    hide: part

inputs:
-   domain: stream
    dtype: ${ drawn().takes().dtype }
    vlen: ${ drawn().takes().vlen }
-   domain: message
    id: cmd
    optional: true

outputs:
-   domain: stream
    dtype: ${ drawn().gives().dtype }
    vlen: ${ drawn().gives().vlen }

asserts:
- ${ drawn().check() }

templates:
    imports: |-
        <%! from gnuradio.gpudsp.companion import attach %><% attach(id) %>\
        from gnuradio import gpudsp
    make: |-
        <%! from gnuradio.gpudsp.companion import drawn %>\
        gpudsp.dedisperser(
            format=${drawn(id).python('format')},
            dms=list((${dms})),
            channels=${channels},
            decimation=${decimation},
            product=${product},
            fft_size=${fft_size},
            overlap=${overlap},
            taper=${taper},
            sample_rate=${drawn(id).python('sample_rate')},
            center_freq=${center_freq},
            sideband=${sideband},
            normalise_ffts=${normalise_ffts},
            memory_limit=(${memory_limit}) * 2**20,
            device=${device},
            rm=${rm},
            precision=${precision})
    callbacks:
    - gpudsp.companion.change(self.${id}.set_center_freq, ${center_freq})
    - gpudsp.companion.change(self.${id}.set_dms, list((${dms})))

cpp_templates:
    includes: ['#include <gnuradio/gpudsp/dedisperser.h>', '#include <gnuradio/gpudsp/companion.h>']
    declarations: <%! from gnuradio.gpudsp.companion import drawn %>${drawn(id).declaration()}
    make: |-
        <%! from gnuradio.gpudsp.companion import cpp, cpp_vector, drawn %>\
        ${drawn(id).supervision()}
        this->${id} = gpudsp::dedisperser::make(
            ${drawn(id).cpp('format')},
            ${cpp_vector(dms)},
            ${cpp(channels)},
            ${cpp(decimation)},
            ${cpp(product)},
            ${cpp(fft_size)},
            ${cpp(overlap)},
            ${cpp(taper)},
            ${drawn(id).cpp('sample_rate')},
            ${cpp(center_freq)},
            ${cpp(sideband)},
            ${cpp(normalise_ffts)},
            static_cast<std::uint64_t>(${cpp(memory_limit)}) << 20,
            ${cpp(device)},
            ${cpp(rm)},
            ${cpp(precision)});
    callbacks:
    - |-
        <%! from gnuradio.gpudsp.companion import cpp, drawn %>\
        ${drawn(id).cpp_change('set_center_freq', cpp(center_freq))}
    - |-
        <%! from gnuradio.gpudsp.companion import cpp_vector, drawn %>\
        ${drawn(id).cpp_change('set_dms', cpp_vector(dms))}
    link: [gnuradio-gpudsp]

documentation: |-
    Removes interstellar dispersion from voltages at each of a list of DMs, and splits each subband into channels. Delays between channels stay in the data.

    Input: one instant an item, as [subband][polarisation], or the fewest packed ones that fill whole bytes. A radio's stream is Complex Float32 with 1 subband and 1 polarisation.
    Output: one spectrum an item, as [DM][product][channel], falling in frequency, at the input rate / (channels per subband x decimation), or half that for real samples.
    cmd: takes the command messages that retune a Soapy or UHD source.

    DMs: the trial dispersion measures, in pc/cm^3.
    Channels per Subband: a power of two from 1 to 4096.
    Product: Stokes I; Stokes IQUV; coherence (XX, YY and the real and imaginary parts of conj(X) Y); or the complex voltages. IQUV and coherence need two polarisations.
    Decimation: detected samples averaged into one. Voltages cannot be decimated.
    RM: the Faraday rotation to remove from two polarisations, towards the band's middle.
    Precision: on a GPU, half is about twice as fast, with an error of a thousandth of the noise.
    Input Type, Subbands, Polarisations: Auto takes them from the block before.
    Device: auto, cpu, cuda or cuda:N. Between blocks on one GPU the data stays on it.

    Sample Rate: of one subband, in Hz. A real one is half as wide. 0 takes it from the tags.
    Center Freq: the sky frequency at the samples' 0 Hz: the band's middle, or a quarter of the rate off it if they are real. 0 takes it from the tags.
    Sideband: lower if sky frequency falls as baseband frequency rises. Without tags it is upper.

    FFT Size: in input samples, a multiple of 2 x channels per subband, or 4 x for real samples. 0 chooses it from the smearing.
    Overlap: input samples dropped at each end of an FFT, a multiple of the same. -1 chooses it. Less than the smearing is refused.
    Taper Channel Edges: rolls each channel off beyond 0.47 of its width from its centre.
    Normalising FFTs: if not 0, Stokes I becomes (I - mean) / sigma, measured before decimation over this many FFTs. cdmt uses 128.
    Memory Limit: on the device, in MiB; 0 follows the job and the card. It changes the speed and never the output.

file_format: 1
