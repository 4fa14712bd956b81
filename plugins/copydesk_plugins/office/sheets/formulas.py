"""From a formula as it is typed to one that a file may hold."""

import re
from collections.abc import Collection

from openpyxl.utils import FORMULAE

from copydesk import InvalidInput

from .grammar import require_well_formed, variables_of, words
from .references import TOKEN, function_of, sheet_of

MAX_FORMULA_CHARACTERS = 8_192

REACHING_OUTSIDE = words("""
    CALL COPILOT CUBEKPIMEMBER CUBEMEMBER CUBEMEMBERPROPERTY CUBERANKEDMEMBER CUBESET CUBESETCOUNT CUBEVALUE
    DDE DETECTLANGUAGE EXEC GOOGLEFINANCE HYPERLINK IMAGE IMPORTDATA IMPORTFEED IMPORTHTML IMPORTRANGE
    IMPORTXML INFO PY REGISTER REGISTER.ID RTD SQL.REQUEST STOCKHISTORY TRANSLATE WEBSERVICE
""")
SPILLING = words("""
    BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP EXPAND FILTER GROUPBY HSTACK MAKEARRAY MAP PIVOTBY RANDARRAY SCAN
    SEQUENCE SORT SORTBY TAKE TEXTSPLIT TOCOL TOROW UNIQUE VSTACK WRAPCOLS WRAPROWS
""")
_NEWER = SPILLING | words("""
    ACOT ACOTH AGGREGATE ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE BINOM.INV
    BITAND BITLSHIFT BITOR BITRSHIFT BITXOR CEILING.MATH CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV
    CHISQ.INV.RT CHISQ.TEST COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH COVARIANCE.P COVARIANCE.S CSC
    CSCH DAYS DECIMAL ENCODEURL ERF.PRECISE ERFC.PRECISE EXPON.DIST F.DIST F.DIST.RT F.INV F.INV.RT F.TEST
    FILTERXML FLOOR.MATH FLOOR.PRECISE FORECAST.ETS FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY
    FORECAST.ETS.STAT FORECAST.LINEAR FORMULATEXT GAMMA GAMMA.DIST GAMMA.INV GAMMALN.PRECISE GAUSS
    HYPGEOM.DIST IFNA IFS IMCOSH IMCOT IMCSC IMCSCH IMSEC IMSECH IMSINH IMTAN ISFORMULA ISOMITTED ISOWEEKNUM
    LAMBDA LET LOGNORM.DIST LOGNORM.INV MAXIFS MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST NORM.DIST
    NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTOF
    PERCENTRANK.EXC PERCENTRANK.INC PERMUTATIONA PHI POISSON.DIST QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ
    REDUCE REGEXEXTRACT REGEXREPLACE REGEXTEST RRI SEC SECH SHEET SHEETS SKEW.P STDEV.P STDEV.S SWITCH T.DIST
    T.DIST.2T T.DIST.RT T.INV T.INV.2T T.TEST TEXTAFTER TEXTBEFORE TEXTJOIN UNICHAR UNICODE VALUETOTEXT VAR.P
    VAR.S WEIBULL.DIST XLOOKUP XMATCH XOR Z.TEST
""")
KNOWN = _NEWER | FORMULAE | {"DBCS", "USDOLLAR"}
_OTHER_BOOK = re.compile(r"\[|[/\\]")


def stored_formula(typed: str, names: Collection[str] = ()) -> str:
    """With its `=`, and the prefixes without which Excel shows #NAME?. `names` may be called too."""
    formula = typed.strip().removeprefix("=")
    if not 0 < len(formula) <= MAX_FORMULA_CHARACTERS:
        raise InvalidInput(f"A formula has 1 to {MAX_FORMULA_CHARACTERS:,} characters.")
    if reaches_outside(formula):
        raise InvalidInput(
            "A formula may not reach outside the workbook: to the web, a program or another file."
            " Write the value itself, or add a link."
        )
    require_well_formed(formula)
    variables = variables_of(formula)
    callable_names = {name.upper() for name in names}

    def stored(token: re.Match[str]) -> str:
        function = function_of(token)
        if (token["name"] or function).upper() in variables and not token["prefix"]:
            return f"_xlpm.{token[0]}"
        if function in _NEWER:
            return f"_xlfn.{'_xlws.' * (function in ('FILTER', 'SORT'))}{function}("
        if function in KNOWN:
            return f"{function}("
        if function and function not in callable_names:
            raise InvalidInput(f"There is no function {function}. Use Excel's English names.")
        return token[0]

    return "=" + TOKEN.sub(stored, formula)


def reaches_outside(formula: str) -> bool:
    tokens = list(TOKEN.finditer(formula))
    functions = set(map(function_of, tokens))
    if "INDIRECT" in functions and any(re.search(r"\.xl|://|\\", token["text"] or "") for token in tokens):
        return True
    return bool(functions & REACHING_OUTSIDE) or any(
        token["sign"] == "|" or _OTHER_BOOK.search(sheet_of(token)) for token in tokens
    )
