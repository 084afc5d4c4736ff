"""Takes eye blinks out of an MNE recording's EEG, with its EOG channel as the reference."""

import sys

import mne
import numpy as np
import unnoise


def remove_blinks(raw: mne.io.BaseRaw) -> mne.io.BaseRaw:
    def clean(eeg: np.ndarray) -> np.ndarray:
        # MNE keeps channels by frames.
        result = unnoise.cancel(eeg, raw.get_data("eog"), rate=raw.info["sfreq"], axes="channels-first")
        print(result.verdict)
        return result.cleaned

    return raw.copy().load_data().apply_function(clean, picks="eeg", channel_wise=False)


def simulate() -> tuple[mne.io.RawArray, np.ndarray]:
    """A minute of three electrodes, and the brain's part of them, in volts."""
    rate, frames, random = 250, 15000, np.random.default_rng(0)
    brain = 10e-6 * random.standard_normal((3, frames))
    blinks = np.convolve(random.random(frames) < 0.5 / rate, 400e-6 * np.hanning(75), "same")
    eog = blinks + 2e-6 * random.standard_normal(frames)
    info = mne.create_info(["Fp1", "Fz", "Cz", "EOG"], rate, ["eeg", "eeg", "eeg", "eog"])
    return mne.io.RawArray(np.vstack([brain + np.outer([0.8, 0.4, 0.2], blinks), eog]), info), brain


if __name__ == "__main__":
    mne.set_log_level("WARNING")
    raw, brain = simulate()  # Or mne.io.read_raw(path).
    before, after = (np.std(each.get_data("eeg") - brain) for each in (raw, remove_blinks(raw)))
    print(f"The blinks were {before * 1e6:.1f} µV, and {after * 1e6:.1f} µV is left.")
    sys.exit(0 if after < before / 5 else 1)
