from dbt_odcs.dialects.dialect import USUAL_SCALARS, Dialect
from dbt_odcs.dialects.patterns import Flavour

_RESERVED = """
aes128 aes256 allowoverwrite az64 backup blanksasnull bytedict bzip2 credentials current_user_id deflate defrag delta
delta32k disable emptyasnull enable encode encrypt encryption explicit globaldict256 globaldict64k gzip identity ignore
interval language lun luns lzo lzop minus mostly16 mostly32 mostly8 new nulls off offline oid old open parallel
partition percent permissions raw readratio recover rejectlog resort respect restore snapshot sysdate system tag tdes
text255 text32k timestamp top truncatecolumns unnest wallet without
"""

REDSHIFT = Dialect(
    name="redshift",
    sqlglot="redshift",
    scalars={
        **USUAL_SCALARS,
        "string": "varchar(65535)",  # `text` and a bare `varchar` hold 256 bytes
        "string(n)": "varchar({length})",
        "char(n)": "char({length})",
        "binary": "varbyte",
        "int16": "smallint",
        "time": "time",
        "time_tz": "timetz",
        "json": "super",
    },
    own_types="geography|geometry|hllsketch",
    keeps_selected_digits=True,
    reads_nested_data=False,
    max_length=65_535,
    max_name_bytes=127,
    fold=str.lower,
    backslash_escapes=True,
    reserved=frozenset(_RESERVED.split()),
    constraints=frozenset({"not_null"}),
    in_zone="convert_timezone({1}, 'UTC', {0})",
    # PCRE, which the template asks for.
    regex=Flavour(
        end="\\z",
        code_point=None,
        wide_code_point=None,
        lookaround=True,
        backreferences=True,
        categories=False,
        ascii_boundary=True,
    ),
)
