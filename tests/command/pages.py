"""Reads a report back: its clips, its images, and its curves in the units of their axes."""

import base64
import html
import io
import re

import numpy as np
from scipy.io import wavfile

GRID = 2000


def embedded(text, kind):
    return [base64.b64decode(data, validate=True) for data in re.findall(f'"data:{kind};base64,([^"]*)"', text)]


class Plot:
    def __init__(self, text):
        self.text = text

    def _axis(self, pattern, logarithmic=False):
        """Turns a share of the plot's side into a value, by the labels of the ticks."""
        ticks = re.findall(pattern, self.text)
        shares = [float(share) / 100 for share, _ in ticks]
        values = np.array([float(label.replace("k", "e3")) for _, label in ticks])
        line = np.polynomial.Polynomial.fit(shares, np.log(values) if logarithmic else values, 1)
        return (lambda share: np.exp(line(share))) if logarithmic else line

    def points(self, index=0):
        path = re.findall(r'preserveAspectRatio="none"><path class="[^"]*" d="([^"]*)"', self.text)[index]
        return np.array(re.findall(r"[ML](-?\d+) (-?\d+)", path), float).T / GRID

    def x(self, index=0, logarithmic=False):
        return self._axis(r'<text x="([-\d.]+)%" y="100%" dy="1.3em"[^>]*>([^<]*)', logarithmic)(self.points(index)[0])

    def y(self, index=0):
        return self._axis(r'<text x="-5" y="([-\d.]+)%"[^>]*>([^<]*)')(self.points(index)[1])

    def shades(self):
        (image,) = embedded(self.text, "image/bmp")
        start, _, width, height = np.frombuffer(image[10:26], "<u4")
        return np.frombuffer(image[start:], np.uint8).reshape(height, width)


class Page:
    def __init__(self, path):
        self.text = path.read_text()
        self.headline = html.unescape(re.search("<h1>(.*?)</h1>", self.text)[1])
        self.sections = dict(re.findall("<section><h2>(.*?)</h2>(.*?)</section>", self.text, re.DOTALL))
        self.clips = [wavfile.read(io.BytesIO(data)) for data in embedded(self.text, "audio/wav")]

    def plots(self, section):
        return [Plot(text) for text in re.findall("<figure>.*?</figure>", self.sections[section])]

    def has_bad_numbers(self):
        return re.search(r"\b(nan|inf)\b", re.sub(r'base64,[^"]*', "", self.text), re.IGNORECASE)
