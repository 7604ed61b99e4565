"""Draws each workload's lead as an SVG bar chart, on a logarithmic scale."""

import math
from xml.sax.saxutils import escape

WIDTH, ROW, TOP, PAR, OCTAVE = 640, 18, 44, 300, 64


def draw(leads: dict[str, float]) -> str:
    height = TOP + ROW * len(leads) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" '
        'font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="16" font-weight="bold">Speed over that of the fastest other driver</text>',
    ]
    for octave in range(-2, 5):
        x = PAR + octave * OCTAVE
        parts.append(f'<path d="M{x} {TOP - 4}V{height - 8}" stroke="{"#ddd" if octave else "#333"}"/>')
        parts.append(f'<text x="{x}" y="{TOP - 8}" text-anchor="middle">{2**octave:g}×</text>')
    for index, (name, lead) in enumerate(sorted(leads.items(), key=lambda item: -item[1])):
        y, end = TOP + index * ROW, PAR + math.log2(lead) * OCTAVE
        colour = "#2a6fb0" if lead >= 1 else "#c8702a"
        parts += [
            f'<text x="10" y="{y + 11}">{escape(name)}</text>',
            f'<rect x="{min(PAR, end):.0f}" y="{y}" width="{abs(end - PAR):.0f}" height="13" fill="{colour}"/>',
            f'<text x="{max(PAR, end) + 4:.0f}" y="{y + 11}">{lead:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
