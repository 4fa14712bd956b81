"""Keeping a slide's animations true to its shapes. PowerPoint repairs a file in which they are not."""

from collections.abc import Collection
from typing import Any

from pptx.oxml.ns import qn

_EFFECTS = [qn(f"p:{name}") for name in ("par", "seq", "video", "audio")]


def drop_animations(slide: Any, shape_ids: Collection[str], from_paragraph: int | None = None) -> bool:
    """Those of some shapes, or only of their paragraphs from one on. Returns whether there were any."""
    targets = [each for each in slide.xpath(".//p:timing//*[@spid]") if each.get("spid") in shape_ids]
    if from_paragraph is not None:
        targets = [each for each in targets if _last_paragraph(each) >= from_paragraph]
    for target in targets:
        is_build = target.getparent() is not None and target.getparent().tag == qn("p:bldLst")
        _prune(target if is_build else next(target.iterancestors(*_EFFECTS), target))
    return bool(targets)


def _last_paragraph(target: Any) -> int:
    return max((int(each.get("end")) for each in target.iter(qn("p:pRg"))), default=-1)


def _prune(node: Any) -> None:
    """Remove it, and then what held nothing else."""
    if (holder := node.getparent()) is None:
        return
    holder.remove(node)
    if len(holder) == 0:
        if holder.tag == qn("p:childTnLst"):
            _prune(next(holder.iterancestors(*_EFFECTS), holder))
        elif holder.tag == qn("p:tnLst"):
            _prune(holder.getparent())
        elif holder.tag in (qn("p:bldLst"), qn("p:subTnLst")):
            _prune(holder)
