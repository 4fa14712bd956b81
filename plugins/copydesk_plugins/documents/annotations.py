"""What was filled in or noted on a PDF's page. It is no part of the page's text."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from .writing import one_line


def annotations(page: Any) -> Iterator[str]:
    from pypdfium2 import raw  # type: ignore[import-untyped]

    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            pass
        elif kind == raw.FPDF_ANNOT_WIDGET:
            yield from _field(page.formenv, annotation) if page.formenv else ()
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) and (
            note := _text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        ):
            yield f"Note: {note}"
        raw.FPDFPage_CloseAnnot(annotation)


def _field(form: Any, annotation: Any) -> Iterator[str]:
    from pypdfium2 import raw

    name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or _text(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    is_box = kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
    value = _text(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if value and (not is_box or raw.FPDFAnnot_IsChecked(form, annotation)):
        yield f"{name}: {value}"


def _text(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return one_line(buffer.raw[:-2].decode("utf-16-le", "replace"))
