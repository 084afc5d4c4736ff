"""dehum --stream on an ECG, once it has settled."""

import numpy as np
import pytest
from scipy import signal
from signals import snr_db
from test_dehum import ecg, hum


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_a_stream_treats_an_alias_and_skips_half_the_rate(unnoise, rng):
    clean, late = ecg(rng, 40, 100), slice(2000, None)
    out, _ = unnoise.clean("dehum", [clean + 0.2 * hum(rng, len(clean), 100, 60, 1)], "--stream", rate=100)
    assert snr_db(clean[late], out[late]) > 20
    at_half = clean + 0.2 * hum(rng, len(clean), 100, 50, 1)
    out, facts = unnoise.clean("dehum", [at_half], "--stream", rate=100)
    assert out.tobytes() == at_half.tobytes()
    assert "50 Hz was not sought" in facts["verdict"]


def test_a_stream_keeps_r_peaks_and_the_spectrum_beside_the_line(unnoise, rng):
    clean = ecg(rng, 80, 500)
    out, _ = unnoise.clean("dehum", [clean + 0.3 * hum(rng, len(clean), 500, 50, 3)], "--stream", rate=500)
    clean, out = clean[5000:], out[5000:]
    peaks = signal.find_peaks(clean, 0.7, distance=100)[0]
    assert np.max(abs(signal.find_peaks(out, 0.7, distance=100)[0] - peaks)) <= 1
    np.testing.assert_allclose(out[peaks], clean[peaks], rtol=0.01)
    (hertz, before), (_, after) = (signal.welch(x, 500, nperseg=2000) for x in (clean, out))
    beside = (abs(hertz - 50) > 0.9) & (abs(hertz - 50) < 5)
    assert np.all(after[beside] > 0.8 * before[beside])
