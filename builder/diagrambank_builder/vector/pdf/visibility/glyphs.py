"""What becomes of a glyph that cannot be live text."""

from dataclasses import replace

from pymupdf import mupdf

from diagrambank_graphs.drawing import Box, Shape
from diagrambank_graphs.svg.geometry import bounds, grown

from ..calls import COLOR_PARAMS, IDENTITY, Call, Recorder, matrix
from ..marks import GlyphMark, PathMark, RasterMark
from ..paths import Walker, closed

_MOST_CALLS = 1000


def outlined(glyph: GlyphMark, box: Box, reads: str, walker: Walker) -> PathMark | RasterMark:
    """Its outline or, for a bitmap, a glyph in colours or one under an uneven mask, its pixels."""
    font, number, trm = glyph.font.pointer, glyph.key[0], matrix(*glyph.matrix)
    if glyph.font.is_type3:
        recorder = Recorder(_MOST_CALLS)
        mupdf.ll_fz_run_t3_glyph(font, number, trm, recorder.m_internal)
        calls = [call for call in recorder.calls if call.name not in ("clip_path", "pop_clip")]
        plain = all(call.name == "fill_path" for call in calls) and len({call.color for call in calls}) == 1
        outline = (
            tuple(s for call in calls for s in walker.outline(call.args[0], call.args[2])) if plain else ()
        )
    else:
        path = mupdf.FzPath(mupdf.ll_fz_outline_glyph(font, number, trm))
        outline = walker.outline(path.m_internal, IDENTITY)
    if outline and (state := glyph.state.unmasked(box)):
        shape = Shape(
            closed(outline),
            bounds(outline),
            glyph.color,
            opacity=glyph.alpha,
            reads=None if glyph.font.draws else reads,
        )
        if glyph.stroked:
            shape = replace(shape, fill=None, stroke=glyph.color, stroke_width=glyph.size / 30)
        return PathMark(state, shape, None)
    glyph.keep = text = mupdf.fz_new_text()
    mupdf.ll_fz_show_glyph(text.m_internal, font, trm, number, 0, 0, 0, 0, 0)
    color = tuple(byte / 255 for byte in bytes.fromhex(glyph.color[1:]))
    call = Call("fill_text", (text.m_internal, IDENTITY, color, glyph.alpha, COLOR_PARAMS))
    return RasterMark(glyph.state, [call], grown(box, 0.2), (8, 8))
