"""Keeps a contract's text from mentioning anyone or adding markup.

Apprise escapes for a service that declares Markdown or HTML, but not in titles, and Discord, Mattermost and Slack
render what it sends as plain text. So the text is made inert for all of them at once.
"""

import re

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_TWINS = str.maketrans("<>*`~|", "\u2039\u203a\u2217\u02cb\u223c\u2223")
# Inside a word, as in `stg_shop__orders`, underscores are emphasis only to Discord, which gets them escaped.
_LOOSE_UNDERSCORE = r"(?<!\w)_+|_+(?!\w)"
# What starts a mention, a link, an entity or an emoji only if the next character touches it.
_OPENERS = re.compile(r"@|\](?=[(\[])|:(?=//|[a-z_+-]+:)|&(?=#?\w+;)")


def plain(text: str, most: int = 300) -> str:
    """One line, with a look-alike for each sign of markup, and a zero-width space after each opener."""
    text = _BREAKS.sub(" ", text).strip()
    text = text if len(text) <= most else f"{text[: most - 1]}…"
    text = re.sub(_LOOSE_UNDERSCORE, lambda found: "\uff3f" * len(found[0]), text.translate(_TWINS))
    return _OPENERS.sub("\\g<0>\u200b", text)


def for_discord(text: str) -> str:
    """The line with the link is left alone."""
    return re.sub(r"(?m)^https?://.*|(_{2,})", lambda found: r"\_" * len(found[1]) if found[1] else found[0], text)
