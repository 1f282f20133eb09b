"""What the string formats accept. macros/engine/generated_tables.sql is written from these."""

import re

_LABEL = "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = f"{_OCTET}([.]{_OCTET}){{3}}"
_HEX = "[0-9A-Fa-f]"
_GROUP = f"{_HEX}{{1,4}}"
_LAST_32_BITS = f"({_GROUP}:{_GROUP}|{_IPV4})"
_IPV6 = "|".join(
    [
        f"({_GROUP}:){{6}}{_LAST_32_BITS}",
        f"::({_GROUP}:){{5}}{_LAST_32_BITS}",
        *(f"(({_GROUP}:){{0,{n}}}{_GROUP})?::({_GROUP}:){{{4 - n}}}{_LAST_32_BITS}" for n in range(5)),
        f"(({_GROUP}:){{0,5}}{_GROUP})?::{_GROUP}",
        f"(({_GROUP}:){{0,6}}{_GROUP})?::",
    ]
)

# Each must match the whole value.
STRING_FORMATS = {
    "email": f"{_ATOM}([.]{_ATOM})*@{_LABEL}([.]{_LABEL})+",
    "uuid": f"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}",
    "uri": f"[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=-]|\\[|\\]|%{_HEX}{{2}})*",
    "hostname": f"{_LABEL}([.]{_LABEL})*[.]?",
    "ipv4": _IPV4,
    "ipv6": _IPV6,
}

_DAY = "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_FOURTH = "(0[48]|[2468][048]|[13579][26])"
_DATE = f"(([1-9][0-9]{{3}}|0[1-9][0-9]{{2}}|00[1-9][0-9]|000[1-9])-{_DAY}|([0-9]{{2}}{_FOURTH}|{_FOURTH}00)-02-29)"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?"
_OFFSET = "(Z|[-+](0[0-9]|1[0-4])(:?[0-5][0-9])?)"
_CLOCK = f"{_TIME}( ?(UTC|{_OFFSET}))?"
# These accept only real dates and times, so that a cast behind them cannot fail.
TIME_PATTERNS = {"date": _DATE, "time": _TIME, "offset": _OFFSET}
# Text in upper case that reads as a logical type.
TEXT_SHAPES = {
    "integer": "[-+]?[0-9]+([.]0*)?",
    "number": "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(E[-+]?[0-9]+)?",
    "boolean": "TRUE|FALSE|T|F|YES|NO|Y|N|1|0",
    "time": _CLOCK,
    **dict.fromkeys(("date", "timestamp"), f"{_DATE}((T| ){_CLOCK})?"),
}
# The same in either case, with spaces around it.
TEXT_READINGS = {
    logical: f"^ *({re.sub('[A-Z]', lambda letter: f'[{letter[0]}{letter[0].lower()}]', shape)}) *$"
    for logical, shape in TEXT_SHAPES.items()
}

INTEGER_FORMATS = {
    **{f"i{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64, 128)},
    **{f"u{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64, 128)},
}
