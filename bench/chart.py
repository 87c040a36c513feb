"""A bar chart of ratios, as SVG."""

from collections.abc import Sequence
from html import escape

WIDTH, LABELS, ROW, TOP = 720, 220, 24, 44
STYLE = """text { font: 13px sans-serif; fill: #24292f } .title { font-weight: bold }
.bar { fill: #2f855a } .page { fill: #ffffff } line { stroke: #57606a }"""


def bar_chart(title: str, bars: Sequence[tuple[str, float]]) -> str:
    height = TOP + ROW * len(bars) + 12
    unit = (WIDTH - LABELS - 60) / max(ratio for _, ratio in bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img">',
        f"<title>{escape(title)}</title><style>{STYLE}</style>",
        f'<rect class="page" width="{WIDTH}" height="{height}"/>',
        f'<text class="title" x="12" y="24">{escape(title)}</text>',
    ]
    for number, (label, ratio) in enumerate(bars):
        top, length = TOP + ROW * number, ratio * unit
        parts += [
            f'<text x="{LABELS - 8}" y="{top + 13}" text-anchor="end">{escape(label)}</text>',
            f'<rect class="bar" x="{LABELS}" y="{top}" width="{length:.1f}" height="17"/>',
            f'<text x="{LABELS + length + 6:.1f}" y="{top + 13}">{ratio:.1f}</text>',
        ]
    parts.append(f'<line x1="{LABELS}" x2="{LABELS}" y1="{TOP - 4}" y2="{height - 14}"/>')
    return "\n".join([*parts, "</svg>\n"])
