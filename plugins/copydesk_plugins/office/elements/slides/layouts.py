"""The master and the layouts of a new deck, which is 33.87 by 19.05 cm."""

from pptx.oxml.ns import nsdecls

from ..values import EMU_PER_CM

Centimetres = tuple[float, float, float, float]

_LEFT, _WIDTH, _HALF, _RIGHT = 2.0, 29.87, 14.43, 17.44
_TOP, _HEIGHT = 4.4, 12.8
_NUMBER = '<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:t>‹#›</a:t></a:fld>'
_COLOURS = " ".join(
    f'{name}="{name}"' for name in [*(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink"]
)
_LIGHT = f'bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" {_COLOURS}'


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill>'


def _frame(box: Centimetres) -> str:
    x, y, width, height = (round(each * EMU_PER_CM) for each in box)
    return (
        f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
        '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
    )


def _plain(size: int, colour: str = "tx1", *, bold: bool = False, align: str = "l") -> str:
    return (
        f'<a:lvl1pPr marL="0" indent="0" algn="{align}"><a:buNone/>'
        f'<a:defRPr sz="{size}00" b="{bold:d}">{_fill(colour)}</a:defRPr></a:lvl1pPr>'
    )


def _bullets(level: int) -> str:
    size, space, mark = ((24, 14, "•"), (20, 6, "–"), (18, 4, "•"))[min(level, 3) - 1]
    return (
        f'<a:lvl{level}pPr marL="{level * 288_000}" indent="-288000" algn="l">'
        f'<a:spcBef><a:spcPts val="{space}00"/></a:spcBef><a:buClr><a:schemeClr val="accent1"/></a:buClr>'
        f'<a:buFont typeface="Arial"/><a:buChar char="{mark}"/>'
        f'<a:defRPr sz="{size}00">{_fill("tx1")}<a:latin typeface="+mn-lt"/></a:defRPr></a:lvl{level}pPr>'
    )


def _placeholder(
    name: str, kind: str, index: int = 0, box: Centimetres | None = None, style: str = "", anchor: str = "t"
) -> str:
    """Without a box, it is as on the master."""
    body = f'<a:bodyPr lIns="0" rIns="0" anchor="{anchor}"><a:normAutofit/></a:bodyPr>'
    text = _NUMBER if kind == "sldNum" else f"<a:r><a:t>{name}</a:t></a:r>"
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{index + 2}" name="{name}"/><p:cNvSpPr><a:spLocks noGrp="1"/>'
        f'</p:cNvSpPr><p:nvPr><p:ph type="{kind}" idx="{index}"/></p:nvPr></p:nvSpPr>'
        f"<p:spPr>{_frame(box) if box else ''}</p:spPr><p:txBody>{body if box else '<a:bodyPr/>'}"
        f"<a:lstStyle>{style}</a:lstStyle><a:p>{text}</a:p></p:txBody></p:sp>"
    )


def _bar(box: Centimetres, colour: str) -> str:
    return (
        '<p:sp><p:nvSpPr><p:cNvPr id="20" name="Accent"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>'
        f"<p:spPr>{_frame(box)}{_fill(colour)}<a:ln><a:noFill/></a:ln></p:spPr></p:sp>"
    )


def _drawing(name: str, shapes: list[str], background: str = "") -> str:
    fill = f"<p:bg><p:bgPr>{_fill(background)}<a:effectLst/></p:bgPr></p:bg>" if background else ""
    return (
        f'<p:cSld name="{name}">{fill}<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/>'
        f"<p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{''.join(shapes)}</p:spTree></p:cSld>"
    )


def _layout(name: str, kind: str, shapes: list[str], background: str = "") -> str:
    """One with a background of its own goes without the master's bar."""
    return (
        f'<p:sldLayout {nsdecls("a", "p", "r")} showMasterSp="{not background:d}" type="{kind}" preserve="1">'
        f"{_drawing(name, shapes, background)}<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr></p:sldLayout>"
    )


def _footers(index: int) -> list[str]:
    left, right = _plain(12, "accent6"), _plain(12, "accent6", align="r")
    return [
        _placeholder("Footer", "ftr", index, (_LEFT, 17.6, 24, 0.9), left, "ctr"),
        _placeholder("Slide number", "sldNum", index + 1, (28.87, 17.6, 3, 0.9), right, "ctr"),
    ]


def layouts() -> list[str]:
    page = [_placeholder("Title", "title")]
    foot = _footers(11)
    cover = [
        _placeholder("Title", "ctrTitle", 0, (3, 3.6, 27.87, 6.6), _plain(44, "bg1", bold=True), "b"),
        _placeholder("Subtitle", "subTitle", 1, (3, 11.5, 27.87, 4), _plain(22, "bg2")),
        _bar((3, 10.7, 3.6, 0.2), "accent2"),
    ]
    section = [
        _placeholder("Title", "title", 0, (3, 5, 27.87, 5), _plain(38, "tx2", bold=True), "b"),
        _placeholder("Text", "body", 1, (3, 10.3, 27.87, 3.6), _plain(20)),
        _bar((0, 0, 0.9, 19.05), "accent1"),
    ]
    halves = [
        _placeholder("Content", "obj", index, (x, _TOP, _HALF, _HEIGHT))
        for index, x in ((1, _LEFT), (2, _RIGHT))
    ]
    return [
        _layout("Title Slide", "title", cover, "tx2"),
        _layout("Title and Content", "obj", [*page, _placeholder("Content", "obj", 1), *foot]),
        _layout("Section Header", "secHead", [*section, *foot], "bg2"),
        _layout("Two Content", "twoObj", [*page, *halves, *foot]),
        _layout("Title Only", "titleOnly", [*page, *foot]),
        _layout("Blank", "blank", foot, "bg1"),
    ]


def master(layout_count: int) -> str:
    """Its first relationships must be to its layouts."""
    shapes = [
        _placeholder("Title", "title", 0, (_LEFT, 1.1, _WIDTH, 2.7), anchor="ctr"),
        _placeholder("Text", "body", 1, (_LEFT, _TOP, _WIDTH, _HEIGHT)),
        *_footers(3),
        _bar((0, 1.7, 0.5, 1.5), "accent1"),
    ]
    listed = "".join(f'<p:sldLayoutId id="{2**31 + n}" r:id="rId{n}"/>' for n in range(1, layout_count + 1))
    return (
        f"<p:sldMaster {nsdecls('a', 'p', 'r')}>{_drawing('', shapes, 'bg1')}<p:clrMap {_LIGHT}/>"
        f"<p:sldLayoutIdLst>{listed}</p:sldLayoutIdLst><p:txStyles>"
        '<p:titleStyle><a:lvl1pPr algn="l"><a:lnSpc><a:spcPct val="90000"/></a:lnSpc><a:buNone/>'
        f'<a:defRPr sz="3000" b="1">{_fill("tx2")}<a:latin typeface="+mj-lt"/></a:defRPr></a:lvl1pPr>'
        f"</p:titleStyle><p:bodyStyle>{''.join(map(_bullets, range(1, 10)))}</p:bodyStyle>"
        "<p:otherStyle/></p:txStyles></p:sldMaster>"
    )
